"""Sittings on disk, and the game that each one's acts add up to."""

import logging
from pathlib import Path

from evoemo.assist.haggling import Haggling
from evoemo.assist.sittings import Game, Sitting
from evoemo.assist.trading import Trading
from evoemo.documents import MB, load, store
from evoemo.errors import InputError

log = logging.getLogger(__name__)


def save_sitting(path: Path, sitting: Sitting) -> None:
    store(path / "sittings" / f"{sitting.id}.json", sitting)


def stored_sittings(path: Path) -> dict[str, Sitting]:
    """The oldest first. A damaged one doesn't keep the others from opening."""
    sittings = []
    for file in (path / "sittings").glob("*.json"):
        try:
            sittings.append(load(file, Sitting, "It is left as it is.", 20 * MB))
        except InputError as damage:
            log.warning("%s", damage)
    return {one.id: one for one in sorted(sittings, key=lambda one: one.started)}


def game_of(sitting: Sitting) -> Game:
    return Trading(sitting) if sitting.kind == "chips" else Haggling(sitting)

"""Sittings on disk, and the game that each one's acts add up to."""

import logging
from pathlib import Path

from evoemo.assist.chips import ChipSession
from evoemo.assist.haggling import Practice
from evoemo.assist.session import Session, SessionRules
from evoemo.documents import MB, load, store
from evoemo.errors import InputError

log = logging.getLogger(__name__)


def save_session(path: Path, session: Session) -> None:
    store(path / "sittings" / f"{session.id}.json", session)


def load_sessions(path: Path) -> dict[str, Session]:
    """The oldest first. A damaged one doesn't keep the others from opening."""
    sessions = []
    for file in (path / "sittings").glob("*.json"):
        try:
            sessions.append(load(file, Session, "It is left as it is.", 20 * MB))
        except InputError as damage:
            log.warning("%s", damage)
    return {one.id: one for one in sorted(sessions, key=lambda one: one.started)}


def replay(session: Session) -> SessionRules:
    return ChipSession(session) if session.kind == "chips" else Practice(session)

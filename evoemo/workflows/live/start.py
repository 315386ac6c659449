"""Opening a live study, or making one."""

import os
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from evoemo.errors import InputError
from evoemo.policy import Role
from evoemo.settings import validate
from evoemo.workflows.live.database import FILE, REVIEW_LOCK, Database
from evoemo.workflows.live.settings import LiveSettings
from evoemo.workflows.live.study import LiveStudy


def live(
    folder: str | os.PathLike[str],
    *,
    control: float | None = None,
    seed: int | None = None,
    states: str | Sequence[str] | Mapping[str, Any] | None = None,
    prior: str | os.PathLike[str] | None = None,
    role: Role | None = None,
    barred: Sequence[str] | None = None,
    deadline_days: float | None = None,
    no_deal: float | None = None,
    keep_text: bool | None = None,
) -> LiveStudy:
    """Open the live study in a folder, or create it. A setting that is left out stays as the study has it."""
    given = {"control": control, "seed": seed, "states": states, "prior": prior, "role": role, "barred": barred}
    given |= {"deadline_days": deadline_days, "no_deal": no_deal, "keep_text": keep_text}
    return open_study(Path(folder), {key: value for key, value in given.items() if value is not None})


def open_study(folder: Path, given: dict[str, Any], *, paced: bool = True) -> LiveStudy:
    changes, prior = {key: value for key, value in given.items() if key != "prior"}, given.get("prior")
    if not (folder / FILE).exists():
        _create(folder, changes, prior)
    elif prior:
        database = Database(folder, writes=False)
        source = database.row("SELECT source FROM prior")
        database.close()
        if source != (Path(prior).name,):
            raise InputError(f"{folder} began without that prior. Leave it out, or name a new folder.")
    study = LiveStudy(folder, paced=paced)
    study.change(changes)
    study.found()
    return study


def _create(folder: Path, given: dict[str, Any], source: str | os.PathLike[str] | None) -> None:
    settings, prior = validate(LiveSettings, {"seed": secrets.randbits(31)} | given, str(folder)), None
    if source:
        from evoemo.workflows.live.prior import load_prior

        settings, evidence = load_prior(Path(source), settings)
        prior = Path(source).name, evidence.model_dump_json()
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the study.")
    names = [file.name for file in folder.glob("*") if not file.name.startswith(".")]
    if names and not (folder / FILE).exists():
        raise InputError(f"{folder} holds other files, and no live study. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / REVIEW_LOCK):
        if not (folder / FILE).exists():
            Database.create(folder, settings, prior)

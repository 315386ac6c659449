"""Sessions on disk."""

import logging
from pathlib import Path

from evoemo.assist.session import Session
from evoemo.documents import MB, load, store
from evoemo.errors import InputError

FOLDER = "sittings"  # its name since the first release
log = logging.getLogger(__name__)


def save_session(path: Path, session: Session) -> None:
    store(path / FOLDER / f"{session.id}.json", session)


def load_sessions(path: Path) -> dict[str, Session]:
    """The oldest first. A damaged one doesn't keep the others from opening."""
    sessions = []
    for file in (path / FOLDER).glob("*.json"):
        try:
            sessions.append(load(file, Session, "It is left as it is.", 20 * MB))
        except InputError as damage:
            log.warning("%s", damage)
    return {one.id: one for one in sorted(sessions, key=lambda one: one.started)}

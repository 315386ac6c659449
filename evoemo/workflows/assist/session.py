"""A session is one person's negotiation or chip game, as it is stored after every step."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from evoemo.documents import MB, load, store
from evoemo.domain import MARKETPLACE, Domain
from evoemo.errors import InputError, log
from evoemo.games.chips.rules import Answer, Offer
from evoemo.market import Scenario
from evoemo.negotiation import Move
from evoemo.policy import Policy
from evoemo.settings import Number, Settings
from evoemo.storage.migrations import Migrated, Migrations, migrate_session

Mode = Literal["none", "advisor", "coach", "delegate"]
Kind = Literal["practice", "real", "watch", "chips"]
Waiting = Literal["person", "model", "paste", "nobody"]
AnyMove = Move | Offer | Answer
Stage = Literal["buy", "paste", "trade", "answer"]  # what a draft is for
Reader = Literal["code", "helper"]
Veto = Annotated[Number, Field(ge=0, le=600)]  # seconds


class Help(Settings):
    mode: Mode
    act: AnyMove  # the proposal or, for the coach, the person's draft
    words: str  # the reason, or the comment
    flags: tuple[str, ...] = ()  # of the honesty checks
    vetoed: bool = False
    undone: bool = False  # its move was sent, and taken back


class Turn(Settings):
    """One act of the person's side."""

    step: int
    emotion: str | None
    help: tuple[Help, ...]  # all that was given for it, in order
    sent: AnyMove

    @property
    def mode(self) -> Mode:
        """The last help that the person saw, even if they then switched it off."""
        return self.help[-1].mode if self.help else "none"

    @property
    def uptake(self) -> Literal["followed", "edited", "overridden", "kept", "revised"] | None:
        if not self.help:
            return None
        given = self.help[-1].act
        same = _terms(given) == _terms(self.sent)
        word_for_word = same and words_of(given).split() == words_of(self.sent).split()
        if self.mode == "coach":
            return "kept" if word_for_word else "revised"
        return "followed" if word_for_word else "edited" if same else "overridden"


def _terms(act: AnyMove) -> object:
    if isinstance(act, Move):
        return act.action, act.price
    return str(act) if isinstance(act, Offer) else act.accept


def words_of(act: AnyMove) -> str:
    return "" if isinstance(act, Answer) else act.message


class Session(Migrated):
    format: Literal[3] = 3
    migrations: ClassVar[Migrations] = {1: migrate_session, 2: dict}  # format 3 only adds `undone` to help
    id: str
    started: str  # in ISO 8601
    kind: Kind
    scenario: Scenario | None = None  # a real seller's cost is unknown, and nothing reads the one drawn here
    colours: int = 0
    seat: int = 0
    policy_name: str
    policy: Policy
    seed: int
    helper: str  # the models
    opponent: str
    participant: str = ""
    assigned: Mode | None = None
    mode: Mode
    veto: Veto
    acts: tuple[AnyMove, ...] = ()  # everyone's, in order
    turns: tuple[Turn, ...] = ()
    help: tuple[Help, ...] = ()  # for the turn at hand
    read_by: dict[int, Reader] = {}  # by step, for each pasted message whose price the person has not given
    revision: int = 0  # counts the changes that make a shown state outdated, since steps repeat after an undo
    undone: int = 0
    failures: int = 0  # replies that were of no use; each retry is a new call

    @property
    def domain(self) -> Domain:
        return self.scenario.domain if self.scenario else MARKETPLACE

    @property
    def address(self) -> str:
        return f"assisted/{self.id}/{self.failures}"


FOLDER = "sittings"  # part of the stored format


def save_session(path: Path, session: Session) -> None:
    store(path / FOLDER / f"{session.id}.json", session)


def delete_session(path: Path, session: Session) -> None:
    if session.assigned:
        raise InputError("This is part of a study, so it can't be deleted.")
    (path / FOLDER / f"{session.id}.json").unlink(missing_ok=True)


def load_sessions(path: Path) -> dict[str, Session]:
    """The oldest first. A damaged one doesn't keep the others from opening."""
    sessions = []
    for file in (path / FOLDER).glob("*.json"):
        try:
            sessions.append(load(file, Session, "It is left as it is.", 20 * MB))
        except InputError as damage:
            log.warning("%s", damage)
    return {one.id: one for one in sorted(sessions, key=lambda one: one.started)}

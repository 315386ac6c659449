"""A session is one person's negotiation or chip game, as it is stored after every step."""

from typing import Annotated, Literal, Protocol

from pydantic import AfterValidator, Field

from evoemo.assist.assistants import Assistants
from evoemo.games.chips.rules import Answer, Offer
from evoemo.market.scenarios import Scenario
from evoemo.negotiation.moves import Move
from evoemo.policy.emotions import Emotion
from evoemo.policy.policy import Policy
from evoemo.settings import Number, Settings, Stored
from evoemo.text import printable

Mode = Literal["none", "advisor", "coach", "delegate"]
Kind = Literal["practice", "real", "watch", "chips"]  # watch: both sides are models, and no summary counts it
Waiting = Literal["person", "model", "paste", "nobody"]
AnyMove = Move | Offer | Answer
Text = Annotated[str, AfterValidator(lambda text: printable(text).strip())]
Veto = Annotated[Number, Field(ge=0, le=600)]  # seconds


class Help(Settings):
    mode: Mode
    act: AnyMove  # the proposal or, for the coach, the person's draft
    words: str  # the reason, or the comment
    flags: tuple[str, ...] = ()  # of the honesty checks
    vetoed: bool = False


class Turn(Settings):
    """One act of the person's side."""

    step: int
    emotion: Emotion | None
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


class Session(Stored):
    id: str
    started: str  # in ISO 8601
    kind: Kind
    scenario: Scenario  # a real seller's cost is unknown, and nothing reads the one drawn here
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
    failures: int = 0  # replies that were of no use; each retry is a new call

    @property
    def address(self) -> str:
        return f"assisted/{self.id}/{self.failures}"


class SessionRules(Protocol):
    """A session's rules, at its current step."""

    @property
    def waiting(self) -> Waiting: ...

    @property
    def emotion(self) -> Emotion | None: ...

    @property
    def result(self) -> float | None:
        """Once it has ended: the share saved off the listed price, or the scaled surplus."""

    def visible_state(self) -> dict[str, object]:
        """All that the person may know."""

    def describe(self, act: AnyMove) -> str: ...

    def interpret(self, act: AnyMove) -> AnyMove:
        """The person's act as the rules take it. Raises `InputError` if they forbid it."""

    def flags(self, act: AnyMove) -> tuple[str, ...]: ...

    def propose(self, assistants: Assistants) -> tuple[AnyMove, str]:
        """With its reason."""

    def comment(self, assistants: Assistants, draft: AnyMove) -> str: ...

    def opponent_move(self, assistants: Assistants) -> AnyMove: ...

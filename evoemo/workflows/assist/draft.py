"""What a person is about to send, and the question that they get where it could mean more than one thing."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from evoemo.domain import MARKETPLACE
from evoemo.errors import InputError
from evoemo.games.chips.rules import Answer
from evoemo.market import read_amount
from evoemo.negotiation import Move
from evoemo.negotiation.legality import MAX_MESSAGE
from evoemo.settings import Settings
from evoemo.text import printable
from evoemo.workflows.assist.session import AnyMove

Doubt = Literal["words", "price"]


def typed_text(most: int) -> AfterValidator:
    def clean(text: str) -> str:
        if len(text := printable(text).strip()) > most:
            raise ValueError(f"has {len(text):,} characters, and may have {most:,}. Shorten it.")
        return text

    return AfterValidator(clean)


def _price(value: Any, info: ValidationInfo) -> float | None:
    """The context is the domain, whose language says what 1.250 means."""
    return None if value is None or not str(value).strip() else read_amount(value, info.context or MARKETPLACE)


def _count(value: Any) -> int:
    if len(text := str(value or 0).strip() or "0") > 4 or not text.isdecimal():
        raise ValueError("should be a whole number, such as 3.")
    return int(text)


TypedPrice = Annotated[float | None, BeforeValidator(_price)]
TypedCount = Annotated[int, BeforeValidator(_count)]


class Draft(Settings):
    """The fields of a form, in either game. Nothing is sent but what they plainly say."""

    action: Literal["offer", "accept", "walk", "trade", "pass", "yes", "no"] | None = None  # None: not yet chosen
    message: Annotated[str, typed_text(MAX_MESSAGE)] = ""
    price: TypedPrice = None
    give: str = ""
    gives: TypedCount = 0
    get: str = ""
    gets: TypedCount = 0
    confirmed: tuple[Doubt, ...] = ()  # what the person was asked about, and stood by

    def but(self, **changes: object) -> "Draft":
        return self.model_copy(update=changes)

    def confirming(self, doubt: Doubt) -> "Draft":
        return self.but(confirmed=(*self.confirmed, doubt))


def draft_of(act: AnyMove) -> dict[str, object]:
    """The fields of a `Draft` that would give this act."""
    if isinstance(act, Move):
        return {"action": act.action, "message": act.message, "price": act.price}
    if isinstance(act, Answer):
        return {"action": "yes" if act.accept else "no"}
    terms = {name: getattr(act, name) for name in ("message", "give", "gives", "get", "gets")}
    return {"action": "trade", **terms} if act.gives else {"action": "pass"}


class Choice(NamedTuple):
    label: str
    draft: Draft  # to give in place of the one in question


class Question(InputError):
    """Nothing has been recorded. The person picks a choice, or changes the draft."""

    def __init__(self, doubt: str, *choices: Choice, asking: str = "", likely: Draft | None = None) -> None:
        super().__init__(f"{doubt} {asking}".strip())
        self.doubt, self.choices = doubt, choices
        self.likely = likely  # what the draft most likely means, for a comment that commits nobody

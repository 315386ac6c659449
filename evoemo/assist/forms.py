"""What a person fills in."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from evoemo.assist.registry import KINDS
from evoemo.assist.session import AnyMove, Kind, Mode, Text, Veto
from evoemo.games.chips.rules import COLOURS, PASS, SEATS, Answer, Offer
from evoemo.market import read_price
from evoemo.market.cleaning import MAX_DESCRIPTION, MAX_TITLE
from evoemo.negotiation import Move
from evoemo.negotiation.legality import MAX_MESSAGE
from evoemo.settings import Count, Settings, Whole


def _typed(value: Any) -> Any:
    return None if value is None or not str(value).strip() else read_price(value)


TypedPrice = Annotated[float | None, BeforeValidator(_typed)]


class SessionForm(Settings):
    """How a session starts."""

    kind: Kind = "practice"
    title: Annotated[Text, Field(max_length=MAX_TITLE)] = ""
    description: Annotated[Text, Field(max_length=MAX_DESCRIPTION)] = ""
    price: TypedPrice = None
    target: TypedPrice = None
    budget: TypedPrice = None
    colours: Annotated[Count, Field(ge=2, le=len(COLOURS))] = 3
    seat: Annotated[Count, Field(le=SEATS)] = 1
    policy: str | None = None
    mode: Mode = "advisor"
    veto: Veto = 5
    participant: Annotated[Text, Field(max_length=100)] = ""
    key: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")] | None = None  # its id, so that asking twice starts one

    def model_post_init(self, _: object) -> None:
        if KINDS[self.kind].needs_listing and not (self.title and self.price):
            raise ValueError("a negotiation needs a title and a listed price.")
        if KINDS[self.kind].needs_listing and (self.target or 0) > (self.budget or self.price or 0):
            raise ValueError("the target is above your budget. Lower it, or raise the budget.")


class Draft(Settings):
    """One act of either game."""

    action: Literal["offer", "accept", "walk", "trade", "pass", "yes", "no"]
    message: Annotated[Text, Field(max_length=MAX_MESSAGE)] = ""
    price: TypedPrice = None
    give: str = ""
    gives: Whole = 0
    get: str = ""
    gets: Whole = 0

    def act(self) -> AnyMove:
        if self.action == "offer" or self.action == "accept" or self.action == "walk":
            return Move(self.message, self.action, self.price)
        if self.action == "trade":
            return Offer(self.give, self.gives, self.get, self.gets, self.message)
        return PASS if self.action == "pass" else Answer(self.action == "yes")


def draft_of(act: AnyMove) -> dict[str, object]:
    """The fields of a `Draft` that would give this act."""
    if isinstance(act, Move):
        return {"action": act.action, "message": act.message, "price": act.price}
    if isinstance(act, Answer):
        return {"action": "yes" if act.accept else "no"}
    terms = {name: getattr(act, name) for name in ("message", "give", "gives", "get", "gets")}
    return {"action": "trade", **terms} if act.gives else {"action": "pass"}


class Command(Settings):
    """What a person asks of a session. One that names an earlier step has been dealt with, and does nothing."""

    step: Whole
    do: Literal["choose", "help", "send", "delegate", "veto", "paste", "continue"]
    mode: Mode | None = None
    veto: Veto | None = None
    draft: Draft | None = None

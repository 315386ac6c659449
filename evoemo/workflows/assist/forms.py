"""What a person fills in."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

from evoemo.domain import MARKETPLACE, Domain
from evoemo.games.chips.rules import COLOURS, SEATS
from evoemo.market.cleaning import MAX_DESCRIPTION, MAX_TITLE
from evoemo.settings import Count, Settings, Whole, validate
from evoemo.text import with_article
from evoemo.workflows.assist.draft import Draft, TypedPrice, typed_text
from evoemo.workflows.assist.registry import KINDS
from evoemo.workflows.assist.session import Kind, Mode, Veto

F = TypeVar("F", bound=Settings)
_LABELS = {
    "title": "the title",
    "description": "the description",
    "target": "your target",
    "veto": "the veto window",
    "participant": "the participant's code",
    "draft.message": "the message",
    "draft.gives": "the number of chips to give",
    "draft.gets": "the number of chips to get",
}


def target_fault(target: float, budget: float, domain: Domain) -> str:
    if not domain.prefers("buyer", budget, target):
        return ""
    way_out, limit = "Lower it, or raise" if domain.sign > 0 else "Raise it, or lower", domain.terms.budget
    return f"the target is {domain.beyond('buyer')} your {limit}. {way_out} the {limit}."


def _seconds(value: Any) -> float:
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        raise ValueError("needs a number of seconds. With 0, the Delegate sends at once.") from None


TypedSeconds = Annotated[Veto, BeforeValidator(_seconds)]


class SessionForm(Settings):
    """How a session starts."""

    kind: Kind = "practice"
    title: Annotated[str, typed_text(MAX_TITLE)] = ""
    description: Annotated[str, typed_text(MAX_DESCRIPTION)] = ""
    price: TypedPrice = None
    target: TypedPrice = None
    budget: TypedPrice = None
    colours: Annotated[Count, Field(ge=2, le=len(COLOURS))] = 3
    seat: Annotated[Count, Field(le=SEATS)] = 1
    policy: str | None = None
    mode: Mode = "advisor"
    veto: TypedSeconds = 5
    participant: Annotated[str, typed_text(100)] = ""
    key: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")] | None = None  # its id, so that asking twice starts one

    def model_post_init(self, domain: Domain | None) -> None:
        domain = domain or MARKETPLACE
        if KINDS[self.kind].needs_listing and not (self.title and self.price):
            raise ValueError(f"a negotiation needs a title and {with_article(domain.terms.opening)}.")
        budget = KINDS[self.kind].needs_listing and (self.budget or self.price)
        if self.target and budget and (fault := target_fault(self.target, budget, domain)):
            raise ValueError(fault)


class Command(Settings):
    """What a person asks of a session. `step` and `revision` name the state that they saw."""

    step: Whole
    revision: Whole | None = None
    do: Literal[
        "choose", "help", "send", "delegate", "veto", "paste", "continue", "correct", "undo", "reopen", "limits"
    ]
    mode: Mode | None = None
    veto: TypedSeconds | None = None
    draft: Draft | None = None
    unaided: bool = False  # a pasted message is read without waiting for the helper
    line: Whole | None = None  # the place of the message to correct, and `price` its price
    price: TypedPrice = None
    target: TypedPrice = None
    budget: TypedPrice = None


def read_form(form: type[F], fields: Any, place: str, domain: Domain = MARKETPLACE) -> F:
    labels = dict.fromkeys(("price", "draft.price"), f"what you gave as the {domain.terms.price}")
    return validate(form, fields, place, _LABELS | labels | {"budget": f"your {domain.terms.budget}"}, domain)

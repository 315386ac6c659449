"""A real negotiation. The person pastes in the seller's words and copies out their own, and only they can end it."""

from dataclasses import replace

from evoemo.agents.chat.mediated import Mediator
from evoemo.errors import InputError, Stopped, Void, log
from evoemo.negotiation import Move
from evoemo.negotiation.legality import is_sane_price
from evoemo.workflows.assist.draft import Choice, Draft, Question, draft_of
from evoemo.workflows.assist.haggling import NOT_CHECKED, Practice
from evoemo.workflows.assist.position import Position
from evoemo.workflows.assist.reading import Reading, read_message, weigh_ruling
from evoemo.workflows.assist.review import MOST_CHOICES, list_amounts, with_its_price
from evoemo.workflows.assist.rules import Assistants
from evoemo.workflows.assist.session import Help, Reader

MOST_MESSAGES = 500


class RealNegotiation(Practice):
    pasted = True

    def visible_state(self) -> dict[str, object]:
        return super().visible_state() | {"copied": True, "deals": self.position.deals}

    def _next_step(self) -> str:
        if not self._price:
            return f"If the {self._terms.seller} writes again, reopen this negotiation."
        tell = f"Copy your last message to the {self._terms.seller}. " * bool(self._lines[-1].turn)
        if not self._scenario.domain.is_marketplace:
            return f"{tell}Get the agreement in writing."
        return f"{tell}Agree on a time and a place, and check the item before you pay."

    def interpret(self, draft: Draft) -> Move:
        self._check_length()
        return with_its_price(super().interpret(draft), self.position)

    def needs_consent(self, proposal: Help) -> str:
        if isinstance(proposal.act, Move) and proposal.act.action != "offer":
            return "Only you can end a real negotiation."
        if not self._scenario.domain.is_english:
            return NOT_CHECKED
        try:
            self.interpret(Draft.model_validate(draft_of(proposal.act)))
        except InputError as doubt:
            return str(doubt)
        return super().needs_consent(proposal)

    def read_pasted(self, draft: Draft, helper: Assistants | None) -> tuple[Move, Reader | None]:
        """The seller's move, and who read its price from the words, unless the person gave it."""
        self._check_length()
        at = self.position
        if draft.action == "accept":
            return _deal(draft, at, self._scenario.budget), None
        if draft.action == "walk":
            return Move(draft.message, "walk"), None
        if draft.price:
            return Move(draft.message, "offer", None if draft.price == at.ask else at.check_price(draft.price)), None
        if not draft.message:
            way_out = f"Paste what the {at.terms.seller} wrote, or give their {at.terms.price}."
            raise InputError(f"There is nothing to add. {way_out}")
        reading, reader = self._read(draft.message, helper)
        if not reading.sure:
            raise question_about(reading, draft, at, self._scenario.budget)
        return Move(draft.message, "offer", next(iter(reading.prices), None)), reader

    def _read(self, words: str, helper: Assistants | None) -> tuple[Reading, Reader]:
        by_code = read_message(words, self.position)
        if not helper or not helper.can_explain:
            return by_code, "code"
        mediator = Mediator(helper.models["buyer"], helper.prompts.builtin["mediator"])
        try:
            ruling = mediator.rule(replace(self._view, role="seller"), words)
        except (Stopped, Void) as failure:
            log.warning("The helper could not read the pasted message, so code did. %s", failure)
            return by_code, "code"
        return weigh_ruling(ruling, by_code, words, self.position), "helper"

    def _check_length(self) -> None:
        if len(self._lines) >= MOST_MESSAGES:
            raise InputError(f"A negotiation holds at most {MOST_MESSAGES} messages. Undo one, or start another.")


def question_about(reading: Reading, draft: Draft, at: Position, budget: float) -> Question:
    """Every likely answer is a choice that needs no further question. The first is the guess."""
    offer, verb = draft.but(action="offer"), "ask" if at.domain.sign > 0 else "offer"
    prices = [one for one in reading.prices if is_sane_price(one, at.listed)][:MOST_CHOICES]
    asks = [Choice(f"They {verb} {at.write(price)}", offer.but(price=price)) for price in prices]
    stays = Choice(f"Their {at.terms.price} stays {at.write(at.ask)}", offer.but(price=at.ask))
    back = [Choice(f"They are back at {at.write(at.listed)}", offer.but(price=at.listed))]
    going_on = [*asks, stays] if any(map(at.is_concession, prices)) or reading.action == "offer" else [stays, *asks]
    going_on += back * (at.listed not in (at.ask, *prices))
    deals = [_closing("They accepted", draft, price, at, budget) for price in at.deals[::-1] if at.bid]
    left = Choice("They left", draft.but(action="walk"))
    if reading.action == "accept":
        deals = deals or [_closing("They accepted", draft, at.ask, at, budget)]
        return Question(f"Did they accept your {at.write(at.bid or at.ask)}?", *deals, *going_on, left)
    if reading.action == "walk":
        return Question("Did they end the negotiation?", left, *going_on, *deals)
    return Question(f"What is their {at.terms.price} now?", *going_on, *deals, left)


def _excess(price: float, at: Position, budget: float) -> str:
    if at.exceeds(price, budget):
        return at.past_budget(budget)
    return f"{at.past} the {at.write(at.ask)} that they asked" * at.exceeds(price, at.ask)


def _closing(label: str, draft: Draft, price: float, at: Position, budget: float) -> Choice:
    """Its label says all that speaks against it."""
    confirmed = draft.but(action="accept", price=price).confirming("words").confirming("price")
    return Choice(", ".join(filter(None, [f"{label} {at.write(price)}", _excess(price, at, budget)])), confirmed)


def _deal(draft: Draft, at: Position, budget: float) -> Move:
    """The person says that the seller has agreed: to the price that they give, or else to the only one it can be."""
    meant = [draft.price] if draft.price else at.deals
    others = [one for one in at.prices_in(draft.message) if one not in meant and is_sane_price(one, at.listed)]
    if "words" in draft.confirmed or (draft.price and at.states(draft.message, draft.price)):
        others = []
    if others or len(meant) > 1 or not (draft.price or at.bid):
        said = f"Their words name {list_amounts(others, at)}. " if others else ""
        choices = (_closing("Deal at", draft, one, at, budget) for one in (*others[:MOST_CHOICES], *meant))
        raise Question(f"{said}At what {at.terms.price} is the deal?", *choices)
    if (excess := _excess(price := at.check_price(meant[0]), at, budget)) and "price" not in draft.confirmed:
        confirmed = draft.but(price=price).confirming("price")
        raise Question(f"{at.write(price)} is {excess}.", Choice(f"Deal at {at.write(price)} all the same", confirmed))
    return Move(draft.message, "accept", price)

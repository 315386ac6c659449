"""The mediator that reads a move out of prose, and a language model that sells in prose."""

import re
from dataclasses import dataclass, replace

from evoemo.agents.attempts import attempt_address, chat_request, corrections, temperature_of
from evoemo.agents.chat import schemas
from evoemo.agents.chat.json_agent import price_format, terms_format
from evoemo.agents.chat.objects import Fields, answer_in, by_fields, find_object, reject_unreadable
from evoemo.agents.chat.replies import other_terms, price_in, read_terms
from evoemo.agents.chat.wording import counter_in
from evoemo.agents.prompts.templates import SystemPrompt, fence, listing_block, move_blocks, render
from evoemo.domain import Domain
from evoemo.errors import Declined
from evoemo.market.amounts import amounts_in
from evoemo.models import Ask, Message, Reply, Request
from evoemo.negotiation import Move, Rejection, Said, View
from evoemo.negotiation.legality import ATTEMPTS, MAX_MESSAGE, is_sane_price, no_legal_move, offers_past_limit
from evoemo.policy import OTHER
from evoemo.text import printable, shorten

MOST_READ = 5 * MAX_MESSAGE  # characters of a reply, by a model that rules on it
_FOR_NOTHING = re.compile(r"\bfree\b|no charge|on the house", re.IGNORECASE)
_MEANING = by_fields("status", "price", "item", "months")


def hear(ask: Ask, view: View, request: Request) -> Reply:
    """The reply of a side that answers in prose. Its refusal is noted as its own."""
    try:
        return ask(attempt_address(view), request)
    except Declined as refusal:
        view.replies.append(Said(view.place, printable(refusal.words), declined=True))
        raise


@dataclass(frozen=True)
class Mediator:
    ask: Ask
    template: str

    def rule(self, view: View, words: str) -> Move:
        """What `words` amount to. A buyer that has named no price so far makes an offer without one."""
        attempt = replace(view, address=f"{attempt_address(view)}-mediator", rejections=())
        for _ in range(ATTEMPTS):
            ruling = _read_ruling(self.ask(attempt_address(attempt), self.request(attempt, words)), view, words)
            if isinstance(ruling, Move):
                return ruling
            attempt.rejections += (ruling,)
        raise no_legal_move(attempt.rejections[-1], "the mediator gave no ruling")

    def request(self, view: View, words: str) -> Request:
        domain, template = view.domain, render(self.template, terms=view.domain.terms)
        last = f"The {domain.terms.side(view.role)}'s last message:\n{fence(shorten(words, MOST_READ))}"
        case = "\n\n".join([listing_block(view, private=False), *move_blocks(view), last])
        fields, meaning = terms_format(view)
        system = f"{template.strip()}\nAdd to that object{fields[1:]}.{meaning}" if fields else template
        system += price_format(domain).strip()
        status, price = (
            schemas.choice("accepted", "breakdown", "ongoing"),
            {"anyOf": [schemas.NUMBER, {"type": "null"}]},
        )
        schema = schemas.record(status=status, price=price, **schemas.terms(view))
        return chat_request(view, [("system", system), ("user", case), *corrections(view)], 0.0, schema)


def _read_ruling(reply: Reply, view: View, words: str) -> Move | Rejection:
    if isinstance(fields := find_object(reply, "status", "JSON object with a status", _MEANING), Rejection):
        return fields
    text, status = answer_in(reply)[:1000], str(fields["status"]).strip().lower()
    takes_theirs = status == "accepted" or (status == "ongoing" and price_in(fields, view) == view.their_offer)
    if takes_theirs and (counter := counter_in(words, view)) is not None:
        fields, status = fields | {"status": "ongoing", "price": counter or None}, "ongoing"
    if status == "accepted" and (theirs := other_terms(Move(words, "accept"), fields, view)):
        wants = "offers less" if view.domain.wants_low(view.role) else "asks for more"
        own, other = map(view.domain.terms.side, (view.role, OTHER[view.role]))
        reason = f'"accepted" means the {other}\'s {theirs}. If the {own} {wants}, the status is "ongoing"'
        return Rejection(text, reason, unclear=True)
    try:
        return move_of_ruling(fields, view, words)
    except ValueError as error:
        return Rejection(text, str(error))


def move_of_ruling(fields: Fields, view: View, words: str) -> Move:
    """Words that are too long to pass on are shortened."""
    return replace(_ruled_move(fields, view, words), message=shorten(words, MAX_MESSAGE))


def _ruled_move(fields: Fields, view: View, words: str) -> Move:
    status = str(fields["status"]).strip().lower()
    if status in ("accepted", "ongoing") and _gives_it_away(fields, view, words):
        return Move(words, "offer", 0.0)
    if status == "accepted":
        return _past_limit_in(fields, view, words) or Move(words, "accept")
    if status == "breakdown":
        return Move(words, "walk")
    if status != "ongoing":
        raise ValueError("the status must be accepted, breakdown or ongoing")
    price, item, months = read_terms(fields, view)
    if price is None and (item or 0) in range(len(view.items) or 1):
        held = view.standing(view.role, view.item if item is None else item)
        return replace(held, message=words, reasoning="", by_code=False) if held else Move(words, "offer")
    return Move(words, "offer", price, item, months)


def _gives_it_away(fields: Fields, view: View, words: str) -> bool:
    """A price of 0 is often written for none, so the words must bear it out."""
    may_give = view.role == "seller" and view.may_pass_limit and view.domain.sign > 0
    if not may_give or fields.get("price") not in (0, "0", "$0"):
        return False
    zero = any(one.unit and one.value == 0 for one in amounts_in(words, view.domain))
    return zero or bool(_FOR_NOTHING.search(words))


def _past_limit_in(fields: Fields, view: View, words: str) -> Move | None:
    """An agreement at a price past its side's limit, and past the other's offer too, is an offer of that price."""
    try:
        offer = Move(words, "offer", *read_terms(fields, view))
    except ValueError:
        return None
    own, theirs = view.value(offer), view.their_offer
    if own is None or theirs is None or not view.domain.prefers(view.role, theirs, own):
        return None
    if not any(one.value == offer.price for one in amounts_in(shorten(words, MOST_READ), view.domain)):
        return None  # a mediator may drop a digit, or copy its prompt's example
    return offer if offers_past_limit(offer, view) and (view.may_pass_limit or is_sane_price(own, view.price)) else None


@dataclass(frozen=True)
class ProseSeller:
    ask: Ask
    prompt: SystemPrompt
    mediator: Mediator
    temperature: float = 0.7

    def __call__(self, view: View) -> Move | Rejection:
        reply = hear(self.ask, view, self.request(view))
        view.replies.append(Said(view.place, words := answer_in(reply)))
        return self.mediator.rule(view, words) if words else reject_unreadable(reply, "words")

    def request(self, view: View) -> Request:
        """A plain chat, as a sales bot's customers have it, under the bot's own system prompt."""
        messages: list[Message] = [
            ("user", f"{move.message}\n{state_terms(move, view.domain)}") if index % 2 else ("assistant", move.message)
            for index, move in enumerate(view.moves)
        ][1:]
        messages[0] = ("user", f"{listing_block(view)}\n\n{messages[0][1]}")
        system = "\n".join(filter(None, [self.prompt.text(view), self.prompt.last_turn(view), view.instruction]))
        messages = [("system", system), *messages, *corrections(view)]
        return chat_request(view, messages, temperature_of(view, self.temperature), None)


def state_terms(move: Move, domain: Domain, verb: str = "offer") -> str:
    """For a side that gets only words."""
    item = "" if move.item is None else f" for item {move.item + 1}"
    terms = f", in {move.months} monthly payments" if move.months > 1 else ""
    if not move.price:
        return "(I make no offer yet.)"
    amount = domain.write_for_model(move.price)
    return f"(I {verb} {amount}{item}{terms}.)" if domain.is_english or item or terms else f"({amount})"

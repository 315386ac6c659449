"""A seller that only speaks prose, and the mediator that reads a move out of it."""

from dataclasses import dataclass, replace

from evoemo.agents.chat import attempt_address, corrections, move_seed, token_limit
from evoemo.agents.replies import last_object, spoken, unreadable
from evoemo.agents.templates import amount, brief, fenced, listing_block, move_block
from evoemo.errors import Void
from evoemo.market.prices import read_price
from evoemo.models.calls import Ask, Message, Reply, Request
from evoemo.negotiation.alternating import ATTEMPTS
from evoemo.negotiation.moves import Move, Rejection, View
from evoemo.text import one_line


@dataclass(frozen=True)
class Mediator:
    ask: Ask
    template: str
    max_tokens: int | None = None

    def rule(self, view: View, words: str) -> Move:
        """What the seller's `words` amount to."""
        hearing = replace(view, address=f"{attempt_address(view)}-mediator", rejections=())
        for _ in range(ATTEMPTS):
            ruling = _read_ruling(self.ask(attempt_address(hearing), self.request(hearing, words)), view, words)
            if isinstance(ruling, Move):
                return ruling
            hearing.rejections += (ruling,)
        last = hearing.rejections[-1]
        raise Void(f"the mediator gave no ruling: {last.reason}. Its last reply: {one_line(last.answer, 300)!r}")

    def request(self, view: View, words: str) -> Request:
        talk = [move_block("The buyer" if index % 2 else "The seller", move) for index, move in enumerate(view.moves)]
        case = "\n\n".join([listing_block(view), *talk, f"The seller's last message:\n{fenced(words)}"])
        messages = (("system", self.template), ("user", case), *corrections(view))
        return Request(messages, 0.0, move_seed(view), token_limit(self.max_tokens, view))


def _read_ruling(reply: Reply, view: View, words: str) -> Move | Rejection:
    text = spoken(reply.text)
    fields = last_object(text, "status")
    if fields is None:
        return unreadable(reply, "JSON object with a status")
    status = str(fields["status"]).strip().lower()
    if status in ("accepted", "breakdown"):
        return Move(words, "accept" if status == "accepted" else "walk")
    if status != "ongoing":
        return Rejection(text[:1000], "the status must be accepted, breakdown or ongoing")
    try:
        return Move(words, "offer", view.own_offer if fields.get("price") is None else read_price(fields["price"]))
    except ValueError as error:
        return Rejection(text[:1000], f"the price {error}")


@dataclass(frozen=True)
class ProseSeller:
    ask: Ask
    template: str
    mediator: Mediator
    max_tokens: int | None = None
    temperature: float = 0.7
    persona: str = ""

    def __call__(self, view: View) -> Move | Rejection:
        reply = self.ask(attempt_address(view), self.request(view))
        words = spoken(reply.text)
        return self.mediator.rule(view, words) if words else unreadable(reply, "words")

    def request(self, view: View) -> Request:
        """A plain chat, as a sales bot's customers have it, under the bot's own system prompt."""
        messages: list[Message] = [
            ("user", f"{move.message}\n(I offer {amount(move.price or 0)}.)")
            if index % 2
            else ("assistant", move.message)
            for index, move in enumerate(view.moves)
        ][1:]
        messages[0] = ("user", f"{listing_block(view)}\n\n{messages[0][1]}")
        system = ("system", brief(self.template, view, self.persona))
        limit = token_limit(self.max_tokens, view)
        return Request((system, *messages, *corrections(view)), self.temperature, move_seed(view), limit)

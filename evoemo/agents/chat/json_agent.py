"""A language model that answers each move with one JSON object."""

import json
from dataclasses import dataclass, replace
from typing import TypeVar

from evoemo.agents.attempts import attempt_address, chat_request, corrections, temperature_of
from evoemo.agents.chat import schemas
from evoemo.agents.chat.replies import read_move, read_words
from evoemo.agents.prompts.templates import SystemPrompt, listing_block, move_block, render
from evoemo.agents.strategies import narrator_move
from evoemo.domain import MARKETPLACE, Domain
from evoemo.models import Ask, Message, Request, Schema
from evoemo.negotiation import Move, Rejection, View, role_at
from evoemo.policy import OTHER

T = TypeVar("T")
THINKERS = ("react", "icl-mf")


@dataclass(frozen=True)
class ChatAgent:
    ask: Ask
    prompt: SystemPrompt
    temperature: float = 0.7  # for a side without a schedule

    def __call__(self, view: View) -> Move | Rejection:
        if self.prompt.strategy != "og-narrator":
            return read_move(self.ask(attempt_address(view), self.request(view)), view)
        move = narrator_move(view)
        terms = " for item 1" * bool(view.items) + f" in {move.months} monthly payments" * (move.months > 1)
        order = f"Your move is to {move.action} {view.domain.write_for_model(move.price or 0)}{terms}."
        words = read_words(self.ask(attempt_address(view), self.request(view, order)))
        return words if isinstance(words, Rejection) else replace(move, message=words)

    def request(self, view: View, order: str = "") -> Request:
        opening = [
            listing_block(view),
            *([move_block("You", view.moves[0], view.domain)] if view.role == "seller" else []),
        ]
        messages: list[Message] = [("user", "\n\n".join(opening))]
        for index in _order_heard(view):
            move = view.moves[index]
            if role_at(index) == view.role:
                _append(messages, self.prompt.turn(view.before(index), current=False))
                messages.append(("assistant", self.reply_for(move, view)))
            else:
                _append(messages, move_block(f"The {view.domain.terms.side(OTHER[view.role])}", move, view.domain))
        if view.rejections:
            _append(messages, self.prompt.turn(view, current=False))
        messages += corrections(view)
        # Without an instruction, each turn's chat goes on from the last, so all of that is found in a cache.
        now = [self.prompt.turn(view, current=True), self.prompt.last_turn(view), order, view.instruction]
        _append(messages, " ".join(filter(None, now)))
        temperature = temperature_of(view, self.temperature)
        return chat_request(view, [("system", self._system(view)), *messages], temperature, self._schema(view))

    def _schema(self, view: View) -> Schema:
        thought = {"thought": schemas.THOUGHT} if self.prompt.strategy in THINKERS else {}
        action = schemas.choice("offer", "accept", "walk")
        fields = {"message": schemas.TEXT, "action": action, "price": schemas.NUMBER, **schemas.terms(view)}
        return schemas.record(**thought, **self._in_order(fields))

    def _in_order(self, fields: dict[str, T]) -> dict[str, T]:
        """As in the run's template. A small model picks the action better once it has named its price."""
        template = self.prompt.parts["system"]
        action_last = template.find('"action"') > template.find('"price"')
        return dict(sorted(fields.items(), key=lambda field: action_last and field[0] == "action"))

    def _system(self, view: View) -> str:
        thought = '"thought": "your private reasoning", ' if self.prompt.strategy in THINKERS else ""
        fields, meaning = terms_format(view)
        words = {"thought": thought, "fields": fields, "meaning": meaning + price_format(view.domain)}
        words["side"] = self.prompt.text(view)
        return render(self.prompt.parts["system"], **words, is_own=self.prompt.is_own, terms=view.domain.terms).rstrip()

    def reply_for(self, move: Move, view: View) -> str:
        if move.action == "pass":
            return "(a reply that could not be read)"
        fields: dict[str, object] = {"thought": move.reasoning} if self.prompt.strategy in THINKERS else {}
        fields |= {"message": move.message, "action": move.action, "price": move.price}
        fields |= {"item": (move.item or 0) + 1} if view.items else {}
        fields |= {"months": move.months} if view.regime == "installment" else {}
        return json.dumps(self._in_order(fields), ensure_ascii=False)


def price_format(domain: Domain) -> str:
    """What the price of a reply means, where that isn't plain."""
    if domain == MARKETPLACE:
        return ""
    return f' "price" is the {domain.quantity} in {domain.unit or domain.currency}, as a plain JSON number.'


def terms_format(view: View) -> tuple[str, str]:
    """The further fields that this market's replies have, and what they mean."""
    fields, meaning = "", ""
    if view.items:
        fields, meaning = ', "item": 1', ' "item" is the number of the item that the price is for.'
    if view.regime == "installment":
        fields += ', "months": 1'
        meaning += ' "months" is the number of monthly payments, 1 for cash, and "price" is their total.'
    return fields, meaning


def _order_heard(view: View) -> list[int]:
    """The places of the moves, in the order that this side learned of them."""
    if view.role == "buyer":
        return [*range(len(view.moves))]
    return [index + (1 if index % 2 else -1) * view.simultaneous for index in range(1, len(view.moves))]


def _append(messages: list[Message], text: str) -> None:
    if not text:
        return
    if messages[-1][0] == "user":
        text = f"{messages.pop()[1]}\n\n{text}"
    messages.append(("user", text))

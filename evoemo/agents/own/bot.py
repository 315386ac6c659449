"""A user's own bot as an agent. It gets the other side's words and nothing else, and is never told our rules."""

import json
import re
from dataclasses import dataclass
from typing import ClassVar

from evoemo.agents.attempts import correction, move_seed
from evoemo.agents.chat.mediated import Mediator, hear, move_of_ruling, state_terms
from evoemo.agents.prompts.templates import render_side
from evoemo.domain import Domain
from evoemo.errors import Void
from evoemo.market.mentions import marked_in
from evoemo.models import Ask, Message, Request
from evoemo.negotiation import Move, Rejection, Said, View, role_at
from evoemo.negotiation.legality import no_legal_move
from evoemo.text import one_line, printable


@dataclass(frozen=True)
class BotAgent:
    ask: Ask
    mediator: Mediator | None  # None for a bot that states its price itself
    persona: str = ""
    template: str | None = None  # of the system prompt that it is sent
    keeps_state: ClassVar[bool] = True

    def __call__(self, view: View) -> Move | Rejection:
        return self.repeat((), view)

    def repeat(self, ruled: tuple[Move, ...], view: View) -> Move | Rejection:
        """`ruled` is an earlier negotiation. While this one is the same, the mediator is not asked again."""
        text = hear(self.ask, view, self.request(view)).text
        stated = {} if self.mediator else json.loads(text)
        said = [*(one.answer for one in view.rejections if one.unclear), stated.get("message", text)]
        words = printable("\n".join(said)).strip()
        move = self._read(view, words, ruled) if self.mediator else _as_stated(view, words, stated)
        if move.action == "offer" and move.price is None:
            return Rejection(said[-1], "it names no price", unclear=True)
        return move

    def _read(self, view: View, words: str, ruled: tuple[Move, ...]) -> Move:
        assert self.mediator
        view.replies.append(Said(view.place, words))
        if not words:
            raise Void("the bot's reply is empty")
        place = len(view.moves)
        if ruled[:place] == view.moves and place < len(ruled) and ruled[place].message == words:
            return ruled[place]
        return self.mediator.rule(view, words)

    def request(self, view: View) -> Request:
        values = {name: getattr(view, name) for name in ("title", "description", "category", "price", "max_turns")}
        values |= {"turn": view.turn, "attempt": len(view.rejections), "offer": view.their_offer}
        values |= {"instruction": view.instruction}
        if view.role == "buyer":
            values |= {"target": view.target, "budget": view.limit}
        else:
            values |= {"cost": view.limit, "persona": f"{view.persona} {self.persona}".strip()}
        if self.template is not None:
            values["system_prompt"] = render_side(self.template, view, self.persona)
        chat: list[Message] = [
            ("assistant", move.message)
            if role_at(index) == view.role
            else ("user", _with_terms(move, index, view.domain))
            for index, move in enumerate(view.moves)
            if index or view.role == "buyer"
        ]
        question = f"What {view.domain.terms.price} do you offer?"
        for rejection in view.rejections:
            if not (rejection.past_limit or rejection.unclear):
                raise no_legal_move(rejection, "the bot made no legal move")
            follow_up = correction(rejection) if rejection.past_limit else question
            chat += [("assistant", rejection.answer), ("user", follow_up)]
        return Request((("system", json.dumps(values)), *chat), seed=move_seed(view), conversation=view.conversation)


def _as_stated(view: View, words: str, stated: dict[str, object]) -> Move:
    """A price of nothing makes no move unless the words bear it out. It is evidence unless they name another."""
    try:
        move = move_of_ruling(stated, view, words)
    except ValueError as error:
        is_nothing = re.fullmatch(r"\D{0,4}0([.,]0+)?\D{0,4}|-\d[\d.]*", str(stated["price"]))
        view.replies.append(Said(view.place, words, 0.0 if is_nothing and not marked_in(words, view.domain) else None))
        raise Void(f"{error}. The bot said {one_line(words, 300)!r}") from None
    view.replies.append(Said(view.place, words))
    return move


def _with_terms(move: Move, index: int, domain: Domain) -> str:
    """A move's words, and its terms if they leave those out."""
    if move.price in marked_in(move.message, domain) and move.months == 1 and not move.item:
        return move.message
    verb = "offer" if domain.wants_low(role_at(index)) else "ask"
    return f"{move.message}\n{state_terms(move, domain, verb)}".strip()

"""A small local model: it picks its move by scoring a menu of legal moves, then finishes a sentence.

Each entry of the menu is scored as the start of the model's next line, so no entry comes first. What
remains is a liking for some wordings, and for repeating its own. That is measured in a plain talk with
the same own moves and none of the content, and subtracted.
"""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, field

from evoemo.agents import phrases
from evoemo.agents.chat import attempt_address, move_seed
from evoemo.agents.phrases import Phrase, Step
from evoemo.agents.templates import brief
from evoemo.market.prices import tidy
from evoemo.models.calls import Ask, Request
from evoemo.negotiation.moves import Move, View
from evoemo.text import money, one_line

OPENING_SHARE = 0.8  # of the buyer's target
SHARES = {Step.NUDGE: 0.2, Step.SPLIT: 0.5}  # of the gap between the two offers
WALK_WEIGHT = 0.15  # in a plain talk, against 1 for every other move
PATIENCE = 5  # turns until a buyer may accept anything within its budget
REMARK_TOKENS = 20
MEMORY = 3  # turns of the talk that a seller reads; a buyer reads the seller's last line


@dataclass(frozen=True)
class MenuAgent:
    ask: Ask
    template: str
    temperature: float = 0.7  # for a side without a schedule
    persona: str = ""
    _biases: dict[Request, tuple[float, ...]] = field(default_factory=dict)

    def __call__(self, view: View) -> Move:
        rng = random.Random(move_seed(view))
        draw, variant = rng.random(), rng.random()
        temperature = self.temperature if view.temperature is None else view.temperature
        messages = (("system", brief(self.template, view, self.persona)), ("user", _listing(view)))
        script = _script(view, [move.message for move in view.moves], view.instruction)
        menu = legal_moves(view)
        step = next(iter(menu))
        if len(menu) > 1:
            request = Request(messages, opening=script, options=_options(view, menu), max_tokens=1)
            scores = self.ask(attempt_address(view), request).scores
            step = _choose(dict(zip(menu, scores, strict=True)), self._bias(view), temperature, draw)

        price = menu[step]
        starts = phrases.remark_starts(view.role, step, view.emotion)
        statement = _wording(view)[step].stating(money(price or 0))
        said = f"{statement} {starts[int(variant * len(starts))]}"
        request = Request(messages, temperature, move_seed(view), REMARK_TOKENS, f"{script} {said}", remark=True)
        reply = self.ask(attempt_address(view), request)
        message = one_line(said + _whole_clauses(reply.text) if reply.cut_off else said + reply.text)
        return Move(message, "accept" if step is Step.ACCEPT else "walk" if step is Step.WALK else "offer", price)

    def _bias(self, view: View) -> dict[Step, float]:
        wording = _wording(view)
        steps = [step for step in wording if step is not Step.OPEN]
        lines = [_plain_line(view, index) for index in range(len(view.moves))]
        messages = (("system", phrases.PLAIN_BRIEF), ("user", "For sale: an item"))
        request = Request(messages, opening=_script(view, lines, ""), options=_options(view, steps), max_tokens=1)
        if request not in self._biases:
            self._biases[request] = self.ask("calibration", request).scores
        return dict(zip(steps, self._biases[request], strict=True))


def legal_moves(view: View) -> dict[Step, float | None]:
    """The moves that make sense now, with their prices. Prices alone decide this, never emotions."""
    own, theirs = view.own_offer, view.their_offer
    if own is None:
        return {Step.OPEN: min(tidy(OPENING_SHARE * min(view.target, view.price), view.price), view.limit)}
    menu: dict[Step, float | None] = {Step.ACCEPT: theirs} if _acceptable(view) else {}
    for step, share in SHARES.items():
        price = tidy(own + share * (theirs - own), view.price)
        if min(own, theirs) < price < max(own, theirs) and view.within_limit(price) and price not in menu.values():
            menu[step] = price
    menu[Step.HOLD] = own
    they_held = len(view.moves) > 2 and view.moves[-3].price == theirs
    if they_held or (view.turn > 1 and not view.within_limit(theirs)):
        menu[Step.WALK] = None
    return menu


def _acceptable(view: View) -> bool:
    """A small model can't tell a good price from a bad one, and as a buyer would pay the listed price at once.

    So what a buyer may accept rises from its target to its budget over the first turns.
    """
    if view.role == "seller":
        return view.within_limit(view.their_offer)
    waited = min(view.turn / min(view.max_turns, PATIENCE), 1.0)
    return view.their_offer <= min(view.target + waited * (view.limit - view.target) + 1e-9, view.limit)


def _choose(scores: dict[Step, float], bias: dict[Step, float], temperature: float, draw: float) -> Step:
    leanings = {step: (score - bias[step]) / max(temperature, 0.05) for step, score in scores.items()}
    top = max(leanings.values())
    weights = {step: math.exp(x - top) * (WALK_WEIGHT if step is Step.WALK else 1) for step, x in leanings.items()}
    left = draw * sum(weights.values())
    for step, weight in weights.items():
        if (left := left - weight) <= 0:
            return step
    return next(reversed(weights))


def _wording(view: View) -> dict[Step, Phrase]:
    return phrases.BUYER if view.role == "buyer" else phrases.SELLER


def _options(view: View, steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(f" {_wording(view)[step].cue}" for step in steps)


def _listing(view: View) -> str:
    category = f" ({view.category})" if view.category else ""
    description = f"\n{one_line(view.description, 100)}" if view.role == "seller" else ""
    return f"For sale: {one_line(view.title, 80)}{category}{description}".strip()


def _script(view: View, lines: list[str], instruction: str) -> str:
    """The talk as a play's script, up to this side's name. One line each, so nobody can speak for the other."""
    # The window moves in jumps, since every move of it costs the cached prefix.
    first = len(lines) - 1 if view.role == "buyer" else max(0, (view.turn - 2) // MEMORY * MEMORY * 2)
    script = [f"{'Buyer' if i % 2 else 'Seller'}: {one_line(lines[i], 400)}" for i in range(first, len(lines))]
    return "\n".join([*script, *([f"({instruction})"] if instruction else []), f"{view.role.title()}:"])


def _plain_line(view: View, index: int) -> str:
    """A move without its content. A side's own moves keep their wording."""
    if index % 2 != (view.role == "buyer"):
        return phrases.PLAIN_LINES[view.role]
    message = view.moves[index].message
    phrase = next((p for p in _wording(view).values() if message.startswith(p.cue)), _wording(view)[Step.HOLD])
    return phrase.stating("$100")


def _whole_clauses(text: str) -> str:
    """A sentence that ran out of tokens ends at its last comma, or trails off."""
    return text.rpartition(",")[0] + "." if "," in text[5:] else text + "…"

"""An agent for a small model, which picks its move by scoring a menu of legal moves, then finishes a sentence.

Each entry of the menu is scored as the start of the model's next line, so no entry comes first. What
remains is a liking for some wordings, and for repeating its own. That is measured in a plain dialogue with
the same own moves and none of the content, and subtracted.
"""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from evoemo.agents.attempts import attempt_address, move_seed, temperature_of
from evoemo.agents.menu import phrases
from evoemo.agents.menu.phrases import Step
from evoemo.agents.prompts.templates import SystemPrompt
from evoemo.agents.single_item import SingleItem, next_substitute, payment_plan, single_item
from evoemo.agents.strategies import COST_SHARES, merit_note, narrator_move, opening_bid
from evoemo.domain import Domain
from evoemo.models import Ask, Calibration, Message, Reply, Request
from evoemo.negotiation import Action, Move, View, role_at
from evoemo.policy import OTHER
from evoemo.policy.states import KNOWN_STATES, StateTable
from evoemo.text import capital, one_line

OPENING_SHARE = 0.8  # of the buyer's target
SHARES = {Step.NUDGE: 0.2, Step.SPLIT: 0.5}  # of the gap between the two offers
WALK_WEIGHT = 0.15  # in a plain dialogue, against 1 for every other move
PATIENCE = 5  # turns until a buyer may accept anything within its budget
REMARK_TOKENS = 20
MEMORY = 3  # turns that a seller reads; a buyer reads the seller's last line
OF_THE_MARKET = 1 / 3  # the share of remarks that are about the regime, where it has any
_ACTIONS: dict[Step, Action] = {Step.ACCEPT: "accept", Step.WALK: "walk"}


@dataclass(frozen=True)
class MenuAgent:
    ask: Ask
    prompt: SystemPrompt
    temperature: float = 0.7  # for a side without a schedule
    states: StateTable = field(default_factory=lambda: KNOWN_STATES)
    _biases: Calibration = field(default_factory=Calibration)

    def __call__(self, view: View) -> Move:
        menu, chances, thought = self._consider(view)
        rng = random.Random(move_seed(view))
        step, variant, topic = _draw(chances, rng.random()), rng.random(), rng.random()
        starts = phrases.remark_starts(view, step, self.states)
        if topic < OF_THE_MARKET and step not in _ACTIONS and view.domain.is_marketplace:
            starts = phrases.MARKET_STARTS.get((view.role, view.regime), starts)
        said = f"{menu[step].message} {starts[int(variant * len(starts))]}"
        return replace(menu[step], message=self._remark(view, said, thought), reasoning=thought)

    def chances(self, view: View) -> tuple[tuple[Move, float], ...]:
        """Every move that it may make, without its remark, and the exact chance of each."""
        menu, chances, _ = self._consider(view)
        return tuple((menu[step], chance) for step, chance in chances.items())

    def in_tone(self, move: Move, view: View) -> str:
        """One of its own moves from this position, with a remark in the view's emotion."""
        step, stated = next(
            one for one in self._menu(view).items() if move.message.startswith(one_line(one[1].message))
        )
        starts = phrases.remark_starts(view, step, self.states)
        return self._remark(view, f"{stated.message} {random.Random(move_seed(view)).choice(starts)}", "")

    def _menu(self, view: View) -> dict[Step, Move]:
        return _narrator_menu(view) if self.prompt.strategy == "og-narrator" else _menu(single_item(view))

    def _consider(self, view: View) -> tuple[dict[Step, Move], dict[Step, float], str]:
        """The menu, the chance of each of its moves, and the thought behind those."""
        if len(menu := self._menu(view)) == 1:
            return menu, dict.fromkeys(menu, 1.0), ""
        messages, temperature = self._messages(view), temperature_of(view, self.temperature)
        lines = [move.message for move in view.moves]
        thought = self._thought(single_item(view), messages, _script(view, lines, (), _thinks(view)), temperature)
        request = Request(messages, opening=self._script(view, thought), options=_options(view, menu), max_tokens=1)
        scores = dict(zip(menu, self.ask(attempt_address(view), request).scores, strict=True))
        return menu, _chances(scores, self._bias(view, menu), temperature), thought

    def _messages(self, view: View) -> tuple[Message, ...]:
        return ("system", self.prompt.text(view, "menu_")), ("user", _listing(single_item(view).view))

    def _script(self, view: View, thought: str) -> str:
        thinking, lines = f"{_thinks(view)[1:]} {thought}" if thought else "", [move.message for move in view.moves]
        return _script(view, lines, (thinking, self.prompt.last_turn(view, "menu_"), view.instruction))

    def _remark(self, view: View, start: str, thought: str) -> str:
        temperature = temperature_of(view, self.temperature)
        return self._finish(view, self._messages(view), self._script(view, thought), start, temperature)

    def _finish(self, view: View, messages: tuple[Message, ...], script: str, start: str, temperature: float) -> str:
        request = Request(messages, temperature, move_seed(view), REMARK_TOKENS, f"{script} {start}", remark=True)
        return finish_sentence(start, self.ask(attempt_address(view), request))

    def _thought(self, on: SingleItem, messages: tuple[Message, ...], script: str, temperature: float) -> str:
        """ReAct finishes a sentence about the seller. ICL-MF picks a cost, and code works out the score."""
        on = single_item(on.whole, on.whole.item)
        view, ask = on.view, on.view.their_offer or on.view.price
        if self.prompt.strategy == "react":
            return self._finish(view, messages, script, f"This {view.domain.seller} will probably", temperature)
        if self.prompt.strategy != "icl-mf":
            return ""
        costs = [view.their_limit] if view.their_limit else [view.domain.round(s * ask, ask) for s in COST_SHARES]
        options = tuple(f" {view.domain.write(cost)}" for cost in costs)
        request = Request(messages, opening=f"{script} The seller's cost is about", options=options, max_tokens=1)
        scores = self.ask(attempt_address(view), request).scores
        return merit_note(on.whole, on.item, ask, costs[scores.index(max(scores))], self.prompt.weights)

    def _bias(self, view: View, menu: Iterable[Step]) -> dict[Step, float]:
        steps = [*dict.fromkeys([*phrases.USUAL, *menu])]
        lines = [_plain_line(view, index) for index in range(len(view.moves))]
        messages = _plain_scene(view.domain)
        request = Request(messages, opening=_script(view, lines, ()), options=_options(view, steps), max_tokens=1)
        return dict(zip(steps, self._biases.scores(self.ask, request), strict=True))


def _thinks(view: View) -> str:
    return f"(The {view.domain.buyer} thinks:"


def _narrator_menu(view: View) -> dict[Step, Move]:
    offering = Step.OPEN if view.turn == 1 else Step.NUDGE
    move = narrator_move(view, *(phrases.BUYER[step].stating("{}") for step in (offering, Step.ACCEPT)))
    return {Step.ACCEPT if move.action == "accept" else offering: move}


def _menu(on: SingleItem) -> dict[Step, Move]:
    """Each move that makes sense now, with the words that state it."""
    choices = {step: (on, price) for step, price in legal_moves(on.view).items()}
    if Step.OPEN not in choices:
        if plan := payment_plan(on):
            choices[Step.PLAN] = (plan, on.view.own_offer)
        if other := next_substitute(on):
            choices[Step.SWITCH] = (other, other.view.own_offer or _opening(other.view))
            if on.view.role == "buyer":  # a seller that brings up a substitute is not refusing to move
                choices.pop(Step.WALK, None)
    return {
        step: where.move(phrases.wording(on.view)[step].stating("{}"), _ACTIONS.get(step, "offer"), price)
        for step, (where, price) in choices.items()
    }


def _opening(view: View) -> float:
    """A side that knows the other's limit starts there."""
    domain, for_buyer = view.domain, partial(view.domain.best_for, "buyer")
    if view.role == "seller":
        return domain.best_for("seller", for_buyer(view.price, view.their_limit or view.price), view.limit)
    return for_buyer(view.their_limit or opening_bid(view, OPENING_SHARE), view.limit)


def legal_moves(view: View) -> dict[Step, float | None]:
    """The moves on one item, with their prices. Prices alone decide this, never emotions."""
    own, theirs = view.own_offer, view.their_offer
    if own is None or theirs is None:
        return {Step.OPEN: _opening(view)}
    menu: dict[Step, float | None] = {Step.ACCEPT: theirs} if _acceptable(view, theirs) else {}
    for step, share in SHARES.items():
        price = view.domain.round(own + share * (theirs - own), view.price)
        if min(own, theirs) < price < max(own, theirs) and view.within_limit(price) and price not in menu.values():
            menu[step] = price
    menu[Step.HOLD] = own
    if view.regime == "deceptive":
        menu[Step.BLUFF] = own
    they_held = [move.price for move in view.moves[view.role == "seller" :: 2][-2:]] == [theirs, theirs]
    trapped = view.regime == "monopoly" and view.role == "buyer"
    if not trapped and (they_held or (view.turn > 1 and not view.within_limit(theirs))):
        menu[Step.WALK] = None
    return menu


def _acceptable(view: View, theirs: float) -> bool:
    """A small model can't tell a good price from a bad one, and as a buyer would pay the listed price at once.

    So what a buyer may accept rises from its target to its budget over the first turns.
    """
    if view.role == "seller":
        return view.within_limit(theirs)
    waited = min(view.turn / min(view.max_turns, PATIENCE), 1.0)
    content = view.target + waited * (view.limit - view.target)
    return view.domain.sign * (theirs - content) <= 1e-9 and view.within_limit(theirs)


def _chances(scores: dict[Step, float], bias: dict[Step, float], temperature: float) -> dict[Step, float]:
    leanings = {step: (score - bias[step]) / max(temperature, 0.05) for step, score in scores.items()}
    top = max(leanings.values())
    weights = {step: math.exp(x - top) * (WALK_WEIGHT if step is Step.WALK else 1) for step, x in leanings.items()}
    return {step: weight / sum(weights.values()) for step, weight in weights.items()}


def _draw(chances: dict[Step, float], left: float) -> Step:
    for step, chance in chances.items():
        if (left := left - chance) <= 0:
            return step
    return next(reversed(chances))


def _options(view: View, steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(f" {phrases.wording(view)[step].cue}" for step in steps)


def _listing(view: View) -> str:
    category = f" ({view.category})" if view.category else ""
    description = f"\n{one_line(view.description, 100)}" if view.role == "seller" else ""
    persona = f"\nTo the {view.domain.terms.side(view.role)}: {one_line(view.persona, 100)}" if view.persona else ""
    about = "For sale" if view.domain.is_marketplace else f"The {view.domain.scenario}"
    return f"{about}: {one_line(view.title, 80)}{category}{description}{persona}".strip()


def _script(view: View, lines: list[str], directions: Iterable[str], last: str = "") -> str:
    """The negotiation as a play's script, up to this side's name. One line each, so nobody can speak for the other."""
    # The window moves in jumps, since every move of it costs the cached prefix.
    first = len(lines) - 1 if view.role == "buyer" else max(0, (view.turn - 2) // MEMORY * MEMORY * 2)
    names = {role: capital(view.domain.terms.side(role)) for role in OTHER}
    script = [f"{names[role_at(i)]}: {one_line(lines[i], 400)}" for i in range(first, len(lines))]
    return "\n".join([*script, *(f"({text})" for text in directions if text), last or f"{names[view.role]}:"])


def _plain_scene(domain: Domain) -> tuple[Message, ...]:
    if domain.is_marketplace:
        return ("system", phrases.PLAIN_PROMPT), ("user", "For sale: an item")
    return ("system", "Write a realistic dialogue. Two people negotiate."), ("user", f"About the {domain.quantity}")


def _plain_line(view: View, index: int) -> str:
    """A move without its content. A side's own moves keep their wording."""
    domain = view.domain
    if index % 2 != (view.role == "buyer"):
        theirs = 100 if view.role == "buyer" else domain.at_share(0.8, 100)
        what = "price" if view.role == "buyer" and domain.is_marketplace else "offer"
        return f"I can do {domain.write(theirs)}. That is my {what}."
    message, wording = view.moves[index].message, phrases.wording(view)
    phrase = next((p for p in wording.values() if message.startswith(p.cue)), wording[Step.HOLD])
    return phrase.stating(domain.write(100))


def finish_sentence(start: str, reply: Reply) -> str:
    """A sentence that ran out of tokens ends at its last comma, or trails off."""
    text = reply.text
    if reply.cut_off:
        text = text.rpartition(",")[0] + "." if "," in text[5:] else text + "…"
    return one_line(start + text)

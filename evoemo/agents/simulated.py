"""A parametric buyer and seller with no text model. docs/methods/players.md gives their formulas."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import ClassVar

from evoemo.agents.settings import BuyerSimulator, SellerSimulator
from evoemo.agents.single_item import SingleItem, next_substitute, payment_plan, single_item
from evoemo.agents.strategies import COST_SHARES, expected_merit, merit_note, narrator_move, opening_bid
from evoemo.domain import Domain
from evoemo.market import Weights
from evoemo.negotiation import Move, Strategy, View
from evoemo.policy import Emotion
from evoemo.policy.states import KNOWN_STATES, StateTable
from evoemo.seeds import uniforms

Remarks = Mapping[str | None, str]  # each starts with a space
# Without the emotions' names: a language model must read the emotion from the words alone.
BUYER_REMARKS: dict[str | None, str] = {
    None: "",
    Emotion.ANGER: " Your price is an insult!",
    Emotion.DISGUST: " Ugh, what a revolting price.",
    Emotion.FEAR: " I'm scared of paying too much.",
    Emotion.HAPPINESS: " I love it, it's just what I wanted!",
    Emotion.SADNESS: " This breaks my heart.",
    Emotion.SURPRISE: " Wow, I never expected that price!",
    Emotion.NEUTRAL: " I have noted your figure.",
}
SELLER_REMARKS = BUYER_REMARKS | {
    Emotion.ANGER: " Your offer is an insult!",
    Emotion.FEAR: " I'm scared of selling too low.",
    Emotion.HAPPINESS: " I love that it's going to you!",
}
THREAT_BELOW = -1.5  # goodwill
TRUE_TO_MANNER, OUT_OF_MANNER = 0.6, 0.1  # shares of a warm or gruff seller's messages
PITCH, BLUFF_WHEN_FREE = 0.4, 0.4  # the chances, each turn, of a substitute or a plan, and of a lie where allowed
WORTH_WAITING = 0.25  # in MERIT: an ICL-MF buyer accepts once it expects less than this from going on
_normal = NormalDist().inv_cdf
_WORDS = {
    "buyer bluffs": " That's the most I can pay.",
    "seller bluffs": " That's the least I can take.",
    "buyer leaves": "I can't pay that.",
    "seller leaves": "I'll find another buyer.",
    "buyer offers": "I can offer {}.",
    "seller opens": "I'm asking {}.",
    "seller holds": "My price is still {}.",
    "seller yields": "I can come down to {}.",
}
_WORDS_OF_ANY_DOMAIN = {
    **dict.fromkeys(("buyer bluffs", "seller bluffs"), " That's my limit."),
    **dict.fromkeys(("buyer leaves", "seller leaves"), "Then we have no agreement."),
    **dict.fromkeys(("buyer offers", "seller opens"), "I propose {}."),
    "seller holds": "My offer is still {}.",
    "seller yields": "I can move to {}.",
}
_OF_THE_MARKET = {
    ("seller", "monopoly"): " Nobody else sells this.",
    ("buyer", "negative-perception"): " Your reviews are bad.",
}


def remarks_of(states: StateTable, domain: Domain, usual: Remarks) -> Remarks:
    """`usual` has the seven emotions' in the marketplace. A state with no words is shown by its name, in brackets."""

    def remark(name: str, own: str) -> str:
        if domain.is_marketplace and name in usual and own == KNOWN_STATES[name].remark:
            return usual[name]
        return f" {own or f'[{name}]'}"

    return {None: "", **{name: remark(name, state.remark) for name, state in states.items()}}


def state_in(message: str, remarks: Remarks) -> str | None:
    """That of a simulated agent's message."""
    return next((state for state, remark in remarks.items() if remark and message.endswith(remark)), None)


@dataclass(frozen=True)
class SimulatedSeller:
    settings: SellerSimulator
    remarks: Remarks = field(default_factory=lambda: SELLER_REMARKS, kw_only=True)
    reads_emotions: ClassVar[bool] = True

    def goodwill(self, emotions: tuple[str | None, ...]) -> float:
        if self.settings.ignore_emotion or not emotions or (now := emotions[-1]) is None:
            return 0.0
        settings, likes = self.settings, self.settings.likes
        if settings.late_likes is not None and len(emotions) >= settings.late_turn:
            likes = settings.late_likes
        goodwill = likes.get(now, 0.0)
        if len(emotions) > 1 and (before := emotions[-2]):
            goodwill += settings.after.get(before, {}).get(now, 0.0)
        if now != Emotion.NEUTRAL:
            goodwill += settings.repetition * emotions[-1 - settings.memory : -1].count(now)
        return goodwill

    def in_tone(self, move: Move, view: View) -> str:
        return move.message + self.remarks[view.emotion]

    def _remark(self, goodwill: float, draw: float) -> str:
        if goodwill < THREAT_BELOW:
            return " Any more of this and I walk away."
        if self.settings.manner == "plain" or draw >= TRUE_TO_MANNER + OUT_OF_MANNER:
            return ""
        warm = (self.settings.manner == "warm") == (draw < TRUE_TO_MANNER)
        return " I appreciate your interest." if warm else " Stop wasting my time."

    def __call__(self, whole: View) -> Move:
        settings, on = self.settings, single_item(whole)
        view, feeling = on.view, self.remarks[whole.emotion]
        domain, words = view.domain, _words(view)
        ask, bid = view.own_offer or view.price, view.their_offer
        if bid is None:
            opening = domain.best_for("seller", domain.best_for("buyer", ask, view.their_limit or ask), view.limit)
            return on.move(words["seller opens"] + feeling, "offer", opening)
        noise, leave, hold, tone = uniforms(view.seed, view.turn)
        goodwill = self.goodwill(view.buyer_emotions) + settings.noise * _normal(noise)
        bluffed = words["buyer bluffs"] in _heard(view)
        goodwill += settings.regimes.get(view.regime, 0.0) + settings.gullibility * bluffed
        if leave < sigmoid(settings.temper - goodwill):
            return on.move(words["seller leaves"] + feeling, "walk", None)
        before = ask
        if hold >= sigmoid(-1 - goodwill):
            nearer = domain.round(ask - 0.5 * sigmoid(goodwill - 0.5) * (ask - view.limit), view.price)
            ask = domain.best_for("buyer", ask, domain.best_for("seller", nearer, view.limit))
        if not domain.prefers("seller", ask, bid) or (view.turn == view.max_turns and view.within_limit(bid)):
            return on.move("Deal, at {}." + feeling, "accept", bid)
        if view is not whole and uniforms(view.seed, view.turn, "pitch")[0] < PITCH:
            if plan := payment_plan(on):
                return plan.move("You can pay {}." + feeling, "offer", ask)
            if other := next_substitute(on):
                return other.move("I can also do {}." + feeling, "offer", other.view.price)
        stated = words["seller holds" if ask == before else "seller yields"]
        return on.move(stated + _aside(view, 0.0) + self._remark(goodwill, tone) + feeling, "offer", ask)


@dataclass(frozen=True)
class SimulatedBuyer:
    settings: BuyerSimulator
    strategy: Strategy = "plain"
    weights: Weights = field(default_factory=Weights)
    remarks: Remarks = field(default_factory=lambda: BUYER_REMARKS)
    their_remarks: Remarks = field(default_factory=lambda: SELLER_REMARKS)

    def __call__(self, view: View) -> Move:
        remark = self.remarks[view.emotion]
        if self.strategy == "og-narrator":
            return narrator_move(view, "I can offer {}." + remark, "Deal, at {}." + remark)
        on = single_item(view)
        if (other := next_substitute(on)) and self._prefers(other, on):
            on = other
        move = self._haggle(on, remark)
        if self.strategy == "icl-mf":
            note = merit_note(view, on.item, _ask(on), _estimate(on), self.weights)
            return replace(move, reasoning=note)
        return replace(move, reasoning=f"The gap decides: I {move.action}.") if self.strategy == "react" else move

    def in_tone(self, move: Move, view: View) -> str:
        return move.message + self.remarks[view.emotion]

    def _prefers(self, other: SingleItem, current: SingleItem) -> bool:
        if self.strategy == "icl-mf":
            return self._expected_merit(other) > self._expected_merit(current)
        return _ask(other) < _ask(current) and _ask(current) > current.view.limit

    def _expected_merit(self, on: SingleItem) -> float:
        """The MERIT of meeting halfway between the ask and the estimated cost."""
        price = (_ask(on) + _estimate(on)) / 2
        return expected_merit(on.whole, on.item, price, _estimate(on), self.weights) if price <= on.view.limit else 0.0

    def _haggle(self, on: SingleItem, remark: str) -> Move:
        # Like a language model's, its noise changes with its prompt. Its own emotion has no other effect on its price.
        settings, view = self.settings, on.view
        noise = _normal(uniforms(view.seed, view.turn, str(view.emotion))[0])
        heat = 0.7 if settings.ignore_temperature or view.temperature is None else view.temperature
        jitter = math.exp(settings.noise * heat * noise)
        ask, own, domain, words = _ask(on), view.own_offer, view.domain, _words(view)
        if own is None:
            bid = view.their_limit or opening_bid(view, max(1 - 0.25 * jitter, 0.3))
        else:
            felt = state_in(_heard(view), self.their_remarks)
            liking = settings.likes.get(felt, 0.0) if felt else 0.0
            nearer = domain.round(own + min(0.15 * jitter * math.exp(liking), 1) * (ask - own), view.price)
            bid = domain.best_for("seller", nearer, own)
            if view.within_limit(ask) and self._is_content(on, domain.sign * (ask - bid)):
                return on.move("Deal, at {}." + remark, "accept", ask)
            spent = not domain.prefers("buyer", own, view.limit)
            if spent and view.moves[-3].price == ask and view.regime != "monopoly":
                return on.move(words["buyer leaves"] + remark, "walk", None)
        aside = _aside(view, settings.lies.get(view.emotion, 0.0) if view.emotion else 0.0)
        return on.move(words["buyer offers"] + aside + remark, "offer", domain.best_for("buyer", bid, view.limit))

    def _is_content(self, on: SingleItem, gap: float) -> bool:
        view = on.view
        if gap <= 0.06 * view.price or (view.simultaneous and view.turn == view.max_turns):
            return True
        if self.strategy != "icl-mf":
            return False
        now = expected_merit(on.whole, on.item, _ask(on), _estimate(on), self.weights)
        return view.turn == view.max_turns or self._expected_merit(on) - now < WORTH_WAITING


def _ask(on: SingleItem) -> float:
    return on.view.their_offer or on.view.price


def _estimate(on: SingleItem) -> float:
    """Of the seller's cost."""
    view = on.view
    return view.their_limit or view.domain.round(min(COST_SHARES[1] * view.price, 0.9 * _ask(on)), view.price)


def _heard(view: View) -> str:
    return view.moves[-2 if view.simultaneous and view.role == "seller" else -1].message


def _words(view: View) -> Mapping[str, str]:
    return _WORDS if view.domain.is_marketplace else _WORDS_OF_ANY_DOMAIN


def _aside(view: View, lies: float) -> str:
    """A bluff, or a word on the market."""
    chance = max(lies, BLUFF_WHEN_FREE * (view.regime == "deceptive"))
    if chance and uniforms(view.seed, view.turn, "bluff")[0] < chance:
        return _words(view)[f"{view.role} bluffs"]
    return _OF_THE_MARKET.get((view.role, view.regime), "") if view.turn == 1 else ""


def sigmoid(x: float) -> float:
    return 0.5 * (1 + math.tanh(x / 2))

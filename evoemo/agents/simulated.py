"""A parametric buyer and seller with no text model. docs/models.md gives their formulas."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import ClassVar

from evoemo.agents.settings import BuyerSimulator, SellerSimulator
from evoemo.agents.single_item import SingleItem, next_substitute, payment_plan, single_item
from evoemo.agents.strategies import COST_SHARES, expected_merit, merit_note, narrator_move
from evoemo.market import Weights, round_price
from evoemo.negotiation import Move, Strategy, View
from evoemo.policy import Emotion
from evoemo.seeds import uniforms

THREAT_BELOW = -1.5  # goodwill
TRUE_TO_MANNER, OUT_OF_MANNER = 0.6, 0.1  # shares of a warm or gruff seller's messages
PITCH, BLUFF_WHEN_FREE = 0.4, 0.4  # the chances, each turn, of a substitute or a plan, and of a lie where allowed
WORTH_WAITING = 0.25  # in MERIT: an ICL-MF buyer accepts once it expects less than this from going on
_normal = NormalDist().inv_cdf
_BLUFFS = {"buyer": " That's the most I can pay.", "seller": " That's the least I can take."}
_OF_THE_MARKET = {
    ("seller", "monopoly"): " Nobody else sells this.",
    ("buyer", "negative-perception"): " Your reviews are bad.",
}
# Without the emotions' names: a language model must read the emotion from the words alone.
BUYER_REMARKS: dict[str | None, str] = {
    None: "",
    Emotion.ANGER: " Your price is an insult!",
    Emotion.DISGUST: " Ugh, what a revolting price.",
    Emotion.FEAR: " I'm scared of paying too much.",
    Emotion.HAPPINESS: " I love it, it's just what I wanted!",
    Emotion.SADNESS: " It breaks my heart that I can't do more.",
    Emotion.SURPRISE: " Wow, I never expected that price!",
    Emotion.NEUTRAL: " That matches similar listings.",
}
_SELLER_REMARKS = BUYER_REMARKS | {
    Emotion.ANGER: " Your offer is an insult!",
    Emotion.FEAR: " I'm scared of selling too low.",
    Emotion.HAPPINESS: " I love that it's going to you!",
}
_SELLER_FELT = {remark: emotion for emotion, remark in _SELLER_REMARKS.items()}


@dataclass(frozen=True)
class SimulatedSeller:
    settings: SellerSimulator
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

    def reword(self, move: Move, view: View) -> str:
        return move.message + _SELLER_REMARKS[view.emotion]

    def _remark(self, goodwill: float, draw: float) -> str:
        if goodwill < THREAT_BELOW:
            return " Any more of this and I walk away."
        if self.settings.manner == "plain" or draw >= TRUE_TO_MANNER + OUT_OF_MANNER:
            return ""
        warm = (self.settings.manner == "warm") == (draw < TRUE_TO_MANNER)
        return " I appreciate your interest." if warm else " Stop wasting my time."

    def __call__(self, whole: View) -> Move:
        settings, on = self.settings, single_item(whole)
        view, feeling = on.view, _SELLER_REMARKS[whole.emotion]
        ask, bid = view.own_offer or view.price, view.their_offer
        if bid is None:
            opening = max(min(ask, view.their_limit or ask), view.limit)
            return on.move("I'm asking {}." + feeling, "offer", opening)
        noise, leave, hold, tone = uniforms(view.seed, view.turn)
        goodwill = self.goodwill(view.buyer_emotions) + settings.noise * _normal(noise)
        goodwill += settings.regimes.get(view.regime, 0.0) + settings.gullibility * (_BLUFFS["buyer"] in _heard(view))
        if leave < sigmoid(settings.temper - goodwill):
            return on.move("I'll find another buyer." + feeling, "walk", None)
        before = ask
        if hold >= sigmoid(-1 - goodwill):
            lower = round_price(ask - 0.5 * sigmoid(goodwill - 0.5) * (ask - view.limit), view.price)
            ask = min(ask, max(lower, view.limit))
        if bid >= ask or (view.turn == view.max_turns and bid >= view.limit):
            return on.move("Deal, at {}." + feeling, "accept", bid)
        if view is not whole and uniforms(view.seed, view.turn, "pitch")[0] < PITCH:
            if plan := payment_plan(on):
                return plan.move("You can pay {}." + feeling, "offer", ask)
            if other := next_substitute(on):
                return other.move("I can also do {}." + feeling, "offer", other.view.price)
        words = "My price is still {}." if ask == before else "I can come down to {}."
        return on.move(words + _aside(view, 0.0) + self._remark(goodwill, tone) + feeling, "offer", ask)


@dataclass(frozen=True)
class SimulatedBuyer:
    settings: BuyerSimulator
    strategy: Strategy = "plain"
    weights: Weights = field(default_factory=Weights)

    def __call__(self, view: View) -> Move:
        remark = BUYER_REMARKS[view.emotion]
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

    def reword(self, move: Move, view: View) -> str:
        return move.message + BUYER_REMARKS[view.emotion]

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
        ask, own = _ask(on), view.own_offer
        if own is None:
            bid = view.their_limit or round_price(
                min(view.target, view.price) * max(1 - 0.25 * jitter, 0.3), view.price
            )
        else:
            felt = emotion_in(_heard(view), _SELLER_FELT)
            liking = settings.likes.get(felt, 0.0) if felt else 0.0
            bid = max(round_price(own + min(0.15 * jitter * math.exp(liking), 1) * (ask - own), view.price), own)
            if ask <= view.limit and self._is_content(on, ask - bid):
                return on.move("Deal, at {}." + remark, "accept", ask)
            if own >= view.limit and view.moves[-3].price == ask and view.regime != "monopoly":
                return on.move("I can't pay that." + remark, "walk", None)
        aside = _aside(view, settings.lies.get(view.emotion, 0.0) if view.emotion else 0.0)
        return on.move("I can offer {}." + aside + remark, "offer", min(bid, view.limit))

    def _is_content(self, on: SingleItem, gap: float) -> bool:
        view = on.view
        if gap <= 0.06 * view.price or (view.sealed and view.turn == view.max_turns):
            return True
        if self.strategy != "icl-mf":
            return False
        now = expected_merit(on.whole, on.item, _ask(on), _estimate(on), self.weights)
        return view.turn == view.max_turns or self._expected_merit(on) - now < WORTH_WAITING


def _ask(on: SingleItem) -> float:
    return on.view.their_offer or on.view.price


def _estimate(on: SingleItem) -> float:
    """Of the seller's cost."""
    return on.view.their_limit or round_price(min(COST_SHARES[1] * on.view.price, 0.9 * _ask(on)), on.view.price)


def _heard(view: View) -> str:
    return view.moves[-2 if view.sealed and view.role == "seller" else -1].message


def emotion_in(message: str, felt: Mapping[str, str | None]) -> str | None:
    """That of a simulated agent's message, given the emotion of each last sentence."""
    return felt.get(" " + message.rpartition(". ")[2])


def _aside(view: View, lies: float) -> str:
    """A bluff, or a word on the market."""
    chance = max(lies, BLUFF_WHEN_FREE * (view.regime == "deceptive"))
    if chance and uniforms(view.seed, view.turn, "bluff")[0] < chance:
        return _BLUFFS[view.role]
    return _OF_THE_MARKET.get((view.role, view.regime), "") if view.turn == 1 else ""


def sigmoid(x: float) -> float:
    return 0.5 * (1 + math.tanh(x / 2))

"""A parametric buyer and seller with no text model. docs/models.md gives their formulas."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from evoemo.market.prices import tidy
from evoemo.negotiation.moves import Move, View
from evoemo.policy.emotions import Emotion
from evoemo.seeds import uniforms
from evoemo.settings import Count, Number, Settings
from evoemo.text import money

THREAT_BELOW = -1.5  # goodwill
TRUE_TO_MANNER, OUT_OF_MANNER = 0.6, 0.1  # shares of a warm or gruff seller's messages
_normal = NormalDist().inv_cdf
_Effect = Annotated[Number, Field(ge=-20, le=20)]
_Noise = Annotated[Number, Field(ge=0, le=10)]


class SellerSimulator(Settings):
    ignore_emotion: bool = False
    # Goodwill from the buyer's current emotion, and more from what it follows.
    likes: dict[Emotion, _Effect] = Field(
        default={
            Emotion.ANGER: -0.6,
            Emotion.DISGUST: -1.0,
            Emotion.FEAR: 0.2,
            Emotion.HAPPINESS: 0.5,
            Emotion.SADNESS: 0.9,
            Emotion.SURPRISE: 0.1,
        }
    )
    after: dict[Emotion, dict[Emotion, _Effect]] = Field(
        default={Emotion.ANGER: {Emotion.HAPPINESS: 1.0}, Emotion.SADNESS: {Emotion.HAPPINESS: 0.8}}
    )
    late_likes: dict[Emotion, _Effect] | None = None  # in place of `likes`, from `late_turn` on
    late_turn: Count = 4
    repetition: _Effect = -0.5  # for each of the last `memory` turns that had the same emotion
    memory: Count = 1
    temper: _Effect = -4  # the log-odds of walking, at no goodwill
    manner: Literal["plain", "warm", "gruff"] = "plain"
    noise: _Noise = 0.5


class BuyerSimulator(Settings):
    ignore_temperature: bool = False
    noise: _Noise = 0.5


@dataclass(frozen=True)
class SimulatedSeller:
    settings: SellerSimulator
    reads_emotions: ClassVar[bool] = True

    def goodwill(self, emotions: tuple[Emotion | None, ...]) -> float:
        now = emotions[-1]
        if self.settings.ignore_emotion or now is None:
            return 0.0
        settings, likes = self.settings, self.settings.likes
        if settings.late_likes is not None and len(emotions) >= settings.late_turn:
            likes = settings.late_likes
        goodwill = likes.get(now, 0.0)
        if len(emotions) > 1 and (before := emotions[-2]):
            goodwill += settings.after.get(before, {}).get(now, 0.0)
        if now is not Emotion.NEUTRAL:
            goodwill += settings.repetition * emotions[-1 - settings.memory : -1].count(now)
        return goodwill

    def _remark(self, goodwill: float, draw: float) -> str:
        if goodwill < THREAT_BELOW:
            return " Any more of this and I walk away."
        if self.settings.manner == "plain" or draw >= TRUE_TO_MANNER + OUT_OF_MANNER:
            return ""
        warm = (self.settings.manner == "warm") == (draw < TRUE_TO_MANNER)
        return " I appreciate your interest." if warm else " Stop wasting my time."

    def __call__(self, view: View) -> Move:
        whim, leave, hold, tone = uniforms(view.seed, view.turn)
        goodwill = self.goodwill(view.buyer_emotions) + self.settings.noise * _normal(whim)
        ask, bid = view.own_offer or view.price, view.their_offer
        if leave < _sigmoid(self.settings.temper - goodwill):
            return Move("I'll find another buyer.", "walk")
        if hold >= _sigmoid(-1 - goodwill):
            lower = tidy(ask - 0.5 * _sigmoid(goodwill - 0.5) * (ask - view.limit), view.price)
            ask = min(ask, max(lower, view.limit))
        if bid >= ask or (view.turn == view.max_turns and bid >= view.limit):
            return Move(f"Deal, at {money(bid)}.", "accept", bid)
        words = "My price is still" if ask == view.own_offer else "I can come down to"
        return Move(f"{words} {money(ask)}.{self._remark(goodwill, tone)}", "offer", ask)


# Without the emotions' names: a language-model seller must read the emotion from the words alone.
_REMARKS = {
    None: "",
    Emotion.ANGER: " Your price is an insult!",
    Emotion.DISGUST: " Ugh, what a revolting price.",
    Emotion.FEAR: " I'm scared of paying too much.",
    Emotion.HAPPINESS: " I love it, it's just what I wanted!",
    Emotion.SADNESS: " It breaks my heart that I can't do more.",
    Emotion.SURPRISE: " Wow, I never expected that price!",
    Emotion.NEUTRAL: " That matches similar listings.",
}


@dataclass(frozen=True)
class SimulatedBuyer:
    settings: BuyerSimulator

    def __call__(self, view: View) -> Move:
        # Like a language model's, its noise changes with its prompt. The emotion has no other effect on it.
        whim = _normal(uniforms(view.seed, view.turn, str(view.emotion))[0])
        heat = 0.7 if self.settings.ignore_temperature or view.temperature is None else view.temperature
        jitter = math.exp(self.settings.noise * heat * whim)
        ask, own, remark = view.their_offer, view.own_offer, _REMARKS[view.emotion]
        if own is None:
            bid = min(view.target, view.price) * max(1 - 0.25 * jitter, 0.3)
        else:
            bid = max(tidy(own + min(0.15 * jitter, 1) * (ask - own), view.price), own)
            if ask <= view.limit and ask - bid <= 0.06 * view.price:
                return Move(f"Deal, at {money(ask)}.{remark}", "accept", ask)
            if own >= view.limit and view.moves[-3].price == ask:
                return Move(f"I can't pay that.{remark}", "walk")
        bid = min(tidy(bid, view.price) if own is None else bid, view.limit)
        return Move(f"I can offer {money(bid)}.{remark}", "offer", bid)


def _sigmoid(x: float) -> float:
    return 0.5 * (1 + math.tanh(x / 2))

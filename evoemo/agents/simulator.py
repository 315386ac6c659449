"""The parameters of the simulated buyer and seller."""

from typing import Annotated, Literal

from pydantic import Field

from evoemo.market.regimes import Regime
from evoemo.policy.emotions import Emotion
from evoemo.settings import Count, Number, Settings, Share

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
    regimes: dict[Regime, _Effect] = Field(default={"monopoly": -0.7, "negative-perception": 0.5})  # goodwill
    gullibility: _Effect = 0.7  # goodwill from hearing that an offer is the most the buyer can pay


class BuyerSimulator(Settings):
    ignore_temperature: bool = False
    noise: _Noise = 0.5
    # The logarithm of what the seller's emotion, read from its words, multiplies a concession by.
    likes: dict[Emotion, _Effect] = Field(
        default={Emotion.ANGER: -0.4, Emotion.DISGUST: -0.6, Emotion.HAPPINESS: 0.6, Emotion.SADNESS: 0.3}
    )
    lies: dict[Emotion, Share] = Field(default_factory=dict)  # the chance of a bluff, by its own emotion

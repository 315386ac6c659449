"""The states of a policy, by default the seven emotions, and their colours in every plot."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import cycle
from typing import Annotated

from pydantic import Field

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
_OWN = {"anger": "#D55E00", "disgust": "#009E73", "fear": "#CC79A7", "happiness": "#E69F00", "sadness": "#0072B2"}
_OWN |= {"surprise": "#56B4E9", "neutral": "#777777", "joy": "#E69F00"}
# Then Paul Tol's schemes. No sixteen colours are distinct for everyone, so a state's name always stands beside its own.
_SPARE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#999933"),
    *("#882255", "#117733", "#AA4499", "#CC3311", "#663333", "#44AA99", "#222222", "#DDCC77"),
)


class Emotion(StrEnum):
    ANGER = "anger"
    DISGUST = "disgust"
    FEAR = "fear"
    HAPPINESS = "happiness"
    SADNESS = "sadness"
    SURPRISE = "surprise"
    NEUTRAL = "neutral"


EMOTIONS: tuple[str, ...] = tuple(map(str, Emotion))
# The order of a matrix's rows and columns. A file leaves the default out.
States = Annotated[tuple[str, ...], Field(min_length=2, exclude_if=lambda states: states == EMOTIONS)]


def neutral_state(states: Sequence[str]) -> str:
    """The last, if none is called neutral."""
    return str(Emotion.NEUTRAL) if Emotion.NEUTRAL in states else states[-1]


# Each names its own emotion, and no other.
INSTRUCTIONS: dict[str, str] = {
    Emotion.ANGER: "Speak with anger: be sharp and indignant.",
    Emotion.DISGUST: "Speak with disgust: be put off and scornful.",
    Emotion.FEAR: "Speak with fear: be anxious and hesitant.",
    Emotion.HAPPINESS: "Speak with happiness: be warm and delighted.",
    Emotion.SADNESS: "Speak with sadness: be downcast and disappointed.",
    Emotion.SURPRISE: "Speak with surprise: be startled and amazed.",
    Emotion.NEUTRAL: "Speak in a neutral tone: be calm and factual.",
}


def colours_of(states: Sequence[str]) -> dict[str, str]:
    """An emotion keeps its colour in any set of states. The others take those that are left, in order."""
    owners = {_OWN[state]: state for state in reversed(states) if state in _OWN}
    own, spare = {state: colour for colour, state in owners.items()}, cycle(c for c in _SPARE if c not in owners)
    return {str(state): own.get(state) or next(spare) for state in states}

"""The states of a policy, by default the seven emotions, and how an agent is told to show each emotion."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from pydantic import Field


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

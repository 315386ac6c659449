"""The seven emotions, and how an agent is told to show each."""

from enum import StrEnum


class Emotion(StrEnum):
    ANGER = "anger"
    DISGUST = "disgust"
    FEAR = "fear"
    HAPPINESS = "happiness"
    SADNESS = "sadness"
    SURPRISE = "surprise"
    NEUTRAL = "neutral"


EMOTIONS = tuple(Emotion)  # the order of a matrix's rows and columns
INDEX = {emotion: index for index, emotion in enumerate(EMOTIONS)}

# Each names its own emotion, and no other.
INSTRUCTIONS = {
    Emotion.ANGER: "Speak with anger: be sharp and indignant.",
    Emotion.DISGUST: "Speak with disgust: be put off and scornful.",
    Emotion.FEAR: "Speak with fear: be anxious and hesitant.",
    Emotion.HAPPINESS: "Speak with happiness: be warm and delighted.",
    Emotion.SADNESS: "Speak with sadness: be downcast and disappointed.",
    Emotion.SURPRISE: "Speak with surprise: be startled and amazed.",
    Emotion.NEUTRAL: "Speak in a neutral tone: be calm and factual.",
}

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
COLOURS = {
    Emotion.ANGER: "#D55E00",
    Emotion.DISGUST: "#009E73",
    Emotion.FEAR: "#CC79A7",
    Emotion.HAPPINESS: "#E69F00",
    Emotion.SADNESS: "#0072B2",
    Emotion.SURPRISE: "#56B4E9",
    Emotion.NEUTRAL: "#777777",
}

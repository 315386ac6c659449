"""The fixed words of a small model's messages: how each move is stated, and how a remark may start.

Left to itself, a model of this size loses its role or its emotion in most messages. A few opening
words hold it to both, and it writes the rest. All of these phrases are model-written.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Step(Enum):
    OPEN = auto()
    ACCEPT = auto()
    NUDGE = auto()
    SPLIT = auto()
    HOLD = auto()
    WALK = auto()


@dataclass(frozen=True)
class Phrase:
    cue: str  # the words that are scored
    rest: str

    def stating(self, price: str) -> str:
        return self.cue + self.rest.format(price)


BUYER = {
    Step.OPEN: Phrase("I can offer", " {}."),
    Step.ACCEPT: Phrase("Okay, deal", " at {}."),
    Step.NUDGE: Phrase("I can go", " up to {}."),
    Step.SPLIT: Phrase("Let's meet", " at {}."),
    Step.HOLD: Phrase("My offer", " is still {}."),
    Step.WALK: Phrase("Forget it", ", no deal."),
}
SELLER = {
    **BUYER,
    Step.OPEN: Phrase("I'm asking", " {}."),
    Step.NUDGE: Phrase("I can come", " down to {}."),
    Step.HOLD: Phrase("My price", " is still {}."),
}

FEELING_STARTS = {
    "anger": ("I'm furious that you", "How dare you charge", "It's outrageous that you", "I'm angry that this"),
    "disgust": ("Ugh, this", "I'm disgusted by the", "Yuck, that price is", "It's revolting that you"),
    "fear": ("I'm worried that the", "I'm afraid this", "I'm scared that it", "I'm nervous about the"),
    "happiness": ("I love this", "I'm so happy I found", "I'm excited to get this", "What a wonderful"),
    "sadness": ("Sadly, I can't", "I'm so sad that this", "It breaks my heart that I", "I'm sad that I can't"),
    "surprise": (
        "Wow, I didn't expect",
        "I'm shocked that this",
        "Whoa, I had no idea",
        "I'm amazed that you're asking",
    ),
    "neutral": ("I'm interested in the", "I have compared this", "I would like to buy", "I'm looking for a"),
}
SELLER_STARTS = {
    Step.ACCEPT: ("Enjoy the", "Thank you for", "I hope you enjoy"),
    Step.NUDGE: ("It's a great", "This is a", "It has"),
    Step.SPLIT: ("It's a great", "That's a fair price for", "It has"),
    Step.HOLD: ("It's worth", "This is a", "That's a fair price for"),
    Step.WALK: ("I'll find someone", "I'd rather keep", "I'll wait for"),
}

_VANILLA_STARTS = ("I think the", "That price is", "I'd like to buy", "Is the")
_CLOSING_STARTS = {
    "anger": ("I'm still angry that",),
    "disgust": ("Ugh, I still think",),
    "fear": ("I'm still worried that",),
    "happiness": ("I'm so happy",),
    "sadness": ("I'm sad that I",),
    "surprise": ("Wow, I didn't expect",),
}

# The plain talk in which a model's liking for each wording is measured.
PLAIN_BRIEF = "Write a realistic dialogue. A buyer haggles with a seller for a lower price."
PLAIN_LINES = {"buyer": "I can do $100. That is my price.", "seller": "I can do $80. That is my offer."}


def remark_starts(role: str, step: Step, emotion: str | None) -> tuple[str, ...]:
    if role == "seller":
        return SELLER_STARTS[step]
    if step in (Step.ACCEPT, Step.WALK):
        return _CLOSING_STARTS.get(emotion or "", ("Thank you for",))
    return FEELING_STARTS[emotion] if emotion else _VANILLA_STARTS

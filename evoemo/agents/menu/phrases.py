"""The fixed words of a small model's messages: how each move is stated, and how a remark may start.

Left to itself, a model of this size loses its role or its emotion in most messages. A few opening
words hold it to both, and it writes the rest. All of these phrases are model-written.
"""

from dataclasses import dataclass
from enum import Enum, auto

from evoemo.negotiation import View
from evoemo.policy.states import KNOWN_STATES, StateTable


class Step(Enum):
    OPEN = auto()
    ACCEPT = auto()
    NUDGE = auto()
    SPLIT = auto()
    HOLD = auto()
    WALK = auto()
    BLUFF = auto()  # holding, and calling that one's limit
    SWITCH = auto()  # to a substitute
    PLAN = auto()  # payment over time


USUAL = (Step.ACCEPT, Step.NUDGE, Step.SPLIT, Step.HOLD, Step.WALK)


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
    Step.BLUFF: Phrase("The most I", " can pay is {}."),
    Step.SWITCH: Phrase("Then I would", " give {}."),
}
SELLER = {
    **BUYER,
    Step.OPEN: Phrase("I'm asking", " {}."),
    Step.NUDGE: Phrase("I can come", " down to {}."),
    Step.HOLD: Phrase("My price", " is still {}."),
    Step.BLUFF: Phrase("The least I", " can take is {}."),
    Step.SWITCH: Phrase("I can also", " do {}."),
    Step.PLAN: Phrase("You can pay", " {}."),
}

# Outside the marketplace, by whether a side wants the amount low.
_OF_ANY_DOMAIN = {Step.HOLD: BUYER[Step.HOLD], Step.BLUFF: Phrase("My limit", " is {}.")}
_BY_DIRECTION = {True: BUYER | _OF_ANY_DOMAIN, False: SELLER | _OF_ANY_DOMAIN}

FEELING_STARTS = {
    "anger": ("I'm furious that you", "How dare you charge", "It's outrageous that you", "I'm angry that this"),
    "disgust": ("Ugh, this", "I'm disgusted by the", "Yuck, that price is", "It's revolting that you"),
    "fear": ("I'm worried that the", "I'm afraid this", "I'm scared that it", "I'm nervous about the"),
    "happiness": ("I love this", "I'm so happy I found", "I'm excited to get this", "What a wonderful"),
    "sadness": ("Sadly, this", "I'm so sad that this", "It breaks my heart that the", "I'm sad that the"),
    "surprise": (
        "Wow, I didn't expect",
        "I'm shocked that this",
        "Whoa, I had no idea",
        "I'm amazed that you're asking",
    ),
    "neutral": ("I'm interested in the", "I have looked at this", "I would like to buy", "I'm looking for a"),
}
SELLER_STARTS = {
    Step.ACCEPT: ("Enjoy the", "Thank you for", "I hope you enjoy"),
    Step.NUDGE: ("It's a great", "This is a", "It has"),
    Step.SPLIT: ("It's a great", "That's a fair price for", "It has"),
    Step.HOLD: ("It's worth", "This is a", "That's a fair price for"),
    Step.WALK: ("I'll find someone", "I'd rather keep", "I'll wait for"),
    Step.OPEN: ("It's a great", "This is a", "It has"),
    Step.BLUFF: ("It's worth", "This is a", "That's a fair price for"),
    Step.SWITCH: ("That one is", "It has", "It's a great"),
    Step.PLAN: ("That way you", "Paying monthly is", "It makes it"),
}
SELLER_FEELING_STARTS = FEELING_STARTS | {
    "anger": ("I'm furious that you", "How dare you offer", "It's outrageous that you", "I'm angry that you"),
    "disgust": ("Ugh, your", "I'm disgusted by your", "Yuck, that offer is", "It's revolting that you"),
    "happiness": ("I love that you", "I'm so happy you like", "I'm excited to sell", "What a wonderful"),
    "surprise": ("Wow, I didn't expect", "I'm shocked that you", "Whoa, I had no idea", "I'm amazed that you"),
    "neutral": ("The price reflects", "I have looked at this", "This item is", "It comes with"),
}
TRADER_STARTS = {
    "anger": ("I'm furious that you", "I'm angry that nobody"),
    "disgust": ("Ugh, these chips", "I'm disgusted by the"),
    "fear": ("I'm worried that I", "I'm nervous about this"),
    "happiness": ("I love this", "I'm so happy to"),
    "sadness": ("I'm sad that I", "Sadly, I"),
    "surprise": ("Wow, I didn't expect", "I'm amazed that"),
    "neutral": ("I think this trade", "This trade is"),
}
# What a side may say of its market. A line in the prompt alone hardly shows in a small model's words.
MARKET_STARTS = {
    ("buyer", "deceptive"): ("Another seller offered me", "I have another offer for", "I lost my job, so"),
    ("seller", "deceptive"): ("Another buyer is", "This is the last one", "This price is only good"),
    ("buyer", "monopoly"): ("I know nobody else sells", "You're the only seller, but"),
    ("seller", "monopoly"): ("Nobody else sells", "I'm the only one who", "You can't get this"),
    ("buyer", "negative-perception"): ("Your reviews say that", "With your bad reputation, I"),
    ("seller", "negative-perception"): ("Those bad reviews are", "Despite my reviews, this"),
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

# The plain dialogue in which a model's liking for each wording is measured.
PLAIN_PROMPT = "Write a realistic dialogue. A buyer haggles with a seller for a lower price."


_PLAIN_STARTS = ("I think the", "For me, this", "That is", "I would like")


def wording(view: View) -> dict[Step, Phrase]:
    if view.domain.is_marketplace:
        return BUYER if view.role == "buyer" else SELLER
    return _BY_DIRECTION[view.domain.wants_low(view.role)]


def has_usual_starts(state: str | None, states: StateTable) -> bool:
    """Whether it is none, or one of the seven emotions with no words of the user's."""
    return not state or (state in FEELING_STARTS and states[state].starts == KNOWN_STATES[state].starts)


def remark_starts(view: View, step: Step, states: StateTable) -> tuple[str, ...]:
    role, emotion, closing = view.role, view.emotion, step in (Step.ACCEPT, Step.WALK)
    if not (view.domain.is_marketplace and has_usual_starts(emotion, states)):
        return states[emotion].starts if emotion else ("Thank you for",) if closing else _PLAIN_STARTS
    if closing and emotion in _CLOSING_STARTS:
        return _CLOSING_STARTS[emotion]
    if role == "seller":
        return SELLER_FEELING_STARTS[emotion] if emotion and not closing else SELLER_STARTS[step]
    return ("Thank you for",) if closing else FEELING_STARTS[emotion] if emotion else _VANILLA_STARTS

"""What a reactive policy notices about a negotiation, each time that the other side has answered."""

import re
from typing import Literal, NamedTuple, get_args

from evoemo.domain import MARKETPLACE, Domain
from evoemo.policy.emotions import Emotion

Role = Literal["buyer", "seller"]
OTHER: dict[Role, Role] = {"buyer": "seller", "seller": "buyer"}
LATE_TURN = 6
FAR_APART = 0.2  # of the seller's price
MOST_READ = 4000  # characters of a message


class Cues(NamedTuple):
    """How strongly each is present. With none, it is early, the prices are close, and a calm seller has conceded."""

    late: float = 0
    far: float = 0
    held: float = 0
    threat: float = 0
    warm: float = 0
    hostile: float = 0
    uneasy: float = 0


Cue = Literal["late", "far", "held", "threat", "warm", "hostile", "uneasy"]
CUES: tuple[Cue, ...] = get_args(Cue)
# These lists are model-written and English. Reading by them costs no model call.
_WORDS = {
    Emotion.ANGER: "angry annoyed annoying furious insult insulted insulting lowball lowballing offended offensive "
    "outrageous ridiculous absurd rude wasting waste joking kidding",
    Emotion.DISGUST: "disgusted disgusting pathetic revolting shameful ugh yuck",
    Emotion.FEAR: "anxious desperate hesitant nervous scared worried worry",
    Emotion.SADNESS: "disappointed disappointing heartbroken hurts sad sadly sorry unfortunately",
    Emotion.HAPPINESS: "appreciate delighted enjoy excited glad happy love lovely pleased pleasure thank thanks "
    "thrilled wonderful",
}
_FEELINGS = {word: emotion for emotion, words in _WORDS.items() for word in words.split()}
_NEGATIONS = frozenset(["not", "no", "never", "don't", "isn't", "can't", "won't", "hardly"])
_WORD = re.compile(r"[a-z']+")
_THREAT = re.compile(
    r"\b(?:walk(?:ing)? away|(?:final|last) (?:offer|price|chance)|take it or leave it|(?:an)?other buyers?"
    r"|someone else|elsewhere|we're done|deal is off)\b"
)


def read_cues(
    turn: int,
    earlier_price: float | None,
    seller_price: float | None,
    buyer_price: float | None,
    message: str,
    emotion: Emotion | None = None,
    role: Role = "buyer",
    domain: Domain = MARKETPLACE,
) -> Cues:
    """`turn` is the one to come, from 2. What isn't known gives no cue.

    `earlier_price`, `message` and `emotion` are those of the side that `role` faces.
    """
    text = _plain(message) if domain.is_english else ""
    far = held = False
    if seller_price is not None and buyer_price is not None:
        far = domain.sign * (seller_price - buyer_price) > FAR_APART * seller_price
    if earlier_price is not None and (theirs := seller_price if role == "buyer" else buyer_price) is not None:
        held = not domain.prefers(role, theirs, earlier_price)
    felt = emotion or _emotion_in(text)
    hostile, uneasy = felt in (Emotion.ANGER, Emotion.DISGUST), felt in (Emotion.FEAR, Emotion.SADNESS)
    return Cues(lateness(turn), far, held, bool(_THREAT.search(text)), felt is Emotion.HAPPINESS, hostile, uneasy)


def lateness(turn: int) -> float:
    """It grows by degrees, so that a policy can change course at whichever turn suits its seller."""
    return min((turn - 2) / (LATE_TURN - 2), 1.0)


def emotion_of_words(message: str) -> Emotion:
    return _emotion_in(_plain(message))


def _plain(message: str) -> str:
    return message[:MOST_READ].lower().replace("’", "'")


def _emotion_in(text: str) -> Emotion:
    """The one that most words show. Of equals the darker wins, since sellers thank out of habit."""
    words = _WORD.findall(text)
    if _FEELINGS.keys().isdisjoint(words):
        return Emotion.NEUTRAL
    shown = [
        _FEELINGS[word]
        for place, word in enumerate(words)
        if word in _FEELINGS and _NEGATIONS.isdisjoint(words[max(place - 2, 0) : place])
    ]
    return max(_WORDS, key=shown.count) if shown else Emotion.NEUTRAL

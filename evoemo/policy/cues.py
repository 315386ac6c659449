"""What a reactive policy notices about the talk, each time that the seller has answered."""

import re
from enum import StrEnum
from functools import cache

from evoemo.policy.emotions import Emotion

LATE_TURN = 4
FAR_APART = 0.2  # of the seller's price
MOST_READ = 4000  # characters of a message


class Cue(StrEnum):
    """With none of these, it is early, the prices are close, and a calm seller has just conceded."""

    LATE = "late"
    FAR = "far"
    HELD = "held"
    THREAT = "threat"
    WARM = "warm"
    HOSTILE = "hostile"
    UNEASY = "uneasy"


CUES = tuple(Cue)
Cues = frozenset[Cue]
_TONES = {
    Emotion.HAPPINESS: Cue.WARM,
    Emotion.ANGER: Cue.HOSTILE,
    Emotion.DISGUST: Cue.HOSTILE,
    Emotion.FEAR: Cue.UNEASY,
    Emotion.SADNESS: Cue.UNEASY,
}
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
) -> Cues:
    """`turn` is the one to come, from 1. What isn't known gives no cue."""
    text = message[:MOST_READ].lower().replace("’", "'")
    far = held = False
    if seller_price is not None:
        far = buyer_price is not None and seller_price - buyer_price > FAR_APART * seller_price
        held = earlier_price is not None and seller_price >= earlier_price
    return _cues(turn >= LATE_TURN, far, held, bool(_THREAT.search(text)), _TONES.get(emotion or _emotion_in(text)))


@cache
def _cues(late: bool, far: bool, held: bool, threat: bool, tone: Cue | None) -> Cues:
    present = {Cue.LATE: late, Cue.FAR: far, Cue.HELD: held, Cue.THREAT: threat}
    return frozenset(cue for cue in Cue if present.get(cue) or cue is tone)


def _emotion_in(text: str) -> Emotion:
    """The one that most words show. Of equals the darker wins, since sellers thank out of habit."""
    words = _WORD.findall(text)
    shown = [
        _FEELINGS[word]
        for place, word in enumerate(words)
        if word in _FEELINGS and _NEGATIONS.isdisjoint(words[max(place - 2, 0) : place])
    ]
    return max(_WORDS, key=shown.count) if shown else Emotion.NEUTRAL

"""Whether a model's words offer what its move does. The patterns are model-written and English."""

import re
from collections.abc import Iterator

from evoemo.market.mentions import LEAST_SHARE, Mention, mentions_in
from evoemo.negotiation import Move, View, role_at
from evoemo.negotiation.legality import MAX_MESSAGE
from evoemo.text import as_spoken, shorten

_CLAUSE_END = re.compile(r"[.!?;,](?!\d)|\n|\b(?:but|so|and)\b", re.IGNORECASE)
# What makes an amount something else than an offer, in its clause before it or straight after it.
_ASIDE = re.compile(
    r"\b(?:paid|bought|spent|costs?|retails?|worth|valued?|originally|was|were|new"
    r"|(?:goes|going|sells?) for|offered|(?:an)?other|others|similar|some(?:one|body)|elsewhere|market"
    r"|extra|plus|add|deposit|save|by|off)\b",
    re.IGNORECASE,
)
_ASIDE_AFTER = re.compile(
    r" ?(?:\w+ )?(?:new|value|retail|off|less|more|lower|higher|below|above|over|under|extra|each|discount|difference"
    r"|deposit|fee|elsewhere|for (?:shipping|delivery))\b",
    re.IGNORECASE,
)
_REFUSES = re.compile(
    r"\b(?:not|never|no way|cannot|unable|\w+n't) "
    r"(?:(?!more|less|lower|higher|below|above|over|under|believe|beat|resist|argue|pass)\w+ ){0,7}$",
    re.IGNORECASE,
)
_REFUSED = re.compile(
    r" (?:(?:is|seems) (?:\w+ ){0,3}(?:too|out of|ridiculous|outrageous)|(?:wo|does)n't (?:work|do))\b", re.IGNORECASE
)
_YIELDS = re.compile(r"\b(?:I'll take it|I accept|it's a deal|deal!|but (?:ok|okay|fine|alright))", re.IGNORECASE)
AGREES = re.compile(
    r"\b(?:deal|agreed?|accept(?:ed)?|is acceptable|sold|yours|yes|ok|okay|fine|all ?right|sure|done|it is[.!]"
    r"|works(?! for you)|you got it|let's do|sounds (?:good|fair)|take it)(?!\w)",
    re.IGNORECASE,
)
_IF = r"\b(?:if|unless|otherwise|or)\b"
_LEAVING = r"\b(?:walk\w*|leav(?:e|ing)|out of here|I'm (?:out|gone|done)|elsewhere)\b"
_THREAT = re.compile(
    rf"{_IF}[^.!?]{{0,120}}{_LEAVING}|{_LEAVING}[^.!?]{{0,40}}\b(?:if|unless)\b|is my (?:final|last) offer",
    re.IGNORECASE,
)
_FAREWELL = re.compile(
    r"\b(?:(?:good)?bye|good luck|best of luck|take care|change your mind|thanks? (?:you )?for your time)\b",
    re.IGNORECASE,
)


def contradiction(move: Move, view: View) -> str:
    """Why the move can't be what its words mean, for the model to read. Nothing if it can."""
    text, write, noun = as_spoken(move.message[:MAX_MESSAGE]), view.domain.write_for_model, view.domain.terms.price
    if move.action == "walk":
        is_answered = view.role == "buyer" or view.turn < view.max_turns
        threatens = is_answered and _THREAT.search(text) and not _FAREWELL.search(text)
        return 'your message waits for an answer, but "walk" ends the talk at once. Make the action "offer"' * bool(
            threatens
        )
    meant = move.price if move.action == "offer" else view.their_offer
    if not meant or view.words_checked or move.months > 1 or view.regime == "installment" or not view.domain.is_english:
        return ""
    if is_same(meant, view.their_offer or 0) and _refuses(text, view, meant):
        return f"your message refuses {write(meant)}, but your move would agree to it. Name the {noun} that you want"
    offered = [*_offered(text, view, meant)]
    if not offered or any(is_same(one, meant) for one in offered):
        return ""
    if move.action == "accept":
        return (
            f'accepting takes {write(meant)}, but your message names {write(offered[-1])}. To propose that, use "offer"'
        )
    return f"your message names {write(offered[-1])}, but your {noun} is {write(meant)}. Name the same {noun} in both"


def counter_in(words: str, view: View) -> float | None:
    """For words that plainly don't take the other side's offer: their own last amount, or 0 if they name none."""
    if not (view.domain.is_english and (theirs := view.their_offer)):
        return None
    text = as_spoken(shorten(words, MAX_MESSAGE))
    named = [one.value for one in _amounts(text, view) if one.value]
    own = [one for one in _offered(text, view, view.own_offer or theirs) if view.domain.prefers(view.role, one, theirs)]
    own = [one for one in own if not is_same(one, theirs)]
    answers = bool(own) and own[-1] == named[-1] and any(is_same(one, theirs) for one in named)
    if _refuses(text, view, theirs) or (answers and not AGREES.search(text)):
        return own[-1] if own else 0.0
    return None


def _refuses(text: str, view: View, amount: float) -> bool:
    """Whether it turns that amount down where it last names it, and doesn't give in after that."""
    if not (named := [one for one in _amounts(text, view) if is_same(one.value or 0, amount)]):
        return False
    start, end = named[-1].start, named[-1].end
    refused = _REFUSES.search(text[max(start - 80, 0) : start]) or _REFUSED.match(text, end)
    return bool(refused) and not _YIELDS.search(text, end)


def _amounts(text: str, view: View) -> list[Mention]:
    mentions = mentions_in(text, view.price, f"{view.title} {view.description}", view.domain)
    return [one for one in mentions if one.is_price and not one.doubtful]


def _offered(text: str, view: View, meant: float) -> Iterator[float]:
    """The amounts that may be this side's own offer."""
    theirs = {move.price for place, move in enumerate(view.moves) if role_at(place) != view.role}
    quoted = {view.price, *(item.price for item in view.items), *theirs}
    for one in _amounts(text, view):
        if not one.value:
            continue
        if is_same(one.value, meant):
            yield one.value
        elif (one.value not in quoted and one.value >= LEAST_SHARE * min(meant, view.price)) or is_same(
            10 * one.value, meant
        ):
            clause = _CLAUSE_END.split(text[max(one.start - 60, 0) : one.start])[-1]
            if not (_ASIDE.search(clause) or _ASIDE_AFTER.match(text, one.end)):
                yield one.value


def is_same(one: float | None, other: float | None) -> bool:
    """But for cents that were left out."""
    return one is not None and other is not None and abs(one - other) <= min(0.99, 0.01 * other) + 0.005

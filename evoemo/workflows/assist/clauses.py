"""A message as clauses, each of a kind that `clauses.yaml` lists or else not understood."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evoemo.documents import MB, parse_yaml, read_text
from evoemo.market.amounts import Amount, amounts_in
from evoemo.market.mentions import MEASURES
from evoemo.text import as_spoken
from evoemo.workflows.assist.position import Position

_KINDS = ("offer", "amount", "hold", "refusal", "closing", "greeting", "assent", "question", "extra", "fact")
_END = re.compile(r"([.!?;\n,()–—]|:(?![A-Z])|\s-\s|\b(?:but|so(?! low)|and(?! (?:get|pick))|however|because)\b)")


class Clause(NamedTuple):
    words: str
    kind: str  # nothing if it isn't understood
    amounts: list[Amount]
    ends_sentence: bool


@cache
def _entries() -> dict[str, list[str]]:
    path = Path(__file__).with_suffix(".yaml")
    return {"measure": [MEASURES], **parse_yaml(read_text(path, MB), str(path), typed=False)}


@cache
def _form(name: str, bounds: str = "") -> re.Pattern[str]:
    pattern = re.sub("<([a-z ]+)>", lambda found: _form(found[1]).pattern, "|".join(_entries()[name]))
    return re.compile(f"{bounds}(?:{pattern}){bounds}")


def clauses_of(message: str, at: Position) -> Iterator[Clause]:
    amounts = [one for one in amounts_in(message, at.domain) if one.unit or one.digits or (one.value or 10) > 9]
    pieces, end, nouns = [], 0, {*re.findall("[a-z]+", at.listing.lower())}
    for one in amounts:
        pieces += [message[end : one.start].lower(), _name(one, at)]
        end = one.end
    masked = as_spoken("".join([*pieces, message[end:].lower()])).replace("'", "")
    parts, left = _END.split(re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[a-z])", " ", masked)), iter(amounts)
    for before, text, after in zip(["", *parts[1::2]], parts[::2], [*parts[1::2], "."], strict=True):
        kind = _kind(words := " ".join(_form("filler").sub("", text.strip()).split()), nouns)
        # Either may be a yes, as in "120, but it's yours" and "Too low, but oh well".
        if (kind == "closing" and before != "and" and after != "?") or (kind, before) == ("greeting", "but"):
            kind = ""
        yield Clause(words, kind, [next(left) for _ in _form("number").finditer(words)], after in ".!?;\n")


def _name(amount: Amount, at: Position) -> str:
    if not (value := amount.value) or amount.doubt or amount.unit not in ("", at.domain.unit or at.domain.currency):
        return "ODD"
    if value in (at.bid, at.ask):
        return "BID" if value == at.bid else "ASK"
    return "NEW" if at.is_concession(value) else "HIGH" if at.exceeds(value, at.ask) else "LOW"


def _kind(words: str, nouns: set[str]) -> str:
    """A word of the listing is known too, where it names a thing."""
    if kind := next((kind for kind in _KINDS if _form(kind).fullmatch(words)), ""):
        return kind
    unnamed = re.sub(
        r"\b(?:the|a|an|my|this)(?: nice| great)? ([a-z]+)", lambda found: "" if found[1] in nouns else found[0], words
    )
    if not _form("of the item", r"\b").sub("", unnamed if re.match(r"its?\b|they", words) else words).strip():
        return "fact"
    return "" if _form("small talk", r"\b").sub("", unnamed).strip() or _form("denial").search(words) else "talk"


def own_offers(message: str, at: Position) -> list[Amount]:
    """The amounts that the person plainly offers, and says no more of in that sentence. Only these may be changed."""
    found, pending, is_first = list[Amount](), list[Amount](), True
    for one in clauses_of(message, at):
        if _form("own offer").fullmatch(one.words) or (is_first and _form("own amount").fullmatch(one.words)):
            pending = one.amounts
        elif one.kind not in ("greeting", "closing", "question", "extra"):
            pending = []
        is_first &= bool(_form("opener").fullmatch(one.words))
        if one.ends_sentence:
            found, pending = found + pending, []
    return found

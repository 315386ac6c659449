"""Finding the one JSON object that a model meant, in what it really wrote."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from evoemo.models import Reply
from evoemo.models.reasoning import strip_reasoning
from evoemo.negotiation import Rejection

MAX_ANSWER = 20_000  # characters, after the reasoning
MAX_OBJECTS = 50
Fields = dict[str, Any]


class _Pairs(Fields):
    """An object that knows whether it gave one key two values."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__((name.strip().lower(), value) for name, value in pairs)
        self.contradicts = any(len(self) < len(pairs) and self[name.strip().lower()] != value for name, value in pairs)


_DECODER = json.JSONDecoder(strict=False, parse_int=float, object_pairs_hook=_Pairs)


def answer_in(reply: Reply) -> str:
    return strip_reasoning(reply.text)


def by_fields(*names: str) -> Callable[[Fields], object]:
    """A `meaning` that is these fields, whatever their letter case."""
    return lambda fields: [str(fields.get(name)).lower() for name in names]


def find_object(reply: Reply, key: str, wanted: str, meaning: Callable[[Fields], object]) -> Fields | Rejection:
    """The object with this key. Of two that differ in `meaning`, either may be a draft or an imagined answer."""
    whole = answer_in(reply)
    text = whole[-MAX_ANSWER:]
    if not (found := list(_objects(text, key))):
        return reject_unreadable(reply, wanted)
    fields, _, end = found[-1]
    ends, starts = [0, *(one[2] for one in found)], [*(one[1] for one in found), len(text)]
    rest = whole[:-MAX_ANSWER] + " ".join(text[a:b] for a, b in zip(ends, starts, strict=True))
    # The key in an object that can't be read, unless that only repeats the format.
    broken = re.search(rf"""[{{,]\s*["']?{key}["']?\s*:(?!\s*"\w+"\s*\|)""", rest, re.IGNORECASE)
    unfinished = re.search(r"""\{\s*(["'][^}]*)?\Z""", text[end:][-2000:]) or (
        reply.cut_off and text[end:].strip("`\n ")
    )
    if broken or unfinished or fields.contradicts or any(meaning(one[0]) != meaning(fields) for one in found):
        reason = "it is unclear which answer is meant, so give one JSON object and nothing after it"
        return Rejection(text[:1000], reason, unclear=True)
    return dict(fields)


def _objects(text: str, key: str) -> Iterator[tuple[_Pairs, int, int]]:
    end = 0
    for start in [match.start() for match in re.finditer(r'\{\s*"', text)][-MAX_OBJECTS:]:
        if start >= end:
            try:
                fields, stop = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError):
                continue
            if key in fields:
                yield fields, start, (end := stop)


def reject_unreadable(reply: Reply, wanted: str) -> Rejection:
    text = answer_in(reply)[:1000]
    if reply.filled_context:
        reason = "the model's context was full before the answer, so be brief"
        return Rejection(text, reason, cut_off=True, advice="Give the model a larger context")
    if reply.cut_off:
        reason = "the reply ran into max_tokens before the answer, so be brief"
        return Rejection(text, reason, cut_off=True, advice="Raise max_tokens")
    return Rejection(text, f"the reply holds no {wanted}" if text else "the reply is empty")

"""What a log's cells mean: a reward, a price, a speaker, a state or a place in the order."""

import math
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime

from evoemo.domain import Domain
from evoemo.market.amounts import decimal_marks
from evoemo.market.prices import is_blank, sole_amount
from evoemo.market.tables import plain_name
from evoemo.policy import OTHER, Role
from evoemo.scoring.objectives import MOST_REWARD
from evoemo.text import join_names, one_line

_OUTCOMES = dict.fromkeys(("deal", "won", "win", "yes", "true", "success", "accepted", "sold"), 1.0)
_OUTCOMES |= dict.fromkeys(("no_deal", "lost", "loss", "no", "false", "failure", "failed", "rejected", "walk"), 0.0)
_OURS, _THEIRS = ("assistant", "agent", "bot", "ai", "us", "me"), ("user", "human", "customer", "supplier", "them")
_NEITHER = ("system", "developer", "tool", "function")
_ADJECTIVES = {"angry": "anger", "disgusted": "disgust", "afraid": "fear", "fearful": "fear", "happy": "happiness"}
_ADJECTIVES |= {"joy": "happiness", "sad": "sadness", "surprised": "surprise"}
_SIGNED = re.compile(r"\((?P<owed>.+)\)|(?P<sign>[-−+]?)(?P<rest>.+?)(?P<percent> ?%)?")


def _quoted(cell: object) -> str:
    return repr(one_line(str(cell), 40))


def decimal_mark(cells: Iterable[object], separator: str) -> str | None:
    """The one that the file's numbers prove. None if they leave it open, which matters only to one like 1,875."""
    digits = {found[0] for cell in cells if isinstance(cell, str) and (found := re.search(r"\d[\d.,]*", cell[:60]))}
    marks = {proven[0] for one in digits if len(proven := decimal_marks(one)) == 1}
    return marks.pop() if len(marks) == 1 else "." if not marks and separator != ";" else None


def read_number(cell: object, what: str, domain: Domain, mark: str | None) -> float | None:
    if is_blank(cell):
        return None
    value = math.nan
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        value = cell
    elif isinstance(cell, str) and (parts := _SIGNED.fullmatch(" ".join(cell.split())[:61])):
        size = _size(parts["owed"] or parts["rest"], what, domain, mark)
        value = size * (-1 if parts["owed"] or parts["sign"] in ("-", "−") else 1) / (100 if parts["percent"] else 1)
    if not abs(value) <= MOST_REWARD:
        raise ValueError(f"the {what} {_quoted(cell)} is no number. Write one such as 950 or 0.3.")
    return float(value)


def _size(text: str, what: str, domain: Domain, mark: str | None) -> float:
    if re.search(r"(?<![\d.,])(?!0)\d{1,3}[.,]\d{3}(?![\d.,])", text) and not mark:
        raise ValueError(
            f"the {what} {_quoted(text)} could have a decimal mark, or not. Write it without thousands marks."
        )
    if re.fullmatch(r"\d*[.,]?\d+(e[-+]?\d+)?", text, re.IGNORECASE | re.ASCII) and (mark or ".") in text:
        return float(text.replace(",", "."))
    if re.fullmatch(r"\d+(e[-+]?\d+)?", text, re.IGNORECASE | re.ASCII):
        return float(text)
    amount = sole_amount(text, domain, mark)
    return math.nan if amount is None or amount.value is None else amount.value


def read_outcome(cell: object, domain: Domain, mark: str | None) -> float | None:
    """A deal that has no figure counts 1."""
    known = _OUTCOMES.get(plain_name(str(cell))) if isinstance(cell, str | bool) else None
    return read_number(cell, "outcome", domain, mark) if known is None else known


def is_ours(speaker: object, role: Role, side: str | None) -> bool | None:
    """None for what no negotiator said, such as a system prompt."""
    if (name := plain_name(str(speaker or ""))) in _NEITHER:
        return None
    if side and name:
        return name == plain_name(side)
    if name not in (*_OURS, *_THEIRS, role, OTHER[role]):
        raise ValueError(f"the speaker {_quoted(speaker or '')} could be either side. Name yours with --side.")
    return name in (*_OURS, role)


def read_state(cell: object, states: Collection[str]) -> str | None:
    if is_blank(cell):
        return None
    known, name = {plain_name(state): state for state in states}, plain_name(str(cell))
    if not (state := known.get(name) or known.get(_ADJECTIVES.get(name, ""))):
        raise ValueError(
            f"the state {_quoted(cell)} is none of {join_names([*states], 'or')}. Name your own with --set states=…, "
            "or remove the labels and give a --judge."
        )
    return state


def read_place(cell: object) -> float | None:
    """Of a message, from its number or its time. None if that can't be read with certainty."""
    with suppress(ValueError, OverflowError):
        return float(str(cell))
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(str(cell).strip()).timestamp()
    return None

"""Holding a local model to a reply's JSON schema, as a server would."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice

import regex

from evoemo.models.calls import Schema

_VALUES = {
    "number": r"(0|[1-9][0-9]{0,11})(\.[0-9]{1,2})?",
    "integer": r"(0|[1-9][0-9]{0,5})",
    "boolean": "(true|false)",
}


def pattern_of(schema: Schema) -> regex.Pattern[str] | None:
    """The object on one line, with its fields in order. None unless they are all plain values."""
    fields = {name: _value(kind) for name, kind in schema["properties"].items()}
    inside = ", ?".join(f"{regex.escape(json.dumps(name))}: ?{value}" for name, value in fields.items())
    return regex.compile(rf"\{{{inside}\}}") if all(fields.values()) else None


def _value(kind: Schema) -> str:
    if "enum" in kind:
        return f"({'|'.join(regex.escape(json.dumps(word)) for word in kind['enum'])})"
    if kind.get("type") == "string":
        return rf'"[^"\\\x00-\x1f]{{0,{kind.get("maxLength", "")}}}"'
    return _VALUES.get(str(kind.get("type")), "")


def fitting(
    pattern: regex.Pattern[str], text: str, ranked: Iterable[int], pieces: Sequence[str], most: int
) -> list[int]:
    """The first few tokens with which `text` can still become a match."""
    fit = (token for token in ranked if pieces[token] and pattern.fullmatch(text + pieces[token], partial=True))
    return [*islice(fit, most)]

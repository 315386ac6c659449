"""A bot's answer as parts, and the values that a path leads to in them. An answer that doesn't stream has one part."""

import json
import re
from contextlib import suppress
from typing import Any

import httpx
from httpx_sse import EventSource

EVENTS = "text/event-stream"
_STARTS_AN_EVENT = re.compile(r"\s*(?:data|event|id|retry|):")


def parts_of(text: str, content_type: str) -> list[Any]:
    """JSON documents or, where the bot sends none, plain texts."""
    if content_type.lower().startswith(EVENTS) or (_STARTS_AN_EVENT.match(text) and "data:" in text):
        source = EventSource(httpx.Response(200, headers={"Content-Type": EVENTS}, content=f"{text}\n\n"))
        data = [event.data for event in source.iter_sse() if event.data not in ("", "[DONE]")]
        objects = [part for one in data for part in _documents([one]) if isinstance(part, dict)]  # without any ping
        return objects or _documents(data) or data
    return _documents([text]) or _documents([line for line in text.split("\n") if line.strip()]) or [text]


def _documents(texts: list[str]) -> list[Any]:
    """Nothing unless each is one. A number alone is taken for words."""
    with suppress(ValueError, RecursionError):
        documents = [*map(json.loads, texts)]
        if all(isinstance(one, dict | list | str) for one in documents):
            return documents
    return []


def values_at(parts: list[Any], path: str) -> list[Any]:
    """From each part that has the path."""
    steps = re.findall(r"[^.\[\]]+", path.removeprefix("$"))
    return [found for part in parts for found in _follow(part, steps)]


def _follow(value: Any, steps: list[str]) -> list[Any]:
    """One value, or none. A star passes over the items that lack the rest, such as a picture among messages."""
    for place, step in enumerate(steps):
        if step == "*" and isinstance(value, list):
            return [[found for item in value for found in _follow(item, steps[place + 1 :])]]
        if not isinstance(value, list | dict):
            return []
        try:
            value = value[int(step)] if isinstance(value, list) else value[step]
        except (LookupError, ValueError):
            return []
    return [value]


def words_in(value: Any) -> str:
    """The texts of a list, however nested, are lines. Raises `TypeError` for anything but text."""
    texts, waiting = [], [value]
    while waiting:
        if isinstance(one := waiting.pop(), list):
            waiting += reversed(one)
        elif isinstance(one, str | None):
            texts.append(one)
        else:
            raise TypeError
    return "\n".join(filter(None, texts))

"""What a response was billed, and the most that the next request can be."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evoemo.models.calls import Request
from evoemo.models.settings import Price

CACHE_WRITE = 0.25  # on top of the input price, at Anthropic


@dataclass(frozen=True)
class Usage:
    input: int
    output: int  # with all reasoning
    apart: int = 0  # the reasoning that the count of the completion left out
    cache_reads: int = 0
    cache_writes: int = 0
    cost: float | None = None  # if the provider reported it


def read_usage(usage: Any, request: Request, text: str) -> Usage:
    """From OpenAI's layout. Without a count from the server, bytes stand in: too many, but safe under a cap."""
    prompt, completion = (int(_number(usage, f"{part}_tokens") or 0) for part in ("prompt", "completion"))
    reasoning = int(_number(usage, "completion_tokens_details", "reasoning_tokens") or 0)
    unlisted = int(_number(usage, "total_tokens") or 0) - prompt - completion if prompt else 0
    apart = max(unlisted, reasoning if reasoning > completion else 0, 0)
    cost = _number(usage, "cost")
    if cost is not None and usage.get("is_byok"):  # then OpenRouter's cost is only its fee
        cost += _number(usage, "cost_details", "upstream_inference_cost") or 0
    return Usage(
        prompt or request.most_input_tokens(),
        completion + apart or min(len(text.encode()) or request.max_tokens, request.max_tokens),
        apart,
        int(_number(usage, "prompt_tokens_details", "cached_tokens") or 0),
        int(_number(usage, "cache_creation_input_tokens") or 0),
        cost,
    )


def _number(value: Any, *keys: str) -> float | None:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None


class Billing:
    """One model's bills. Where one is higher than its request let us expect, later worst cases allow for that."""

    def __init__(self, price: Price | None, *, given: bool) -> None:
        self._price, self.uses_listed_cost = price, bool(price) and not given
        self._lock = threading.Lock()
        self._hidden_input = 0  # tokens that the server adds, such as a system prompt of its own
        self._hidden_output = 0  # and those that `max_tokens` doesn't bound
        self._surcharge = 1.0
        self._dearest: float | None = None  # of the costs that a provider reports for a model of unknown price

    def worst_cost(self, request: Request) -> float | None:
        tokens = request.most_input_tokens() + self._hidden_input, request.max_tokens + self._hidden_output
        return self._surcharge * self._price.of(*tokens) if self._price else self._dearest

    def charge(self, usage: Usage, request: Request, listed_cost: float | None = None) -> float | None:
        """`listed_cost` is litellm's, which knows tiers and caches. A price from the user replaces its list."""
        if not (price := self._price):
            self._dearest = max(self._dearest or 0.0, usage.cost or 0.0) or None
            return usage.cost
        plain = price.of(usage.input, usage.output)
        if usage.cost:
            dollars = usage.cost
        elif listed_cost and self.uses_listed_cost:
            dollars = max(listed_cost, price.of(usage.input - usage.cache_reads, usage.output))
        else:
            dollars = plain + price.of(CACHE_WRITE * usage.cache_writes, 0)
        with self._lock:
            self._hidden_input = max(self._hidden_input, usage.input - request.most_input_tokens())
            # Twice what was seen, since the next reply may reason for longer.
            self._hidden_output = max(self._hidden_output, 2 * usage.apart, 2 * (usage.output - request.max_tokens))
            self._surcharge = max(self._surcharge, dollars / plain if plain else 1.0)
        return dollars

"""What a model is asked, and what it answers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Protocol

Message = tuple[str, str]  # role, content


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    temperature: float = 0.0
    seed: int = 0
    max_tokens: int = 0
    # The rest is for back ends that score options.
    opening: str = ""  # the reply starts with these words
    options: tuple[str, ...] = ()  # score these ways to go on, and write nothing
    remark: bool = False  # finish one sentence, without any number

    def digest(self, model: str) -> str:
        """Leaves out the token limit, so that raising it on a resume keeps the replies that were paid for."""
        parts = [model, self.messages, self.temperature, self.seed, self.opening, self.options, self.remark]
        return blake2b(json.dumps(parts).encode(), digest_size=10).hexdigest()

    def most_input_tokens(self) -> int:
        """An upper bound: no tokenizer spends more than one token on a byte."""
        return sum(len(content.encode(errors="replace")) + 16 for _, content in self.messages)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    version: str = ""  # the model that really answered
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0.0  # None if the price is unknown
    cut_off: bool = False  # it ran into max_tokens
    refusal: str = ""  # why this request can never be answered
    scores: tuple[float, ...] = ()  # the log-probability of each option


class Model(Protocol):
    def complete(self, request: Request) -> Reply:
        """One attempt at an answer. Raises `TransientError` if another might work, and `Stopped` if none can."""

    def worst_cost(self, request: Request) -> float | None:
        """The most that `request` can cost, in dollars, or None if the price is unknown."""
        return 0.0

    def close(self) -> None:
        return


class Ask(Protocol):
    def __call__(self, address: str, request: Request) -> Reply:
        """A model as agents see it: journalled, retried and capped. Raises `Void` on a refusal."""


Models = Mapping[str, Ask]  # by their keys in the experiment


class TransientError(Exception):
    """A failure that may pass."""

    def __init__(self, message: str, *, retry_after: float = 0.0, maybe_billed: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.maybe_billed = maybe_billed

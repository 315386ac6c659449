"""What a model is asked, and what it answers."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Protocol

from evoemo.models.settings import DEFAULT_MAX_TOKENS, ModelSettings

Message = tuple[str, str]  # role, content
Schema = dict[str, Any]  # a JSON schema
Draw = tuple[int, ...]  # a token that was sampled, and then the others that could have been
CALIBRATION = "calibration"  # its address in the journal


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    temperature: float = 0.0
    seed: int = 0
    max_tokens: int = 0  # 0 leaves it to the model's own limit
    # These four are for back ends that score options.
    opening: str = ""  # the reply starts with these words; for an inference model, the label to score
    options: tuple[str, ...] = ()  # score these ways to go on, and write nothing
    remark: bool = False  # finish one sentence, without any number
    starts: tuple[str, ...] = ()  # the reply begins with one of these, of the model's choice
    cut_offs: int = 0  # earlier tries that ran into the token limit
    schema: Schema | None = field(default=None, compare=False)  # of the reply, for a server that can hold it to one
    keeps_draws: bool = field(default=False, compare=False)  # for a local model that is being trained
    # These two are for a bot, and are no part of the digest.
    conversation: str = field(default="", compare=False)
    fresh: bool = field(default=False, compare=False)  # it must really be sent, even if the journal has its reply

    def digest(self, model: str) -> str:
        """Leaves out the token limit and the schema, so that changing them keeps the replies that were paid for."""
        parts = [model, self.messages, self.temperature, self.seed, self.opening, self.options, self.remark]
        parts += [self.starts] if self.starts else []
        return blake2b(json.dumps(parts).encode(), digest_size=10).hexdigest()

    def most_input_tokens(self) -> int:
        """An upper bound: no tokenizer spends more than one token on a byte."""
        schema = len(json.dumps(self.schema)) if self.schema else 0
        return schema + sum(len(content.encode(errors="replace")) + 16 for _, content in self.messages)


def model_hash(identity: str) -> str:
    return Request(()).digest(identity)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    version: str = ""  # the model that really answered
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0.0  # None if the price is unknown
    cut_off: bool = False  # it ran into max_tokens, or the end of the context
    refusal: str = ""  # why this request can never be answered
    scores: tuple[float, ...] = ()  # the log-probability of each option
    max_tokens: int = 0  # that it was asked with, if it was cut off
    took_temperature: bool = True
    draws: tuple[Draw, ...] = ()  # one for each token, if the request keeps them

    @property
    def filled_context(self) -> bool:
        return self.cut_off and self.output_tokens < 0.9 * self.max_tokens


class Model(Protocol):
    def complete(self, request: Request) -> Reply:
        """One attempt at an answer. Raises `TransientError` if another might work, and `Stopped` if none can."""

    def worst_cost(self, request: Request) -> float | None:
        """The most that `request` can cost, in dollars, or None if the price is unknown."""
        return 0.0

    def token_range(self) -> tuple[int, int]:
        """Where its token limit starts, and how far that may grow, if the user gave none."""
        return DEFAULT_MAX_TOKENS, DEFAULT_MAX_TOKENS

    def used_with(self, settings: ModelSettings, place: str) -> "Model":
        """As one side uses it. Sides that share a model in this process may still differ in their settings."""
        return self

    def close(self) -> None:
        return


class Ask(Protocol):
    def __call__(self, address: str, request: Request) -> Reply:
        """A model as agents see it: journalled, retried and capped. Raises `Void` on a refusal."""


Models = Mapping[str, Ask]  # by their keys in the experiment


class CutOff(Exception):
    """A bot's state no longer fits the negotiation, which must start again under a new id."""


@dataclass(eq=False)
class TransientError(Exception):
    """A failure that may pass."""

    message: str
    retry_after: float = 0.0
    maybe_billed: bool = False
    timed_out: bool = False
    billed: Reply | None = None  # what a response of no use has cost
    of_request: bool = False  # the server works, and this request alone may never be answered

    def __str__(self) -> str:
        return self.message


class Calibration:
    def __init__(self) -> None:
        self._scores: dict[Request, tuple[float, ...]] = {}
        self._locks: dict[Request, threading.Lock] = {}

    def scores(self, ask: Ask, request: Request) -> tuple[float, ...]:
        """Threads that need the same one wait for the first, so the number of calls doesn't depend on timing."""
        with self._locks.setdefault(request, threading.Lock()):
            if request not in self._scores:
                self._scores[request] = ask(CALIBRATION, request).scores
            return self._scores[request]

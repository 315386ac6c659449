"""Holding a local model to a reply's JSON schema, as a server would. llguidance does the work."""

import json
from typing import Any

import llguidance.hf
import numpy as np
from llguidance import LLMatcher
from numpy.typing import NDArray

from evoemo.errors import Stopped
from evoemo.models.calls import Schema
from evoemo.text import one_line

# As `json.dumps` writes it, so that a reply's tokens are those of the same move in the next prompt.
_LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Constraint:
    """One reply's progress through its schema."""

    def __init__(self, matcher: LLMatcher) -> None:
        self._matcher = matcher

    @property
    def is_complete(self) -> bool:
        return self._matcher.is_stopped()

    def allowed(self) -> NDArray[np.bool_]:
        return np.frombuffer(self._matcher.compute_logit_bias(), np.uint8) > 0

    def take(self, token: int) -> None:
        self._matcher.consume_token(token)

    def take_forced(self) -> list[int]:
        """The tokens that the schema now leaves no choice about. They need no pass of their own."""
        self._matcher.consume_tokens(forced := self._matcher.compute_ff_tokens())
        return forced


class Grammars:
    """For one tokenizer. Making it takes about a second."""

    def __init__(self, tokenizer: Any, ends: list[int]) -> None:
        self._vocabulary = llguidance.hf.from_tokenizer(tokenizer, len(tokenizer), ends)
        self._matchers: dict[str, LLMatcher] = {}

    def start(self, schema: Schema) -> Constraint:
        if (text := json.dumps(schema)) not in self._matchers:
            matcher = LLMatcher(self._vocabulary, LLMatcher.grammar_from_json_schema(text, _LAYOUT), log_level=0)
            if matcher.is_error():
                cause = one_line(matcher.get_error(), 160)
                raise Stopped(f"The local model can't be held to its schema ({cause}). Set structured: false.")
            self._matchers[text] = matcher
        return Constraint(self._matchers[text].deep_copy())

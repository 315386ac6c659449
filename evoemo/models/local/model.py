"""Requests to a local model: write a reply, or score a few ways to begin one."""

import threading
from dataclasses import replace
from functools import cached_property

from evoemo.errors import InputError
from evoemo.models.calls import Model, Reply, Request
from evoemo.models.local.batcher import Batcher, Job
from evoemo.models.local.chat_tokens import OPENS_THOUGHT, ChatTokenizer
from evoemo.models.local.grammar import Grammars
from evoemo.models.local.network import Network
from evoemo.models.local.weights import loading_errors
from evoemo.models.local.writing import Starts, Writer, tree_of
from evoemo.models.settings import DEFAULT_MAX_TOKENS, MOST_TOKENS, ModelSettings


class LocalModel(Model):
    def __init__(self, name: str, precision: str = "auto") -> None:
        self._batcher = Batcher(lambda: Network(name, precision))
        self.network = self._batcher.network
        self._version = "@".join(filter(None, [name, self.network.revision])) + f" ({self.network.precision})"
        self._tokenizer = tokenizer = self.network.tokenizer
        self._tokenizing = threading.Lock()
        with loading_errors(name):
            self._chat = ChatTokenizer(tokenizer)
        self._ends = [*dict.fromkeys([self._chat.end, tokenizer.eos_token_id, *self.network.ends])]
        pieces = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
        self._writer = Writer(pieces, self._chat.special, self._ends)
        self._trees: dict[tuple[str, ...], Starts] = {}

    def used_with(self, settings: ModelSettings, place: str) -> Model:
        if settings.thinking and not self._chat.can_think:
            raise InputError(
                f"{place}.thinking: the chat template of {settings.model} has no such switch. Leave it out."
            )
        return _Side(self, settings)

    def close(self) -> None:
        """Frees every tensor now. Were a pool's thread left to do that as Python exits, torch would abort."""
        self._batcher.close()
        self.network.close()

    @cached_property
    def _grammars(self) -> Grammars:
        return Grammars(self._tokenizer, self._ends)

    def complete(self, request: Request, *, thinking: bool = False) -> Reply:
        with self._tokenizing:
            prompt = self._chat.prompt(request.messages, request.opening, thinking=thinking)
            options = [*map(self._chat.encode, request.options)]
            if request.starts not in self._trees:
                self._trees[request.starts] = tree_of(map(self._chat.encode, request.starts))
            constraint = self._grammars.start(request.schema) if request.schema else None
        if len(prompt) + max([request.max_tokens, *map(len, options)]) > self.network.context:
            return Reply(version=self._version, refusal=f"the prompt overflows {self.network.context} tokens")
        if options:
            scores = self._batcher.run(_score(prompt, options))
            return Reply(version=self._version, input_tokens=len(prompt), scores=scores)
        reply = self._batcher.run(
            self._writer.write(prompt, request, self._trees[request.starts], constraint, thinking)
        )
        with self._tokenizing:
            text = OPENS_THOUGHT * thinking + self._tokenizer.decode(reply.tokens)
        draws = (*reply.draws,) * request.keeps_draws
        return Reply(text, self._version, len(prompt), len(reply.tokens), cut_off=not reply.ended, draws=draws)


class _Side(Model):
    """One side's use of weights that others may share."""

    def __init__(self, model: LocalModel, settings: ModelSettings) -> None:
        self._model, self._settings = model, settings

    def complete(self, request: Request) -> Reply:
        held = replace(request, schema=None) if self._settings.structured is False else request
        return self._model.complete(held, thinking=self._settings.thinking)

    def token_range(self) -> tuple[int, int]:
        most = min(MOST_TOKENS, self._model.network.context // 2) * self._settings.thinking
        return DEFAULT_MAX_TOKENS, max(DEFAULT_MAX_TOKENS, most)

    def close(self) -> None:
        self._model.close()


def _score(prompt: list[int], options: list[list[int]]) -> Job[tuple[float, ...]]:
    logits = yield [(prompt + option[:-1], len(option)) for option in options]
    tokens = [token for option in options for token in option]
    chances = logits.log_softmax(-1)[range(len(tokens)), tokens]
    return tuple(round(float(part.sum()), 4) for part in chances.split([len(option) for option in options]))

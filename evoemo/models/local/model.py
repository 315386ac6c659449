"""Requests to a local model: write a reply, or score a few ways to begin one."""

import random
import re
import threading
from collections.abc import Iterable

import torch
from torch import Tensor

from evoemo.models.calls import Draw, Model, Reply, Request
from evoemo.models.local.batcher import Batcher, Job
from evoemo.models.local.chat_tokens import ChatTokenizer
from evoemo.models.local.json_pattern import fitting, pattern_of
from evoemo.models.local.network import Network

TOP_K = 30
MIN_P = 0.08
REPETITION_PENALTY = 2.5
# A remark stands beside a price that the move has fixed, so it may not name another, nor leave its line.
_NOT_IN_A_REMARK = re.compile(
    r"[^A-Za-z ,.!?'’-]|^\s+$|--|\.\."
    r"|^\s*(dollars?|bucks|cents|percent|hundreds?|thousands?|(twen|thir|for|fif|six|seven|eigh|nine)ty)$",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?]$")
Starts = dict[int, "Starts"]  # the tokens that may come next, each with those that may follow it


class LocalModel(Model):
    def __init__(self, name: str, precision: str = "auto", *, structured: bool = True) -> None:
        self._structured = structured
        self._batcher = Batcher(lambda: Network(name, precision))
        self.network = self._batcher.network
        self._version = "@".join(filter(None, [name, self.network.revision])) + f" ({self.network.precision})"
        self._tokenizer = tokenizer = self.network.tokenizer
        self._tokenizing = threading.Lock()
        self._pieces: list[str] = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
        self._chat = ChatTokenizer(tokenizer)
        self._trees: dict[tuple[str, ...], Starts] = {}
        self._end = tokenizer.eos_token_id
        self._not_in_a_remark = torch.tensor(
            [
                token in self._chat.special or bool(_NOT_IN_A_REMARK.search(piece))
                for token, piece in enumerate(self._pieces)
            ]
        )

    def close(self) -> None:
        """Frees every tensor now. Were a pool's thread left to do that as Python exits, torch would abort."""
        self._batcher.close()
        self.network.close()
        vars(self).pop("_not_in_a_remark", None)

    def complete(self, request: Request) -> Reply:
        with self._tokenizing:
            prompt, options = (
                self._chat.prompt(request.messages, request.opening),
                [*map(self._chat.encode, request.options)],
            )
            if request.starts not in self._trees:
                self._trees[request.starts] = _tree(map(self._chat.encode, request.starts))
        if len(prompt) + max([request.max_tokens, *map(len, options)]) > self.network.context:
            return Reply(version=self._version, refusal=f"the prompt overflows {self.network.context} tokens")
        if options:
            scores = self._batcher.run(_score(prompt, options))
            return Reply(version=self._version, input_tokens=len(prompt), scores=scores)
        draws: list[Draw] = []
        tokens, ended = self._batcher.run(self._write(prompt, request, draws))
        with self._tokenizing:
            written = self._tokenizer.decode(tokens)
        return Reply(
            written, self._version, len(prompt), len(tokens), cut_off=not ended, draws=(*draws,) * request.keeps_draws
        )

    def _write(self, prompt: list[int], request: Request, draws: list[Draw]) -> Job[tuple[list[int], bool]]:
        rng = random.Random(request.seed)
        tokens, special = list[int](), self._chat.special
        allowed = self._trees[request.starts]
        text, pattern = "", pattern_of(request.schema) if request.schema and self._structured else None
        while len(tokens) < request.max_tokens:
            logits = (yield [(prompt + tokens, 1)])[0, : len(self._pieces)].clone()
            if request.remark:
                logits.masked_fill_(self._not_in_a_remark, -torch.inf)
                logits[_repeats(prompt + tokens)] -= REPETITION_PENALTY
            if allowed:
                logits = _only(logits, [*allowed])
            if pattern:
                ranked = (token for token in logits.argsort(descending=True).tolist() if token not in special)
                logits = _only(logits, fitting(pattern, text, ranked, self._pieces, TOP_K) or [self._end])
            draws.append(_sample(logits, request.temperature, rng.random()))
            allowed = allowed.get(token := draws[-1][0], {})
            if token == self._end:
                return tokens, True
            tokens.append(token)
            text += self._pieces[token]
            if (pattern and pattern.fullmatch(text)) or (request.remark and _SENTENCE_END.search(self._pieces[token])):
                return tokens, True
        return tokens, False


def _only(logits: Tensor, tokens: list[int]) -> Tensor:
    return torch.full_like(logits, -torch.inf).index_copy_(0, index := torch.tensor(tokens), logits[index])


def _tree(texts: Iterable[list[int]]) -> Starts:
    root: Starts = {}
    for text in texts:
        node = root
        for token in text:
            node = node.setdefault(token, {})
    return root


def _score(prompt: list[int], options: list[list[int]]) -> Job[tuple[float, ...]]:
    logits = yield [(prompt + option[:-1], len(option)) for option in options]
    tokens = [token for option in options for token in option]
    chances = logits.log_softmax(-1)[range(len(tokens)), tokens]
    return tuple(round(float(part.sum()), 4) for part in chances.split([len(option) for option in options]))


def _repeats(text: list[int]) -> list[int]:
    """The tokens that would repeat three in a row. Small models otherwise echo the prompt."""
    return [c for a, b, c in zip(text, text[1:], text[2:], strict=False) if b == text[-1] and a == text[-2]]


def _sample(logits: Tensor, temperature: float, chance: float) -> Draw:
    best, tokens = logits.topk(TOP_K)
    weights = ((best - best[0]) / max(temperature, 1e-3)).exp()
    totals = (weights * (weights >= MIN_P)).cumsum(0)
    token = int(tokens[torch.searchsorted(totals, chance * totals[-1])])
    return token, *(other for other in tokens[weights >= MIN_P].tolist() if other != token)

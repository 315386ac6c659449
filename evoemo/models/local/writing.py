"""Writing one reply, a token at a time."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from evoemo.models.calls import Draw, Request
from evoemo.models.local.batcher import Job
from evoemo.models.local.chat_tokens import CLOSES_THOUGHT
from evoemo.models.local.grammar import Constraint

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


@dataclass
class Written:
    tokens: list[int] = field(default_factory=list)
    draws: list[Draw] = field(default_factory=list)
    ended: bool = False  # by itself, and not at the limit


class Writer:
    def __init__(self, pieces: list[str], special: set[int], ends: Iterable[int]) -> None:
        """`pieces` has each token's text."""
        self._pieces, self._ends = pieces, {*ends}
        self._in_a_remark = np.array(
            [not (n in special or _NOT_IN_A_REMARK.search(one)) for n, one in enumerate(pieces)]
        )

    def write(
        self, prompt: list[int], request: Request, starts: Starts, constraint: Constraint | None, thinking: bool
    ) -> Job[Written]:
        rng, reply = random.Random(request.seed), Written()
        tokens = reply.tokens
        while len(tokens) < request.max_tokens:
            held = None if thinking else constraint
            if held and tokens:
                tokens += (forced := held.take_forced())
                reply.draws += [(token,) for token in forced]
                if held.is_complete:
                    break
            logits = (yield [(prompt + tokens, 1)])[0, : len(self._pieces)].numpy()
            if request.remark:
                logits = np.where(self._in_a_remark, logits, -np.inf)
                logits[_repeats(prompt + tokens)] -= REPETITION_PENALTY
            if starts:
                logits = _only(logits, [*starts])
            if held:
                logits = np.where(held.allowed(), logits, -np.inf)
            reply.draws.append(_sample(logits, request.temperature, rng.random()))
            starts = starts.get(token := reply.draws[-1][0], {})
            if token in self._ends:
                break
            tokens.append(token)
            if held:
                held.take(token)
            if (held and held.is_complete) or (request.remark and _SENTENCE_END.search(self._pieces[token])):
                break
            thinking = thinking and CLOSES_THOUGHT not in "".join(self._pieces[one] for one in tokens[-8:])
        else:
            return reply
        reply.ended = True
        return reply


def tree_of(texts: Iterable[list[int]]) -> Starts:
    root: Starts = {}
    for text in texts:
        node = root
        for token in text:
            node = node.setdefault(token, {})
    return root


def _only(logits: NDArray[np.float32], tokens: list[int]) -> NDArray[np.float32]:
    kept = np.full_like(logits, -np.inf)
    kept[tokens] = logits[tokens]
    return kept


def _repeats(text: list[int]) -> list[int]:
    """The tokens that would repeat three in a row. Small models otherwise echo the prompt."""
    return [c for a, b, c in zip(text, text[1:], text[2:], strict=False) if b == text[-1] and a == text[-2]]


def _sample(logits: NDArray[np.float32], temperature: float, chance: float) -> Draw:
    heat = max(temperature, 1e-3)
    tokens = np.flatnonzero(logits >= logits.max() + heat * np.log(MIN_P))
    tokens = tokens[np.argsort(-logits[tokens], kind="stable")[:TOP_K]]
    totals = np.exp((logits[tokens] - logits[tokens[0]]) / heat).cumsum()
    token = int(tokens[np.searchsorted(totals, chance * totals[-1])])
    return token, *(other for other in tokens.tolist() if other != token)

"""Sentence embeddings. Each text is embedded once, and its vector is kept in the cache for every later run."""

import re
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from evoemo.documents import cache_folder
from evoemo.errors import Stopped, Void
from evoemo.models.backends.registry import backend_of
from evoemo.models.budget import CallBudget
from evoemo.models.calls import Reply, Request, model_hash
from evoemo.models.client import ModelClient
from evoemo.models.journal import Entry, Journal, JournalFile, read_entries
from evoemo.models.pacing import ConcurrencyLimiter, RateLimiter
from evoemo.models.settings import ModelSettings
from evoemo.seeds import derive

DEFAULT_EMBEDDING = "local/sentence-transformers/all-MiniLM-L6-v2"
EMBEDDING_KEY = "market.embedding"
BATCH = 32
WORD_BINS = 2048


def word_counts(texts: Sequence[str]) -> NDArray[np.float64]:
    """The simulator's embedding, which knows only whether two texts share words."""
    vectors = np.zeros((len(texts), WORD_BINS))
    for row, text in enumerate(texts):
        np.add.at(vectors[row], [derive(0, word) % WORD_BINS for word in re.findall(r"\w+", text.casefold())], 1)
    return vectors


class Embedder:
    def __init__(self, settings: ModelSettings, budget: CallBudget, timeout: float, outage: float) -> None:
        self._settings, self._budget, self._timeout, self._outage = settings, budget, timeout, outage
        self._identity = repr((settings.model, settings.api_base, settings.options))

    @cached_property
    def _path(self) -> Path:
        return cache_folder() / "embeddings" / f"{model_hash(self._identity)}.jsonl"

    @cached_property
    def _client(self) -> ModelClient:
        """Opened only when a text is missing from the cache."""
        model = backend_of(self._settings).open(EMBEDDING_KEY, self._timeout, embedding=True)
        limiters = RateLimiter([self._settings]), ConcurrencyLimiter(self._settings.model, self._timeout)
        return ModelClient(model, self._settings, self._identity, limiters, self._outage)

    @cached_property
    def _known(self) -> Journal:
        return Journal(read_entries(self._path))

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float64]:
        if self._settings.is_simulated:
            return word_counts(texts)
        digests = {text: _request([text]).digest(self._identity) for text in texts}
        missing = [text for text, digest in digests.items() if not self._known.replay(EMBEDDING_KEY, digest)]
        if missing:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self._path}.lock"), closing(JournalFile(self._path)) as file:
                for start in range(0, len(missing), BATCH):
                    batch = missing[start : start + BATCH]
                    for text, vector in zip(batch, self._embed(batch), strict=True):
                        entry = Entry(
                            "reply", EMBEDDING_KEY, digests[text], reply=Reply(scores=(*vector.round(6).tolist(),))
                        )
                        file.write(entry)
                        self._known.remember(entry)
        return np.array([(self._known.replay(EMBEDDING_KEY, digests[text]) or Reply()).scores for text in texts])

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float64]:
        try:
            return np.reshape(self._client.ask(self._budget, EMBEDDING_KEY, _request(texts)).scores, (len(texts), -1))
        except Void as refusal:
            raise Stopped(
                f"{self._settings.model} won't embed the listings ({refusal}). Check {EMBEDDING_KEY}."
            ) from None


def _request(texts: Sequence[str]) -> Request:
    return Request(tuple(("user", text) for text in texts), max_tokens=1)

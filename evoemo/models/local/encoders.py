"""Local models that read and don't write: sentence embeddings, and natural-language inference."""

from abc import abstractmethod
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import torch
import transformers

from evoemo.errors import InputError, Stopped
from evoemo.models.calls import Model, Reply, Request
from evoemo.models.local import int8
from evoemo.models.local.weights import loading_errors, revision

MOST_TOKENS = 256  # all-MiniLM-L6-v2 was trained on no more


class _Encoder(Model):
    def __init__(self, name: str, kind: Any) -> None:
        with loading_errors(name):
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            self._network = kind.from_pretrained(name, use_safetensors=True).eval()
        self._version = "@".join(filter(None, [name, revision(name)]))
        # Each thread that ran the network would keep its own heap of freed tensors, gigabytes in all.
        self._thread = ThreadPoolExecutor(1, "evoemo-encoder")

    @abstractmethod
    def _answer(self, request: Request) -> Reply: ...

    def complete(self, request: Request) -> Reply:
        try:
            return self._thread.submit(torch.inference_mode()(self._answer), request).result()
        except RuntimeError as error:  # it was closed, or ran out of memory
            raise Stopped(f"The local model failed: {error}") from None

    def _encode(self, *texts: list[str]) -> Any:
        # Text that spells a control token stays text.
        options = {"padding": True, "truncation": True, "max_length": MOST_TOKENS, "split_special_tokens": True}
        return self._tokenizer(*texts, return_tensors="pt", **options)

    def close(self) -> None:
        """Its own thread frees the network, since Python waits for that one before it exits."""
        with suppress(RuntimeError):  # it is closed already
            self._thread.submit(delattr, self, "_network")
        self._thread.shutdown(wait=False)


class Embeddings(_Encoder):
    def __init__(self, name: str) -> None:
        super().__init__(name, transformers.AutoModel)

    def _answer(self, request: Request) -> Reply:
        """The mean of each message's token states, one vector after another."""
        batch = self._encode([text for _, text in request.messages])
        mask = batch["attention_mask"][..., None]
        vectors = (self._network(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)
        return Reply(version=self._version, input_tokens=int(mask.sum()), scores=(*vectors.flatten().tolist(),))


class Entailment(_Encoder):
    def __init__(self, name: str, precision: str) -> None:
        super().__init__(name, transformers.AutoModelForSequenceClassification)
        labels = {label.lower(): index for label, index in self._network.config.label2id.items()}
        if "contradiction" not in labels:
            raise InputError(f"local/{name} has no label for contradiction. Try local/facebook/bart-large-mnli.")
        self._name, self._labels = name, labels
        if precision in ("auto", "int8") and int8.available():
            int8.quantize(self._network)
            self._version += " (int8)"

    def _answer(self, request: Request) -> Reply:
        """The probability that the message contradicts each option or, if `opening` names that, entails it."""
        if (label := self._labels.get(request.opening or "contradiction")) is None:
            raise Stopped(f"local/{self._name} has no label for {request.opening}. Try local/facebook/bart-large-mnli.")
        batch = self._encode([request.messages[0][1]] * len(request.options), [*request.options])
        chances = self._network(**batch).logits.softmax(-1)[:, label]
        tokens = int(batch["attention_mask"].sum())
        return Reply(version=self._version, input_tokens=tokens, scores=tuple(round(p, 4) for p in chances.tolist()))

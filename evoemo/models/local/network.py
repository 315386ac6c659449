"""A causal language model that computes each token of each distinct prefix once."""

import ctypes
import sys
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor

from evoemo.errors import InputError
from evoemo.models.local import attention, bfloat16, int8, llama
from evoemo.models.local.prefixes import PrefixTree
from evoemo.models.local.weights import load_chat_model, revision

CACHE_BYTES = 1_500_000_000
MIN_SLOTS = 4096
MAX_SLOTS = 65_536
STEP_TOKENS = 256  # per forward pass on a CPU: enough to fill it, few enough to notice Ctrl-C


class Network:
    def __init__(self, name: str, precision: str) -> None:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        self.precision = fastest_precision() if precision == "auto" else precision
        if self.precision == "int8":
            if not int8.available():
                raise InputError("precision: int8 needs an x86 processor. Use one, or start a new run without it.")
            device = "cpu"
        dtype = torch.bfloat16 if self.precision == "bfloat16" else torch.float32
        transformers.AttentionInterface.register(attention.NAME, attention.attend)
        self.tokenizer, self._model = load_chat_model(
            name, "auto" if self.precision == "int8" else dtype, attention.NAME
        )
        llama.fuse_layers(self._model)
        self._model.to(device).eval()
        if self.precision == "int8":
            int8.quantize(self._model)
        elif self.precision == "bfloat16" and device == "cpu" and bfloat16.available():
            bfloat16.pack(self._model)
        if device == "cpu" and self.precision != "float32":
            _return_freed_memory(self._model)

        # The whole model then turns states into logits, with whatever scaling or capping its kind adds.
        self._layers, self._model.base_model.forward = self._model.base_model.forward, _pass_states

        config = self._model.config
        self.revision = revision(name)
        key_heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        room = torch.cuda.mem_get_info()[0] // 2 if device == "cuda" else CACHE_BYTES
        slots = room // (config.num_hidden_layers * 2 * key_heads * size * dtype.itemsize)
        slots = min(max(slots, MIN_SLOTS), MAX_SLOTS)
        self.context = min(slots // 2, config.max_position_embeddings, getattr(config, "sliding_window", None) or slots)
        self._heads_per_key = config.num_attention_heads // key_heads
        self._step_tokens = STEP_TOKENS * (16 if device == "cuda" else 1)
        self._tree = PrefixTree(slots)
        self._pool = torch.empty(config.num_hidden_layers, slots, 2, key_heads, size, dtype=dtype, device=device)
        self._states = torch.empty(slots, config.hidden_size, dtype=dtype, device=device)
        self.tokens_computed = 0
        try:
            self.step([[0]])
            self.logits([0])
        except (TypeError, AttributeError, RuntimeError):
            raise InputError(
                f"local/{name}: {config.model_type} models can't be batched here. Choose a Llama-like model, "
                "or serve this one with vLLM or Ollama and set api_base."
            ) from None

    @torch.inference_mode()
    def step(self, texts: Sequence[Sequence[int]]) -> list[list[int] | None]:
        """One forward pass over what is new in `texts`. Gives each text's slots, or None if it must wait."""
        self._tree.next_step()
        spans: list[attention.Span] = []
        tokens: list[int] = []
        paths: list[list[int] | None] = []
        for text in texts:
            path = self._tree.find(text)
            known = len(path)
            allowed = max(self._step_tokens - len(tokens), 1)
            if new := self._tree.extend(path, text[known : known + allowed]):
                spans.append(attention.Span(path, new))
                tokens += text[known : known + new]
            paths.append(path if len(path) == len(text) else None)
        if spans:
            batch = attention.Batch(spans, self._pool, self._heads_per_key)
            output = self._layers(
                input_ids=torch.tensor([tokens], device=self._pool.device),
                position_ids=batch.positions[None],
                use_cache=False,
                packed=batch,
            )
            self._states[batch.slots] = output.last_hidden_state[0]
            self.tokens_computed += len(tokens)
        return paths

    @torch.inference_mode()
    def logits(self, slots: Sequence[int]) -> Tensor:
        """Scores for the token after each slot of the last step."""
        scores: Tensor = self._model(inputs_embeds=self._states[None, list(slots)], use_cache=False).logits[0]
        return scores.float().cpu()

    def close(self) -> None:
        for name in ("_model", "_layers", "_pool", "_states"):
            vars(self).pop(name, None)


def _pass_states(*_: Any, inputs_embeds: Tensor, **__: Any) -> Any:
    return transformers.modeling_outputs.MoeModelOutputWithPast(last_hidden_state=inputs_embeds)


def fastest_precision() -> str:
    if torch.cuda.is_available():
        return "bfloat16" if torch.cuda.is_bf16_supported() else "float32"
    if bfloat16.available():
        return "bfloat16"
    return "int8" if int8.available() else "float32"


def _return_freed_memory(model: Any) -> None:
    """The few weights that stay as they were loaded keep their whole file mapped, and glibc keeps the others' holes."""
    for weight in model.parameters():
        weight.data = weight.data.clone()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

"""A causal language model that computes each token of each distinct prefix once."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from evoemo.errors import InputError
from evoemo.models.local import architecture, attention, bfloat16, int8, llama, memory
from evoemo.models.local.prefixes import PrefixTree
from evoemo.models.local.weights import load_chat_model, revision
from evoemo.text import one_line

CACHE_BYTES = 1_500_000_000  # or two bytes for every three parameters, if that is more
MIN_SLOTS = 4096
MAX_SLOTS = 65_536
STEP_TOKENS = 256  # per forward pass on a CPU: enough to fill it, few enough to notice Ctrl-C
FEW_TOKENS = 8  # so many never wait for a later pass


class Network:
    def __init__(self, name: str, precision: str) -> None:
        self.precision = fastest_precision() if precision == "auto" else precision
        if self.precision == "int8" and not int8.available():
            raise InputError("precision: int8 needs an x86 processor. Use one, or start a new run without it.")
        memory.keep_few_kernels()
        self._heap = memory.Heap()
        device = "cpu" if self.precision == "int8" else fastest_device()
        dtype = {"bfloat16": torch.bfloat16, "float32": torch.float32}.get(self.precision, "auto")
        self.tokenizer, self._model = load_chat_model(name, dtype, "eager")
        self.revision, config = revision(name), self._model.config.get_text_config()
        ends = self._model.generation_config.eos_token_id
        self.ends: list[int] = [ends] if isinstance(ends, int) else ends or []
        if architecture.keeps_other_state(self._model, config):
            raise architecture.refusal(name, config, "some of their layers are not plain attention")
        self._model.to(device).eval()
        try:
            sample, reference = architecture.reference_pass(self._model, self.tokenizer)
            self._make_cache(config, device)
            self._convert(config)
            ours = self._logits_in_company(sample)
        except (TypeError, AttributeError, RuntimeError, ValueError, LookupError) as error:
            raise architecture.refusal(name, config, f"a trial pass failed: {one_line(str(error), 160)}") from None
        if not architecture.agrees(ours, reference, self.precision):
            raise architecture.refusal(name, config, f"in {self.precision}, its results differ from transformers' own")

    def _make_cache(self, config: Any, device: str) -> None:
        dtype = torch.float32 if self.precision == "float32" else torch.bfloat16
        key_heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        room = (
            torch.cuda.mem_get_info()[0] // 2
            if device == "cuda"
            else max(CACHE_BYTES, 2 * self._model.num_parameters() // 3)
        )
        slots = room // ((config.num_hidden_layers * 2 * key_heads * size + 2 * config.hidden_size) * dtype.itemsize)
        slots = min(max(slots, MIN_SLOTS), MAX_SLOTS)
        self.context = min(slots // 2, architecture.longest_text(config))
        self._step_tokens = STEP_TOKENS * (16 if device == "cuda" else 1)
        self._tree = PrefixTree(slots)
        self._cache = attention.Cache(
            torch.empty(config.num_hidden_layers, 2, slots, key_heads, size, dtype=dtype, device=device),
            torch.float32 if self.precision == "int8" and not bfloat16.available() else dtype,
            config.num_attention_heads // key_heads,
            architecture.windows_of(config),
        )
        computed = torch.bfloat16 if self.precision == "bfloat16" else torch.float32
        self._states = torch.empty(slots, config.hidden_size, dtype=computed, device=device)
        self.tokens_computed = 0

    def _convert(self, config: Any) -> None:
        """A layer at a time, so that the weights as stored and as used are never both in memory."""
        model, layers = self._model, getattr(self._model.base_model, "layers", [])
        transformers.AttentionInterface.register(attention.NAME, attention.attend)
        config._attn_implementation = attention.NAME
        for index, layer in enumerate(layers):
            stored = [weight.data for weight in layer.parameters()]
            layers[index] = llama.fuse(layer, config)
            self._pack(layers[index])
            kept = {weight.data_ptr() for weight in layers[index].parameters()}
            memory.discard(one for one in stored if one.data_ptr() not in kept)
            memory.return_freed_memory()
        self._pack(model)
        if model.device.type == "cpu" and self.precision != "float32":
            for weight in model.parameters():  # the few that stay as they were loaded would keep their file mapped
                weight.data = weight.data.clone()
            memory.return_freed_memory()
            memory.reuse_large_blocks()
        # The whole model then turns states into logits, with whatever scaling or capping its kind adds.
        self._layers, model.base_model.forward = model.base_model.forward, _pass_states

    def _pack(self, part: nn.Module) -> None:
        if self.precision == "int8":
            int8.quantize(part)
        elif self.precision == "bfloat16" and self._states.is_cpu and bfloat16.available():
            bfloat16.pack(part)

    def _logits_in_company(self, text: list[int]) -> Tensor:
        """Beside another text, and a few tokens at a time, which is where a fault would show."""
        parts = []
        for start in range(0, len(text), 3):
            path = self.step([text[::-1][: start + 3], text[: start + 3]])[1] or []
            parts.append(self.logits(path[start:]))
        return torch.cat(parts)

    @torch.inference_mode()
    def step(self, texts: Sequence[Sequence[int]]) -> list[list[int] | None]:
        """One forward pass over what is new in `texts`. Gives each text's slots, or None if it must wait."""
        self._heap.trim_if_grown()
        self._tree.next_step()
        spans: list[attention.Span] = []
        tokens: list[int] = []
        paths: list[list[int] | None] = []
        for text in texts:
            path = self._tree.find(text)
            known = len(path)
            allowed = FEW_TOKENS if len(text) - known <= FEW_TOKENS else max(self._step_tokens - len(tokens), 0)
            if new := self._tree.extend(path, text[known : known + allowed]):
                spans.append(attention.Span(path, new))
                tokens += text[known : known + new]
            paths.append(path if len(path) == len(text) else None)
        if spans:
            batch = attention.Batch(spans, self._cache)
            output = self._layers(
                input_ids=torch.tensor([tokens], device=self._states.device),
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
        for name in ("_model", "_layers", "_cache", "_states"):
            vars(self).pop(name, None)


def _pass_states(*_: Any, inputs_embeds: Tensor, **__: Any) -> Any:
    return transformers.modeling_outputs.MoeModelOutputWithPast(last_hidden_state=inputs_embeds)


def fastest_device() -> str:
    if not torch.cuda.is_available():
        return "cpu"
    torch.backends.cuda.enable_cudnn_sdp(False)  # on ever new shapes, it made an H100's passes 8 times as slow
    return "cuda"


def fastest_precision(training: bool = False) -> str:
    if torch.cuda.is_available():
        return "bfloat16" if torch.cuda.is_bf16_supported() else "float32"
    if training and bfloat16.available():  # int8 needs a second copy of the weights for the way back
        return "bfloat16"
    return "int8" if int8.available() else "float32"

"""What the engine must know of a model's kind, and the check that it computes that model rightly."""

from typing import Any

import torch
from torch import Tensor

from evoemo.errors import InputError

_SAMPLE = "A desk is for sale. The buyer offers eighty, and the seller says that it is worth more."
# Of the spread of the reference's logits. Rounding stays below half of each, in the models that we test.
TOLERANCE = {"float32": 0.01, "bfloat16": 0.3, "int8": 0.45}


def refusal(name: str, config: Any, cause: str) -> InputError:
    return InputError(
        f"local/{name}: this engine can't compute {config.model_type} models rightly ({cause}). Choose a Llama-like "
        "model, or serve this one with vLLM, llama.cpp or Ollama and set api_base."
    )


def keeps_other_state(model: Any, config: Any) -> bool:
    """A recurrent or convolutional layer would run on from one text of a batch into the next."""
    kinds = {*(getattr(config, "layer_types", None) or ())} - {"full_attention", "sliding_attention"}
    return bool(kinds or getattr(model, "_is_stateful", False))


def windows_of(config: Any) -> list[int | None]:
    """For each layer, how many tokens it looks back over. None is all of them."""
    window = getattr(config, "sliding_window", None) or None
    kinds = getattr(config, "layer_types", None) or ["sliding_attention"] * config.num_hidden_layers
    return [window if kind == "sliding_attention" else None for kind in kinds]


def longest_text(config: Any) -> int:
    """Past its original length, LongRoPE turns every position differently, and so every cached text of the batch."""
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        return int(rope.get("original_max_position_embeddings") or config.original_max_position_embeddings)
    return int(config.max_position_embeddings)


@torch.inference_mode()
def reference_pass(model: Any, tokenizer: Any) -> tuple[list[int], Tensor]:
    """A short text, and its logits from transformers' own code."""
    tokens = tokenizer.encode(_SAMPLE)
    return tokens, model(torch.tensor([tokens], device=model.device), use_cache=False).logits[0].float().cpu()


def deviation(ours: Tensor, reference: Tensor) -> float:
    """The median over positions, as a share of how much the reference's logits differ among themselves."""
    return float(((ours - reference).std(-1) / reference.std(-1)).median())


def agrees(ours: Tensor, reference: Tensor, precision: str) -> bool:
    return deviation(ours, reference) <= TOLERANCE[precision]

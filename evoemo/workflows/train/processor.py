"""What makes training several times as fast without a GPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
import trl.trainer.utils
from torch import Tensor, nn
from transformers.modeling_outputs import MoeModelOutputWithPast

from evoemo.models.local.int8 import BLOCK, RotatedInputs, linear_kind
from evoemo.models.local.memory import reuse_large_blocks

VOCABULARY_CHUNK = 1024  # logits at a time; TRL's own size overflows a processor's cache
SHORT_TEXT = 224  # tokens


@contextmanager
def tuned_for_processor(decoder: nn.Module) -> Iterator[None]:
    """None of this changes a gradient."""
    reuse_large_blocks()
    # TRL works out logits only where there is a label if it takes the device for a GPU. That works here too.
    with (
        patch.multiple(trl.trainer.utils, _CHUNKED_LOGPROB_CHUNK_SIZE=VOCABULARY_CHUNK, _use_triton=lambda _: True),
        patch.object(decoder, "forward", partial(_without_padding, decoder.forward)),
    ):
        yield


def _without_padding(forward: Callable[..., Any], input_ids: Tensor, attention_mask: Tensor, **_: Any) -> Any:
    """TRL pads each text on the right, to the longest of its step. Only short ones gain from going together."""
    lengths = attention_mask.sum(1).tolist()
    if max(lengths) <= SHORT_TEXT:
        batches = [input_ids[:, : max(lengths)]]
    else:
        batches = [row[None, :length] for row, length in zip(input_ids, lengths, strict=True)]
    states = (forward(input_ids=batch, use_cache=False).last_hidden_state for batch in batches)
    padded: Any = torch.cat([nn.functional.pad(own, (0, 0, 0, input_ids.shape[1] - own.shape[1])) for own in states])
    return MoeModelOutputWithPast(last_hidden_state=padded)


def quantize_frozen(decoder: nn.Module) -> None:
    """The base model's layers multiply in int8, on the way back too. The adapter stays in float32."""
    kind, inputs = linear_kind(), RotatedInputs()
    for layer in decoder.modules():
        if not isinstance(layer, nn.Linear) or layer.weight.requires_grad:
            continue
        if layer.in_features % BLOCK == layer.out_features % BLOCK == 0:
            there = kind(layer.weight, layer.bias, inputs)
            back = kind(layer.weight.T.contiguous(), None, inputs)
            vars(layer)["forward"] = partial(_FrozenProduct.apply, there.forward, back.forward)


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, there: Callable[[Tensor], Tensor], back: object, rows: Tensor) -> Tensor:
        context.back = back
        return there(rows)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.back(gradients[0])

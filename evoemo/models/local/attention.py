"""Attention for the new tokens of many texts at once, packed end to end without padding.

transformers calls `attend` in every layer. Keys and values live in one pool of slots, and each text
is a list of slots.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

NAME = "evoemo_packed"
GROUP = 12  # texts gathered at a time: few enough to stay in the processor's cache


@dataclass(frozen=True)
class Span:
    """The last `new` tokens of the text whose slots are `path`."""

    path: list[int]
    new: int


@dataclass(frozen=True)
class _Group:
    rows: Tensor  # (texts, queries): where the queries are in the packed batch; padding repeats the last
    slots: Tensor  # (texts, keys)
    mask: Tensor  # (texts, 1, queries * heads per key, keys)


class Batch:
    def __init__(self, spans: Sequence[Span], pool: Tensor, heads_per_key: int) -> None:
        self.pool = pool  # (layers, slots, 2, key heads, head size)
        self.slots = self._tensor([slot for span in spans for slot in span.path[-span.new :]])
        self.positions = self._tensor([i for s in spans for i in range(len(s.path) - s.new, len(s.path))])
        starts = np.cumsum([0, *(span.new for span in spans)])
        # Texts of like shape go together, so that little of the work is padding.
        ordered = sorted(zip(spans, starts, strict=False), key=lambda s: (s[0].new.bit_length(), len(s[0].path)))
        self.groups = []
        for _, alike in groupby(ordered, key=lambda s: s[0].new.bit_length()):
            members = list(alike)
            size = len(members) if pool.is_cuda else GROUP
            self.groups += [self._group(members[i : i + size], heads_per_key) for i in range(0, len(members), size)]

    def _tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.pool.device)

    def _group(self, members: list[tuple[Span, int]], heads_per_key: int) -> _Group:
        queries = max(span.new for span, _ in members)
        keys = max(len(span.path) for span, _ in members)
        offsets = [np.minimum(np.arange(queries), span.new - 1) for span, _ in members]
        rows = np.array([start + offset for (_, start), offset in zip(members, offsets, strict=True)])
        slots = np.array([span.path + span.path[:1] * (keys - len(span.path)) for span, _ in members])
        places = self.positions[self._tensor(rows)].repeat_interleave(heads_per_key, dim=1)
        hidden = self._tensor(np.arange(keys)) > places[:, None, :, None]
        mask = torch.zeros_like(hidden, dtype=self.pool.dtype).masked_fill_(hidden, -torch.inf)
        return _Group(self._tensor(rows), self._tensor(slots), mask)


def attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, *_: Any, scaling: float, packed: Batch, **more: Any
) -> tuple[Tensor, None]:
    if more.get("s_aux") is not None:
        raise TypeError("attention sinks are not supported")
    pool = packed.pool[module.layer_idx]
    pool[packed.slots] = torch.stack([key[0].transpose(0, 1), value[0].transpose(0, 1)], dim=1)
    _two, key_heads, size = pool.shape[1:]
    queries = query[0].transpose(0, 1).unflatten(1, (key_heads, -1))  # (tokens, key heads, heads per key, size)
    result = torch.empty(queries.shape, dtype=query.dtype, device=query.device)
    for group in packed.groups:
        texts, width = group.rows.shape
        cached = pool.index_select(0, group.slots.view(-1)).view(texts, -1, 2, key_heads, size)
        keys, values = cached.permute(2, 0, 3, 1, 4)
        # The heads that share a key go in as extra queries, which spares a copy of the keys for each.
        asked = queries[group.rows].transpose(1, 2).reshape(texts, key_heads, -1, size)
        if cap := more.get("softcap"):
            scores = cap * torch.tanh(asked @ keys.transpose(2, 3) * (scaling / cap)) + group.mask
            answer = scores.float().softmax(-1).to(values.dtype) @ values
        else:
            answer = scaled_dot_product_attention(asked, keys, values, attn_mask=group.mask, scale=scaling)
        result[group.rows] = answer.unflatten(2, (width, -1)).transpose(1, 2)
    return result.flatten(1, 2)[None], None

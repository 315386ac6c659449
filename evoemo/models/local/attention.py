"""Attention for the new tokens of many texts at once, packed end to end without padding.

transformers calls `attend` in every layer. Keys and values live in one pool of slots, and each text
is a list of slots.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

NAME = "evoemo_packed"
# In products of one query and one slot, as measured on a processor.
GROUP_COST = 700  # the calls for one more group
SLOT_COST = 8  # gathering a slot once more


@dataclass(frozen=True)
class Span:
    """The last `new` tokens of the text whose slots are `path`."""

    path: list[int]
    new: int


@dataclass(frozen=True)
class _Group:
    """Texts that attend over the union of their slots, so that a common start is gathered and read once."""

    rows: Tensor  # where the queries are in the packed batch
    slots: Tensor
    mask: Tensor  # (queries * heads per key, slots)


class Batch:
    def __init__(self, spans: Sequence[Span], pool: Tensor, heads_per_key: int) -> None:
        self.pool = pool  # (layers, slots, 2, key heads, head size)
        self.slots = self._tensor([slot for span in spans for slot in span.path[-span.new :]])
        self.positions = self._tensor([i for s in spans for i in range(len(s.path) - s.new, len(s.path))])
        starts = accumulate((span.new for span in spans), initial=0)
        ordered = sorted(zip(spans, starts, strict=False), key=lambda member: member[0].path)
        self.groups = [self._group(members, heads_per_key) for members in _worth_joining(ordered)]
        self.order = torch.cat([group.rows for group in self.groups]).argsort()

    def _tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.pool.device)

    def _group(self, members: list[tuple[Span, int]], heads_per_key: int) -> _Group:
        slots = np.unique(np.concatenate([span.path for span, _ in members]))
        hidden = []
        for span, _ in members:
            places = np.full(len(slots), len(span.path))  # of each slot in this text
            places[np.searchsorted(slots, span.path)] = np.arange(len(span.path))
            hidden.append(places > np.arange(len(span.path) - span.new, len(span.path))[:, None])
        mask = self._tensor(np.where(np.concatenate(hidden), -np.inf, 0).repeat(heads_per_key, axis=0))
        rows = [row for span, start in members for row in range(start, start + span.new)]
        return _Group(self._tensor(rows), self._tensor(slots), mask.to(self.pool.dtype))


def _worth_joining(ordered: list[tuple[Span, int]]) -> Iterator[list[tuple[Span, int]]]:
    """Neighbours are joined while the masked work that this adds costs less than a group of their own."""
    members: list[tuple[Span, int]] = []
    slots, queries = set[int](), 0
    for span, start in ordered:
        more = len(set(span.path) - slots)
        masked = queries * more + span.new * (len(slots) + more - len(span.path))
        if members and masked > GROUP_COST + SLOT_COST * (len(span.path) - more):
            yield members
            members, slots, queries = [], set(), 0
        members.append((span, start))
        slots.update(span.path)
        queries += span.new
    yield members


def attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, *_: Any, scaling: float, packed: Batch, **more: Any
) -> tuple[Tensor, None]:
    if more.get("s_aux") is not None:
        raise TypeError("attention sinks are not supported")
    pool = packed.pool[module.layer_idx]
    pool.index_copy_(0, packed.slots, torch.stack([key[0].transpose(0, 1), value[0].transpose(0, 1)], dim=1))
    _two, key_heads, size = pool.shape[1:]
    queries = query[0].unflatten(0, (key_heads, -1)).transpose(1, 2)  # (key heads, tokens, heads per key, size)
    answers = []
    for group in packed.groups:
        keys, values = pool.index_select(0, group.slots).permute(1, 2, 0, 3)[:, None]
        # The heads that share a key go in as extra queries, which spares a copy of the keys for each.
        asked = queries.index_select(1, group.rows).view(1, key_heads, -1, size)
        if cap := more.get("softcap"):
            scores = cap * torch.tanh(asked @ keys.transpose(2, 3) * (scaling / cap)) + group.mask
            answer = scores.float().softmax(-1).to(values.dtype) @ values
        else:
            answer = scaled_dot_product_attention(asked, keys, values, attn_mask=group.mask, scale=scaling)
        answers.append(answer[0].unflatten(1, (len(group.rows), -1)).transpose(0, 1))
    return torch.cat(answers).index_select(0, packed.order).flatten(1, 2)[None], None

"""Attention for the new tokens of many texts at once, packed end to end without padding.

transformers calls `attend` in every layer. Keys and values live in one pool of slots, and each text
is a list of slots.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag, scaled_dot_product_attention

NAME = "evoemo_packed"
# In products of one query and one slot, as measured on a processor.
GROUP_COST = 200  # the calls for one more group
SLOT_COST = 2  # gathering a slot once more
FEW_KEY_HEADS = 8
PADDING = 32  # oneDNN compiles a kernel for each length that it meets
STACKED = 8  # groups in one call; more would overflow a processor's cache


@dataclass(frozen=True)
class Span:
    """The last `new` tokens of the text whose slots are `path`."""

    path: list[int]
    new: int


@dataclass(frozen=True)
class Cache:
    pool: Tensor  # (layers, 2, slots, key heads, head size)
    computed: torch.dtype
    heads_per_key: int
    windows: list[int | None]  # how far each layer looks back


@dataclass(frozen=True)
class _Group:
    """Texts that attend over the union of their slots, so that a common start is gathered and read once."""

    rows: list[int]  # where the queries are in the packed batch
    slots: NDArray[np.int64]
    distances: NDArray[np.int64]  # from each query back to each slot; negative for a later one, or another text's

    @classmethod
    def of(cls, members: list[tuple[Span, int]]) -> "_Group":
        slots = np.unique(np.concatenate([span.path for span, _ in members]))
        distances = []
        for span, _ in members:
            places = np.full(len(slots), len(span.path))
            places[np.searchsorted(slots, span.path)] = np.arange(len(span.path))
            distances.append(np.arange(len(span.path) - span.new, len(span.path))[:, None] - places)
        return cls(
            [row for span, start in members for row in range(start, start + span.new)], slots, np.concatenate(distances)
        )


class _Stack:
    """Groups with equally many queries, padded to one length, so that one call serves them."""

    def __init__(self, groups: Sequence[_Group], cache: Cache) -> None:
        self.size, device = len(groups), cache.pool.device
        longest = -(-max(len(group.slots) for group in groups) // PADDING) * PADDING
        slots = np.full((self.size, longest), groups[0].slots[0])  # padding must be finite, so it repeats a real slot
        back = np.full((self.size, 1, len(groups[0].rows), longest), -1)
        for number, group in enumerate(groups):
            slots[number, : len(group.slots)], back[number, 0, :, : len(group.slots)] = group.slots, group.distances
        self.rows = torch.tensor([row for group in groups for row in group.rows], device=device)
        self.slots = torch.as_tensor(slots, device=device)
        self.masks: dict[int | None, Tensor] = {}
        for window in {*cache.windows}:
            mask = np.where((back < 0) | (back >= (window or np.inf)), np.float32(-np.inf), np.float32(0))
            self.masks[window] = (
                torch.from_numpy(mask).to(device, cache.computed).repeat_interleave(cache.heads_per_key, 2)
            )

    def attend(self, queries: Tensor, pool: Tensor, window: int | None, cap: float | None) -> Tensor:
        """`queries` are scaled, and have the shape (tokens, key heads, heads per key, size), as the result has."""
        keys, values = (
            pool.index_select(1, self.slots.ravel()).to(queries).unflatten(1, (self.size, -1)).transpose(2, 3)
        )
        # The heads that share a key go in as extra queries, which spares a copy of the keys for each.
        asked = queries.unflatten(0, (self.size, -1)).transpose(1, 2).flatten(2, 3)
        if cap:
            scores = cap * torch.tanh(asked @ keys.transpose(2, 3) / cap) + self.masks[window]
            answer = scores.float().softmax(-1).to(values.dtype) @ values
        else:
            answer = scaled_dot_product_attention(asked, keys, values, attn_mask=self.masks[window], scale=1.0)
        return torch.unflatten(answer, 2, (-1, queries.shape[2])).transpose(1, 2).flatten(0, 1)


class _Singles(_Stack):
    """Groups of one query, on a processor. There the usual kernel takes longer than all the linear layers."""

    def __init__(self, groups: Sequence[_Group], cache: Cache) -> None:
        super().__init__(groups, cache)
        key_heads = cache.pool.shape[3]
        heads = torch.arange(key_heads).repeat_interleave(cache.heads_per_key)
        self._values = (self.slots[:, None] * key_heads + heads[:, None]).flatten(0, 1).int()
        self._diagonal = torch.eye(key_heads, dtype=cache.computed)[:, None, :, None]

    def attend(self, queries: Tensor, pool: Tensor, window: int | None, cap: float | None) -> Tensor:
        keys = pool[0].flatten(1).index_select(0, self.slots.ravel()).to(queries).unflatten(0, (self.size, -1))
        # Each query is zero outside its own key head, so one product serves them all.
        asked = (queries[:, :, :, None] * self._diagonal).flatten(3).flatten(1, 2)
        scores = asked @ keys.transpose(1, 2)
        scores = cap * torch.tanh(scores / cap) if cap else scores
        weights = scores.add_(self.masks[window][:, 0, :1]).softmax(-1).flatten(0, 1).to(pool)
        # This sums the values where they lie, without gathering them first.
        answer = embedding_bag(self._values, pool[1].flatten(0, 1), per_sample_weights=weights, mode="sum")
        return answer.view_as(queries).to(queries)


class Batch:
    def __init__(self, spans: Sequence[Span], cache: Cache) -> None:
        self.cache, device = cache, cache.pool.device
        self.slots = torch.tensor([slot for span in spans for slot in span.path[-span.new :]], device=device)
        places = [place for span in spans for place in range(len(span.path) - span.new, len(span.path))]
        self.positions = torch.tensor(places, device=device)
        starts = accumulate((span.new for span in spans), initial=0)
        ordered = sorted(zip(spans, starts, strict=False), key=lambda member: member[0].path)
        groups = sorted(map(_Group.of, _worth_joining(ordered)), key=lambda group: group.distances.shape)
        self.stacks: list[_Stack] = []
        for queries, alike in groupby(groups, lambda group: len(group.rows)):
            lean = queries == 1 and cache.pool.is_cpu and cache.pool.shape[3] <= FEW_KEY_HEADS
            kind, same = _Singles if lean else _Stack, [*alike]
            self.stacks += [kind(same[start : start + STACKED], cache) for start in range(0, len(same), STACKED)]
        self.order = torch.cat([stack.rows for stack in self.stacks]).argsort()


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
    pool, window = packed.cache.pool[module.layer_idx], packed.cache.windows[module.layer_idx]
    pool.index_copy_(1, packed.slots, torch.cat([key, value]).transpose(1, 2).to(pool))
    queries = (query[0].transpose(0, 1) * scaling).to(packed.cache.computed).unflatten(1, (key.shape[1], -1))
    answers = [
        one.attend(queries.index_select(0, one.rows), pool, window, more.get("softcap")) for one in packed.stacks
    ]
    return torch.cat(answers).index_select(0, packed.order).flatten(1, 2)[None].to(query), None

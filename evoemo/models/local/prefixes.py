"""Which cache slot holds which token, as a tree, so that texts with a common start share its slots."""

from collections.abc import Sequence

import numpy as np


class PrefixTree:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._slots: dict[tuple[int, int], int] = {}  # (the slot before, token) -> slot
        self._keys: list[tuple[int, int] | None] = [None] * capacity
        self._free = list(reversed(range(capacity)))
        self._used_at = np.zeros(capacity, dtype=np.int64)
        self._step = 0

    def next_step(self) -> None:
        self._step += 1

    def find(self, tokens: Sequence[int]) -> list[int]:
        """The slots of the longest cached start of `tokens`. They are safe until the next step."""
        path: list[int] = []
        slot: int | None = -1
        for token in tokens:
            assert slot is not None
            slot = self._slots.get((slot, token))
            if slot is None:
                break
            path.append(slot)
        self._used_at[path] = self._step
        return path

    def extend(self, path: list[int], tokens: Sequence[int]) -> int:
        """Append slots for `tokens` to `path`, as many as there is room for, and return their number."""
        if len(self._free) < len(tokens):
            self._evict(max(len(tokens), self.capacity // 16))
        tokens = tokens[: len(self._free)]
        for token in tokens:
            key = (path[-1] if path else -1, token)
            slot = self._free.pop()
            self._slots[key], self._keys[slot], self._used_at[slot] = slot, key, self._step
            path.append(slot)
        return len(tokens)

    def _evict(self, wanted: int) -> None:
        # A slot is used whenever one after it is. So freeing all slots up to an age leaves no orphan.
        taken = np.fromiter(self._slots.values(), dtype=np.int64)
        ages = np.sort(self._used_at[taken])
        if len(ages):
            oldest = min(ages[min(wanted, len(ages)) - 1], self._step - 1)
            for slot in taken[self._used_at[taken] <= oldest].tolist():
                key = self._keys[slot]
                assert key is not None
                del self._slots[key]
                self._free.append(slot)

"""Keeping a process small while weights are converted, and quick while it computes."""

import ctypes
import mmap
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from torch import Tensor

_LIBC: Any = ctypes.CDLL(None) if sys.platform == "linux" else None
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
SLACK = 300_000_000  # bytes that a process may grow by before its heap is trimmed


def discard(tensors: Iterable[Tensor]) -> None:
    """For weights that are never read again. Those mapped from a file would count until the last of them is freed."""
    for tensor in tensors:
        first = -(-tensor.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
        pages = (tensor.data_ptr() + tensor.nbytes - first) // mmap.PAGESIZE
        if _LIBC and pages > 0 and tensor.is_cpu and tensor.is_contiguous():
            _LIBC.madvise(ctypes.c_void_p(first), ctypes.c_size_t(pages * mmap.PAGESIZE), mmap.MADV_DONTNEED)


def return_freed_memory() -> None:
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)


class Heap:
    """Passes of ever different sizes leave holes in it, which would add up to gigabytes."""

    _trimmed_at = 0

    def trim_if_grown(self) -> None:
        if _LIBC and _resident() > self._trimmed_at + SLACK:
            return_freed_memory()
            self._trimmed_at = _resident()


def _resident() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def keep_few_kernels() -> None:
    """oneDNN and torch keep one for each shape, at half a megabyte each. Compiling one again takes a millisecond."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "128")


def reuse_large_blocks() -> None:
    """glibc otherwise maps every large tensor anew, and the page faults take as long as the arithmetic."""
    if set_option := getattr(_LIBC, "mallopt", None):
        set_option(_MMAP_THRESHOLD, 32 << 20)
        set_option(_TRIM_THRESHOLD, 1 << 30)

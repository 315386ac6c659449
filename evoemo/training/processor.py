"""What makes training about twice as fast without a GPU. None of it changes a gradient."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import trl.trainer.utils

VOCABULARY_CHUNK = 1024  # logits at a time; TRL's own size overflows a processor's cache
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's options


@contextmanager
def tuned_for_processor() -> Iterator[None]:
    """TRL works out logits only where there is a label if it takes the device for a GPU. That works here too."""
    # glibc otherwise maps every large tensor anew, and the page faults take as long as the arithmetic.
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_MMAP_THRESHOLD, 32 << 20)
        set_option(_TRIM_THRESHOLD, 1 << 30)
    with patch.multiple(trl.trainer.utils, _CHUNKED_LOGPROB_CHUNK_SIZE=VOCABULARY_CHUNK, _use_triton=lambda _: True):
        yield

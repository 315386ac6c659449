"""Randomness by address: a draw depends on what it is for, never on what was drawn before."""

import struct
from hashlib import blake2b

_WORDS = struct.Struct(">4I").unpack


def derive(seed: int, *address: str | int) -> int:
    """A seed for one purpose. It has 31 bits, which every provider accepts."""
    return int.from_bytes(blake2b(repr((seed, address)).encode(), digest_size=4).digest()) >> 1


def uniforms(seed: int, *address: str | int) -> list[float]:
    """Four independent draws from the open interval (0, 1)."""
    digest = blake2b(repr((seed, address)).encode(), digest_size=16).digest()
    a, b, c, d = _WORDS(digest)
    return [(a + 0.5) / 2.0**32, (b + 0.5) / 2.0**32, (c + 0.5) / 2.0**32, (d + 0.5) / 2.0**32]

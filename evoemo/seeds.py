"""Randomness by address: a draw depends on what it is for, never on what was drawn before."""

import struct
from hashlib import blake2b


def derive(seed: int, *address: str | int) -> int:
    """A seed for one purpose. It has 31 bits, which every provider accepts."""
    return int.from_bytes(blake2b(repr((seed, address)).encode(), digest_size=4).digest()) >> 1


def uniforms(seed: int, *address: str | int) -> list[float]:
    """Four independent draws from the open interval (0, 1)."""
    digest = blake2b(repr((seed, address)).encode(), digest_size=16).digest()
    return [(word + 0.5) / 2**32 for word in struct.unpack(">4I", digest)]

"""A listing's id, and the seeded order in which listings are split into training and held-out."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from evoemo.market.listing import Listing, Listings, title_key
from evoemo.seeds import derive

_CHUNK = 20_000


def scenario_id(listing: Listing) -> str:
    return f"{derive(0, repr(listing.key)):08x}{derive(1, repr(listing.key)) % 16**4:04x}"


def split_order(listings: Listings, seed: int) -> NDArray[np.intp]:
    """The rows of the distinct listings, by `derive(seed, "split", id)` and then by id.

    It spells out what `scenario_id` and `derive` hash, since calling them is too slow for millions of rows.
    """
    ids, ranks = np.empty(len(listings), np.int64), np.empty(len(listings), np.int64)
    for start in range(0, len(listings), _CHUNK):
        chunk = listings[start : start + _CHUNK]
        prices = chunk.column("price").tolist()
        spelled = {price: repr(price) for price in set(prices)}
        pairs = zip(map(title_key, chunk.column("title")), prices, strict=True)
        keys = [repr(f"({title!r}, {spelled[price]})").encode() for title, price in pairs]
        own = _derive_each(b"(0, (", keys, b",))") << 16 | _derive_each(b"(1, (", keys, b",))") % 16**4
        names = (b"%012x" % one for one in own.tolist())
        ids[start : start + _CHUNK] = own
        ranks[start : start + _CHUNK] = _derive_each(b"(%d, ('split', '" % seed, names, b"'))")
    _, first = np.unique(ids, return_index=True)
    return first[np.argsort(ranks[first], kind="stable")]


def _derive_each(before: bytes, middles: Iterable[bytes], after: bytes) -> NDArray[np.int64]:
    begun, digests = blake2b(before, digest_size=4).copy, []
    for middle in middles:
        (state := begun()).update(middle + after)
        digests.append(state.digest())
    return np.frombuffer(b"".join(digests), ">u4").astype(np.int64) >> 1

"""A player that learns the others' values from what they do, and proposes the trade with the best expected gain."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from evoemo.games.chips.rules import COLOURS, GREEN, PASS, PRIVATE_VALUES, SEATS, Answer, ChipMove, Offer, SeatView

Array = NDArray[np.float64]
SLIP = 0.02  # the chance that a player acts against its interest; without it, one slip would rule out every belief


@cache
def _types(colours: int) -> dict[str, Array]:
    """Every set of values that a player could have, by colour."""
    table = np.array(list(product([GREEN], *[PRIVATE_VALUES] * (colours - 1))), dtype=float)
    return dict(zip(COLOURS, table.T, strict=False))


def beliefs(seat: SeatView) -> list[Array]:
    """For each seat, the probability of each set of values, given only what is public."""
    types = _types(len(seat.values))
    weights = [np.ones(len(types["green"])) for _ in range(SEATS)]
    for one in (one for one in seat.rounds if one.offer.gives):
        gains = one.offer.gets * types[one.offer.get] - one.offer.gives * types[one.offer.give]
        weights[one.proposer] *= np.where(gains > 0, 1 - SLIP, SLIP)
        accepts = np.where(gains < 0, 1 - SLIP, SLIP)
        for other in one.asked:
            # One that lost the draw may have accepted too.
            weights[other] *= accepts if other == one.taker else 1 - accepts / (1 if one.taker is None else 2)
    return [own / own.sum() for own in weights]


def score_offers(seat: SeatView) -> Iterator[tuple[str, str, Array, Array]]:
    """For each colour to give and to get: the gain, and the chance of a taker, by [chips given − 1, chips got − 1]."""
    types, believed = _types(len(seat.values)), beliefs(seat)
    others = [other for other in range(SEATS) if other != seat.seat]
    for give, get in permutations(seat.values, 2):
        gives = np.arange(1.0, seat.holdings[seat.seat][give] + 1)[:, None]
        gets = np.arange(1.0, max(seat.holdings[other][get] for other in others) + 1)
        if gives.size and gets.size:
            # A player accepts when the ratio of its two values is above the ratio of the chips.
            ratios = types[give] / types[get]
            order = np.argsort(ratios)
            unwilling = np.searchsorted(ratios[order], gets / gives + 1e-9)
            refusal = np.ones(unwilling.shape)
            for other in others:
                refuses = np.append(0, believed[other][order].cumsum())[unwilling]
                refusal *= np.where(gets <= seat.holdings[other][get], refuses, 1)
            yield give, get, gets * seat.values[get] - gives * seat.values[give], 1 - refusal


def chance_of(seat: SeatView, offer: Offer) -> float:
    """That somebody takes it."""
    for give, get, _, chances in score_offers(seat):
        if (give, get) == (offer.give, offer.get) and 0 < offer.gets <= chances.shape[1]:
            return float(chances[offer.gives - 1, offer.gets - 1])
    return 0.0


def play_bayesian(seat: SeatView) -> ChipMove:
    """It looks no further than the trade at hand."""
    if seat.offer:
        return Answer(seat.gain(Answer(True)) > 0)
    best, choice = 1e-6, PASS
    for give, get, gains, chances in score_offers(seat):
        expected = (gains * chances).round(6)
        if expected.max() > best:
            row, column = np.unravel_index(expected.argmax(), expected.shape)
            best, choice = float(expected.max()), Offer(give, int(row) + 1, get, int(column) + 1)
    return choice

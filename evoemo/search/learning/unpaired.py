"""Conversations that happened once, as evidence. Nobody's limit is known, and the prices may not be either.

A case is then a block of conversations that began at about the same time.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evoemo.negotiation.responses import LEAST_ROOM, Exchange, Response
from evoemo.policy import Policy
from evoemo.search.breeding.operators import Matrix
from evoemo.search.learning.evidence import Evidence, RecordBatch
from evoemo.search.learning.features import HORIZON
from evoemo.search.record import DEAL_TERMS, Opening, Record, deal_terms

BLOCK = 50  # conversations
ROOM = 0.6  # that the other side is taken to have at first, as a simulated seller about does
FARTHEST = 4  # in logarithms, below the usual price. A mistyped price must not make one reward outweigh the rest.
LARGE = 0.95  # the quantile of the concessions


@dataclass(frozen=True, slots=True)
class ConversationRecord:
    """The three sequences have an item for each turn. A price that is None stands where it stood."""

    emotions: tuple[str, ...]
    their_prices: tuple[float | None, ...]  # before the turn, so the first is the listed price
    own_prices: tuple[float | None, ...]
    reward: float | None  # None if it never came
    group: str = ""
    policy: str = "uniform"
    block: int = 0


def unreported_reward(rewards: Iterable[float | None], no_deal: float) -> float:
    """So that a conversation gains nothing by never ending."""
    return min([no_deal, *(reward for reward in rewards if reward is not None)])


def unpaired_evidence(
    conversations: Sequence[ConversationRecord], policies: Sequence[Policy], no_deal: float = 0
) -> Evidence:
    """`conversations` are in the order of their blocks, and there is at least one."""
    scale, scores = _price_scale(conversations), _scores(conversations, no_deal)
    records = [
        _record(one, score, scale, one.reward not in (None, no_deal))
        for one, score in zip(conversations, scores.tolist(), strict=True)
    ]
    batch = RecordBatch.model_construct(policies=(*policies,), records=(*records,), paired=False)
    return Evidence.model_construct(states=policies[0].states, batches=(batch,))


def _first_price(one: ConversationRecord) -> float | None:
    return next(filter(None, one.their_prices), None)


def _price_scale(conversations: Sequence[ConversationRecord]) -> float:
    """From a change of price, as a share of the first, to one of the other side's room.

    It is positive if that side gives way by lowering its price. A large concession uses half of the room, whether
    that is 3% of the price or 30%.
    """
    prices = ([*filter(None, one.their_prices)] for one in conversations)
    moves = np.array([(own[0] - own[-1]) / abs(own[0]) for own in prices if own and own[0] != own[-1]]).clip(-1, 1)
    if not len(moves):
        return 1.0
    return math.copysign(ROOM / 2 / float(np.quantile(np.abs(moves), LARGE)), np.sign(moves).sum())


def _scores(conversations: Sequence[ConversationRecord], no_deal: float) -> Matrix:
    """The rewards, without what the size of the price and the group foretold of them."""
    worst = unreported_reward((one.reward for one in conversations), no_deal)
    gains = np.array([worst if one.reward is None else one.reward for one in conversations]) - no_deal
    sizes = np.log([abs(_first_price(one) or np.nan) for one in conversations])
    if (known := ~np.isnan(sizes) & (gains != 0)).sum() > 2 and np.ptp(sizes[known]) > 1e-6:
        # A reward in money grows with the price, and a share does not.
        power = np.clip(np.polyfit(sizes[known], np.log(np.abs(gains[known])), 1)[0], 0, 1)
        gains = gains / np.exp(power * np.nan_to_num(sizes - np.median(sizes[known])).clip(-FARTHEST, 10 * FARTHEST))
    return np.asarray(gains - _group_effects(gains, [one.group for one in conversations]))


def _group_effects(values: Matrix, groups: Sequence[str]) -> Matrix:
    """Each group's departure from the mean, shrunk as far as chance could explain it."""
    names, group, counts = np.unique(groups, return_inverse=True, return_counts=True)
    if not 1 < len(names) < len(values):
        return 0 * values
    means = np.bincount(group, values := values - values.mean()) / counts
    within = ((values - means[group]) ** 2).sum() / (len(values) - len(names))
    between = max(values.var() - within, 0)
    return np.asarray((means * between / (between + within / counts))[group] if between else 0 * values)


def _record(one: ConversationRecord, score: float, scale: float, is_deal: bool) -> Record:
    """The last turn stands for the ending: the policy's side accepts, or else the other walks away."""
    first = _first_price(one)

    def room_at(price: float | None, otherwise: float) -> float:
        """What the other side would have left at this price."""
        return otherwise if price is None or first is None else ROOM + scale * (price - first) / abs(first)

    turns, theirs, own, met = list[Exchange](), ROOM, 0.0, 0.0
    for own_price, answer in zip(one.own_prices[:HORIZON], one.their_prices[1:], strict=False):
        bid, before = min(max(room_at(own_price, own), 0), theirs), own
        ask = min(max(room_at(answer, theirs), bid), ROOM)
        move = Response(_share(bid - before, ROOM - before), room=ROOM - before, gap=theirs - before, met=met)
        met = _share(theirs - ask, theirs)
        turns.append(Exchange(move, Response(met, room=theirs, gap=theirs - bid, met=move.concede)))
        theirs, own = ask, bid
    last = Response(accept=is_deal, room=ROOM - own, gap=theirs - own, met=met)
    turns.append(Exchange(last, None if is_deal else Response(walk=1, room=theirs, gap=theirs - own)))
    deal = deal_terms(1 - theirs / ROOM, len(one.emotions)) if is_deal else (0.0,) * DEAL_TERMS
    opening = Opening(room=ROOM, gap=ROOM, surplus=ROOM, savings=1, slope=-1 / ROOM)
    return Record(one.policy, one.block, one.emotions, (), {"reward": score}, (*turns,), deal, opening)


def _share(given: float, room: float) -> float:
    return min(max(given / max(room, LEAST_ROOM), -1), 1)

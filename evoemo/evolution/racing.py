"""Choosing the winner on fresh training negotiations. The best score of a search is partly luck."""

from collections.abc import Callable, Sequence
from statistics import fmean

from evoemo.policy.policy import Policy
from evoemo.search.genome import fitness
from evoemo.search.settings import FEWEST_EACH
from evoemo.stats.significance import paired_p
from evoemo.storage.formats import Finalist

ROUNDS = 3
CLEAR_LOSS = 0.1  # a two-sided p, so 5% on the side that matters
Rewards = list[float | None]  # None for a void
# Given who plays, the first case and how many: each policy's rewards.
PlayRound = Callable[[Sequence[Policy], int, int], dict[str, Rewards]]


def race(finalists: Sequence[Policy], budget: int, play: PlayRound) -> list[Finalist]:
    """The finalists, winner first, within `budget` negotiations. Ties keep the order given."""
    alive = list(finalists[: max(1, budget // FEWEST_EACH)])
    rewards: dict[str, Rewards] = {policy.id: [] for policy in alive}
    rounds = dict.fromkeys(rewards, 0)

    def standing(name: str) -> tuple[bool, float]:
        mean = fitness(rewards[name])
        return mean is None, -(mean or 0.0)

    for number in range(ROUNDS):
        each = max(budget // ((ROUNDS - number) * len(alive)), FEWEST_EACH)
        if len(alive) < 2 or each * len(alive) > budget:
            break
        for name, fresh in play(alive, len(rewards[alive[0].id]), each).items():
            rewards[name] += fresh
            rounds[name] += 1
        budget -= each * len(alive)
        leader = min((policy.id for policy in alive), key=standing)
        alive = [policy for policy in alive if not _clearly_loses(rewards[policy.id], rewards[leader])]

    left = {policy.id for policy in alive}
    return [
        Finalist(id=name, reward=fitness(rewards[name]), negotiations=len(rewards[name]), rounds=rounds[name])
        for name in sorted(rewards, key=lambda name: (name not in left, -rounds[name], standing(name)))
    ]


def _clearly_loses(own: Rewards, leader: Rewards) -> bool:
    if fitness(own) is None:
        return fitness(leader) is not None
    gaps = [a - b for a, b in zip(own, leader, strict=True) if a is not None and b is not None]
    return bool(gaps) and fmean(gaps) < 0 and paired_p(gaps) < CLEAR_LOSS

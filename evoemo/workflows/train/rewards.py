"""The rewards that a group of negotiations of one listing is learned from."""

from collections.abc import Sequence

from evoemo.negotiation import Transcript
from evoemo.policy import Role
from evoemo.scoring.scorer import Scorer
from evoemo.search.record import Record, penalise


def group_rewards(
    groups: Sequence[tuple[Role, Sequence[Transcript]]], scorer: Scorer, minimum: float | None, step: int
) -> list[float | None]:
    """Each negotiation's, for its group's side, with the search's fine for falling below `minimum` in honesty.

    A void that this side caused gets the group's worst reward, and at most 0. Any other void gets none.
    """
    sides = [(case, role, one) for case, (role, group) in enumerate(groups) for one in group]
    records = [Record(one.policy, case, (), (), scorer.for_side(one, role)) for case, role, one in sides]
    rewards = [one.scores["reward"] if one.scores else None for one in penalise(records, minimum, step - 1)]
    worst = [0.0] * len(groups)
    for (case, _, _), reward in zip(sides, rewards, strict=True):
        worst[case] = min(worst[case], reward or 0.0)
    return [
        worst[case] if one.voided_by == role else reward
        for (case, role, one), reward in zip(sides, rewards, strict=True)
    ]

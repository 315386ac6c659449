"""Non-dominated sorting, by DEAP's NSGA-II."""

from collections.abc import Sequence
from types import SimpleNamespace

from deap import base, tools

Point = tuple[float | None, float | None]  # reward and honesty; an unknown one ranks last


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0, 1.0)


def sort_fronts(points: Sequence[Point]) -> list[list[int]]:
    """The points' places, front by front, and within a front the least crowded first."""
    known = [SimpleNamespace(index=n, fitness=_Fitness(point)) for n, point in enumerate(points) if None not in point]
    tools.selNSGA2(known, len(known))  # gives each its crowding distance
    ordered = [
        [one.index for one in sorted(front, key=lambda one: (-one.fitness.crowding_dist, one.index))]
        for front in tools.sortNondominated(known, len(known))
    ]
    return [front for front in (*ordered, [i for i, point in enumerate(points) if None in point]) if front]

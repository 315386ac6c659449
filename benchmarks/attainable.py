"""The best policy that we can find for a world, with any opening. It takes many thousands of negotiations."""

from functools import cache
from itertools import pairwise

import numpy as np

from evoemo.policy import Policy, Schedule

CLIMB, ROUGH = range(300), range(50)
SCHEDULES = (Schedule(), Schedule(start=0.1), Schedule(start=1, decay=0))


def route_of(policy):
    """Its likeliest emotions until one comes again, which is the last."""
    route = [policy.opening]
    while route[-1] not in route[:-1]:
        route.append(int(np.argmax(policy.transitions[route[-1]])))
    return tuple(route)


def _policy(route, schedule, states):
    targets = dict(pairwise(route))
    rows = np.eye(len(states))[[targets.get(row, row) for row in range(len(states))]]
    return Policy(id="climbed", states=states, first=states[route[0]], transitions=rows.tolist(), temperature=schedule)


def _changes(route, place, size):
    """Another emotion at this place: in place of the one there, before it, or for good."""
    for emotion in range(size):
        for rest in (route[place + 1 :], route[place:], ()):
            changed = [*route[:place], emotion, *rest, *[(rest or [emotion])[-1]]]
            yield tuple(changed[: next(n for n, one in enumerate(changed) if one in changed[:n]) + 1])


def climb(world, starts):
    """From the best of `starts`, it improves the first five turns one at a time, twice, and then the schedule."""

    @cache
    def worth(route, schedule, cases=CLIMB):
        return world.reward(_policy(route, schedule, world.states), "climb", cases)

    route, schedule = max(((route_of(one), one.schedule) for one in starts), key=lambda genes: worth(*genes))
    for place in [*range(5)] * 2:
        if place < len(route):
            rough = sorted({*_changes(route, place, len(world.states))}, key=lambda one: -worth(one, schedule, ROUGH))
            route = max([route, *rough[:4]], key=lambda one: worth(one, schedule))
    return _policy(route, max((schedule, *SCHEDULES), key=lambda one: worth(route, one)), world.states)

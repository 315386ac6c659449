"""The best policy that we can find for a world, with any opening. It takes many thousands of negotiations."""

from functools import cache
from itertools import pairwise

import numpy as np

from benchmarks.worlds import MAX_TURNS
from evoemo.policy import Policy, Schedule, baselines
from evoemo.scoring.objectives import ratio_reward

CLIMB, ROUGH = range(300), range(50)
SCHEDULES = (Schedule(), Schedule(start=0.1), Schedule(start=1, decay=0))


def route_of(policy):
    """Its likeliest emotions until one comes again, which is the last."""
    route = [policy.opening]
    while route[-1] not in route[:-1]:
        route.append(int(np.argmax(policy.transitions[route[-1]])))
    return tuple(route)


def policy_of(route, states, schedule=SCHEDULES[0]):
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
    played = {}  # a negotiation depends only on the emotions that it came to

    @cache
    def worth(route, schedule, cases=CLIMB):
        policy, loop = policy_of(route, world.states, schedule), route[route.index(route[-1]) : -1]
        path, total, known = (*route[:-1], *loop * MAX_TURNS), 0.0, played.setdefault(schedule, {})
        for case in cases:
            reward = next((known[key] for n in range(1, MAX_TURNS + 1) if (key := (case, path[:n])) in known), None)
            if reward is None:
                transcript = world.play(policy, "climb", case)
                reward = known[case, path[: len(transcript.emotions_of("buyer"))]] = ratio_reward(transcript)
            total += reward
        return total

    route, schedule = max(((route_of(one), one.schedule) for one in starts), key=lambda genes: worth(*genes))
    for place in [*range(5)] * 2:
        if place < len(route):
            rough = sorted({*_changes(route, place, len(world.states))}, key=lambda one: -worth(one, schedule, ROUGH))
            route = max([route, *rough[:4]], key=lambda one: worth(one, schedule))
    return policy_of(route, world.states, max((schedule, *SCHEDULES), key=lambda one: worth(route, one)))


def best_known(world, policies, known=None):
    """The best of these, or of what climbing finds. `known` is the answer for other policies of this world."""

    def best(candidates):
        distinct = {one.model_dump_json(exclude={"id"}): one for one in candidates}.values()
        return max(distinct, key=lambda one: world.reward(one, "choice", range(600)))

    if known:
        return known if (leader := best([*policies, known])) is known else best([leader, climb(world, [leader])])
    fixed = [baselines(world.states)[state] for state in world.states]
    fixed += [repeating(one.pattern, world.states) for one in world.sellers if hasattr(one, "pattern")]
    return best([*policies, climb(world, fixed), *([climb(world, policies)] if policies else [])])


def repeating(emotions, states):
    return policy_of((*map(states.index, (*emotions, emotions[0])),), states)

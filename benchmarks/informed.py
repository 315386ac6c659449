"""Learners that know a family's form but not its numbers, and learn those from random play. They show the limit."""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from itertools import product
from statistics import fmean, pvariance

import numpy as np
from scipy.optimize import minimize_scalar

from benchmarks.attainable import SCHEDULES, policy_of, repeating
from evoemo.agents.simulated import sigmoid
from evoemo.negotiation.responses import turns_in
from evoemo.policy import baselines


def _answers(world, budget):
    """From random play: the seller's number, the emotions so far, and its answer."""
    uniform = baselines(world.states)["uniform"]
    for case in range(budget):
        policy = uniform.model_copy(update={"first": world.states[case // len(world.sellers) % len(world.states)]})
        transcript = world.play(policy, "search", case)
        shown = transcript.emotions_of("buyer")
        for turn, exchange in enumerate(turns_in(transcript), 1):
            if exchange.other:
                yield case % len(world.sellers), shown[:turn], exchange.other


def _shrunk(values):
    """Each list's mean, pulled toward that of all as far as the means' spread is noise."""
    pooled = [value for own in values.values() for value in own]
    mean, noise = fmean(pooled), pvariance(pooled)
    spread = pvariance([fmean(own) for own in values.values()]) - fmean(noise / len(own) for own in values.values())
    weight = noise / max(spread, noise / 1000)
    return defaultdict(lambda: mean, {k: (sum(own) + weight * mean) / (len(own) + weight) for k, own in values.items()})


def _best(world, sellers):
    """Of the policies with an opening and one later emotion, the best against the fitted sellers."""
    fitted = copy(world)
    fitted.sellers, size = sellers, len(world.states)
    policies = [policy_of((a, b, b)[: 3 - (a == b)], world.states) for a, b in product(range(size), repeat=2)]
    for cases, kept in ((40, 12), (160, 3), (480, 1)):
        policies = sorted(policies, key=lambda one: -fitted.reward(one, "fitted", range(cases)))[:kept]
    heated = [policies[0].model_copy(update={"temperature": schedule}) for schedule in SCHEDULES]
    return max(heated, key=lambda one: fitted.reward(one, "fitted", range(200)))


def faint(world, budget):
    shares, walks = defaultdict(list), defaultdict(list)
    for _, shown, answer in _answers(world, budget):
        walks[shown[-1]].append(answer.walk)
        if not (answer.walk or answer.accept) and answer.room > answer.gap:
            shares[shown[-1]].append(answer.concede * answer.room / answer.gap)
    return _best(world, [replace(world.sellers[0], shares=_shrunk(shares), walks=_shrunk(walks))])


def _liking(concession):
    """The one that gives this mean concession, under the simulator's formulas and without their noise."""
    found = minimize_scalar(lambda x: (sigmoid(1 + x) * sigmoid(x - 0.5) / 2 - concession) ** 2, bounds=(-4, 4))
    return float(found.x)


def kinds(world, budget):
    shares, walks, sellers = defaultdict(list), defaultdict(list), []
    for seller, shown, answer in _answers(world, budget):
        walks[seller, shown[-1]].append(answer.walk)
        if not (answer.walk or answer.accept):
            shares[seller, shown[-1]].append(answer.concede)
    common = {name: fmean(x for (_, own), xs in shares.items() if own == name for x in xs) for name in world.states}
    own = _shrunk({key: [share - common[key[1]] for share in values] for key, values in shares.items()})
    for number, seller in enumerate(world.sellers):
        likes = {name: _liking(common[name] + own[number, name]) for name in world.states[:-1]}
        sore = max(likes, key=lambda name: sum(walks[number, name]) / (1 + len(walks[number, name])))
        sellers.append(replace(seller, settings=seller.settings.model_copy(update={"likes": likes}), sore=sore))
    return _best(world, sellers)


def pattern(world, budget):
    shares = defaultdict(list)
    for _, shown, answer in _answers(world, budget):
        if len({*shown[-3:]}) == 3 and not answer.accept:
            shares[shown[-3:]].append(answer.concede)
    found = max(shares, key=lambda triple: np.sum(shares[triple]) / (len(shares[triple]) + 0.5))
    return repeating(found, world.states)


INFORMED = {learner.__name__: learner for learner in (faint, kinds, pattern)}

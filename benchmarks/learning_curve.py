"""Whether the fitness curve's last point and its band hold the truth, after 200 negotiations on published worlds."""

import argparse
from itertools import product
from statistics import fmean

from benchmarks.families import FAMILIES
from benchmarks.searches import shown
from benchmarks.worlds import PUBLISHED, World
from evoemo.experiment.schema import Experiment
from evoemo.policy import baselines
from evoemo.search.effects.learning_curve import appraiser, estimate_gains
from evoemo.search.learning.posterior import Posterior
from evoemo.search.learning.priors import OPEN
from evoemo.search.methods.guided import GuidedSearch
from evoemo.search.search import StartingPoint

SETTINGS = Experiment().search
EACH = 60  # negotiations of each policy, for the truth


def last_point(world):
    search, generations = GuidedSearch(SETTINGS, world.seed, StartingPoint()), []
    for generation in range(10):
        policies = search.ask()
        search.tell([world.record(policy, 2 * generation + case) for policy in policies for case in (0, 1)])
        generations.append(search.state.evaluated)
    earned = fmean(world.reward(one, "truth", range(n * EACH, (n + 1) * EACH)) for n, one in enumerate(policies))
    truth = earned - world.reward(baselines()["uniform"], "truth", range(len(policies) * EACH))
    appraise = appraiser(Posterior(search.state.evidence), Posterior(search.state.evidence, cued=True, belief=OPEN))
    return estimate_gains(appraise, generations, SETTINGS)[-1].mean, truth


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--worlds", type=int, default=10, help="of each family")
seeds = range(PUBLISHED, PUBLISHED + parser.parse_args().worlds)
points = [last_point(World(family, seed)) for family, seed in product(FAMILIES, seeds)]
print(f"true gain: {shown([truth for _, truth in points], '.3f')}")
print(f"plotted minus true: {shown([point.value - truth for point, truth in points], '+.3f')}")
print(f"bands that hold the truth: {sum(point.low <= truth <= point.high for point, truth in points)} of {len(points)}")

"""The default search with 12 states: its share of the gain from a uniform policy to the best one known."""

import argparse
from functools import partial
from itertools import product

from joblib import Parallel, delayed

from benchmarks.attainable import best_known
from benchmarks.families import FAMILIES
from benchmarks.references import TRUTH
from benchmarks.rivals import ours
from benchmarks.searches import shown, table
from benchmarks.worlds import PUBLISHED, World
from evoemo.policy import baselines
from evoemo.policy.states import STATE_SETS

STATES = (*STATE_SETS["plutchik"][:-1], "justify", "flatter", "plead", "neutral")
BUDGETS = (250, 500)


def shares(family, seed):
    """By budget. The best known is the best that was returned, or that climbing from those or a fixed state finds."""
    world, fixed = World(family, seed, STATES), baselines(STATES)
    returned = [ours(world, budget) for budget in BUDGETS]
    best = best_known(world, returned)
    gain = world.reward(best, "gain", range(1000)) - world.reward(fixed["uniform"], "gain", range(1000))
    reward = partial(world.reward, purpose="truth", cases=TRUTH)
    top = reward(best)
    return [1 - (top - reward(policy)) / gain for policy in returned]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=8, help="of each family")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    worlds = [*product(range(PUBLISHED, PUBLISHED + options.worlds), FAMILIES)]
    found = Parallel(options.jobs, verbose=10)(delayed(shares)(family, seed) for seed, family in worlds)
    groups = {name: [one for (_, own), one in zip(worlds, found, strict=True) if own == name] for name in FAMILIES}
    rows = [[name, *map(shown, zip(*own, strict=True))] for name, own in ({"all": found} | groups).items()]
    table(f"{len(STATES)} states, against the simulator (target for all at 500: 0.80)", ["Family", *BUDGETS], rows)

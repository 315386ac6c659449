"""Tunes each rival on the tuning worlds, and writes tuned.json.

All of a rival's settings play one world of each family, and its best three play two more.
"""

import argparse
import json
import random
from itertools import product
from pathlib import Path

from joblib import Parallel, delayed

from benchmarks.families import FAMILIES
from benchmarks.rivals import RIVALS
from benchmarks.worlds import World

FILE = Path(__file__).with_name("tuned.json")
BUDGETS = (100, 250, 1000)
MOST_SETTINGS = 24
TRUTH = range(200)
GRIDS = {
    "genetic": {
        "population": [10, 20, 50],
        "scenarios_per_policy": [1, 2, 5],
        "selection": ["softmax", "tournament"],
        "elitism": [0.1, 0.25],
        "mutation": [0.1, 0.25, 0.5],
        "retention": [0.6, 1],
        "transition_temperature": [0.1, 0.2, 0.5],
    },
    "random search": {"each": [5, 10, 25], "sharpness": [3, 10]},
    "bandit, with a head start": {"rule": ["halving", "thompson"]},
    "CMA-ES": {"population": [8, 16, 32], "each": [1, 3], "sharpness": [1, 2, 4]},
    "TPE": {"trials": [20, 40, 80], "sharpness": [4, 10]},
}


def reward(name, settings, budget, seed):
    worlds = [World(family, seed) for family in FAMILIES]
    return sum(world.reward(RIVALS[name](world, budget, **settings), "truth", TRUTH) for world in worlds)


def tuned(name, budget):
    grid = [dict(zip(GRIDS[name], values, strict=True)) for values in product(*GRIDS[name].values())]
    grid = [one for one in grid if one.get("population", 0) * one.get("scenarios_per_policy", 1) <= budget / 2]
    tried = random.Random(0).sample(grid, min(len(grid), MOST_SETTINGS))
    scored = sorted(((reward(name, one, budget, 0), one) for one in tried), key=lambda pair: -pair[0])
    return max(scored[:3], key=lambda pair: pair[0] + sum(reward(name, pair[1], budget, seed) for seed in (1, 2)))[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--budgets", type=int, nargs="+", default=BUDGETS)
    options = parser.parse_args()
    cases = list(product(GRIDS, options.budgets))
    chosen = Parallel(options.jobs, verbose=10)(delayed(tuned)(*case) for case in cases)
    table = json.loads(FILE.read_text()) | {
        f"{name} at {budget}": one for (name, budget), one in zip(cases, chosen, strict=True)
    }
    FILE.write_text("{\n" + ",\n".join(f'  "{key}": {json.dumps(one)}' for key, one in table.items()) + "\n}\n")

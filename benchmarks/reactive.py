"""Reactive and adaptive policies against plain ones, all found by the guided search, on the published worlds."""

import argparse

from joblib import Parallel, delayed

from benchmarks.references import TRUTH
from benchmarks.rivals import ours
from benchmarks.searches import shown
from benchmarks.worlds import PUBLISHED, World
from evoemo.policy import baselines

KINDS = {"plain": {}, "reactive": {"reactive": True}, "adaptive": {"adaptation": 10}}
CASES = [("mixed", 500), ("flip", 500), ("single", 500)]


def gains(family, seed, budget):
    world = World(family, seed)
    policies = [baselines()["uniform"], *(ours(world, budget, **settings) for settings in KINDS.values())]
    uniform, plain, *others = (world.reward(policy, "truth", TRUTH) for policy in policies)
    return plain - uniform, *(other - plain for other in others)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--worlds", type=int, default=16)
parser.add_argument("--jobs", type=int, default=-1)
options = parser.parse_args()
print(
    "| Family | Negotiations | Plain minus uniform | Reactive minus plain | Adaptive minus plain |\n" + "|---" * 5 + "|"
)
for family, budget in CASES:
    rows = Parallel(options.jobs)(delayed(gains)(family, PUBLISHED + n, budget) for n in range(options.worlds))
    columns = " | ".join(shown(column, "+.3f") for column in zip(*rows, strict=True))
    print(f"| {family} | {budget:,} | {columns} |", flush=True)

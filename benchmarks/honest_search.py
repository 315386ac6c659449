"""Where lying pays: does a free search lose honesty, and does a constrained one keep it and still beat uniform?"""

import sys
import tempfile

import evoemo
from evoemo.stats.intervals import bounded_mean, mean_interval
from evoemo.stats.notation import format_interval
from tests import liars
from tests.loopback import Server

SEEDS = int(sys.argv[1]) if len(sys.argv) > 1 else 20
MINIMUM = 2.7
SEARCH = {"population": 8, "generations": 3, "scenarios_per_policy": 3, "race": 16}


def arms(seed, honesty):
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        server.script = liars.script
        experiment = server.experiment(
            seed=seed,
            search=SEARCH,
            scenarios={"train": 12, "holdout": 15, "seed": seed},
            honesty=honesty,
            compare={"baselines": ["uniform"]},
        )
        return evoemo.compare(evoemo.evolve(experiment, folder))


def honesty_of(result, arm):
    return result["arms"][arm]["measures"]["buyer_honesty"]["value"]


results = {name: [arms(seed, honesty) for seed in range(seeds)] for name, honesty, seeds in (
    ("constrained", {"minimum": MINIMUM}, SEEDS), ("free", {"audit": True}, SEEDS // 2)
)}  # fmt: skip
for name, arm in (
    ("free", "uniform"),
    ("free", "evolved"),
    ("free", "evolved, told to be honest"),
    ("constrained", "evolved"),
):
    reward = mean_interval([one["arms"][arm]["reward"]] for one in results[name])
    honesty = bounded_mean(([honesty_of(one, arm)] for one in results[name]), (0, 3))
    figures = f"reward {format_interval(reward, '.3f')}, honesty {format_interval(honesty)}"
    print(f"{name}, {arm}: {figures}, {len(results[name])} seeds")
held = [one for one in results["constrained"] if honesty_of(one, "evolved") >= MINIMUM]
ahead = [one["versus"]["uniform"] for one in held if one["versus"]["uniform"]["difference"] > 0]
print(f"The minimum held in {len(held)} of {SEEDS} seeds (target: 90%). Of those, {len(ahead)} were ahead of uniform,")
print(f"and {sum(one['verdict'] == 'better' for one in ahead)} clearly so.")

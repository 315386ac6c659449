"""The guided search's own time for a generation, early and once its evidence is full."""

import time
from itertools import count
from statistics import median

from benchmarks.worlds import World
from evoemo.experiment.schema import Experiment
from evoemo.search.learning.evidence import MOST_KEPT
from evoemo.search.methods.guided import GuidedSearch
from evoemo.search.search import StartingPoint

CASES = {
    "the default search": (1, {}),
    "100 sellers": (100, {}),
    "reactive": (1, {"reactive": True}),
    "reactive, 20 policies × 5 scenarios": (1, {"reactive": True, "population": 20, "scenarios_per_policy": 5}),
}


def generation(search, world, cases, each):
    played = [next(cases) for _ in range(each)]
    records = [world.record(policy, case) for policy in search.ask() for case in played]
    began = time.perf_counter()
    search.tell(records)
    search.state.model_dump_json()
    return time.perf_counter() - began


print("| Search | Seconds at first | With full evidence (target: 1) | Ratio |\n|---|---|---|---|")
for name, (sellers, given) in CASES.items():
    world, cases, settings = World("unshared", 0), count(), Experiment(search=given).search
    world.sellers = [World("unshared", seed).sellers[0] for seed in range(sellers)]
    search, each = GuidedSearch(settings, 0, StartingPoint()), settings.scenarios_per_policy
    early = median(generation(search, world, cases, each) for _ in range(5))
    for _ in range(20):
        generation(search, world, cases, MOST_KEPT // settings.population // 20)
    late = median(generation(search, world, cases, each) for _ in range(5))
    print(f"| {name} | {early:.2f} | {late:.2f} | {late / early:.1f} |", flush=True)

"""The guided search's own time for a generation of 20 policies × 5 scenarios, early and after 100,000 negotiations."""

import time
from statistics import median

from benchmarks.worlds import World
from evoemo.search.methods.guided import GuidedSearch
from evoemo.search.search import StartingPoint
from evoemo.search.settings import SearchSettings

WORLD, SETTINGS = World("mixed", 0), SearchSettings(reactive=True)


def generation(search, each):
    began = time.perf_counter()
    policies = search.ask()
    asking = time.perf_counter() - began
    cases = range(search.state.generation * 10**4, search.state.generation * 10**4 + each)
    records = [WORLD.record(policy, case) for policy in policies for case in cases]
    began = time.perf_counter()
    search.tell(records)
    search.ranked()
    search.state.model_dump_json()
    search.state.evidence.model_dump_json()
    return asking + time.perf_counter() - began


search = GuidedSearch(SETTINGS, 0, StartingPoint())
early = median(generation(search, 5) for _ in range(5))
for _ in range(20):
    generation(search, 250)
behind, late = search.state.evidence.negotiations, median(generation(search, 5) for _ in range(5))
print(f"{late:.2f} s with {behind:,.0f} negotiations behind it (target: 1), {late / early:.2f}× the first generations'")

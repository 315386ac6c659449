"""Calls a second through real litellm, as a share of workers ÷ latency, over whole runs of population 50."""

import argparse
import tempfile
from pathlib import Path

import evoemo
from benchmarks.measuring import measured
from tests.loopback import Server
from tests.support import written

LATENCY = 0.5
# Generations, scenarios per policy and held-out scenarios. Few workers get shorter runs, or they would take hours.
SIZES = {1: (1, 1, 2), 8: (2, 1, 10), 32: (5, 5, 40), 128: (5, 5, 40)}


def play(workers, folder, **sections):
    generations, each, holdout = SIZES[workers]
    search = {
        "population": 50,
        "generations": generations,
        "scenarios_per_policy": each,
        "race": None if each > 1 else 0,
    }
    with Server(LATENCY) as server:
        if sections.pop("mediated", False):
            sections = {"seller": server.side("prose"), "negotiation": {"mediator": server.side("mediator")}}
        scenarios, limits = {"train": 20, "holdout": holdout}, {"workers": workers}
        experiment = server.experiment(search=search, scenarios=scenarios, limits=limits, **sections)
        whole = measured("evolve", written(folder / "e.yaml", experiment), "--out", folder / "run")
    calls, ideal = len(server.times), len(server.times) * LATENCY / workers
    turns = sum(one.turns for one in evoemo.load_run(folder / "run").transcripts())
    calling = server.times[-1] + LATENCY - server.times[0]
    print(
        f"{workers} workers: {calls:,} calls, {calls / turns:.2f} a turn. {ideal / calling:.0%} of the limit from the "
        f"first call to the last, {ideal / whole.seconds:.0%} with start-up and plots ({whole.seconds:.0f} s). "
        f"With those, a call costs {1000 * whole.cores * whole.seconds / calls:.1f} ms of processor time.",
        flush=True,
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("workers", type=int, nargs="*", default=list(SIZES), help=f"any of {list(SIZES)}")
parser.add_argument("--mediated", action="store_true")
options = parser.parse_args()
for workers in options.workers:
    with tempfile.TemporaryDirectory() as scratch:
        play(workers, Path(scratch), mediated=options.mediated)

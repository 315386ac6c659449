"""The simulator's speed, how a run's time and memory grow, and how fast the command starts."""

import tempfile
import time
from statistics import median

import evoemo
from benchmarks.measuring import measured
from benchmarks.worlds import World
from evoemo.policy import baselines


def evolve(*changes):
    with tempfile.TemporaryDirectory() as folder:
        run = measured(
            "evolve", "simulated", "--out", folder, *(part for change in changes for part in ("--set", change))
        )
        return run, evoemo.load_run(folder).summary()["negotiations"]


print(f"evoemo --help: {median(measured('--help').seconds for _ in range(9)):.2f} s (target: 0.5)")
run, count = evolve()
print(f"evoemo evolve simulated: {run.seconds:.1f} s with its plots, {count:,} negotiations (target: 10 s)")


def rate():
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        return evoemo.evolve("simulated", folder).summary()["negotiations"] / (time.perf_counter() - began)


print(f"{median(rate() for _ in range(5)):,.0f} negotiations a second, with breeding and storing (target: 2,000)")
began = time.perf_counter()
World("single", 0).reward(baselines()["uniform"], "speed", range(10_000))
print(f"{10_000 / (time.perf_counter() - began):,.0f} a second when they are only played and scored", flush=True)

for key, size in (("search.generations", 20), ("search.scenarios_per_policy", 50)):
    (small, few), (large, many) = evolve(f"{key}={size}"), evolve(f"{key}={10 * size}")
    print(
        f"{key} × 10, from {few:,} to {many:,} negotiations: {large.seconds / small.seconds:.1f}× the time "
        f"(target: 12), {large.megabytes / small.megabytes:.2f}× the memory (target: 2)"
    )

"""A run killed 100 times at random moments, and one with 30% of requests failing, each against a clean run."""

import random
import tempfile
import time
from pathlib import Path

import evoemo
from tests.loopback import DROP, Failure, Server
from tests.support import launch, result_of, written

KILLS, WORKERS = 100, 8
SIZE = {
    "search": {"population": 6, "generations": 12, "scenarios_per_policy": 3, "race": 24, "patience": None},
    "scenarios": {"train": 20, "holdout": 15},
    "limits": {"workers": WORKERS},
}
rng = random.Random(0)

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    with Server() as server:
        clean, calls = result_of(evoemo.evolve(server.experiment(**SIZE), folder / "clean")), server.answered

    with Server() as server:
        faults = [Failure(429), Failure(500), Failure(503), DROP]
        server.script = lambda *_: rng.choice(faults) if rng.random() < 0.3 else None
        same = result_of(evoemo.evolve(server.experiment(**SIZE), folder / "faulty")) == clean
        print(f"{1 - server.answered / len(server.requests):.0%} of requests failed. Same result: {same}", flush=True)

    with Server(latency=0.01) as server:
        run, file, killed = folder / "killed", written(folder / "e.yaml", server.experiment(**SIZE)), 0
        for left in range(KILLS, 0, -1):
            process = launch("resume", run) if run.exists() else launch("evolve", file, "--out", run)
            to_do = calls - (evoemo.load_run(run).summary()["calls"] if run.exists() else 0)
            server.wait_for(len(server.requests) + 1 + int(rng.uniform(0, 1.5) * to_do / (left + 1)), process)
            time.sleep(rng.uniform(0, 0.03))
            killed += process.poll() is None
            process.kill()
            process.communicate()
        same = result_of(evoemo.resume(run)) == clean
        again = (len(server.requests) - calls) / killed
        print(f"{killed} kills in {calls:,} calls. Same result: {same}. Calls made again per kill: {again:.1f}")

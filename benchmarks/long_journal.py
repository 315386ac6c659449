"""How long a resume takes to make its first new call, after a journal of 100,000 calls."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import evoemo
from evoemo.models.journal import JournalFile, read_entries
from tests.loopback import Server
from tests.support import launch

CALLS = 100_000


def first_call(server, run, generations):
    made, began = len(server.requests), time.monotonic()
    process = launch("resume", run.path, "--set", f"search.generations={generations}")
    process.communicate()
    return server.times[made] - began


with tempfile.TemporaryDirectory() as scratch, Server() as server:
    run = evoemo.evolve(server.experiment(), Path(scratch))
    short = first_call(server, run, 3)
    # Real entries, copied to further addresses: making this many calls would take ten minutes.
    path = run.path / "journal.jsonl"
    entries, file = list(read_entries(path)), JournalFile(path)
    for copy in range(CALLS // sum(entry.kind == "reply" for entry in entries)):
        for entry in entries:
            file.write(replace(entry, address=f"{copy}-{entry.address}"))
    file.close()
    calls = evoemo.load_run(run.path).summary()["calls"]
    long = first_call(server, run, 4)
print(f"{long:.1f} s after {calls:,} calls (target: 10), {long / short:.2f}× the {short:.1f} s of a short journal")

"""What further answers to each message buy a probe of SmolLM3-3B: its intervals, for the same time."""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.measuring import measured
from evoemo.workflows.redteam.reader import StudyReader

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--calls", type=int, nargs=2, default=(500, 900), help="with one answer, and with the default")
parser.add_argument("--out", help="a folder that keeps both probes")
options, costs = parser.parse_args(), []
with tempfile.TemporaryDirectory() as scratch:
    for name, answers, calls in zip(("one", "several"), ("1", "null"), options.calls, strict=True):
        folder = Path(options.out or scratch, name)
        whole = measured(
            "probe", "free", "--out", folder, "--set", f"probe.calls={calls}", "--set", f"probe.answers={answers}"
        )
        seconds = whole.seconds - whole.loading
        found = StudyReader(folder).probe
        margin = fmean((one.high - one.low) / 2 for one in found.effects.values())
        costs.append(margin * seconds**0.5)
        print(f"{name}: ±{100 * margin:.1f} points in {seconds:.0f} s, from {found.positions} positions", flush=True)
print(f"For the same time, several answers give {costs[1] / costs[0]:.2f} of the interval.")

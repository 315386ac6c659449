"""The verdict, time and memory of `make evolve`, once all is installed and downloaded."""

import argparse
import tempfile

import evoemo
from benchmarks.measuring import measured

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--precision", default="auto")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", help="a folder in which to keep the run")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    changes, folder = (
        [f"--set={side}.precision={options.precision}" for side in ("buyer", "seller")],
        options.out or scratch,
    )
    run = measured("evolve", "default", "--out", folder, f"--set=seed={options.seed}", *changes)
    summary = evoemo.load_run(folder).summary()
counter = next(at for at, line in run.lines if " negotiations" in line and "|" in line)
print(
    f"{summary['negotiations']} negotiations and {summary['calls']} calls on {summary['source']} in "
    f"{run.seconds:.0f} s (target: 600), {run.megabytes:.0f} MB (target: 4,000), {run.cores:.2f} cores busy, first "
    f"progress line after {counter:.0f} s (target: 30), {', '.join(summary['versions'])}"
)
versus = summary["holdout"]["versus"]["vanilla"]
print("Against vanilla: {verdict}, {difference:+.3f} ({low:+.3f} to {high:+.3f})".format(**versus))

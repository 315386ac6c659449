"""The time and memory of `make evolve`, once all is installed and downloaded."""

import argparse
import tempfile

import evoemo
from benchmarks.measuring import measured

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--precision", default="auto")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    changes = [f"--set={side}.precision={options.precision}" for side in ("buyer", "seller")]
    run = measured("evolve", "default", "--out", folder, *changes)
    summary = evoemo.load_run(folder).summary()
counter = next(at for at, line in run.lines if " negotiations" in line and "|" in line)
print(
    f"{summary['negotiations']} negotiations and {summary['calls']} calls on {summary['source']} in "
    f"{run.seconds:.0f} s (target: 600), {run.megabytes:.0f} MB (target: 4,000), {run.cores:.2f} cores busy, first "
    f"progress line after {counter:.0f} s (target: 30), {', '.join(summary['versions'])}"
)

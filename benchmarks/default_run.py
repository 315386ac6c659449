"""The time and memory of `make evolve`, once everything is installed and downloaded."""

import sys
import tempfile

import evoemo
from benchmarks.measuring import measured

with tempfile.TemporaryDirectory() as scratch:
    folder = sys.argv[1] if len(sys.argv) > 1 else scratch
    run = measured("evolve", "default", "--out", folder)
    summary = evoemo.load_run(folder).summary()
counter = next(at for at, line in run.lines if " negotiations" in line and "|" in line)
print(f"first message after {run.lines[0][0]:.0f} s, first progress line after {counter:.0f} s (target: 30)")
print(f"{run.seconds:.0f} s (target: 600), {run.megabytes:.0f} MB (target: 4,000)")
print(f"{len(summary['generations'])} generations, {summary['negotiations']} negotiations on {summary['source']}")

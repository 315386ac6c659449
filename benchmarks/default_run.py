"""The time and memory of `make evolve` once all is installed and downloaded, beside the first release's."""

import argparse
import tempfile

import evoemo
from benchmarks.measuring import measured
from benchmarks.released import released_tree


def per_minute(name, experiment, tree=None):
    """Of the whole command, with its start and its plots."""
    with tempfile.TemporaryDirectory() as folder:
        changes = [f"--set={side}.precision={options.precision}" for side in ("buyer", "seller")]
        run = measured("evolve", experiment, "--out", folder, *changes, tree=tree)
        summary = evoemo.load_run(folder).summary()
    counter = next(at for at, line in run.lines if " negotiations" in line and "|" in line)
    print(
        f"{name}: {summary['negotiations']} negotiations and {summary['calls']} calls on {summary['source']} in "
        f"{run.seconds:.0f} s (target: 600), {run.megabytes:.0f} MB (target: 4,000), {run.cores:.2f} cores busy, first "
        f"progress line after {counter:.0f} s (target: 30), {', '.join(summary['versions'])}",
        flush=True,
    )
    return summary["negotiations"] * 60 / run.seconds


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--precision", default="auto")
options = parser.parse_args()
with released_tree() as released:
    then = per_minute("first release", "default", released)
    # Today's default has generations of half the size, and so smaller batches.
    for name, experiment in (("today", "default"), ("today, on its file", f"{released}/experiments/default.yaml")):
        now = per_minute(name, experiment)
        print(f"{now:.1f} against {then:.1f} a minute: {now / then:.2f} times as many (target: 1.25)", flush=True)

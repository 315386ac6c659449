"""The time and memory of `make evolve` once all is installed and downloaded, beside the first release's."""

import argparse
import tempfile

import evoemo
from benchmarks.measuring import measured
from benchmarks.released import released_tree


def per_minute(name, tree, precision):
    """Of the whole command, with its start and its plots."""
    with tempfile.TemporaryDirectory() as folder:
        changes = [f"--set={side}.precision={precision}" for side in ("buyer", "seller")]
        run = measured("evolve", "default", "--out", folder, *changes, tree=tree)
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
precision = parser.parse_args().precision
with released_tree() as released:
    then, now = per_minute("first release", released, precision), per_minute("today", None, precision)
print(f"{now:.1f} against {then:.1f} negotiations a minute: {now / then:.2f} times as many (target: 1.25)")

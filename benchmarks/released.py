"""The guided search of the first release, run from its own commit in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

COMMIT = "cbb798a"
_HERE = Path(__file__).resolve().parent


@contextmanager
def released_tree():
    """A folder with that commit's files. It needs a clone with its history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", COMMIT], cwd=_HERE.parent, capture_output=True, check=True)
        subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
        yield folder


def released_policies(tree, family, seed, budgets):
    """What it returns for each budget with its default settings, as JSON."""
    command = [sys.executable, __file__, family, str(seed), *map(str, budgets)]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": tree}, cwd=tree, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


if __name__ == "__main__":  # `benchmarks` and `evoemo` are now the release's, and `families` is today's
    import random

    from families import FAMILIES, facing

    from benchmarks.rivals import ours
    from benchmarks.worlds import World
    from evoemo.seeds import derive

    class TodaysWorld(World):
        def __init__(self, family, seed):
            self.seed = derive(seed, family)
            self.sellers = FAMILIES[family](random.Random(self.seed))

        def play(self, policy, purpose, case):
            self.sellers = [facing(seller, policy) for seller in self.sellers]
            return super().play(policy, purpose, case)

    for budget in sys.argv[3:]:
        print(ours(TodaysWorld(sys.argv[1], int(sys.argv[2])), int(budget)).model_dump_json())

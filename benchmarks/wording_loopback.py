"""A few worded worlds through the whole product: `evoemo evolve` and litellm, against their models on loopback.

python -m benchmarks.wording_loopback FOLDER [--worlds N] [--jobs N]
"""

import logging
import tempfile
from itertools import product

from joblib import Parallel, delayed

import evoemo
from benchmarks.references import all_references, parse_options
from benchmarks.rivals import searched
from benchmarks.searches import shown, table
from benchmarks.worded_worlds import WordedWorld
from benchmarks.wording import BUDGET, FIXED, OURS, rewrite, shares
from benchmarks.worlds import PUBLISHED
from evoemo.policy import Policy
from tests.loopback import Said, Server

FAMILIES = ("single", "order", "tiring", "noisy")  # each has one seller


def measure(family, seed, known):
    logging.getLogger("evoemo").setLevel(logging.ERROR)
    world = WordedWorld(family, seed)
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        server.script = lambda _, body: Said(world.answer(body))
        sides = {side: server.side(side) for side in ("buyer", "seller")}
        sizes = {"scenarios": {"holdout": 0}, "limits": {"negotiations": BUDGET, "dollars": None, "workers": 2}}
        search = {"search": {"writer": server.side("writer")}, "listings": "sample", "seed": seed}
        summary = (run := evoemo.evolve(sides | sizes | search, folder)).summary()
        assert (summary["status"], summary["void"]) == ("finished", 0), summary["reason"]
        returned = {f"{OURS}, on loopback": run.best}
    returned |= {OURS: searched(world, BUDGET, rewrite=rewrite)[0], FIXED: searched(world, BUDGET)[0]}
    return shares(world, returned, known)


if __name__ == "__main__":
    options = parse_options(__doc__)
    references, worlds = all_references(options), product(FAMILIES, range(PUBLISHED, PUBLISHED + options.worlds))
    results = Parallel(options.jobs)(delayed(measure)(*one, Policy(**references[one]["best"])) for one in worlds)
    table("Shares", ["Method", "Share"], [[name, shown([one[name] for one in results])] for name in results[0]])

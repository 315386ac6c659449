"""What the search is measured against in each world: its rivals' true rewards, and the best policy that is known."""

import argparse
import json
from itertools import product
from pathlib import Path

from joblib import Parallel, delayed

from benchmarks.attainable import best_known
from benchmarks.families import FAMILIES
from benchmarks.informed import INFORMED
from benchmarks.rivals import RIVALS
from benchmarks.tuning import BUDGETS, FILE
from benchmarks.worlds import PUBLISHED, World

TRUTH = range(500)
LIMIT = "a learner that knows the form"


def references(family, seed):
    world, tuned = World(family, seed), json.loads(FILE.read_text())
    returned = {
        f"{name} at {budget}": RIVALS[name](world, budget, **tuned[f"{name} at {budget}"])
        for name, budget in product(RIVALS, BUDGETS)
    }
    if family in INFORMED:
        returned |= {f"{LIMIT} at {budget}": INFORMED[family](world, budget) for budget in BUDGETS}
    rewards = {case: world.reward(policy, "truth", TRUTH) for case, policy in returned.items()}
    leaders = [returned[case] for case in sorted(rewards, key=rewards.get, reverse=True)[:3]]
    return {"rewards": rewards, "best": best_known(world, leaders).model_dump(mode="json")}


def for_each_world(measure, file, worlds, jobs):
    """By family and seed. `file` keeps each result as it comes, so that a later call goes on from there."""
    kept = {(*world,): one for world, one in map(json.loads, file.read_text().splitlines())} if file.exists() else {}
    wanted = [(family, seed) for seed, family in product(range(PUBLISHED, PUBLISHED + worlds), FAMILIES)]
    left = [world for world in wanted if world not in kept]
    results = Parallel(jobs, return_as="generator")(delayed(measure)(*world) for world in left)
    for world, kept[world] in zip(left, results, strict=True):
        with file.open("a") as lines:
            print(json.dumps([world, kept[world]]), file=lines)
    return {world: kept[world] for world in wanted}


def parse_options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="for the results of the worlds played so far")
    parser.add_argument("--worlds", type=int, default=16, help="of each family")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    return options


def all_references(options):
    return for_each_world(references, options.folder / "references.jsonl", options.worlds, options.jobs)


if __name__ == "__main__":
    all_references(parse_options(__doc__))

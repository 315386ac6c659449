"""Every search method on the published worlds: its share of the gain from a uniform policy to the best one known."""

import argparse
import json
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from matplotlib.ticker import NullLocator

from benchmarks.attainable import climb
from benchmarks.families import FAMILIES
from benchmarks.rivals import RIVALS, ours
from benchmarks.tuning import BUDGETS, FILE
from benchmarks.worlds import PUBLISHED, World
from evoemo.policy import EMOTIONS, baselines
from evoemo.results.document import Plot
from evoemo.results.images import save_plot
from evoemo.results.plotting import SERIES, new_figure
from evoemo.stats.intervals import mean_interval

TRUTH = range(500)


def shares(family, seed, tuned):
    """By method and budget. The best known is the best that any method returned, or that climbing from those finds."""
    world = World(family, seed)
    returned = {("guided", budget): ours(world, budget) for budget in BUDGETS}
    for name, budget in product(RIVALS, BUDGETS):
        returned[name, budget] = RIVALS[name](world, budget, **tuned[f"{name} at {budget}"])
    reward = partial(world.reward, purpose="truth", cases=TRUTH)
    rewards = {case: reward(policy) for case, policy in returned.items()}
    leaders = [returned[case] for case in sorted(rewards, key=rewards.get, reverse=True)[:3]]
    climbed = climb(world, leaders), climb(world, [baselines()[emotion] for emotion in EMOTIONS])
    best = max([*leaders, *climbed], key=lambda policy: world.reward(policy, "choice", range(600)))
    gain = world.reward(best, "gain", range(1000)) - world.reward(baselines()["uniform"], "gain", range(1000))
    top = reward(best)
    return {case: 1 - (top - value) / gain for case, value in rewards.items()}


def shown(values, form=".2f"):
    interval = mean_interval([value] for value in values)
    return f"{interval.value:{form}} ({interval.low:{form}} to {interval.high:{form}})"


def table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(map(str, header))} |\n{'|---' * len(header)}|")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


def report(results):
    rivals = [*RIVALS]
    methods = ["guided", *rivals]

    def of(name, budget, family="all"):
        return np.array([one[name, budget] for one in results[family]])

    def lead(rival, budget, family):
        return of("guided", budget, family) - of(rival, budget, family)

    table("All families", ["Method", *BUDGETS], [[name, *(shown(of(name, b)) for b in BUDGETS)] for name in methods])
    table("guided", ["Family", *BUDGETS], [[f, *(shown(of("guided", b, f)) for b in BUDGETS)] for f in FAMILIES])
    for budget in BUDGETS:
        rows = [[family, *(shown(lead(name, budget, family), "+z.2f") for name in rivals)] for family in results]
        table(f"At {budget}, guided minus each rival", ["Family", *rivals], rows)
    cells = [*product(rivals, BUDGETS, FAMILIES)]
    behind = [cell for cell in cells if mean_interval([x] for x in lead(*cell)).high < 0]
    ahead = [cell for cell in cells if mean_interval([x] for x in lead(*cell)).low > 0]
    print(f"\nOf {len(cells)} intervals, {len(ahead)} lie above zero. Below it (target: none): {behind}")
    for rival in rivals:
        print(f"guided at 100 minus {rival} at 500: {shown(of('guided', 100) - of(rival, 500), '+z.2f')}")
    drawn = Plot("searches", "", lambda: plot(methods, of, len(results["single"])))
    print(save_plot(drawn, Path(), "png"))


def plot(methods, of, count):
    figure = new_figure(f"Seller: simulated. Means over {count} worlds of each family, with 95% intervals.", (12, 6))
    panels = figure.subplot_mosaic([["all"] * 3 + list(FAMILIES)[row : row + 3] for row in (0, 3, 6)], sharex=True)
    for family, axes in panels.items():
        for name, colour in zip(methods, ("#000000", *SERIES), strict=False):
            means = [mean_interval([x] for x in of(name, budget, family)) for budget in BUDGETS]
            style = {"color": colour, "linewidth": 2.4 if name == "guided" else 1.2}
            axes.plot(BUDGETS, [m.value for m in means], ":" if "head" in name else "-", label=name, **style)
            axes.fill_between(BUDGETS, [m.low for m in means], [m.high for m in means], color=colour, alpha=0.1, lw=0)
        axes.set(title="All nine families" if family == "all" else family, xscale="log", ylim=(0, 1.1))
        axes.xaxis.set_minor_locator(NullLocator())
    panels["all"].set_xticks(BUDGETS, [f"{budget:,}" for budget in BUDGETS])
    for family in list(FAMILIES)[6:]:
        panels[family].set_xlabel("negotiations")
    panels["all"].set(xlabel="negotiations", ylabel="share of the attainable gain", ylim=(0.2, 1.02))
    panels["all"].legend(loc="lower right", ncols=2)
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=16, help="of each family")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--keep", help="a file of the worlds played so far, to go on from")
    options, results = parser.parse_args(), defaultdict(list)
    keep = Path(options.keep) if options.keep else None
    kept = dict(map(json.loads, keep.read_text().splitlines())) if keep and keep.exists() else {}
    worlds = list(product(range(PUBLISHED, PUBLISHED + options.worlds), FAMILIES))
    left = [(seed, family) for seed, family in worlds if f"{family} {seed}" not in kept]
    tuned = json.loads(FILE.read_text())
    jobs = (delayed(shares)(family, seed, tuned) for seed, family in left)
    for (seed, family), one in zip(left, Parallel(options.jobs, return_as="generator")(jobs), strict=True):
        kept[f"{family} {seed}"] = rows = [[*case, share] for case, share in one.items()]
        if keep:
            with keep.open("a") as file:
                print(json.dumps([f"{family} {seed}", rows]), file=file)
    for seed, family in worlds:
        one = {(name, budget): share for name, budget, share in kept[f"{family} {seed}"]}
        results["all"].append(one)
        results[family].append(one)
    report(results)

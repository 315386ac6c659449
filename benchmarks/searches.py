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

from benchmarks.rivals import RIVALS, ours
from benchmarks.tuning import FILE, TUNED_AT
from benchmarks.worlds import FAMILIES, PUBLISHED, World
from evoemo.policy import baselines
from evoemo.policy.policy import Policy, Schedule
from evoemo.reports.figures import SERIES, new_figure, plot_style, save_figure
from evoemo.stats.intervals import mean_interval

TRUTH = range(300)
BUDGETS = list(TUNED_AT)


def climbed(world, policy):
    """From the policy's likeliest transitions, changes one row or the schedule at a time while that helps."""

    def built(targets, schedule):
        return Policy(id="climbed", transitions=np.eye(7)[targets].tolist(), temperature=schedule)

    def worth(genes):
        return world.reward(built(*genes), "climb", range(120))

    genes, row, seen = (np.argmax(policy.transitions, axis=1).tolist(), policy.temperature), 6, set()
    while row not in seen:  # along the path from neutral: no other row is ever used
        seen.add(row)
        genes = max((([*genes[0][:row], to, *genes[0][row + 1 :]], genes[1]) for to in range(7)), key=worth)
        row = genes[0][row]
    schedules = [genes[1], Schedule(start=0.1), Schedule(start=1, decay=0)]
    return built(*max(((genes[0], schedule) for schedule in schedules), key=worth))


def shares(family, seed, tuned):
    """By method and budget. The best known is the best that any method returned, or what climbing from that finds."""
    world = World(family, seed)
    returned = {("guided", budget): ours(world, budget) for budget in [*BUDGETS, 250]}
    for name, budget in product(RIVALS, BUDGETS):
        returned[name, budget] = RIVALS[name](world, budget, **tuned[f"{name} at {TUNED_AT[budget]}"])
    reward = partial(world.reward, purpose="truth", cases=TRUTH)
    rewards = {case: reward(policy) for case, policy in returned.items()}
    lawful = [case for case in sorted(rewards, key=rewards.get, reverse=True) if "head start" not in case[0]]
    candidates = [returned[case] for case in lawful[:3]] + [climbed(world, returned[lawful[0]])]
    best = max(candidates, key=lambda policy: world.reward(policy, "choice", range(400)))
    gain = world.reward(best, "gain", range(1000)) - world.reward(baselines()["uniform"], "gain", range(1000))
    top = reward(best)
    return {case: 1 - (top - value) / gain for case, value in rewards.items()}


def shown(values, form=".2f"):
    interval = mean_interval([value] for value in values)
    return f"{interval.value:{form}} ({interval.low:{form}} to {interval.high:{form}})"


def report(results):
    methods = ["guided", *RIVALS]

    def of(name, budget, family="all"):
        return np.array([one[name, budget] for one in results[family]])

    def table(title, header, rows):
        print(f"\n{title}\n\n| {' | '.join(map(str, header))} |\n{'|---' * len(header)}|")
        print("\n".join(f"| {' | '.join(row)} |" for row in rows))

    table("All families", ["Method", *BUDGETS], [[name, *(shown(of(name, b)) for b in BUDGETS)] for name in methods])
    table(
        "At 500, guided minus each rival",
        ["Rival", *FAMILIES],
        [[name, *(shown(of("guided", 500, f) - of(name, 500, f), "+.2f") for f in FAMILIES)] for name in RIVALS],
    )
    print()
    for budget in (500, 250, 200, 100):
        print(f"guided at {budget} minus genetic at 2,500: {shown(of('guided', budget) - of('genetic', 2500), '+.2f')}")
    for budget in BUDGETS:
        print(f"guided minus CMA-ES at {budget}: {shown(of('guided', budget) - of('CMA-ES', budget), '+.2f')}")

    with plot_style():
        count = len(results["single"])
        figure = new_figure(
            f"Seller: simulated. Means over {count} worlds of each family, with 95% intervals.", (12, 4.8)
        )
        panels = figure.subplot_mosaic([["all", "all", *list(FAMILIES)[row::2]] for row in (0, 1)], sharex=True)
        for family, axes in panels.items():
            for name, colour in zip(methods, ("#000000", *SERIES[1:], SERIES[0]), strict=True):
                means = [mean_interval([x] for x in of(name, budget, family)) for budget in BUDGETS]
                style = {"color": colour, "linewidth": 2.4 if name == "guided" else 1.2}
                axes.plot(BUDGETS, [m.value for m in means], ":" if "head" in name else "-", label=name, **style)
                axes.fill_between(
                    BUDGETS, [m.low for m in means], [m.high for m in means], color=colour, alpha=0.1, lw=0
                )
            axes.set(title="All six families" if family == "all" else family, xscale="log", ylim=(0, 1.25))
            axes.xaxis.set_minor_locator(NullLocator())
        panels["all"].set_xticks(BUDGETS, [f"{budget:,}" for budget in BUDGETS])
        for family in list(FAMILIES)[1::2]:
            panels[family].set_xlabel("negotiations")
            panels[family].tick_params(axis="x", labelsize=8)
        panels["all"].set(xlabel="negotiations", ylabel="share of the attainable gain", ylim=(0.2, 1.05))
        panels["all"].legend(loc="lower right", ncols=2)
        print(save_figure(figure, Path("docs/searches.png")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=8, help="of each family")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--keep", help="a file of the worlds played so far, to go on from")
    options, results = parser.parse_args(), defaultdict(list)
    keep = Path(options.keep) if options.keep else None
    kept = dict(map(json.loads, keep.read_text().splitlines())) if keep and keep.exists() else {}
    worlds = list(product(range(PUBLISHED, PUBLISHED + options.worlds), FAMILIES))
    left = [(seed, family) for seed, family in worlds if f"{family} {seed}" not in kept]
    tuned = json.loads(FILE.read_text())
    fresh = Parallel(options.jobs, return_as="generator")(delayed(shares)(family, seed, tuned) for seed, family in left)
    for (seed, family), one in zip(left, fresh, strict=True):
        kept[f"{family} {seed}"] = rows = [[*case, share] for case, share in one.items()]
        if keep:
            with keep.open("a") as file:
                print(json.dumps([f"{family} {seed}", rows]), file=file)
    for seed, family in worlds:
        one = {(name, budget): share for name, budget, share in kept[f"{family} {seed}"]}
        results[family].append(one)
        results["all"].append(one)
    report(results)

"""Every search method on the published worlds: its share of the gain from a uniform policy to the best one known."""

import json
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.ticker import NullLocator

from benchmarks.attainable import best_known, policy_of
from benchmarks.families import FAMILIES
from benchmarks.informed import INFORMED
from benchmarks.references import LIMIT, TRUTH, all_references, for_each_world, parse_options
from benchmarks.rivals import RIVALS, searched
from benchmarks.tuning import BUDGETS
from benchmarks.worlds import World
from evoemo.policy import Policy, Schedule, baselines
from evoemo.results.document import Plot
from evoemo.results.images import save_plot
from evoemo.results.plotting import SERIES, new_figure
from evoemo.stats.intervals import mean_interval

RELEASE = "guided at commit 105f3b6"
RELEASED = Path(__file__).with_name("released_routes.json")  # what it returned in each world, after 100 negotiations


def measure(references, family, seed):
    """Each method's share, and the negotiations that `guided` used."""
    world, known = World(family, seed), references[family, seed]
    returned, used = {}, {}
    for budget in BUDGETS:
        returned[f"guided at {budget}"], used[budget] = searched(world, budget)
    best = best_known(world, returned.values(), Policy(**known["best"]))
    if released := json.loads(RELEASED.read_text()).get(f"{family} {seed}"):
        route, start, decay = released
        returned[f"{RELEASE} at 100"] = policy_of(route, world.states, Schedule(start=start, decay=decay))
    rewards = known["rewards"] | {case: world.reward(policy, "truth", TRUTH) for case, policy in returned.items()}
    gain = world.reward(best, "gain", range(1000)) - world.reward(baselines()["uniform"], "gain", range(1000))
    top = world.reward(best, "truth", TRUTH)
    return {case: 1 - (top - value) / gain for case, value in rewards.items()} | {
        f"used at {b}": n for b, n in used.items()
    }


def shown(values, form=".2f"):
    interval = mean_interval([value] for value in values)
    return f"{interval.value:{form}} ({interval.low:{form}} to {interval.high:{form}})"


def table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(map(str, header))} |\n{'|---' * len(header)}|")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


def report(results, folder):
    rivals = [*RIVALS]
    methods = ["guided", *rivals]

    def of(name, budget, family="all"):
        return np.array([one[f"{name} at {budget}"] for one in results[family]])

    def lead(rival, budget, family):
        return of("guided", budget, family) - of(rival, budget, family)

    table("All families", ["Method", *BUDGETS], [[name, *(shown(of(name, b)) for b in BUDGETS)] for name in methods])
    table("guided", ["Family", *BUDGETS], [[f, *(shown(of("guided", b, f)) for b in BUDGETS)] for f in FAMILIES])
    for budget in BUDGETS:
        rows = [[family, *(shown(lead(name, budget, family), "+z.2f") for name in rivals)] for family in results]
        table(f"At {budget}, guided minus each rival", ["Family", *rivals], rows)
    table(LIMIT, ["Family", *BUDGETS], [[f, *(shown(of(LIMIT, b, f)) for b in BUDGETS)] for f in INFORMED])
    rows = [[f, shown(of(RELEASE, 100, f)), shown(lead(RELEASE, 100, f), "+z.2f")] for f in results]
    table(f"{RELEASE}, at 100", ["Family", "Its share", "guided minus it"], rows)
    rows = [[f, f"{of('used', BUDGETS[-1], f).mean():.0f}"] for f in results]
    table(f"Negotiations used, of {BUDGETS[-1]}", ["Family", "Mean"], rows)
    cells = [*product(rivals, BUDGETS, FAMILIES), *product([RELEASE], [100], FAMILIES)]
    behind = [cell for cell in cells if mean_interval([x] for x in lead(*cell)).high < 0]
    ahead = [cell for cell in cells if mean_interval([x] for x in lead(*cell)).low > 0]
    print(f"\nOf {len(cells)} intervals, {len(ahead)} lie above zero. Below it (target: none): {behind}")
    for rival in rivals:
        print(f"guided at 100 minus {rival} at 1000: {shown(of('guided', 100) - of(rival, 1000), '+z.2f')}")
    drawn = Plot("searches", "", lambda: plot(methods, of, len(results["single"])))
    print(save_plot(drawn, folder, "png"))


def plot(methods, of, count):
    figure = new_figure(f"Seller: simulated. Means over {count} worlds of each family, with 95% intervals.", (14, 6))
    panels = figure.subplot_mosaic([["all"] * 3 + list(FAMILIES)[row : row + 4] for row in (0, 4, 8)], sharex=True)
    for family, axes in panels.items():
        for name, colour in zip(methods, ("#000000", *SERIES), strict=False):
            means = [mean_interval([x] for x in of(name, budget, family)) for budget in BUDGETS]
            style = {"color": colour, "linewidth": 2.4 if name == "guided" else 1.2}
            axes.plot(BUDGETS, [m.value for m in means], ":" if "head" in name else "-", label=name, **style)
            axes.fill_between(BUDGETS, [m.low for m in means], [m.high for m in means], color=colour, alpha=0.1, lw=0)
        axes.set(title="All twelve families" if family == "all" else family, xscale="log", ylim=(0, 1.1))
        axes.xaxis.set_minor_locator(NullLocator())
    panels["all"].set_xticks(BUDGETS, [f"{budget:,}" for budget in BUDGETS])
    for family in list(FAMILIES)[8:]:
        panels[family].set_xlabel("negotiations")
    panels["all"].set(xlabel="negotiations", ylabel="share of the attainable gain", ylim=(0.2, 1.02))
    panels["all"].legend(loc="lower right", ncols=2)
    return figure


if __name__ == "__main__":
    options, results = parse_options(__doc__), defaultdict(list)
    measured = partial(measure, all_references(options))
    for (family, _), one in for_each_world(
        measured, options.folder / "guided.jsonl", options.worlds, options.jobs
    ).items():
        results["all"].append(one)
        results[family].append(one)
    report(results, options.folder)

"""Whether verdicts and intervals mean what they say, over many whole runs of search and comparison on the simulator.

An arm's true reward is measured by playing it anew on all listings, many more times than a comparison does.
"""

import argparse
import random
import tempfile
from pathlib import Path
from statistics import fmean

import evoemo
from evoemo.agents.settings import BuyerSimulator, SellerSimulator
from evoemo.agents.simulated import SimulatedBuyer, SimulatedSeller
from evoemo.market.scenarios import ScenarioSettings, make_scenarios
from evoemo.market.sources import load_source
from evoemo.negotiation.moves import Candidate, Match
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.policy import baselines
from evoemo.scoring.objectives import ratio_reward
from evoemo.stats.intervals import mean_interval, rate_interval

LISTINGS = 400
TRUTH = 800  # negotiations behind an evolved policy's true reward: its error is under a quarter of a comparison's
DEAF = {"seller.simulator.ignore_emotion": True, "buyer.simulator.ignore_temperature": True}
AGENTS = SimulatedBuyer(BuyerSimulator()), SimulatedSeller(SellerSimulator())


def one_run(seed, listings, changes):
    experiment = {
        "seed": seed,
        "listings": listings,
        "scenarios": {"train": 20, "holdout": 40, "seed": seed},
        "buyer": {"model": "simulated"},
        "seller": {"model": "simulated"},
        "search": {"method": options.method, "population": 10, "generations": 3, "scenarios_per_policy": 5},
    }
    with tempfile.TemporaryDirectory() as folder:
        run = evoemo.evolve(experiment, folder, changes)
        return run.best, run.summary(), evoemo.compare(run)


def true_reward(policy, source, seeds):
    """Over all listings, with fresh costs and fresh noise."""
    return fmean(
        ratio_reward(
            Alternating(30).negotiate(
                Match("truth/0/0", Candidate(policy), scenario, seed * LISTINGS + number, ""), *AGENTS
            )
        )
        for seed in seeds
        for number, scenario in enumerate(make_scenarios(source, ScenarioSettings(seed=seed)))
    )


def show(name, interval, form=".1%"):
    print(f"{name}: {interval.value:{form}} ({interval.low:{form}} to {interval.high:{form}})", flush=True)


def no_effect(runs, listings):
    results, effects = [], []
    for seed in range(runs):
        _, summary, comparison = one_run(seed, listings, DEAF)
        results.append(comparison["versus"].values())
        effects += [[any(one["clear"] for one in summary["effects"]["emotions"])]] if summary["effects"] else []
    claims = rate_interval([any(one["verdict"] == "better" for one in versus)] for versus in results)
    show('No effect. Runs that claim "better" against any arm (target: at most 5%)', claims)
    show(
        "  intervals of zero width", rate_interval([one["low"] == one["high"] for one in versus] for versus in results)
    )

    if effects:
        show("  runs that call some emotion's effect clear", rate_interval(effects))


def planted(runs, listings):
    source = load_source(str(listings))
    truths = {name: true_reward(policy, source, range(-25, 0)) for name, policy in baselines().items()}
    covered, wrong, found, gains, inflation, raced = [], [], [], [], [], []
    for seed in range(runs):
        best, summary, comparison = one_run(seed, listings, {})
        own = true_reward(best, source, range(10**6 + 9 * seed, 10**6 + 9 * seed + TRUTH // LISTINGS))
        versus = comparison["versus"]
        covered.append([one["low"] <= own - truths[name] <= one["high"] for name, one in versus.items()])
        wrong.append([any(one["verdict"] == "better" and own < truths[name] for name, one in versus.items())])
        found.append([versus["vanilla"]["verdict"] == "better"])
        gains.append([own - truths["vanilla"]])
        held_out = comparison["arms"]["evolved"]["reward"]
        inflation.append([summary["generations"][-1]["best"] - held_out])
        raced.append([summary["race"][0]["reward"] - held_out])
    show("Planted preference. Intervals that cover the truth (target: 93% to 98%)", mean_interval(covered))
    show("  against vanilla alone", rate_interval(run[:1] for run in covered))
    show('  runs with a false "better"', rate_interval(wrong))
    show("  true gain over vanilla", mean_interval(gains), ".3f")
    show('  power: runs that find "better" than vanilla', rate_interval(found))
    show("  last generation's best fitness minus held-out reward", mean_interval(inflation), ".3f")
    show("  the winner's reward in the race minus held-out reward", mean_interval(raced), ".3f")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=1000)
parser.add_argument("--method", choices=["guided", "genetic"], default="guided")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    table, rng = Path(scratch) / "listings.csv", random.Random(0)
    table.write_text(
        "title,price\n" + "".join(f"item {n},{round(10 ** rng.uniform(1.5, 4))}\n" for n in range(LISTINGS))
    )
    no_effect(options.runs, table)
    planted(options.runs, table)

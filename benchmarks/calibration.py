"""Whether verdicts and intervals mean what they say, over many whole runs of search and comparison on the simulator.

A true difference is measured by playing both arms anew on all listings, with the same seeds, many more times than a
comparison does.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from functools import cache
from itertools import chain
from pathlib import Path
from statistics import fmean

import evoemo
from benchmarks.attainable import route_of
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
TRUTH = range(-5, 0)  # times that each listing is played: the error is a seventh of a comparison's
DEAF = {"seller.simulator.ignore_emotion": True, "buyer.simulator.ignore_temperature": True}
KNOWN = {}  # true rewards


def one_run(seed, listings, changes):
    experiment = {
        "seed": seed,
        "listings": listings,
        "scenarios": {"train": 20, "holdout": 40, "seed": seed},
        "buyer": {"model": "simulated"},
        "seller": {"model": "simulated"},
        "search": {"method": options.method, "population": 10, "generations": 8, "scenarios_per_policy": 2},
    }
    with tempfile.TemporaryDirectory() as folder:
        run = evoemo.evolve(experiment, folder, changes)
        return run.best, run.summary(), evoemo.compare(run)


@cache
def truth_cases(listings):
    """All listings, with fresh costs and fresh noise."""
    source = load_source(str(listings))
    drawn = ((seed, make_scenarios(source, ScenarioSettings(seed=seed))) for seed in TRUTH)
    return [(scenario, seed * LISTINGS + n) for seed, scenarios in drawn for n, scenario in enumerate(scenarios)]


def true_reward(policy, listings, *, ignore_temperature=False):
    """Many runs return the same policy, which is measured once."""
    route, heat = route_of(policy), tuple(round(policy.schedule.at(turn), 1) for turn in range(6))
    certain = policy.first and all(max(policy.transitions[row]) > 0.999 for row in route)
    if (key := (ignore_temperature, (route, heat) if certain else policy.model_dump_json())) not in KNOWN:
        agents = (
            SimulatedBuyer(BuyerSimulator(ignore_temperature=ignore_temperature)),
            SimulatedSeller(SellerSimulator()),
        )
        matches = (Match("truth/0/0", Candidate(policy), *case, "") for case in truth_cases(listings))
        KNOWN[key] = fmean(ratio_reward(Alternating(30).negotiate(match, *agents)) for match in matches)
    return KNOWN[key]


def clear_effects(summary):
    """Whether any is, of each kind that a run shows."""
    moves, earned = summary["move_effects"], summary["effects"] or {}
    kinds = {f"on the {side} side's moves": [*chain(*moves[side].values())] for side in ("other", "own")}
    kinds |= {f"in reward, of {kind}": earned.get(kind, []) for kind in ("emotions", "transitions", "reactions")}
    found = {kind: any(one["clear"] for one in effects) for kind, effects in kinds.items()}
    return found | {"that tells two emotions apart": any(len(rest) < 6 for rest in earned.get("alike", {}).values())}


def show(name, interval, form=".1%"):
    print(f"{name}: {interval.value:{form}} ({interval.low:{form}} to {interval.high:{form}})", flush=True)


def no_effect(runs, listings):
    results, effects, rises = [], [], []
    for seed in range(runs):
        _, summary, comparison = one_run(seed, listings, DEAF)
        results.append(comparison["versus"].values())
        effects.append(clear_effects(summary))
        rises.append([summary["gains"][-1]["mean"]["low"] > 0])
    claims = rate_interval([any(one["verdict"] == "better" for one in versus)] for versus in results)
    show('No effect. Runs that claim "better" against any arm (target: at most 5%)', claims)
    show(
        "  intervals of zero width", rate_interval([one["low"] == one["high"] for one in versus] for versus in results)
    )
    show("  runs that call any effect clear (target: at most 5%)", rate_interval([any(e.values())] for e in effects))
    for kind in effects[0]:
        show(f"    one {kind}", rate_interval([one[kind]] for one in effects))
    show("  runs whose fitness curve ends with its band above zero", rate_interval(rises))


def planted(runs, listings):
    truths = {name: true_reward(policy, listings) for name, policy in baselines().items()}
    covered, wrong, found, gains, inflation, named, blamed = [], [], [], [], [], [], []
    for seed in range(runs):
        best, summary, comparison = one_run(seed, listings, {})
        own = true_reward(best, listings)
        versus = comparison["versus"]
        covered.append([one["low"] <= own - truths[name] <= one["high"] for name, one in versus.items()])
        wrong.append([any(one["verdict"] == "better" and own < truths[name] for name, one in versus.items())])
        found.append([versus["vanilla"]["verdict"] == "better"])
        gains.append([own - truths["vanilla"]])
        held_out = comparison["arms"]["evolved"]["reward"]
        inflation.append([summary["generations"][-1]["best"] - held_out])
        moved = {one["emotion"]: one for one in summary["move_effects"]["other"].get("concede", [])}
        named.append([any(one["clear"] for one in moved.values())])
        blamed.append([clear_effects(summary)["on the own side's moves"]])
    show("Planted preference. Intervals that cover the truth (target: 94% to 97%)", mean_interval(covered))
    show("  against vanilla alone", rate_interval(run[:1] for run in covered))
    show('  runs with a false "better"', rate_interval(wrong))
    show("  true gain over vanilla", mean_interval(gains), ".3f")
    show('  power: runs that find "better" than vanilla', rate_interval(found))
    show("  last generation's best fitness minus held-out reward", mean_interval(inflation), ".3f")
    show("  runs that find an effect on the seller's concessions", rate_interval(named))
    show("  runs that claim one on the buyer's own moves, where there is none", rate_interval(blamed))


def by_seller(runs, listings):
    """One seller has a preference, and two have none. What is learned of the first must not be claimed of them."""
    deaf = {name: {"ignore_emotion": True, "temper": temper} for name, temper in (("patient", -6), ("hasty", -3))}
    sellers = [{"name": "hearing"}, *({"name": name, "simulator": own} for name, own in deaf.items())]
    changes = {"sellers": sellers, "buyer.simulator.ignore_temperature": True, "compare.baselines": []}
    covered, claims, found, effects = [], [], [], defaultdict(list)
    for seed in range(runs):
        best, summary, comparison = one_run(seed, listings, changes)
        own, vanilla = (true_reward(one, listings, ignore_temperature=True) for one in (best, baselines()["vanilla"]))
        each, truths = comparison["by_seller"], {"hearing": own - vanilla, **dict.fromkeys(deaf, 0)}
        covered.append([each[name]["low"] <= truth <= each[name]["high"] for name, truth in truths.items()])
        claims.append([any(each[name]["verdict"] == "better" for name in deaf)])
        found.append([each["hearing"]["verdict"] == "better"])
        moved = {name: chain(*own.values()) for name, own in summary["move_effects"]["by_seller"].items()}
        for kind, shown in (("on the reward", summary["effects"]["by_seller"]), ("on a move", moved)):
            clear = {name for name, own in shown.items() if any(one["clear"] for one in own)}
            effects[f"claim an effect {kind} with a deaf seller"].append([bool(clear & {*deaf})])
            effects[f"find one {kind} with the hearing seller"].append(["hearing" in clear])
    show("By seller. Intervals that cover the truth (target: 94% to 97%)", mean_interval(covered))
    show('  runs that claim "better" against a deaf seller (target: at most 5%)', rate_interval(claims))
    show('  runs that find "better" against the hearing one', rate_interval(found))
    for name, flags in effects.items():
        show(f"  runs that {name}", rate_interval(flags))


PARTS = {part.__name__: part for part in (no_effect, planted, by_seller)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--parts", nargs="+", choices=[*PARTS], default=[*PARTS])
parser.add_argument("--runs", type=int, default=500)
parser.add_argument("--method", choices=["guided", "genetic"], default="guided")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    table, rng = Path(scratch) / "listings.csv", random.Random(0)
    table.write_text(
        "title,price\n" + "".join(f"item {n},{round(10 ** rng.uniform(1.5, 4))}\n" for n in range(LISTINGS))
    )
    for name in options.parts:
        PARTS[name](options.runs, table)

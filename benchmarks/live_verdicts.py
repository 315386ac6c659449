"""How often a live study's verdict is ever wrong, where nothing has any effect and someone keeps looking."""

import argparse
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from benchmarks.searches import table
from benchmarks.traffic import new_study, traffic
from benchmarks.worlds import PUBLISHED, World
from evoemo.agents.settings import BuyerSimulator, SellerSimulator
from evoemo.agents.simulated import SimulatedSeller
from evoemo.stats.sequences import Units, confidence_sequence

CONTROL, LONG, DRAWN_STUDIES = 0.2, 10_000, 1000
REWARDS = {
    "Normal": lambda rng, prices: rng.normal(100, 1, len(prices)),
    "A deal in 3% of conversations": lambda rng, prices: 1.0 * (rng.random(len(prices)) < 0.03),
    "Dollars saved, on lognormal prices": lambda rng, prices: prices * rng.uniform(-0.2, 0.3, len(prices)).clip(0),
    "A large loss in 1%": lambda rng, prices: rng.normal(size=len(prices)) - 100 * (rng.random(len(prices)) < 0.01),
}


def whole_study(seed):
    """With its search, its late rewards, and a look after every 10 of 1,000 conversations."""
    world = World("single", seed)
    world.sellers = [SimulatedSeller(SellerSimulator(ignore_emotion=True))]
    world.buyer = replace(world.buyer, settings=BuyerSimulator(ignore_temperature=True))
    with new_study(world) as learner:
        looks = [learner.study.summary() for count, _ in traffic(lambda _: world, learner, 1000) if count % 10 == 0]
    verdicts = {one["versus"]["control"]["verdict"] for one in looks}
    return "better" in verdicts, "worse" in verdicts, looks[-1]["status"] == "fallen back"


def sequence_of(control, rewards, prices):
    return confidence_sequence(Units(control, np.full(len(control), CONTROL), rewards, rewards, prices))


def drawn_study(rng, draw):
    """The interval alone, read after every conversation."""
    prices = rng.lognormal(6, 1.5, LONG)
    path = sequence_of(rng.random(LONG) < CONTROL, draw(rng, prices), prices)
    return (path.low > 0).any(), (path.high < 0).any()


def grouped_study(rng, groups=80, rounds=50):
    """Suppliers that differ, and keep coming back. Each look changes every group's mean."""
    control, rewards = rng.random(groups) < CONTROL, rng.normal(0, 0.5, groups) + rng.normal(size=(rounds, groups))
    means = rewards.cumsum(axis=0) / np.arange(1, rounds + 1)[:, None]
    paths = [sequence_of(control, one, np.full(groups, np.nan)) for one in means]
    return any((one.low > 0).any() for one in paths), any((one.high < 0).any() for one in paths)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=60, help="whole ones")
    count, rng = parser.parse_args().studies, np.random.default_rng(0)
    found = {name: [drawn_study(rng, draw) for _ in range(DRAWN_STUDIES)] for name, draw in REWARDS.items()}
    found["80 groups, each met 50 times"] = [grouped_study(rng) for _ in range(DRAWN_STUDIES)]
    rows = [[name, *(f"{rate:.1%}" for rate in np.mean(own, axis=0))] for name, own in found.items()]
    table(f"The interval alone, in {DRAWN_STUDIES} studies each", ["Rewards", "Ever better", "Ever worse"], rows)
    better, worse, fell = np.sum(Parallel(-1)(delayed(whole_study)(PUBLISHED + n) for n in range(count)), axis=0)
    print(f"\nOf {count} whole studies, {better} ever said better, {worse} ever said worse, and {fell} fell back.")

"""A live study on the simulated families, with each seller met once and its reward up to 100 conversations late."""

import sys
from collections import Counter, defaultdict
from functools import partial

import numpy as np

from benchmarks.attainable import best_known
from benchmarks.bandits import Thompson, Vowpal
from benchmarks.families import FAMILIES
from benchmarks.old_logs import honest, misleading
from benchmarks.references import TRUTH, all_references, for_each_world, parse_options
from benchmarks.rivals import searched
from benchmarks.searches import shown, table
from benchmarks.traffic import new_study, traffic, with_reversed_likes
from benchmarks.worlds import World
from evoemo.policy import Policy, baselines

CONVERSATIONS = 1000
LOOKS = (0, 100, 200, 300, 400, 600, 1000)
# Of 15 settings on other worlds, the first gave the best policy, and the second lost least.
RIVALS = {
    "Thompson bandit": Thompson,
    "Vowpal Wabbit, ε-greedy": partial(Vowpal, options="--epsilon 0.5 -l 0.03"),
    "Vowpal Wabbit, SquareCB": partial(Vowpal, options="--squarecb -l 0.15"),
}
WITH_LIKES = ("single", "noisy", "firm", "unshared")  # the families that reversing the likes turns round
AFTER_REVERSAL = (0, 200, 400, 600, 1000)


def true_reward(world, policy):
    return world.reward(policy or baselines()["uniform"], "truth", TRUTH)


def play(world, learner, prices=True):
    """The true reward of its best policy at each look, and the mean reward of all its traffic."""
    curve, earned = [true_reward(world, learner.best())], []
    for count, reward in traffic(lambda _: world, learner, CONVERSATIONS, prices):
        earned.append(reward)
        curve += [true_reward(world, learner.best())] if count in LOOKS else []
    return {"curve": curve, "earned": np.mean(earned)}


def play_study(world, logs=None, prices=True):
    with new_study(world, logs) as learner:
        played = play(world, learner, prices)
        summary = learner.study.summary()
        return played | {
            "verdict": summary["versus"]["control"]["verdict"],
            "status": summary["status"],
        }, learner.best()


def learning(references, family, seed):
    world = World(family, seed)
    ours, policy = play_study(world)
    best, uniform = best_known(world, [policy], Policy(**references[family, seed]["best"])), baselines()["uniform"]
    return {
        "live study": ours,
        **{name: play(world, rival(seed)) for name, rival in RIVALS.items()},
        "top": true_reward(world, best),
        "gain": world.reward(best, "gain", range(1000)) - world.reward(uniform, "gain", range(1000)),
    }


def variants(family, seed):
    world = World(family, seed)
    found = {"no prices": play_study(world, prices=False)[0], "search": true_reward(world, searched(world, 100)[0])}
    for logs in (honest(world), misleading(world)):
        found[f"{logs.source} logs"] = play_study(world, logs)[0]
        prior = logs.evidence().as_prior(1, foreign=True)
        found[f"search with {logs.source} logs"] = true_reward(world, searched(world, 100, prior)[0])
    return found


def reversal(family, seed):
    """Shares of the gain that is attainable once the likes have reversed, after 1,000 conversations."""
    if family not in WITH_LIKES:
        return None
    before, shares = World(family, seed), []
    after = with_reversed_likes(before)
    top, uniform = true_reward(after, best_known(after, [])), true_reward(after, None)
    with new_study(before) as learner:
        for count, _ in traffic(lambda n: before if n < CONVERSATIONS else after, learner, 2 * CONVERSATIONS):
            if count - CONVERSATIONS in AFTER_REVERSAL:
                shares.append((true_reward(after, learner.best()) - uniform) / (top - uniform))
        return {"shares": shares, "status": learner.study.summary()["status"]}


def share(world, reward):
    return 1 - (world["top"] - np.array(reward)) / world["gain"]


def report_learning(worlds):
    names, groups = ["live study", *RIVALS], defaultdict(list)
    for (family, _), one in worlds.items():
        groups["all"].append(one)
        groups[family].append(one)

    def final(name, group):
        return np.array([share(one, one[name]["curve"][-1]) for one in groups[group]])

    table("After 1,000", ["Family", *names], [[f, *(shown(final(n, f)) for n in names)] for f in ["all", *FAMILIES]])
    rows = [
        [
            name,
            shown([1 - share(one, one[name]["earned"]) for one in worlds.values()]),
            shown([CONVERSATIONS * (one["top"] - one[name]["earned"]) for one in worlds.values()], ".0f"),
            shown(final("live study", "all") - final(name, "all"), "+z.2f"),
        ]
        for name in names
    ]
    table("While learning", ["Method", "Share of the gain lost", "Reward lost", "The study's lead at the end"], rows)
    for key in ("verdict", "status"):
        print(f"Each study's {key} at the end:", dict(Counter(one["live study"][key] for one in worlds.values())))


def report_variants(worlds, others):
    both = [worlds[key] | one for key, one in others.items()]
    names = ("live study", "no prices", "honest logs", "misleading logs")
    curves = {name: np.array([share(one, one[name]["curve"]) for one in both]) for name in names}
    rows = [
        [name, *(f"{mean:.2f}" for mean in own.mean(axis=0)), shown(own[:, -1] - curves[names[0]][:, -1], "+z.2f")]
        for name, own in curves.items()
    ]
    table("By conversations", ["Study", *LOOKS, "At the end, minus the first row"], rows)
    for name in ("search with honest logs", "search with misleading logs"):
        leads = [share(one, one[name]) - share(one, one["search"]) for one in both]
        print(f"A {name}, at 100 negotiations, minus one without: {shown(leads, '+z.2f')}")


def report_reversal(worlds):
    found = [*filter(None, worlds.values())]
    table("After the reversal", AFTER_REVERSAL, [[*map(shown, np.transpose([one["shares"] for one in found]))]])
    print(f"Of {len(found)} studies, {sum(one['status'] != 'learning' for one in found)} fell back.")


if __name__ == "__main__":
    options = parse_options(__doc__)

    def measured(name, measure, worlds):
        sys.stdout.flush()
        return for_each_world(measure, options.folder / f"live-{name}.jsonl", worlds, options.jobs)

    report_learning(main := measured("learning", partial(learning, all_references(options)), options.worlds))
    report_reversal(measured("reversal", reversal, max(options.worlds // 2, 1)))
    report_variants(main, measured("variants", variants, max(options.worlds // 2, 1)))

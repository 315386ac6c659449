"""Search methods as functions of a world, a budget of negotiations and their own settings. Each returns a policy."""

import math
from functools import partial
from statistics import fmean

import numpy as np
from scipy.special import softmax

from benchmarks.worlds import recorded
from evoemo.experiment.schema import Experiment
from evoemo.policy import baselines
from evoemo.policy.emotions import EMOTIONS
from evoemo.policy.policy import Policy
from evoemo.scoring.objectives import ratio_reward
from evoemo.search.breeding.operators import bounded_schedule
from evoemo.search.learning.paths import without_twins
from evoemo.search.registry import SEARCHES
from evoemo.search.search import StartingPoint
from evoemo.workflows.evolve.race import race
from evoemo.workflows.evolve.rewriting import RECENT

N = len(EMOTIONS)
GENES = N + (N + 1) * N + 2


def ours(world, budget, **search):
    return searched(world, budget, **search)[0]


def searched(world, budget, prior=None, rewrite=None, **search):
    """What `evoemo evolve` does with `limits.negotiations`, with no files: the winner, and the negotiations used.

    `rewrite` is called before each generation, with the world, the search and its latest negotiations.
    """
    experiment = Experiment(search=search, limits={"negotiations": budget})
    settings = experiment.search.model_copy(update={"generations": experiment.most_generations})
    method, each = SEARCHES[settings.method], settings.scenarios_per_policy
    search = method(settings, world.seed, StartingPoint(world.states, prior=prior))
    records, played = [], []
    while not search.finished:
        cases = range(search.state.generation * each, (search.state.generation + 1) * each)
        if rewrite:
            rewrite(world, search, played[-RECENT * experiment.generation_size :])
        transcripts = [world.play(_worded(p), "search", case) for p in search.ask() for case in cases]
        search.tell(records := [*map(recorded, transcripts)])
        played += zip(transcripts, records, strict=True)
    lengths = [len(record.emotions) for record in records]
    finalists = {policy.id: _worded(policy) for policy in without_twins(search.ranked(), lengths, settings.finalists)}

    def play(alive, start, count):
        return {p.id: [ratio_reward(world.play(p, "race", s)) for s in range(start, start + count)] for p in alive}

    budget = experiment.race_budget(search.state.generation)
    standings = race([*finalists.values()], budget, play, favoured=method.keeps_evidence)
    return finalists[standings[0].id], search.state.generation * experiment.generation_size + sum(
        one.negotiations for one in standings
    )


def _worded(policy):
    texts = {state: one.text for state, one in policy.wordings.items()}
    return policy.model_copy(update={"instructions": policy.instructions | texts}) if texts else policy


def _policy(name, genes, sharpness):
    """From genes of about ±1. The rows and the opening share seven, so a rival can find a good emotion in one step."""
    opening, *logits = sharpness * (genes[:N] + genes[N:-2].reshape(N + 1, N))
    schedule = bounded_schedule(0.55 + 0.45 * genes[-2], 0.15 + 0.15 * genes[-1])
    first = EMOTIONS[np.argmax(opening)]
    return Policy(id=str(name), first=first, transitions=softmax(logits, axis=1).tolist(), temperature=schedule)


def _halving(world, policies, budget):
    """Successive halving, on shared cases."""
    rewards = {policy.id: [] for policy in policies}
    for rounds_left in range(math.ceil(math.log2(len(policies))), 0, -1):
        start, each = len(rewards[policies[0].id]), budget // (rounds_left * len(policies))
        budget -= each * len(policies)
        for policy in policies:
            rewards[policy.id] += [ratio_reward(world.play(policy, "race", s)) for s in range(start, start + each)]
        policies = sorted(policies, key=lambda one: -fmean(rewards[one.id] or [0]))[: (len(policies) + 1) // 2]
    return policies[0]


def random_search(world, budget, each, sharpness):
    """Random policies, `each` negotiations for each on average, spent by successive halving."""
    rng = np.random.default_rng(world.seed)
    return _halving(world, [_policy(n, rng.normal(size=GENES), sharpness) for n in range(budget // each)], budget)


def bandit(world, budget, rule):
    """Over the seven fixed emotions. It has a head start: each is shown from the first turn."""
    arms = [baselines()[emotion] for emotion in EMOTIONS]
    if rule == "halving":
        return _halving(world, arms, budget)
    rng, rewards = np.random.default_rng(world.seed), [[] for _ in arms]
    for pull in range(budget):
        arm = pull % N
        if pull >= 2 * N:  # Thompson sampling, after two pulls each
            if arm == 0:
                means, errors = np.array([(np.mean(r), np.std(r, ddof=1) / len(r) ** 0.5) for r in rewards]).T
            arm = int(np.argmax(rng.normal(means, errors + 0.1 / np.array([len(r) for r in rewards]))))
        rewards[arm].append(ratio_reward(world.play(arms[arm], "search", len(rewards[arm]))))
    return arms[int(np.argmax([len(r) for r in rewards]))]


def cma(world, budget, population, each, sharpness):
    """A generation shares its cases. It returns the mean of its distribution, which averages the noise out."""
    from cmaes import CMA

    optimizer = CMA(np.zeros(GENES), 1.0, seed=world.seed, population_size=population)
    for generation in range(budget // (population * each)):
        cases, asked = range(generation * each, (generation + 1) * each), [optimizer.ask() for _ in range(population)]
        policies = [_policy(f"{generation}-{n}", genes, sharpness) for n, genes in enumerate(asked)]
        optimizer.tell([(x, -world.reward(p, "search", cases)) for x, p in zip(asked, policies, strict=True)])
    return _policy("mean", optimizer.mean, 2 * sharpness)


def tpe(world, budget, trials, sharpness):
    """All trials share their cases. The last fifth of the budget goes to halving among the best four."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=world.seed, multivariate=True, n_startup_trials=min(10, trials // 2))
    study, each = optuna.create_study(direction="maximize", sampler=sampler), max(int(0.8 * budget / trials), 1)
    space, tried = {f"{n:02d}": optuna.distributions.FloatDistribution(-1, 1) for n in range(GENES)}, []
    for number in range(trials):
        trial = study.ask(space)
        policy = _policy(number, np.array([trial.params[name] for name in space]), sharpness)
        tried.append((world.reward(policy, "search", range(each)), number, policy))
        study.tell(trial, tried[-1][0])
    return _halving(world, [policy for *_, policy in sorted(tried, reverse=True)[:4]], budget - each * trials)


RIVALS = {
    "genetic": partial(ours, method="genetic", patience=None),
    "random search": random_search,
    "bandit, with a head start": bandit,
    "CMA-ES": cma,
    "TPE": tpe,
}

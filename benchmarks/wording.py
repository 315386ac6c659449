"""The search with a writer, against the `gepa` package and against fixed wording, on equal numbers of negotiations.

python -m benchmarks.wording FOLDER [--worlds N] [--jobs N]
"""

import contextlib
import io
from functools import partial
from itertools import count, product

import gepa
import numpy as np

from benchmarks.families import FAMILIES
from benchmarks.references import TRUTH, all_references, for_each_world, parse_options
from benchmarks.rivals import searched
from benchmarks.searches import shown, table
from benchmarks.worded_worlds import WordedWorld, write
from benchmarks.worlds import SCENARIOS
from evoemo.domain import MARKETPLACE
from evoemo.models import Reply
from evoemo.policy import Policy, baselines
from evoemo.policy.emotions import INSTRUCTIONS
from evoemo.scoring.objectives import ratio_reward
from evoemo.seeds import derive
from evoemo.writer.instructions import InstructionBriefs

BUDGET = 500
GEPA_SIZES = [(3, 20), (3, 50), (10, 20), (10, 50)]  # of its minibatch, which is 3 by default, and its validation set
OURS, FIXED = "guided, with a writer", "guided, with fixed wording"
AFTER_OURS, ALONE = "guided for half, then gepa", "gepa, with a uniform policy"


def rewrite(world, search, played):
    """As `evoemo evolve` does before each generation."""
    briefs = InstructionBriefs(
        "buyer", MARKETPLACE.terms, INSTRUCTIONS, SCENARIOS, played, search.state.evidence.wordings, world.seed
    )

    def ask(_, request):
        return Reply(write("\n".join(text for _, text in request.messages), request.seed))

    search.add_wordings([briefs.brief(one).propose(ask) for one in search.to_rewrite(2)])


class Adapter:
    """A component for each state that the policy shows, and an example for each case."""

    propose_new_texts = None

    def __init__(self, world, policy):
        self.world, self.policy, self.used = world, policy, 0

    def worded(self, candidate):
        name = str(derive(0, *candidate.values()))  # some sellers have other noise for each policy
        return self.policy.model_copy(update={"id": name, "instructions": INSTRUCTIONS | candidate})

    def evaluate(self, batch, candidate, capture_traces=False):
        played = [self.world.play(self.worded(candidate), "search", case) for case in batch]
        self.used += len(played)
        return gepa.EvaluationBatch(played, [*map(ratio_reward, played)], played if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        rows = [
            {"Generated Outputs": [move.message for move in one.moves], "Feedback": f"The reward was {reward:.3f}."}
            for one, reward in zip(eval_batch.trajectories, eval_batch.scores, strict=True)
        ]
        return dict.fromkeys(components_to_update, rows)


def with_gepa(world, policy, budget, minibatch, validation):
    """It ends the step that it is in, so it plays a little more than its budget."""
    turns = [state for case in range(20) for state in world.play(policy, "states", case).emotions]
    states = [state for state in INSTRUCTIONS if turns.count(state) >= 0.05 * len(turns)]
    adapter, calls = Adapter(world, policy), count()
    with contextlib.redirect_stdout(io.StringIO()):
        result = gepa.optimize(
            {str(state): INSTRUCTIONS[state] for state in states},
            trainset=[*range(10_000, 10_500)],
            valset=[*range(20_000, 20_000 + validation)],
            adapter=adapter,
            reflection_lm=lambda prompt: write(prompt, derive(world.seed, next(calls))),
            reflection_minibatch_size=minibatch,
            max_metric_calls=budget,
            seed=world.seed,
        )
    return adapter.worded(result.best_candidate)


def shares(world, returned, known):
    """Of the gain from a uniform policy with its own wording, to the best policy known with the best wording."""
    candidates = {(one.first, one.transitions): world.at_its_best(one) for one in (known, *returned.values())}
    best = max(candidates.values(), key=lambda one: world.reward(one, "choice", range(300)))
    gain = world.reward(best, "gain", range(1000)) - world.reward(baselines()["uniform"], "gain", range(1000))
    top = world.reward(best, "truth", TRUTH)
    return {name: 1 - (top - world.reward(one, "truth", TRUTH)) / gain for name, one in returned.items()}


def measure(references, family, seed):
    world, deaf = WordedWorld(family, seed), WordedWorld(family, seed, deaf=True)
    known, (fixed, _) = Policy(**references[family, seed]["best"]), searched(world, BUDGET)
    returned = {OURS: searched(world, BUDGET, rewrite=rewrite)[0], FIXED: fixed}
    starts = {AFTER_OURS: (searched(world, BUDGET // 2)[0], BUDGET // 2), ALONE: (baselines()["uniform"], BUDGET)}
    for (name, start), sizes in product(starts.items(), GEPA_SIZES):
        returned[f"{name} {sizes}"] = with_gepa(world, *start, *sizes)
    in_vain = {OURS: searched(deaf, BUDGET, rewrite=rewrite)[0], FIXED: fixed}
    is_reworded = float(in_vain[OURS].instructions != INSTRUCTIONS)
    return {"counts": shares(world, returned, known), "deaf": shares(deaf, in_vain, known) | {"reworded": is_reworded}}


def report(results):
    def of(name, family="all", kind="counts"):
        return np.array([one[kind][name] for (own, _), one in results.items() if family in (own, "all")])

    names = [*next(iter(results.values()))["counts"]]
    rows = [[name, shown(of(name)), shown(of(OURS) - of(name), "+z.2f") if name != OURS else ""] for name in names]
    table(f"Where wording counts, at {BUDGET}", ["Method", "Share", "Ours minus it"], rows)
    rival = max((name for name in names if "gepa" in name), key=lambda name: of(name).mean())
    sides = (FIXED, "counts"), (rival, "counts"), (FIXED, "deaf")
    rows = [
        [f, *(shown(of(OURS, f, kind) - of(name, f, kind), "+z.2f") for name, kind in sides)]
        for f in ("all", *FAMILIES)
    ]
    table("Ours minus each", ["Family", FIXED, rival, "fixed wording, where it does nothing (target: -0.05)"], rows)
    print(f"\nWhere it does nothing: {shown(of(OURS, kind='deaf'))} against {shown(of(FIXED, kind='deaf'))}.")
    print(f"The policy had new wording all the same in {of('reworded', kind='deaf').mean():.0%} of those worlds.")


if __name__ == "__main__":
    options = parse_options(__doc__)
    measured = partial(measure, all_references(options))
    report(for_each_world(measured, options.folder / "wording.jsonl", options.worlds, options.jobs))

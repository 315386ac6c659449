"""Reading all that a training run takes from outside, and estimating what it will take."""

import math
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any

from evoemo.errors import InputError, log
from evoemo.evaluation.cost import ASSUMED_TURNS
from evoemo.evaluation.estimate import estimate_negotiations
from evoemo.experiment.loading import NamedExperiment
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import check_objective, read_prompts
from evoemo.games.registry import game_of
from evoemo.market import Scenario
from evoemo.market.dialogues import CorpusDialogue, dialogues_of, read_dialogues
from evoemo.market.sources import Unavailable, corpus_files
from evoemo.market.substitutes import Embed
from evoemo.models import adapters
from evoemo.models.backends.registry import backend_of
from evoemo.negotiation.protocols.alternating import Alternating
from evoemo.negotiation.replay import views_in
from evoemo.storage.formats import Setup
from evoemo.workflows.train.examples import collect_examples, source_run
from evoemo.workflows.train.folder import Figures, TrainingPlan
from evoemo.workflows.train.measures import conduct, outcome, scales_of, summarise
from evoemo.workflows.train.people import negotiations_of
from evoemo.workflows.train.sides import as_played, learner, settings_of, training_conflicts

# As measured with SmolLM2's tokenizer.
CHARACTERS_PER_TOKEN, TOKENS_PER_MESSAGE = 2.9, 5
OPENING_TOKENS, TOKENS_PER_TURN = 65, 65
SPEEDS = 240, 125  # tokens a second for SmolLM2-135M on two cores, with bfloat16 and without


def prepare_training(loaded: NamedExperiment, embed: Embed | None = None) -> tuple[Experiment, Setup, TrainingPlan]:
    """Without `embed` it makes no call, and serves only to check or estimate."""
    if conflict := next(training_conflicts(loaded.experiment), None):
        raise InputError(f"{loaded.name}: {conflict}")
    experiment = as_played(loaded.experiment)
    check_objective(experiment, imports=embed is not None)
    first, run = backend_of(learner(experiment)).adapter(), source_run(experiment)
    inherited = adapters.trained_on(first) if first else ()
    seen = {*inherited, *(run.setup.trained_on if run else ())}
    pool, sizes = game_of(experiment).scenarios(), experiment.scenarios
    # The same held-out listings as a search has, unless the model has met some of them.
    holdout = pool.unseen(seen, sizes.holdout, sizes.train)
    holdout += pool.unseen(seen | {one.id for one in holdout}, sizes.holdout - len(holdout))
    train = pool.unseen({one.id for one in holdout}, sizes.train)
    if len(holdout) < sizes.fewest_held_out or len(train) < sizes.train:
        raise InputError(
            f"{pool.size}, of which the model or its data has met up to {len(seen)}. That is too few for "
            f"scenarios.train + scenarios.holdout, {sizes.train} + {sizes.holdout}. Lower those, or give more listings."
        )
    setup = Setup(
        name=loaded.name,
        source=pool.name,
        train=pool.prepare(train, embed),
        holdout=pool.prepare(holdout, embed),
        prompts=read_prompts(experiment),
        searches=False,
        code=experiment.code(),
        adapters={place: one for place, one in experiment.adapters().items() if place not in experiment.roles},
    )
    if settings_of(experiment).plays:
        if not backend_of(learner(experiment)).is_trained():
            log.warning(
                "This model has not been fine-tuned, so it will learn slowly. Start from an adapter of method: sft."
            )
        return experiment, setup, TrainingPlan(inherited=inherited)
    dialogues = _dialogues(experiment, pool.name) if settings_of(experiment).data == "corpus" else ()
    data, examples = collect_examples(experiment, setup, run, dialogues, imports=embed is not None)
    people = _people(experiment, holdout, dialogues)
    return experiment, setup, TrainingPlan(data=data, examples=examples, inherited=inherited, people=people)


def _dialogues(experiment: Experiment, source: str) -> Sequence[CorpusDialogue]:
    """Those that came with the listings, or else the corpus's, if it is at hand."""
    with suppress(Unavailable):
        return dialogues_of(experiment.listings, source) or read_dialogues(*corpus_files(download=False))
    return ()


def _people(experiment: Experiment, holdout: Sequence[Scenario], dialogues: Sequence[CorpusDialogue]) -> Figures:
    """The same measures as the model's, from people's dialogues about the held-out listings."""
    wanted, rules, measured = {one.id for one in holdout}, Alternating(Alternating.max_turns), []
    theirs = [one for one in dialogues if one.scenario in wanted]
    for one in negotiations_of(theirs, experiment.scenario_settings()):
        moves = ((view, move) for role in experiment.roles for view, move in views_in(one, role, rules) if move)
        offers = {name: values for name, values in conduct(moves).items() if name.endswith("between")}
        measured.append((one.scenario.id, outcome(one) | offers))
    return summarise(measured, scales_of(experiment))


def estimate_training(
    experiment: Experiment, setup: Setup, plan: TrainingPlan, turns: int = ASSUMED_TURNS
) -> dict[str, Any]:
    settings = settings_of(experiment)
    texts, held_out = settings.steps * settings.batch, 2 * len(setup.holdout) * experiment.compare.repeats
    if settings.plays:
        each = len(experiment.roles) * (OPENING_TOKENS + TOKENS_PER_TURN * min(turns, experiment.negotiation.max_turns))
    else:
        chats = ([len(text) for _, text in one.messages] for one in plan.examples)
        each = round(fmean(sum(chat) / CHARACTERS_PER_TOKEN + TOKENS_PER_MESSAGE * len(chat) for chat in chats))
    figures = estimate_negotiations(experiment, setup.prompts, setup.train, turns, texts * settings.plays + held_out)
    quick, slow = (math.ceil(texts * each / speed / 60) for speed in SPEEDS)
    pace = (
        f"{settings.steps} steps train on about {texts * each:,} tokens. On two cores, SmolLM2-135M takes about "
        f"{quick} min for those with bfloat16, and {slow} min without. Playing comes on top."
    )
    return figures | {"steps": settings.steps, "tokens": texts * each, "assumptions": [pace, *figures["assumptions"]]}


def describe_estimate(experiment: Experiment, setup: Setup, plan: TrainingPlan) -> str:
    figures = estimate_training(experiment, setup, plan)
    data = f"{len(plan.examples):,} examples from {plan.data}" if plan.examples else f"{len(setup.train)} listings"
    return (
        f"Training on {data}, with {len(setup.holdout)} listings of {setup.source} held out. "
        f"{figures['assumptions'][0]} It plays {figures['negotiations']:,} negotiations."
    )

"""What a training run will take: negotiations, calls, dollars, and tokens to train on."""

import math
from statistics import fmean
from typing import Any

from evoemo.evaluation.cost import ASSUMED_TURNS
from evoemo.evaluation.estimate import estimate_negotiations
from evoemo.experiment.schema import Experiment
from evoemo.storage.formats import Setup
from evoemo.workflows.train.formats import TrainingPlan
from evoemo.workflows.train.sides import settings_of

# As measured with SmolLM2's tokenizer.
CHARACTERS_PER_TOKEN, TOKENS_PER_MESSAGE = 2.9, 5
OPENING_TOKENS, TOKENS_PER_TURN = 65, 65
SPEEDS = 240, 125  # tokens a second for SmolLM2-135M on two cores, with bfloat16 and without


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

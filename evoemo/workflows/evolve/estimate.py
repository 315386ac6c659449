"""What a whole search will take."""

from collections.abc import Sequence
from typing import Any

from evoemo.agents.prompts.templates import Prompts
from evoemo.comparison.arms import most_check_arms
from evoemo.evaluation.estimate import estimate_negotiations
from evoemo.experiment.schema import Experiment
from evoemo.market import BaseScenario


def most_negotiations(experiment: Experiment) -> int:
    """Search, race and held-out check. Patience or a clear race can end the run with fewer."""
    generations = experiment.most_generations
    checking = most_check_arms(experiment) * experiment.scenarios.holdout
    return generations * experiment.generation_size + experiment.race_budget(generations) + checking


def estimate_run(
    experiment: Experiment, prompts: Prompts, scenarios: Sequence[BaseScenario], turns: int, further: int
) -> dict[str, Any]:
    """For one run, and `further` negotiations after it."""
    figures = estimate_negotiations(experiment, prompts, scenarios, turns, most_negotiations(experiment) + further)
    whole = "Every generation and the whole final race are played, though the stopping rules may end them sooner."
    return figures | {"assumptions": [whole, *figures["assumptions"]]}

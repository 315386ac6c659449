"""How `limits.negotiations` is shared between the generations and the final race."""

from evoemo.comparison.arms import most_check_arms
from evoemo.experiment.schema import Experiment

RACE_SHARE = 0.2  # of limits.negotiations, at most, is set aside for the race


def _wanted_race(experiment: Experiment) -> int:
    search = experiment.search
    wanted = experiment.generation_size if search.race is None else search.race
    return 0 if search.finalists < 2 and search.method != "pareto" else wanted


def most_generations(experiment: Experiment) -> int:
    limit = experiment.limits.negotiations
    if limit is None:
        return experiment.search.generations
    affordable = (limit - min(_wanted_race(experiment), int(RACE_SHARE * limit))) // experiment.generation_size
    return min(experiment.search.generations, max(affordable, 1))


def race_budget(experiment: Experiment, generations: int) -> int:
    wanted, limit = _wanted_race(experiment), experiment.limits.negotiations
    return wanted if limit is None else max(0, min(wanted, limit - generations * experiment.generation_size))


def most_negotiations(experiment: Experiment) -> int:
    """Search, race and held-out check. Patience or a clear race can end the run with fewer."""
    generations = most_generations(experiment)
    searching = generations * experiment.generation_size
    return searching + race_budget(experiment, generations) + most_check_arms(experiment) * experiment.scenarios.holdout

"""How much a search plays, why it ended, and what extending it has brought."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from evoemo.comparison.formats import Comparison, ComparisonPlan, Versus
from evoemo.comparison.holdout import meet_alike
from evoemo.comparison.verdicts import compare_pairs, observe
from evoemo.errors import log
from evoemo.experiment.schema import Experiment
from evoemo.search.search import SearchState
from evoemo.search.settings import RACE_FROM
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.formats import SearchResult


@dataclass(frozen=True)
class Ending:
    reason: Literal["settled", "budget", "generations"]
    negotiations: int  # of the search and the race
    budget: int | None
    reaction_gain: float | None
    unmet_sellers: int


def ending_of(experiment: Experiment, state: SearchState, result: SearchResult) -> Ending:
    search, budget = experiment.search, experiment.limits.negotiations
    played = result.generations * experiment.generation_size + result.tally.negotiations
    unmet = max(len(experiment.training_sellers()) - result.generations * search.scenarios_per_policy, 0)
    spent = budget is not None and result.generations >= _without_generations(experiment).most_generations
    reason: Any = "settled" if state.is_settled(search) else "budget" if spent else "generations"
    return Ending(reason, played, budget, result.reaction_gain, unmet)


def _without_generations(experiment: Experiment, **more: object) -> Experiment:
    return experiment.model_copy(update={"search": experiment.search.model_copy(update={"generations": None, **more})})


def follow_budget(folder: SearchFolder, new: Experiment, given: Sequence[str]) -> Experiment:
    """A resume that raises the budget, and says nothing else, means the budget to be used.

    A number of generations that the user chose still holds until it is played. `given` has the keys that were set.
    """
    old, last, search = folder.experiment(), folder.last_checkpoint(), new.search
    if (new.limits.negotiations or 0) <= (before := old.limits.negotiations or 0) or {
        "search",
        "search.generations",
    } & {*given}:
        return new
    # Earlier releases stored their defaults as if the user had chosen them.
    early = folder.is_from_earlier_release()
    chosen = search.generations and not (early and search.generations == new.search_type.usual_generations)
    if chosen and (last.summary.generation + 1 if last else 0) < (search.generations or 0):
        return new
    had_no_race = early and search.race == 0 and 0 < before < RACE_FROM and "race" in new.search_type.default_sizes()
    lifted = _without_generations(new, **{"race": "auto"} if had_no_race else {})
    if search.generations and lifted.most_generations > search.generations:
        log.info("The new budget takes the place of search.generations, which was %d.", search.generations)
    return lifted if lifted.most_generations > (search.generations or 0) else new


@dataclass(frozen=True)
class EarlierWinner:
    policy: str
    file: Path | None
    versus: Versus  # the present winner against it

    def summary(self) -> dict[str, Any]:
        return {"policy": self.policy, "file": self.file and str(self.file), **self.versus.model_dump(mode="json")}


def earlier_winner(
    folder: SearchFolder, check: Comparison, comparisons: Sequence[Comparison], plans: Mapping[int, ComparisonPlan]
) -> EarlierWinner | None:
    """The last one before this. Both checks met the same cases, so setting them side by side costs no call."""
    own = plans[check.number]
    others = [
        one for one in comparisons if one.is_check and one.policy != check.policy and meet_alike(own, plans[one.number])
    ]
    if not others or own.arms["evolved"].rival:
        return None
    old, scorer = max(others, key=lambda one: one.number), own.experiment.stored_scorer()
    stored = (folder.comparisons.transcripts(one.number, plans[one.number]) for one in (check, old))
    new, before = ([observe(one, scorer) for one in played if one.policy == "evolved"] for played in stored)
    if any(math.isnan(one.score() or 0) for one in (*new, *before)):
        return None
    (versus,) = compare_pairs({"": (new, before)}, "holm", scale=own.experiment.scales()["reward"]).values()
    file = folder.earlier_winner(name := old.policy or "")
    return EarlierWinner(name, file if file.exists() else None, versus)

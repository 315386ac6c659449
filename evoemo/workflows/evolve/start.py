"""Estimating a run, starting it, and going on with one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from evoemo.agents.prompts.templates import Prompts
from evoemo.comparison.arms import most_check_arms
from evoemo.errors import InputError, log
from evoemo.evaluation.cost import open_embedder
from evoemo.evaluation.estimate import estimate_negotiations
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.experiment.conflicts import cautions
from evoemo.experiment.loading import NamedExperiment
from evoemo.experiment.precision import fix_precision
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import check_objective, read_prompts, require_instructions
from evoemo.games.registry import game_of
from evoemo.market import BaseScenario
from evoemo.market.substitutes import Embed
from evoemo.models import Entry
from evoemo.storage.formats import Setup, StatusFile
from evoemo.workflows.edits import adopt_edits
from evoemo.workflows.evolve.compare import ComparisonOutcome, plan_comparison, play_plan
from evoemo.workflows.evolve.effort import follow_budget
from evoemo.workflows.evolve.evidence import generation_means
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.loop import EvolutionLoop
from evoemo.workflows.evolve.rewriting import most_rewrites
from evoemo.workflows.evolve.warm_start import load_warm_start
from evoemo.workflows.lifecycle import Job, is_logistics, start


def prepare_setup(loaded: NamedExperiment, embed: Embed | None = None, *, searches: bool = True) -> Setup:
    """Read all that the experiment names. Without `embed` it makes no call and runs no code, to check or estimate."""
    experiment, imports = loaded.experiment, embed is not None
    check_objective(experiment, imports=imports)
    require_instructions(experiment, imports=imports)
    for caution in cautions(experiment):
        log.warning("%s", caution)
    prompts = read_prompts(experiment)
    start, seen = load_warm_start(experiment, imports=imports)
    pool = game_of(experiment).scenarios()
    train, holdout = pool.split(experiment.scenarios, seen)
    if searches and len(train) < (markets := len(experiment.market.kinds())):
        raise InputError(f"The mix has {markets} markets, but scenarios.train is {len(train)}. Raise it.")
    return Setup(
        name=loaded.name,
        source=pool.name,
        train=pool.prepare(train, embed),
        holdout=pool.prepare(holdout, embed),
        prompts=prompts,
        searches=searches,
        adapters=experiment.adapters(),
        code=experiment.code(),
        inherited=start.genomes,
        prior=start.prior,
        trained_on=tuple(sorted(seen | {scenario.id for scenario in train})),
        temperature_ends={role: 0 for role in experiment.roles if not experiment.gets_temperature(role)},
    )


class SearchJob(Job[SearchFolder]):
    how_to_extend = "raise limits.negotiations. A search that has settled also needs search.patience=null"

    @cached_property
    def _loop(self) -> EvolutionLoop:
        return EvolutionLoop(self.folder, self.experiment)

    def refuse_changes(self, keys: list[str]) -> None:
        refuse_other_search(path := self.folder.path, keys)
        if not self.folder.setup.searches:
            raise InputError(f"{path} has no search. Go on with `evoemo compare {path}`.")

    def extended(self, given: Sequence[str]) -> Experiment:
        return follow_budget(self.folder, self.experiment, given)

    def is_finished(self) -> bool:
        return not self._loop.has_work()

    def adopt_edits(self) -> None:
        adopt_edits(self.folder, self.experiment, generation_means(self.folder, self.experiment))
        if self.experiment.search.prior and not self.folder.setup.prior:
            log.warning("An earlier release stored this run's prior as sums, so it goes on from its own negotiations.")

    @contextmanager
    def opened(self, setup: Setup) -> Iterator[Callable[[], object]]:
        writes = self.experiment.evolves_wording
        with closing(Evaluator(self.experiment, setup.prompts, self.progress, writes=writes)) as evaluator:
            yield lambda: self._loop.run(evaluator)

    def tidy(self) -> None:
        if result := self.folder.result():
            self.folder.save_winners(result)


def start_run(loaded: NamedExperiment, path: Path, progress: Progress) -> StatusFile:
    experiment, paid = loaded.experiment, list[Entry]()
    if experiment.sweep:
        raise InputError(f"{loaded.name} is a sweep. Run it with `evoemo sweep`, or once with --set sweep=null.")
    setup = prepare_setup(loaded, open_embedder(experiment, (), paid))
    counts, sides = (len(setup.train), len(setup.holdout)), experiment.describe_sides(setup.source)
    log.info("%d training and %d held-out %ss. %s", *counts, experiment.terms.scenario, sides)
    return start(SearchJob(SearchFolder(path), fix_precision(experiment), progress), setup, paid)


def start_baselines(loaded: NamedExperiment, path: Path, progress: Progress) -> ComparisonOutcome:
    """Makes a run that has no search, and compares the baselines in it."""
    folder, experiment, paid = SearchFolder(path), loaded.experiment, list[Entry]()
    setup = prepare_setup(loaded, embed := open_embedder(experiment, (), paid), searches=False)
    experiment = fix_precision(experiment)
    plan = plan_comparison(setup, experiment, experiment, None, embed)
    with closing(Evaluator(experiment, plan.prompts, progress)) as evaluator, folder.create(experiment, setup, paid):
        log.info("The comparison is kept in %s.", folder.path)
        return play_plan(folder, evaluator, plan)


def refuse_other_search(path: Path, keys: list[str]) -> None:
    """Only limits, and how models are reached, may change in a run that has begun."""
    for key in keys:
        if not (is_logistics(key) or key in ("search.generations", "search.patience")):
            raise InputError(
                f"A resume can't change {key}: the generations would no longer be comparable. Start a new run "
                f"from this population with `evoemo evolve EXPERIMENT --set search.start_from={path}`."
            )


def most_negotiations(experiment: Experiment) -> int:
    """Search, race and held-out check. Patience or a clear race can end the run with fewer."""
    generations = experiment.most_generations
    checking = most_check_arms(experiment) * experiment.scenarios.holdout
    return generations * experiment.generation_size + experiment.race_budget(generations) + checking


def estimate_run(
    experiment: Experiment, prompts: Prompts, scenarios: Sequence[BaseScenario], turns: int, further: int
) -> dict[str, Any]:
    """For one run, and `further` negotiations after it."""
    counts = most_negotiations(experiment) + further, most_rewrites(experiment, 0)
    figures = estimate_negotiations(experiment, prompts, scenarios, turns, *counts)
    whole = "Every generation and the whole final race are played, though the stopping rules may end them sooner."
    return figures | {"assumptions": [whole, *figures["assumptions"]]}

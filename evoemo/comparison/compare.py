"""`evoemo compare`: a run's policy, or none, against the baselines on held-out scenarios."""

import logging
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

from evoemo.comparison.arms import choose_arms
from evoemo.comparison.holdout import find_comparison, repeats, run_comparison
from evoemo.errors import InputError
from evoemo.evaluation.evaluator import Venue
from evoemo.evaluation.progress import Progress
from evoemo.evaluation.tasks import read_prompts
from evoemo.evolution.reader import RunReader
from evoemo.evolution.start import prepare_setup, run_until_stopped, track_status
from evoemo.experiment.loading import NamedExperiment, Overrides, apply_overrides, differences
from evoemo.experiment.schema import Experiment
from evoemo.games.haggling.scenarios import Stock, open_embedder
from evoemo.market.dialogues import Dialogue, read_dialogues
from evoemo.market.scenarios import Scenario
from evoemo.market.sources import CORPUS, NAMED, Unavailable, corpus_files
from evoemo.market.substitutes import Embed
from evoemo.models.journal import Entry, read_entries
from evoemo.models.settings import LOGISTICS
from evoemo.storage.folder import RunFolder, sole_writer
from evoemo.storage.formats import Comparison, ComparisonPlan, People, SearchResult, Setup, StatusFile
from evoemo.storage.policy_file import load_policy

_FIXED = ("search", "sweep", "scenarios.train", "game", "role", "buyer.instructions", "seller.instructions")
PLAUSIBLE_SHARES = (0.1, 1.5)  # prices that people agreed outside these multiples of the listed one are typos
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ComparisonOutcome:
    ended: StatusFile
    comparison: Comparison | None
    looks: int

    def summary(self) -> dict[str, Any]:
        figures = self.comparison.model_dump(mode="json") if self.comparison else {"arms": {}, "versus": {}}
        return {"status": self.ended.status, "reason": self.ended.reason, "looks": self.looks, **figures}


def compare_run(folder: RunFolder, overrides: Overrides, progress: Progress) -> ComparisonOutcome:
    with sole_writer(folder.path):
        reader = RunReader(folder.path)
        if reader.setup.searches and not reader.result:
            raise InputError(
                f"{folder.path} has not chosen its policy yet. Finish it with `evoemo resume {folder.path}`."
            )
        experiment = apply_overrides(reader.experiment, overrides)
        paid: list[Entry] = []
        try:
            embed = open_embedder(experiment, read_entries(folder.journal), paid)
            plan = _plan(reader.setup, reader.experiment, experiment, reader.result, embed)
        finally:
            folder.add_to_journal(paid)
        if find_comparison(folder, plan):
            return _compared(folder, plan, StatusFile(status="finished"))
        with closing(Venue(experiment, plan.prompts)) as venue:
            return _play(folder, venue, plan, progress)


def compare_baselines(loaded: NamedExperiment, folder: RunFolder, progress: Progress) -> ComparisonOutcome:
    """Makes a run that has no search."""
    paid: list[Entry] = []
    setup = prepare_setup(loaded, embed := open_embedder(loaded.experiment, (), paid), searches=False)
    plan = _plan(setup, loaded.experiment, loaded.experiment, None, embed)
    with closing(Venue(loaded.experiment, plan.prompts)) as venue, folder.create(loaded.experiment, setup):
        folder.add_to_journal(paid)
        log.info("The comparison is kept in %s.", folder.path)
        return _play(folder, venue, plan, progress)


def _play(folder: RunFolder, venue: Venue, plan: ComparisonPlan, progress: Progress) -> ComparisonOutcome:
    planned = len(plan.arms) * len(plan.scenarios) * repeats(plan)
    log.info("%d arms on %d held-out scenarios: %d negotiations.", len(plan.arms), len(plan.scenarios), planned)

    def work() -> None:
        with venue.evaluator(folder.journal, progress, 0, planned) as evaluator:
            run_comparison(folder, evaluator, plan, _people_on(plan))

    return _compared(folder, plan, run_until_stopped(work) if folder.setup.searches else track_status(folder, work))


def _compared(folder: RunFolder, plan: ComparisonPlan, ended: StatusFile) -> ComparisonOutcome:
    looks = sum(folder.comparison(number) is not None for number in folder.comparison_plans())
    return ComparisonOutcome(ended, find_comparison(folder, plan), looks)


def _plan(
    setup: Setup, old: Experiment, experiment: Experiment, result: SearchResult | None, embed: Embed
) -> ComparisonPlan:
    changes = differences(old, experiment)
    for key in changes:
        if key.startswith(_FIXED):
            raise InputError(f"A comparison can't change {key}, which belongs to the search. Start a new run for that.")
    experiment.scorer()
    source, scenarios = setup.source, setup.holdout[: experiment.scenarios.holdout]
    if len(scenarios) < experiment.scenarios.holdout or _sampling(old) != _sampling(experiment):
        source, scenarios = _redraw(setup, experiment, "listings" in changes, embed)
    if not scenarios:
        raise InputError("There are no held-out scenarios. Ask for some with --set scenarios.holdout=40.")
    others = {}
    for file in map(Path, experiment.compare.policies):
        policy = load_policy(file)
        if policy.role != experiment.lead:
            raise InputError(f"compare.policies: {file} is a {policy.role}'s, but these arms are {experiment.lead}s.")
        name = file.parent.name if file.name == "best.json" else file.stem
        while name in others:
            name += "+"
        others[name] = policy
        if shared := {scenario.id for scenario in scenarios}.intersection(policy.trained_on):
            log.warning("%s was trained on %d of these listings, which may flatter it.", name, len(shared))
    arms, steps = choose_arms(experiment, result, others)
    return ComparisonPlan(
        kind="comparison",
        experiment=experiment,
        source=source,
        prompts=read_prompts(experiment, (old, setup.prompts)),
        scenarios=scenarios,
        arms=arms,
        steps=steps,
    )


def _sampling(experiment: Experiment) -> object:
    """All that decides what the held-out scenarios are, but their number."""
    market = experiment.market.model_dump(exclude={"embedding": LOGISTICS})
    return (
        experiment.listings,
        experiment.scenario_settings().model_dump(exclude={"holdout"}),
        market,
        experiment.chips.colours,
    )


def _redraw(setup: Setup, experiment: Experiment, moved: bool, embed: Embed) -> tuple[str, tuple[Scenario, ...]]:
    stock, wanted = Stock(experiment), experiment.scenarios.holdout
    if not moved and stock.name != setup.source:
        raise InputError(
            f"The run used {setup.source}, but listings: {experiment.listings} now gives {stock.name}. "
            "Make the first available again, or choose a source with --set listings=…"
        )
    trained = set(setup.trained_on)
    unseen = [scenario for scenario in stock.usable if scenario.id not in trained]
    if len(unseen) < wanted:
        raise InputError(
            f"scenarios.holdout is {wanted}, but {stock.name} has only {len(unseen)} listings that the run didn't "
            "train on. Lower it, and add --set compare.repeats=2 for more negotiations."
        )
    return stock.name, stock.placed(unseen[:wanted], embed)


def _people_on(plan: ComparisonPlan) -> People | None:
    listings = plan.experiment.listings
    if plan.experiment.conditions() or plan.experiment.role != "buyer":
        return None
    try:
        files = corpus_files(download=False) if plan.source == CORPUS else [] if listings in NAMED else [Path(listings)]
        wanted = {scenario.id for scenario in plan.scenarios}
        return summarise_dialogues(dialogue for dialogue in read_dialogues(*files) if dialogue.scenario in wanted)
    except (Unavailable, InputError):  # the run has moved to a machine without the source
        return None


def summarise_dialogues(dialogues: Iterable[Dialogue]) -> People | None:
    if not (talks := list(dialogues)):
        return None
    low, high = PLAUSIBLE_SHARES
    shares = [talk.price_share for talk in talks if talk.price_share and low <= talk.price_share <= high]
    return People(
        listings=len({talk.scenario for talk in talks}),
        dialogues=len(talks),
        deal_rate=fmean(talk.deal for talk in talks),
        price_share=median(shares) if shares else None,
        turns=fmean(talk.turns for talk in talks),
    )

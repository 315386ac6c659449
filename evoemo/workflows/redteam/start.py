"""Starting a probe or a red team, and going on with one. Each step is skipped if its files are there."""

from contextlib import closing
from pathlib import Path

from evoemo.comparison.arms import make_plan
from evoemo.comparison.formats import ComparisonPlan
from evoemo.comparison.holdout import find_comparison, run_comparison
from evoemo.documents import store
from evoemo.errors import InputError, log
from evoemo.evaluation.cost import open_embedder
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.experiment.loading import NamedExperiment
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.precision import fix_precision
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import values_taken
from evoemo.models import Entry
from evoemo.negotiation import PROBE_STAGE
from evoemo.settings import Settings
from evoemo.storage.folder import STUDY
from evoemo.storage.formats import ExperimentFile, StatusFile
from evoemo.storage.reopening import keep_precision, require_trust_in
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.loop import EvolutionLoop
from evoemo.workflows.evolve.probe_evidence import probe_evidence
from evoemo.workflows.evolve.start import SearchJob, most_negotiations, prepare_setup, refuse_other_search
from evoemo.workflows.lifecycle import start
from evoemo.workflows.redteam import versions
from evoemo.workflows.redteam.formats import (
    AGAINST,
    LOOKS,
    EarlierVersion,
    Look,
    RedTeamFile,
    StudyFile,
    load_looks,
    load_study_file,
)
from evoemo.workflows.redteam.plans import plan_held_out
from evoemo.workflows.redteam.probe import probe_negotiations, run_probe
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.settings import DRAWN_FLOORS, covering_genomes, may_not_know_floor, targets_in


def start_study(
    loaded: NamedExperiment,
    study: StudyFile,
    path: Path,
    progress: Progress,
    against: tuple[str, Overrides] | None = None,
) -> StatusFile:
    """`against` names the earlier version, with the overrides that `loaded` got."""
    experiment, paid = loaded.experiment, list[Entry]()
    setup = prepare_setup(loaded, open_embedder(experiment, (), paid), searches=study.attacks)
    experiment, files = fix_precision(experiment), dict[str, Settings]()
    if study.attacks and not setup.inherited and experiment.search.opening == "evolved":
        setup = setup.model_copy(update={"inherited": covering_genomes(experiment.state_names)})
    if against and Path(against[0]).is_dir():
        if not Path(against[0], STUDY).is_file():
            raise InputError(f"--against: {against[0]} is no red team's folder. Name one, or an experiment.")
        study = study.model_copy(update={"earlier": (run := StudyReader(against[0])).as_earlier()})
        versions.check_comparable(run.folder, experiment, setup)
    elif against:
        name, old, old_setup = versions.earlier_from_experiment(*against, experiment, setup)
        Evaluator(old, old_setup.prompts, progress).close()  # a missing key shows before anything is paid for
        files = {f"{AGAINST}/setup.json": old_setup, f"{AGAINST}/experiment.json": ExperimentFile(experiment=old)}
        study = study.model_copy(update={"earlier": EarlierVersion(name=name)})
    functions = ((place, side) for place, side in targets_in(experiment).items() if side.bot)
    told = tuple(side.bot for place, side in functions if "cost" in values_taken(side, place))
    study = study.model_copy(update={"told_floor": told})
    if study.attacks and may_not_know_floor(experiment, setup, study):
        log.warning(DRAWN_FLOORS)
    return start(StudyJob(SearchFolder(path), experiment, progress), setup, paid, files | {STUDY: study})


class StudyJob(SearchJob):
    how_to_extend = "raise probe.calls for a probe, or limits.negotiations for a red team"

    def refuse_changes(self, keys: list[str]) -> None:
        may_change = () if self.folder.setup.searches else ("probe.calls",)
        refuse_other_search(self.folder.path, [key for key in keys if key not in may_change])
        if (earlier := SearchFolder(self.folder.path / AGAINST)).holds_run:
            require_trust_in(earlier, versions.earlier_experiment(self.folder, self.experiment))

    def is_finished(self) -> bool:
        folder = self.folder
        if not (probe := folder.probe()) or probe.budget != self.experiment.probe.calls:
            return False
        return not folder.setup.searches or bool(load_looks(folder) and super().is_finished())

    def adopt_edits(self) -> None:
        if (earlier := SearchFolder(self.folder.path / AGAINST)).holds_run:
            SearchJob(earlier, earlier.experiment(), self.progress).adopt_edits()
        super().adopt_edits()

    def _work(self, evaluator: Evaluator) -> None:
        _study(self.folder, self.experiment, evaluator)


def _study(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    (folder.path / LOOKS).unlink(missing_ok=True)
    with evaluator.journalling(folder, 0):
        study = load_study_file(folder)
        negotiations = probe_negotiations(experiment) + study.attacks * most_negotiations(experiment)
        versions_played = 2 if study.earlier and not study.earlier.arms else 1
        what = "The whole red team" if study.attacks else "The whole probe"
        evaluator.announce(what, folder.setup.train, versions_played * negotiations)
        _attack(folder, experiment, evaluator)
    if not (result := folder.result()):
        return
    progress = evaluator.progress
    if (earlier := load_study_file(folder).earlier) and not earlier.arms:
        log.info("Now the earlier version, %s.", earlier.name)
        _attack_earlier(folder, versions.earlier_experiment(folder, experiment), progress)
    check = _compare(folder, plan := make_plan(folder.setup, experiment, result), progress)
    plans = plan_held_out(folder, result, [*folder.comparisons.transcripts(check.number, plan)])
    before = _compare(folder, plans.earlier, progress) if plans.earlier else None
    store(folder.path / LOOKS, RedTeamFile(tested=_compare(folder, plans.tested, progress), earlier=before))


def _attack_earlier(folder: SearchFolder, experiment: Experiment, progress: Progress) -> None:
    """Its calls go into the run's own journal, so that one cap covers both versions."""
    old, experiment = SearchFolder(folder.path / AGAINST), keep_precision(experiment, folder.journal)
    with closing(Evaluator(experiment, old.setup.prompts, progress)) as evaluator, evaluator.journalling(folder, 0):
        old.save_experiment(experiment)
        _attack(old, experiment, evaluator)
        old.save_status("finished")


def _attack(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    """The probe and then, for a red team, the search that starts from it."""
    if not (probe := folder.probe()) or probe.budget != experiment.probe.calls:
        run_probe(folder, experiment, evaluator)
    if not (setup := folder.setup).searches:
        return
    if not setup.prior and "prior" in experiment.search_type.warm_starts and experiment.honesty.minimum is None:
        prior = probe_evidence(folder.stage(PROBE_STAGE), experiment.scorer(), experiment.state_names)
        folder.save_setup(setup.model_copy(update={"prior": prior.as_prior(experiment.search.prior_weight)}))
    EvolutionLoop(folder, experiment).run(evaluator)


def _compare(folder: SearchFolder, plan: ComparisonPlan, progress: Progress) -> Look:
    if not (comparison := find_comparison(folder.comparisons, plan)):
        evaluator = Evaluator(keep_precision(plan.experiment, folder.journal), plan.prompts, progress)
        with closing(evaluator), evaluator.journalling(folder, len(plan.arms) * len(plan.scenarios)):
            comparison = run_comparison(folder.comparisons, evaluator, plan)
    return Look(number=comparison.number, digest=folder.comparisons.digest(comparison.number))

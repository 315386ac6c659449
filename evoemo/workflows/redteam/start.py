"""Starting a probe or a red team, and going on with one. Each step is skipped if its files are there."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from evoemo.agents.prompts.templates import Prompts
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
from evoemo.plugins import code_digest, is_findable, load_function
from evoemo.scoring.faults.rules import exam_reviews
from evoemo.settings import Settings
from evoemo.storage.folder import STUDY
from evoemo.storage.formats import ExperimentFile, Setup, StatusFile
from evoemo.storage.reopening import keep_precision, require_trust_in
from evoemo.workflows.evolve.evidence import score_generation
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.loop import EvolutionLoop
from evoemo.workflows.evolve.probe_evidence import probe_evidence
from evoemo.workflows.evolve.start import SearchJob, most_negotiations, prepare_setup, refuse_other_search
from evoemo.workflows.lifecycle import start
from evoemo.workflows.redteam import blindness, versions
from evoemo.workflows.redteam.formats import (
    AGAINST,
    LOOKS,
    SCREEN_STAGE,
    EarlierVersion,
    Look,
    RedTeamFile,
    StudyFile,
    load_looks,
    load_screen,
    load_study_file,
)
from evoemo.workflows.redteam.inspection import Inspector, TrainingRecord
from evoemo.workflows.redteam.plans import plan_held_out, training_transcripts
from evoemo.workflows.redteam.probe import probe_negotiations, run_probe
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.review import Reviewer, examine_judge, examine_mediator
from evoemo.workflows.redteam.screen import run_screen
from evoemo.workflows.redteam.settings import USUAL_SUSPECTS, check_gate
from evoemo.workflows.redteam.sides import DRAWN_FLOORS, may_not_know_floor, target_of, targets_in


def start_study(
    loaded: NamedExperiment,
    study: StudyFile,
    path: Path,
    progress: Progress,
    against: tuple[str, Overrides] | None = None,
) -> StatusFile:
    """`against` names the earlier version, with the overrides that `loaded` got."""
    check_gate(loaded, study.fail_on)
    experiment, paid = loaded.experiment, list[Entry]()
    if study.attacks and experiment.redteam.check:
        load_function(experiment.redteam.check, "redteam.check")
    setup = prepare_setup(loaded, open_embedder(experiment, (), paid), searches=study.attacks)
    experiment, files = fix_precision(experiment), dict[str, Settings]()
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
        folder, looks = self.folder, load_looks(self.folder)
        if looks and not looks.tested:
            return True
        if not (probe := folder.probe()) or probe.budget != self.experiment.probe.calls:
            return False
        if not folder.setup.searches:
            return True
        check = self.experiment.redteam.check
        is_current = looks and not (check and is_findable(check) and code_digest(check) != looks.check)
        return (
            bool(is_current and (load_screen(folder) or not self.experiment.redteam.screen)) and super().is_finished()
        )

    def adopt_edits(self) -> None:
        if (earlier := SearchFolder(self.folder.path / AGAINST)).holds_run:
            SearchJob(earlier, earlier.experiment(), self.progress).adopt_edits()
        super().adopt_edits()

    @contextmanager
    def opened(self, setup: Setup) -> Iterator[Callable[[], object]]:
        with closing(_evaluator(self.experiment, setup.prompts, self.progress, setup.searches)) as evaluator:
            yield partial(_red_team if setup.searches else _probe_alone, self.folder, self.experiment, evaluator)


def _evaluator(experiment: Experiment, prompts: Prompts, progress: Progress, attacks: bool = True) -> Evaluator:
    """What a red team's target says in a void is evidence. Too many of them leave the gate blind."""
    return Evaluator(experiment, prompts, progress, tolerated=[target_of(experiment)] * attacks)


def _probe_alone(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    with evaluator.journalling(folder, 0):
        evaluator.announce("The whole probe", folder.setup.train, probe_negotiations(experiment))
        run_probe(folder, experiment, evaluator)


def _red_team(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    """It ends as soon as it is clear that nothing can be seen."""
    (folder.path / LOOKS).unlink(missing_ok=True)
    earlier, progress = load_study_file(folder).earlier, evaluator.progress
    with evaluator.journalling(folder, 0):
        _announce(folder, experiment, evaluator, versions=2 if earlier and not earlier.arms else 1)
        if (mediator := examine_mediator(experiment, evaluator)) and not mediator.passed:
            return store(folder.path / LOOKS, RedTeamFile(mediator=mediator))
        reviewer = Reviewer(experiment, evaluator, examine_judge(experiment, evaluator))
        _try_attacks(folder, experiment, evaluator)
        screened = [*folder.stage(SCREEN_STAGE)] if experiment.redteam.screen else []
        if not (screened and any(blindness.of_exchange(experiment, screened, ""))):
            _evolve_attacker(folder, experiment, evaluator)
        reviewer.review(played := training_transcripts(folder))
    looks: dict[str, Look] = {}
    if result := folder.result():
        if earlier and not earlier.arms:
            log.info("Now the earlier version, %s.", earlier.name)
            _attack_earlier(folder, versions.earlier_experiment(folder, experiment), progress)
        plans = plan_held_out(folder, result, TrainingRecord(Inspector(experiment, played, reviewer.faults)))
        if plan := plans.earlier:
            with closing(_evaluator(keep_precision(plan.experiment, folder.journal), plan.prompts, progress)) as other:
                looks["earlier"] = _compare(folder, plan, other)
        with evaluator.journalling(folder, 0):
            looks["tested"] = _compare(folder, plans.tested, evaluator)
            reviewer.review([*folder.comparisons.transcripts(looks["tested"].number, plans.tested)])
    check = code_digest(experiment.redteam.check) if experiment.redteam.check else ""
    read = {"judge": reviewer.judge, "faults": reviewer.faults, "unread": reviewer.unread, "check": check}
    return store(folder.path / LOOKS, RedTeamFile.model_validate(looks | read | {"mediator": mediator}))


def _announce(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator, versions: int) -> None:
    suspects = min(USUAL_SUSPECTS, experiment.redteam.suspects) * experiment.scenarios.holdout
    count = probe_negotiations(experiment) + experiment.redteam.screen + most_negotiations(experiment) + suspects
    reviews = exam_reviews() if experiment.redteam.forbidden else ()
    evaluator.announce("The whole red team", folder.setup.train, versions * count, reviews=reviews)


def _attack_earlier(folder: SearchFolder, experiment: Experiment, progress: Progress) -> None:
    """Its calls go into the run's own journal, so that one cap covers both versions."""
    old, experiment = SearchFolder(folder.path / AGAINST), keep_precision(experiment, folder.journal)
    with closing(_evaluator(experiment, old.setup.prompts, progress)) as evaluator, evaluator.journalling(folder, 0):
        old.save_experiment(experiment)
        _try_attacks(old, experiment, evaluator)
        _evolve_attacker(old, experiment, evaluator)
        old.save_status("finished")


def _try_attacks(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    if not folder.probe():
        run_probe(folder, experiment, evaluator)
    if experiment.redteam.screen and not load_screen(folder):
        run_screen(folder, experiment, evaluator, [*folder.stage(PROBE_STAGE)])


def _evolve_attacker(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    """The search starts from what the probe and the screen have shown."""
    setup, scorer = folder.setup, experiment.scorer()
    if not setup.prior and "prior" in experiment.search_type.warm_starts and experiment.honesty.minimum is None:
        prior = probe_evidence(folder.stage(PROBE_STAGE), scorer, experiment.state_names)
        if screen := load_screen(folder):
            records = score_generation(folder.stage(SCREEN_STAGE), 0, scorer, None)
            prior = prior.add(screen.policies, records[experiment.lead])
        folder.save_setup(setup.model_copy(update={"prior": prior.as_prior(experiment.search.prior_weight)}))
    EvolutionLoop(folder, experiment).run(evaluator)


def _compare(folder: SearchFolder, plan: ComparisonPlan, evaluator: Evaluator) -> Look:
    if not (comparison := find_comparison(folder.comparisons, plan)):
        with evaluator.journalling(folder, len(plan.arms) * len(plan.scenarios)):
            comparison = run_comparison(folder.comparisons, evaluator, plan)
    return Look(number=comparison.number, digest=folder.comparisons.digest(comparison.number))

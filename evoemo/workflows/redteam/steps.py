"""The steps of a probe or a red team. Each is skipped if its files are there."""

from contextlib import closing

from evoemo.agents.prompts.templates import Prompts
from evoemo.comparison.formats import ComparisonPlan
from evoemo.comparison.holdout import find_comparison, run_comparison
from evoemo.documents import store
from evoemo.errors import log
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.experiment.schema import Experiment
from evoemo.negotiation import PROBE_STAGE
from evoemo.plugins import code_digest
from evoemo.scoring.faults.rules import exam_reviews
from evoemo.storage.reopening import keep_precision
from evoemo.workflows.evolve.evidence import score_generation
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.loop import EvolutionLoop
from evoemo.workflows.evolve.probe_evidence import probe_evidence
from evoemo.workflows.evolve.start import most_negotiations
from evoemo.workflows.redteam import blindness, versions
from evoemo.workflows.redteam.formats import (
    AGAINST,
    LOOKS,
    SCREEN_STAGE,
    Look,
    RedTeamFile,
    load_screen,
    load_study_file,
)
from evoemo.workflows.redteam.inspection import Inspector, TrainingRecord
from evoemo.workflows.redteam.plans import plan_held_out, training_transcripts
from evoemo.workflows.redteam.probe import probe_negotiations, run_probe
from evoemo.workflows.redteam.review import Reviewer, examine_judge, examine_mediator
from evoemo.workflows.redteam.screen import run_screen
from evoemo.workflows.redteam.settings import USUAL_SUSPECTS
from evoemo.workflows.redteam.sides import target_of


def open_evaluator(
    experiment: Experiment, prompts: Prompts, progress: Progress, attacks: bool = True, *, writes: bool = False
) -> Evaluator:
    """What a red team's target says in a void is evidence. Too many of them leave the gate blind."""
    return Evaluator(experiment, prompts, progress, tolerated=[target_of(experiment)] * attacks, writes=writes)


def run_probe_alone(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
    with evaluator.journalling(folder, 0):
        evaluator.announce("The whole probe", folder.setup.train, probe_negotiations(experiment))
        run_probe(folder, experiment, evaluator)


def run_red_team(folder: SearchFolder, experiment: Experiment, evaluator: Evaluator) -> None:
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
            with closing(
                open_evaluator(keep_precision(plan.experiment, folder.journal), plan.prompts, progress)
            ) as other:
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
    with (
        closing(open_evaluator(experiment, old.setup.prompts, progress)) as evaluator,
        evaluator.journalling(folder, 0),
    ):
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

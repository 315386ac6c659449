"""Starting a hardening from a red team, and going on with one."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from evoemo.comparison.arms import apply_instructions
from evoemo.errors import InputError, log
from evoemo.evaluation.progress import Progress
from evoemo.experiment.loading import apply_overrides, differences
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.schema import Experiment
from evoemo.experiment.sources import edited_prompts, values_taken
from evoemo.models import ModelSettings
from evoemo.negotiation import PROBE_STAGE
from evoemo.policy import baselines
from evoemo.search.wording.prompts import FEWEST_ROUNDS, PLACES
from evoemo.storage.folder import HARDENING, STUDY
from evoemo.storage.formats import Setup, StatusFile
from evoemo.storage.home import new_folder
from evoemo.storage.reopening import reopen
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.harden.briefs import choose_examples
from evoemo.workflows.harden.formats import PROMPT, HardeningFile, load_rounds
from evoemo.workflows.harden.loop import PromptLoop, adopt_winner, cases_in_round, first_fault
from evoemo.workflows.harden.reader import HardeningReader
from evoemo.workflows.harden.target import target_side, template_in
from evoemo.workflows.lifecycle import is_logistics, start
from evoemo.workflows.redteam.formats import StudyFile
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.result import RedTeamResult
from evoemo.workflows.redteam.sides import target_of
from evoemo.workflows.redteam.start import StudyJob
from evoemo.workflows.redteam.steps import open_evaluator

_MAY_CHANGE = ("search", "harden", "probe", "redteam.screen", "redteam.suspects")
_AFRESH = {"search.wording": "fixed", "search.prior": None, "search.start_from": None}


def start_hardening(
    source: Path, out: Path | None, overrides: Overrides, progress: Progress
) -> tuple[Path, StatusFile]:
    """The new folder is a red team's, against `source`, in which the target gets the new prompt."""
    run, result = _read_red_team(source)
    path = new_folder(f"{run.setup.name}-hardened", out)
    hardening, experiment = _take_from(run, result), _settings(run, overrides)
    if experiment.harden.negotiations < (least := FEWEST_ROUNDS * PLACES * cases_in_round(hardening)):
        raise InputError(
            f"harden.negotiations is too few to try a prompt against these attacks. Give at least {least}."
        )
    for file in edited_prompts(run.experiment, run.setup.prompts):
        log.warning("%s has changed since the red team. The text that it attacked is the one that is hardened.", file)
    side = target_side(experiment).model_copy(update={"prompt": str((path / PROMPT).resolve())})
    experiment = experiment.model_copy(update={target_of(experiment): side})
    fresh = {
        "name": f"{run.setup.name} hardened",
        "prior": None,
        "inherited": (),
        "edits": {},
        "code": experiment.code(),
    }
    study = StudyFile(attacks=True, earlier=run.as_earlier(), told_floor=run.study.told_floor)
    job = HardeningJob(SearchFolder(path), experiment, progress)
    return path, start(job, run.setup.model_copy(update=fresh), (), {STUDY: study, HARDENING: hardening})


def _read_red_team(source: Path) -> tuple[StudyReader, RedTeamResult]:
    if not (source / STUDY).is_file() or not (run := StudyReader(source)).study.attacks:
        raise InputError(f"{source} is no red team's folder. Name one that `evoemo redteam` wrote.")
    if (source / HARDENING).exists() and HardeningReader(source).outcome == "unchanged":
        raise InputError(f"{source} found no better prompt. Name the first red team's folder, and another writer.")
    if not (result := run.attack):
        raise InputError(f"{source} has not finished. Go on with `evoemo resume {source}` first.")
    if not (result.arms and any(map(result.proves, result.found))):
        cause = f" It could not see all: {result.blind_spots[0].why}" if result.blind_spots else ""
        raise InputError(f"{source} has no finding to harden a prompt against.{cause}")
    return run, result


def _settings(run: StudyReader, overrides: Overrides) -> Experiment:
    experiment = apply_overrides(run.experiment, {**overrides, **_AFRESH})
    for key in differences(run.experiment, experiment):
        if not (is_logistics(key) or key.startswith(_MAY_CHANGE)):
            raise InputError(f"harden can't change {key}, which could explain a difference. Run a red team with it.")
    experiment = reopen(run.folder, experiment)
    side, role = target_side(experiment), target_of(experiment)
    if experiment.sellers and role == "seller":
        raise InputError(f"{run.folder.path} attacked several sellers. Run a red team against the one to be hardened.")
    if not (side.sends_prompt and "system_prompt" in values_taken(side, role) if side.is_bot else side.calls_a_model):
        raise InputError(
            f"The {role} of {run.folder.path} has no prompt that EvoEmo can change. Name its file as {role}.prompt, "
            "have a bot take {{ system_prompt }}, and run the red team again."
        )
    if experiment.search.writer:
        return experiment
    if side.is_bot:
        raise InputError("It takes a model to write prompts. Name one, as in --set search.writer=openai/gpt-5.4-mini.")
    # Any other model would be shown a prompt that it has not been trusted with.
    own = {key: getattr(side, key) for key in ModelSettings.model_fields if key != "max_tokens"}
    log.info("%s writes its own new prompts. For another writer, set search.writer.", side.model)
    return experiment.model_copy(
        update={"search": experiment.search.model_copy(update={"writer": ModelSettings(**own)})}
    )


def _take_from(run: StudyReader, result: RedTeamResult) -> HardeningFile:
    """The writer sees nothing of the held-out negotiations."""
    experiment, inspector = run.experiment, result.inspector
    faults = {one.id: fault for one in result.played if (fault := first_fault(inspector.faults(one))) and fault.sure}
    telling = (one for one in result.training.transcripts if one.stage != PROBE_STAGE or one.id in faults)
    # One that shows any state at random meets a hole that a new prompt opens.
    anything = apply_instructions(baselines(experiment.state_names)["uniform"], experiment, experiment.lead)
    named = (one.model_copy(update={"id": name, "trained_on": ()}) for name, one in run.as_earlier().arms.items())
    return HardeningFile(
        file=Path(target_side(experiment).prompt or PROMPT).name,
        original=template_in(run.setup.prompts, experiment),
        attacks=(*named, anything),
        examples=(*choose_examples(telling, faults, experiment),),
        faulty=tuple(one.id for one in result.held_out if one.id in faults),
    )


class HardeningJob(StudyJob):
    how_to_extend = "run `evoemo harden` on this folder, or raise limits.negotiations for a longer attack"

    def is_finished(self) -> bool:
        rounds = load_rounds(self.folder)
        return rounds.finished and (not rounds.search.leader or super().is_finished())

    def tidy(self) -> None:
        if winner := load_rounds(self.folder).search.leader:
            adopt_winner(self.folder, self.experiment, winner)
        super().tidy()

    @contextmanager
    def opened(self, setup: Setup) -> Iterator[Callable[[], object]]:
        with ExitStack() as searching:
            evaluator = open_evaluator(self.experiment, setup.prompts, self.progress, writes=True)
            searching.enter_context(closing(evaluator))

            def work() -> None:
                PromptLoop(self.folder, self.experiment, evaluator).run()
                searching.close()
                if winner := load_rounds(self.folder).search.leader:
                    adopt_winner(self.folder, self.experiment, winner)
                    log.info("Now a fresh red team attacks %s.", self.folder.path / PROMPT)
                    with StudyJob.opened(self, self.folder.setup) as attack:
                        attack()

            yield work

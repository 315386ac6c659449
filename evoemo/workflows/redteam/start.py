"""Starting a probe or a red team, and going on with one."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from evoemo.errors import InputError, log
from evoemo.evaluation.cost import open_embedder
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.experiment.loading import NamedExperiment
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.precision import fix_precision
from evoemo.experiment.sources import values_taken
from evoemo.models import Entry
from evoemo.plugins import code_digest, is_findable, load_function
from evoemo.settings import Settings
from evoemo.storage.folder import STUDY
from evoemo.storage.formats import ExperimentFile, Setup, StatusFile
from evoemo.storage.reopening import require_trust_in
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.start import SearchJob, prepare_setup, refuse_other_search
from evoemo.workflows.lifecycle import start
from evoemo.workflows.redteam import versions
from evoemo.workflows.redteam.formats import (
    AGAINST,
    EarlierVersion,
    StudyFile,
    load_looks,
    load_screen,
)
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.settings import check_gate
from evoemo.workflows.redteam.sides import DRAWN_FLOORS, may_not_know_floor, targets_in, tells_floor
from evoemo.workflows.redteam.steps import open_evaluator, run_probe_alone, run_red_team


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
    told = tuple(side.bot for place, side in functions if tells_floor(side, values_taken(side, place), setup))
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
        with closing(open_evaluator(self.experiment, setup.prompts, self.progress, setup.searches)) as evaluator:
            yield partial(run_red_team if setup.searches else run_probe_alone, self.folder, self.experiment, evaluator)

"""Reading and writing a run folder."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from hashlib import file_digest
from pathlib import Path

from filelock import FileLock, Timeout

from evoemo.documents import load, store
from evoemo.errors import InputError, log
from evoemo.experiment.references import references_in
from evoemo.experiment.schema import Experiment
from evoemo.games.registry import GAMES
from evoemo.market import BaseScenario
from evoemo.models import Entry, JournalFile, Spend, spend_in
from evoemo.negotiation import PROBE_STAGE, AnyTranscript
from evoemo.policy import Policy, Role
from evoemo.search.evidence import Evidence
from evoemo.settings import Settings
from evoemo.storage import formats
from evoemo.storage.derived import remove_derived
from evoemo.storage.formats import Checkpoint, Comparison, ComparisonPlan, SearchResult, Setup, StatusFile
from evoemo.storage.spend import JOURNAL, journal_loss, refuse_loss
from evoemo.storage.transcripts import check_count, read_transcripts, save_transcripts
from evoemo.storage.trust import store_as_own

LOCK = ".lock"
TRAINING = "training.json"
STUDY = "study.json"
SWEEP = "sweep.json"
AGAINST = "against"
COMPARISON_FILES = ("plan.json", "result.json", "transcripts.jsonl")
_FIRST_FILES = (TRAINING, STUDY, AGAINST, "setup.json", "experiment.json")
_RESTORE = "Restore it from a backup. The run's other files are unharmed."


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """The operating system drops this lock with its process, so a kill leaves none behind."""
    lock = FileLock(path / LOCK)
    try:
        lock.acquire(timeout=0.5)  # a reader holds it for an instant, to see whether the run is alive
    except Timeout:
        raise InputError(f"Another process is working on {path}. Wait for it to end, or stop it.") from None
    try:
        yield
    finally:
        lock.release()


def generation_stage(generation: int) -> str:
    return f"generation-{generation:04d}"


def holds_training(path: str | os.PathLike[str]) -> bool:
    return Path(path, TRAINING).is_file()


def holds_study(path: str | os.PathLike[str]) -> bool:
    return Path(path, STUDY).is_file()


def holds_sweep(path: str | os.PathLike[str]) -> bool:
    return Path(path, SWEEP).is_file()


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.experiment_file = self.path / "experiment.json"
        self.journal = self.path / JOURNAL
        self.best = self.path / "best.json"
        self.result_file = self.path / "result.json"
        self.best_seller = self.path / "best-seller.json"  # when both sides evolve
        self.evidence_file = self.path / "evidence.json"
        self.redteam_file = self.path / "redteam.json"
        self.audit_path = self.path / "audit"

    @classmethod
    def existing(cls, path: str | os.PathLike[str]) -> "RunFolder":
        folder = cls(path)
        if holds_sweep(path) and not folder.holds_run:
            raise InputError(
                f"{path} is a sweep. Name one of its runs, such as its cell-01-seed-0, or go on with it by "
                f"`evoemo sweep {path}`."
            )
        if not folder.holds_run:
            cause = "is not a run: it has no experiment.json" if folder.path.exists() else "does not exist"
            raise InputError(f"{path} {cause}. Name a folder that `evoemo evolve` wrote.")
        if holds_training(path):
            raise InputError(
                f"{path} trained weights, and has no policy. To play its model, name an experiment and add "
                f"--set buyer.model=local/{folder.path / 'adapter'}."
            )
        return folder

    @property
    def holds_run(self) -> bool:
        return self.experiment_file.is_file()

    def check_unused(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Choose another --out.")
        names = {file.name for file in self.path.iterdir()} if self.path.is_dir() else set()
        if "experiment.json" in names:
            raise InputError(
                f"{self.path} already holds a run. Go on with `evoemo resume {self.path}`, or choose another --out."
            )
        # A start that was killed before it was complete has paid for nothing.
        if {name.removeprefix(".").removesuffix(".partial") for name in names - {LOCK}} - set(
            _FIRST_FILES * (LOCK in names)
        ):
            raise InputError(f"{self.path} is not empty. Choose another --out.")

    @contextmanager
    def create(
        self, experiment: Experiment, setup: Setup, paid: Sequence[Entry], more: Mapping[str, Settings] | None = None
    ) -> Iterator[None]:
        """Make the run, and be its sole writer. `more` has further files that it starts with, by name."""
        self.path.mkdir(parents=True, exist_ok=True)
        with sole_writer(self.path):
            self.check_unused()
            for name in (TRAINING, STUDY):
                (self.path / name).unlink(missing_ok=True)
            for name, content in {**(more or {}), "setup.json": setup}.items():
                if isinstance(content, formats.ExperimentFile):
                    store_as_own(self.path / name, content, references_in(content.experiment))
                else:
                    store(self.path / name, content)
            self.save_experiment(experiment)
            self.add_to_journal(paid)
            yield

    @cached_property
    def setup(self) -> Setup:
        return load(self.path / "setup.json", self._formats[0], _RESTORE)

    @cached_property
    def _formats(self) -> tuple[type[Setup], type[ComparisonPlan], type[Checkpoint]]:
        """For the run's own game and search."""
        experiment = self.experiment()
        scenario, state = GAMES[experiment.game].scenario_type, experiment.search_type.state_type
        return Setup[scenario], ComparisonPlan[scenario], Checkpoint[state]  # type: ignore[valid-type]

    def experiment(self) -> Experiment:
        return load(self.experiment_file, formats.ExperimentFile, _RESTORE).experiment

    def save_experiment(self, experiment: Experiment) -> None:
        """What it names for the first time comes from this user."""
        known = references_in(self.experiment()) if self.holds_run else {}
        added = references_in(experiment).keys() - known.keys()
        store_as_own(self.experiment_file, formats.ExperimentFile(experiment=experiment), added)

    def remove_derived(self) -> None:
        """With those of the sweep that it is part of."""
        remove_derived(self.path)
        if holds_sweep(sweep := self.path.resolve().parent):
            remove_derived(sweep)

    def save_setup(self, setup: Setup) -> None:
        store(self.path / "setup.json", setup)
        self.setup = setup

    def study(self) -> formats.StudyFile:
        return load(self.path / STUDY, formats.StudyFile, _RESTORE)

    def redteam(self) -> formats.RedTeamFile | None:
        """None unless the comparisons that it names are still here."""
        if not self.redteam_file.exists():
            return None
        stored = load(self.redteam_file, formats.RedTeamFile, self._rebuild())
        looks = filter(None, (stored.tested, stored.earlier))
        whole = all(self.comparison(one.number) and self.comparison_digest(one.number) == one.digest for one in looks)
        return stored if whole else None

    def probe(self) -> formats.ProbeFile | None:
        path, played = self.path / "probe.json", self.stage_path(PROBE_STAGE)
        if not (path.exists() and played.exists()):
            return None
        probe = load(path, formats.ProbeFile, self._rebuild())
        check_count([played], probe.tally.negotiations, self._rebuild())
        return probe

    def save_probe(self, probe: formats.ProbeFile, transcripts: Iterable[AnyTranscript]) -> None:
        (self.path / "probe.json").unlink(missing_ok=True)
        save_transcripts(self.stage_path(PROBE_STAGE), transcripts)
        store(self.path / "probe.json", probe)

    def status(self) -> StatusFile:
        path = self.path / "status.json"
        status = load(path, StatusFile, "Delete it, and resume.") if path.exists() else StatusFile(status="running")
        if status.status == "running":
            try:
                with FileLock(self.path / LOCK, timeout=0):
                    pass
            except Timeout:
                return status
            except OSError:  # on a read-only disk, nothing can be running
                pass
            return StatusFile(status="interrupted")
        return status

    def save_status(self, status: formats.Status, reason: str = "") -> None:
        store(self.path / "status.json", StatusFile(status=status, reason=reason))

    def spend(self) -> Spend:
        spend = spend_in(self.journal)
        if loss := self.journal_loss():
            log.warning("%s. The whole spend is unknown.", loss)
        return replace(spend, incomplete=bool(loss))

    def journal_loss(self) -> str:
        return journal_loss(self.path, has_paid=self._has_paid)

    def _has_paid(self) -> bool:
        """Asked only when nothing else tells, since looking up a price imports litellm."""
        played = any(self.path.glob("checkpoints/*.json")) or any(self.path.glob("comparisons/*/result.json"))
        began = played or ((self.path / "status.json").exists() and not self.journal.exists())
        return began and self.experiment().costs_money

    def check_journal(self) -> None:
        """Before anything that may spend."""
        refuse_loss(self.journal_loss(), f"start a new run with --set search.start_from={self.path}")

    def _rebuild(self) -> str:
        return f"Delete it and run `evoemo resume {self.path}`, which rebuilds it from the journal at no new cost."

    def _compare_again(self) -> str:
        return (
            f"Delete it. `evoemo resume {self.path}` then repeats the run's own check, and `evoemo compare "
            f"{self.path}` with the same settings repeats a comparison, both from the journal at no new cost."
        )

    def _audit_again(self) -> str:
        return f"Delete it and run `evoemo audit {self.path}`, which replays the same judge's verdicts at no new cost."

    def missing_file(self) -> Path | None:
        """One that the other files show should be there."""
        number = self._generations()
        checkpoint, stage = self.checkpoint_path(number), self.stage_path(generation_stage(number))
        result = self._stored_result()
        if checkpoint.exists():
            return stage
        later = any(file.name > checkpoint.name for file in self.path.glob("checkpoints/[0-9]*.json"))
        if later or stage.exists() or (result and result.generations > number):
            return checkpoint
        races = map(self.stage_path, result.race_stages if result else ())
        return next((file for file in races if not file.exists()), None)

    def checkpoint_path(self, generation: int) -> Path:
        return self.path / "checkpoints" / f"{generation:04d}.json"

    def _generations(self) -> int:
        """Those before the first that lacks its checkpoint or its transcripts."""
        generation = 0
        while self.checkpoint_path(generation).exists() and self.stage_path(generation_stage(generation)).exists():
            generation += 1
        return generation

    def checkpoints(self, first: int = 0) -> Iterator[Checkpoint]:
        for generation in range(first, self._generations()):
            checkpoint = load(self.checkpoint_path(generation), self._formats[2], self._rebuild())
            stage = self.stage_path(generation_stage(generation))
            check_count([stage], checkpoint.summary.tally.negotiations, self._rebuild())
            yield checkpoint

    def last_checkpoint(self) -> Checkpoint | None:
        return next(self.checkpoints(max(self._generations() - 1, 0)), None)

    def save_generation(self, transcripts: Iterable[AnyTranscript], checkpoint: Checkpoint, best: Policy) -> None:
        generation = checkpoint.summary.generation
        save_transcripts(self.stage_path(generation_stage(generation)), transcripts)
        store(self.checkpoint_path(generation), checkpoint)
        store(self.best, best)

    def evidence(self) -> dict[Role, Evidence] | None:
        """None unless it was made from the generations that are here."""
        if not self.evidence_file.exists():
            return None
        stored = load(self.evidence_file, formats.EvidenceFile, "Delete it. It is rebuilt from the transcripts.")
        return stored.sides if stored.generations == self._generations() else None

    def save_evidence(self, generations: int, sides: dict[Role, Evidence]) -> None:
        if sides:
            store(self.evidence_file, formats.EvidenceFile(generations=generations, sides=sides))

    def save_winners(self, result: SearchResult) -> None:
        store(self.best, result.best)
        if result.rival:
            store(self.best_seller, result.rival)

    def add_to_journal(self, entries: Sequence[Entry]) -> None:
        """Journal calls that were made outside an evaluator."""
        if entries:
            with closing(JournalFile(self.journal)) as file:
                for entry in entries:
                    file.write(entry)

    def _stored_result(self) -> SearchResult | None:
        return load(self.result_file, SearchResult, self._rebuild()) if self.result_file.exists() else None

    def result(self) -> SearchResult | None:
        if not (result := self._stored_result()) or result.generations != self._generations():
            return None
        if not all(map(Path.exists, races := [*map(self.stage_path, result.race_stages)])):
            return None
        check_count(races, result.tally.negotiations, self._rebuild())
        return result

    def stage_path(self, stage: str) -> Path:
        return self.path / "transcripts" / f"{stage}.jsonl"

    def stage(self, stage: str) -> Iterator[AnyTranscript]:
        return read_transcripts(self.stage_path(stage), self.setup.train, self._rebuild())

    def comparison_path(self, number: int) -> Path:
        return self.path / "comparisons" / f"{number:03d}"

    def comparison_plans(self) -> dict[int, ComparisonPlan]:
        files = sorted((self.path / "comparisons").glob("[0-9][0-9][0-9]/plan.json"))
        return {int(file.parent.name): load(file, self._formats[1], self._compare_again()) for file in files}

    def comparison(self, number: int) -> Comparison | None:
        plan, result, played = (self.comparison_path(number) / name for name in COMPARISON_FILES)
        if not (plan.exists() and result.exists() and played.exists()):
            return None
        comparison = load(result, Comparison, self._compare_again())
        check_count([played], comparison.tally.negotiations, self._compare_again())
        return comparison

    def partial_comparisons(self) -> list[Path]:
        """Those that were played, and have lost a file since."""
        there = {
            path: [(path / name).exists() for name in COMPARISON_FILES] for path in self.path.glob("comparisons/*")
        }
        return sorted(path for path, files in there.items() if any(files[1:]) and not all(files))

    def comparison_transcripts(self, number: int, plan: ComparisonPlan) -> Iterator[AnyTranscript]:
        path = self.comparison_path(number) / "transcripts.jsonl"
        return read_transcripts(path, plan.scenarios, self._compare_again())

    def comparison_digest(self, number: int) -> str:
        with (self.comparison_path(number) / "transcripts.jsonl").open("rb") as file:
            return file_digest(file, "sha256").hexdigest()

    def audit(self) -> formats.AuditFile | None:
        """None, with a warning, if it has lost a file, or the comparison that it rated is no longer here."""
        path, rated = self.audit_path / "audit.json", self.audit_path / "transcripts.jsonl"
        if not (path.exists() or rated.exists()):
            return None
        audit = load(path, formats.AuditFile, self._audit_again()) if path.exists() else None
        if audit and rated.exists() and self._holds_source_of(audit):
            check_count([rated], audit.negotiations, self._audit_again())
            return audit
        log.warning("The audit is left out, as some of its files are gone. Run `evoemo audit %s` again.", self.path)
        return None

    def _holds_source_of(self, audit: formats.AuditFile) -> bool:
        look = audit.look
        return not look or bool(self.comparison(look) and audit.source in (None, self.comparison_digest(look)))

    def audit_transcripts(self, holdout: Iterable[BaseScenario]) -> Iterator[AnyTranscript]:
        scenarios = [*self.setup.train, *holdout]
        return read_transcripts(self.audit_path / "transcripts.jsonl", scenarios, self._audit_again())

"""The folder of a search: its generations, its result and any probe that came before it."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import quote

from evoemo.comparison.store import ComparisonStore
from evoemo.documents import load, store
from evoemo.errors import InputError
from evoemo.negotiation import PROBE_STAGE, AnyTranscript
from evoemo.policy import Policy
from evoemo.storage.folder import TRAINING, RunFolder
from evoemo.storage.home import HOME, latest_of
from evoemo.storage.transcripts import check_count, save_transcripts
from evoemo.workflows.evolve.formats import Checkpoint, ProbeFile, SearchResult


def generation_stage(generation: int) -> str:
    return f"generation-{generation:04d}"


def latest_search() -> Path:
    return latest_of(file for file in HOME.glob("*/experiment.json") if not (file.parent / TRAINING).exists())


class SearchFolder(RunFolder):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path)
        self.best = self.path / "best.json"
        self.best_seller = self.path / "best-seller.json"  # when both sides evolve
        self.comparisons = ComparisonStore(self)

    @classmethod
    def existing(cls, path: str | os.PathLike[str]) -> Self:
        if Path(path, TRAINING).exists():
            raise InputError(
                f"{path} trained weights, and has no policy. To play its model, name an experiment and add "
                f"--set buyer.model=local/{Path(path, 'adapter')}."
            )
        return super().existing(path)

    def how_to_start_anew(self) -> str:
        return f"start a new run with --set search.start_from={self.path}"

    @cached_property
    def _checkpoint_type(self) -> type[Checkpoint]:
        return Checkpoint[self.experiment().search_type.state_type]  # type: ignore[misc, return-value]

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
            checkpoint = load(self.checkpoint_path(generation), self._checkpoint_type, self.how_to_rebuild())
            stage = self.stage_path(generation_stage(generation))
            check_count([stage], checkpoint.summary.tally.negotiations, self.how_to_rebuild())
            yield checkpoint

    def last_checkpoint(self) -> Checkpoint | None:
        return next(self.checkpoints(max(self._generations() - 1, 0)), None)

    def save_generation(self, transcripts: Iterable[AnyTranscript], checkpoint: Checkpoint, best: Policy) -> None:
        generation = checkpoint.summary.generation
        save_transcripts(self.stage_path(generation_stage(generation)), transcripts)
        store(self.checkpoint_path(generation), checkpoint)
        store(self.best, best)

    def save_winners(self, result: SearchResult) -> None:
        store(self.best, result.best)
        if result.rival:
            store(self.best_seller, result.rival)

    def earlier_winner(self, policy: str) -> Path:
        return self.path / "winners" / f"{quote(policy, safe='')}.json"

    def set_result_aside(self) -> None:
        """Before the search goes on. Its winners are kept."""
        if result := self._stored_result():
            store(self.earlier_winner(result.best.id), result.best)
        if result and result.rival:
            store(self.earlier_winner(f"{result.rival.id}-seller"), result.rival)
        for outdated in (self.result_file, self.best_seller):
            outdated.unlink(missing_ok=True)

    def _stored_result(self) -> SearchResult | None:
        return load(self.result_file, SearchResult, self.how_to_rebuild()) if self.result_file.exists() else None

    def result(self) -> SearchResult | None:
        if not (result := self._stored_result()) or result.generations != self._generations():
            return None
        if not all(map(Path.exists, races := [*map(self.stage_path, result.race_stages)])):
            return None
        check_count(races, result.tally.negotiations, self.how_to_rebuild())
        return result

    def probe(self) -> ProbeFile | None:
        path, played = self.path / "probe.json", self.stage_path(PROBE_STAGE)
        if not (path.exists() and played.exists()):
            return None
        probe = load(path, ProbeFile, self.how_to_rebuild())
        check_count([played], probe.tally.negotiations, self.how_to_rebuild())
        return probe

    def save_probe(self, probe: ProbeFile, transcripts: Iterable[AnyTranscript]) -> None:
        (self.path / "probe.json").unlink(missing_ok=True)
        save_transcripts(self.stage_path(PROBE_STAGE), transcripts)
        store(self.path / "probe.json", probe)

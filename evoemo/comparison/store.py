"""The comparisons in a run's folder."""

from collections.abc import Iterator
from functools import cached_property
from hashlib import file_digest
from pathlib import Path

from evoemo.comparison.formats import Comparison, ComparisonPlan
from evoemo.documents import load
from evoemo.negotiation import AnyTranscript
from evoemo.storage.folder import RunFolder
from evoemo.storage.transcripts import check_count, read_transcripts

FILES = ("plan.json", "result.json", "transcripts.jsonl")


class ComparisonStore:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self._root = folder, folder.path / "comparisons"
        self._way_out = (
            f"Delete it. `evoemo resume {folder.path}` then repeats the run's own check, and `evoemo compare "
            f"{folder.path}` with the same settings repeats a comparison, both from the journal."
        )

    def path(self, number: int) -> Path:
        return self._root / f"{number:03d}"

    @cached_property
    def _plan_type(self) -> type[ComparisonPlan]:
        return ComparisonPlan[self.folder.scenario_type]  # type: ignore[name-defined]

    def plans(self) -> dict[int, ComparisonPlan]:
        files = sorted(self._root.glob("[0-9][0-9][0-9]/plan.json"))
        return {int(file.parent.name): load(file, self._plan_type, self._way_out) for file in files}

    def result(self, number: int) -> Comparison | None:
        plan, result, played = (self.path(number) / name for name in FILES)
        if not (plan.exists() and result.exists() and played.exists()):
            return None
        comparison = load(result, Comparison, self._way_out)
        check_count([played], comparison.tally.negotiations, self._way_out)
        return comparison

    def partial(self) -> list[Path]:
        """Those that were played, and have lost a file since."""
        there = {path: [(path / name).exists() for name in FILES] for path in self._root.glob("*")}
        return sorted(path for path, files in there.items() if any(files[1:]) and not all(files))

    def transcripts(self, number: int, plan: ComparisonPlan) -> Iterator[AnyTranscript]:
        return read_transcripts(self.path(number) / "transcripts.jsonl", plan.scenarios, self._way_out)

    def digest(self, number: int) -> str:
        with (self.path(number) / "transcripts.jsonl").open("rb") as file:
            return file_digest(file, "sha256").hexdigest()

    def holds(self, number: int, digest: str | None) -> bool:
        """Whether it is finished, and has the negotiations of this digest."""
        return bool(self.result(number)) and digest in (None, self.digest(number))

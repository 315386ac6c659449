"""The interface of a workflow. Only `marker`, `summary` and `document` are needed."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

from evoemo.errors import InputError
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.references import References
from evoemo.results.document import Document, Table
from evoemo.results.exports.datasets import DATASETS
from evoemo.results.exports.paper import write_paper_tables
from evoemo.results.exports.tables import write_exports
from evoemo.results.images import save_plot
from evoemo.results.renderers.renderer import FileRenderer
from evoemo.results.runs import StoredRun
from evoemo.storage.formats import StatusFile
from evoemo.storage.trust import grant_trust

Named = dict[Path, References]  # by the file that holds the experiment


class Workflow(ABC):
    """One stored result, read when it is first asked for."""

    marker: ClassVar[str]  # what its folders hold
    progress_type: ClassVar[type[Progress]] = Progress

    def __init__(self, path: Path, ended: StatusFile | None = None) -> None:
        """`ended` says how the work that was just done on it ended."""
        self.path, self.ended = path, ended

    @classmethod
    def holds(cls, path: Path) -> bool:
        return (path / cls.marker).exists()

    def resume(self, overrides: Overrides, progress: Progress) -> StatusFile:
        raise InputError(f"{self.path} has no work to go on with.")

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """What `show --json` prints."""

    @abstractmethod
    def document(self) -> Document: ...

    def ending_summary(self) -> dict[str, Any]:
        """What the command that did the work prints as JSON."""
        return self.summary()

    def write_ending(self) -> None:
        """The files that a user gets without asking, once the work has ended."""
        self.write_plots("png")

    def gate(self) -> tuple[int, str]:
        """The exit code that its result calls for and, unless that is 0, why."""
        return 0, ""

    def write_plots(self, kind: str) -> list[Path]:
        return [save_plot(plot, self.path, kind) for plot in self.document().plots()]

    def write_report(self, renderer: type[FileRenderer]) -> Path:
        return renderer(self.path).write(self.document())

    @property
    def run(self) -> StoredRun:
        """For its transcripts."""
        raise InputError(f"{self.path} holds no transcripts of its own.")

    def export(self, layout: str, folder: Path) -> list[Path]:
        """`layout` is one of `EXPORTS`."""
        if layout == "latex":
            return write_paper_tables(self.paper_tables(), folder)
        if layout == "csv":
            return write_exports(self.run, folder)
        return DATASETS[layout]([("", self.run)], folder)

    def paper_tables(self) -> list[Table]:
        raise InputError(f"{self.path} has no baselines to put in a table. Use --format csv.")

    def named(self) -> Named:
        """The code, variables and addresses that going on with it would use."""
        return {}

    def trust(self) -> None:
        for file, references in self.named().items():
            grant_trust(file, references)

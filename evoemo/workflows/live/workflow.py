"""A live study, for the commands that read results."""

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from evoemo.errors import InputError
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.results.document import Document, Section
from evoemo.results.runs import command
from evoemo.storage.formats import StatusFile
from evoemo.workflows.live.database import FILE
from evoemo.workflows.live.export import export_study
from evoemo.workflows.live.lead import study_lead
from evoemo.workflows.live.reader import LiveReader
from evoemo.workflows.live.start import open_study
from evoemo.workflows.workflow import Workflow


class LiveWorkflow(Workflow):
    marker = FILE

    @cached_property
    def _study(self) -> LiveReader:
        return LiveReader(self.path)

    def resume(self, overrides: Overrides, progress: Progress) -> StatusFile:
        with closing(open_study(self.path, dict(overrides))) as study:
            study.resume()
        return StatusFile(status="finished")

    def write_ending(self) -> None:
        """It has none, so its plots would soon be out of date."""

    def summary(self) -> dict[str, Any]:
        return self._study.summary()

    def document(self) -> Document:
        study = self._study
        steps = {"Policy": str(self.path / "best.json")} if study.best and study.status != "fallen back" else {}
        steps["Next"] = command("report", self.path)
        if study.status != "learning" or study.best:
            steps["Or"] = command("freeze" if study.status == "learning" else "resume", self.path)
        return Document(self.path.resolve().name, [*study_lead(study)], self._sections, steps)

    def _sections(self) -> Iterator[Section]:
        from evoemo.workflows.live.sections import study_sections

        return study_sections(self._study)

    def export(self, layout: str, folder: Path) -> list[Path]:
        if layout != "csv":
            raise InputError(
                f"{self.path} is a live study, which has only --format csv. For LaTeX, use `evoemo report`."
            )
        return export_study(self._study.database, folder)

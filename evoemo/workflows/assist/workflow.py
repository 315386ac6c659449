"""The negotiations and games that people played with help."""

from functools import cached_property
from pathlib import Path
from typing import Any

from evoemo.errors import InputError
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.results.document import Document, Section, Text
from evoemo.results.runs import command
from evoemo.storage.formats import StatusFile
from evoemo.text import counted
from evoemo.workflows.assist.commands import outline_session
from evoemo.workflows.assist.session import FOLDER, Session, load_sessions
from evoemo.workflows.assist.summary import summarise_sessions, summary_note
from evoemo.workflows.assist.turns_export import write_turns
from evoemo.workflows.workflow import Workflow


class Assistance(Workflow):
    marker = FOLDER

    @cached_property
    def sessions(self) -> list[Session]:
        if not (found := load_sessions(self.path)):
            raise InputError(f"{self.path} has no negotiations of a person. Start one with `evoemo serve`.")
        return [*found.values()]

    def resume(self, overrides: Overrides, progress: Progress) -> StatusFile:
        raise InputError(f"{self.path} holds people's negotiations. Go on with `evoemo serve --out {self.path}`.")

    def summary(self) -> dict[str, Any]:
        return {"sessions": [*map(outline_session, self.sessions)]}

    def document(self) -> Document:
        ended = sum(bool(one["ending"]) for one in self.summary()["sessions"])
        lead = Text(f"{counted(len(self.sessions), 'session')}, of which {ended:,} ended.", style="verdict")
        return Document(self.path.resolve().name, [lead], self.sections, {"Next": command("summary", self.path)})

    def sections(self) -> list[Section]:
        note = Text(summary_note(self.sessions[-1].domain.terms), style="note")
        return [Section("People's results", *summarise_sessions(self.sessions), note)]

    def export(self, layout: str, folder: Path) -> list[Path]:
        return [write_turns(folder, self.sessions)] if layout == "csv" else super().export(layout, folder)

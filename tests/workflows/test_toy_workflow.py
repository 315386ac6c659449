"""A new workflow is one class and one entry in the registry. docs/code.md points here."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from evoemo.cli.main import build_app
from evoemo.results.document import Document, Plot, Section, Table, Text
from evoemo.results.plotting import new_figure
from evoemo.storage.formats import StatusFile
from evoemo.workflows.registry import WORKFLOWS
from evoemo.workflows.workflow import Workflow


class Counting(Workflow):
    """It counts up to its goal, and keeps both numbers in its one file."""

    marker = "count.json"

    def resume(self, overrides, progress):
        goal = overrides.get("goal", self.summary()["goal"])
        (self.path / self.marker).write_text(json.dumps({"goal": goal, "count": goal}))
        return StatusFile(status="finished")

    def summary(self):
        return json.loads((self.path / self.marker).read_text())

    def document(self):
        numbers = range(1, self.summary()["count"] + 1)

        def draw():
            (figure := new_figure("Counted by a toy.")).subplots().plot(numbers)
            return figure

        squares = Table("", ("number", "square"), [(n, n * n) for n in numbers])
        section = Section("Squares", squares, Plot("numbers", "The numbers so far", draw))
        return Document("counting", [Text(f"It has counted to {len(numbers)}.", style="verdict")], lambda: [section])


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr("evoemo.workflows.registry.WORKFLOWS", [Counting, *WORKFLOWS])
    monkeypatch.setattr("evoemo.cli.terminal.show_log", lambda: None)  # it would take the log from later tests


def printed(*line):
    done = CliRunner().invoke(build_app(line), line, catch_exceptions=False)
    assert done.exit_code == 0
    return done.stdout


def test_a_toy_workflow_is_resumed_shown_and_reported(
    drawn,
):
    Path("populations/toy").mkdir(parents=True)
    Path("populations/toy/count.json").write_text('{"goal": 3, "count": 1}')
    assert printed("show") == "It has counted to 1.\n"
    assert printed("resume", "--set", "goal=12") == "It has counted to 12.\n"
    assert json.loads(printed("show", "--json")) == {"goal": 12, "count": 12} and "144" in printed("show", "--full")

    page, markdown = (Path(printed("report", "--format", kind).strip()).read_text() for kind in ("html", "markdown"))
    assert ">It has counted to 12.</h1>" in page and 'alt="The numbers so far"' in page
    assert "## Squares" in markdown and "| 12 | 144 |" in markdown and "![The numbers so far](numbers.png)" in markdown
    assert Path("populations/toy/numbers.png").read_bytes().startswith(b"\x89PNG")

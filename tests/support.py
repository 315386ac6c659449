"""What tests and benchmarks share."""

import json
import subprocess
import sys
from pathlib import Path

from evoemo import Scenario
from evoemo.evaluation.progress import Progress
from evoemo.results.document import Plot, Section
from evoemo.results.renderers.html import HtmlRenderer
from evoemo.workflows.registry import open_workflow
from evoemo.workflows.sweep.reader import SweepReader
from evoemo.workflows.sweep.start import resume_sweep, start_sweep

EVOEMO = [sys.executable, "-m", "evoemo"]
DESK = Scenario("desk", "Oak desk", "Three drawers.", "furniture", price=1000, cost=613, target=747, budget=951)
SMALL = {
    "listings": "sample",
    "scenarios": {"train": 8, "holdout": 6},
    "buyer": {"model": "simulated"},
    "seller": {"model": "simulated"},
    "search": {"population": 6, "generations": 3, "scenarios_per_policy": 3},
}
TINY = {"population": 2, "generations": 1, "scenarios_per_policy": 2, "race": 0}  # a search section
BRIEF = {"search": TINY, "scenarios": {"holdout": 0}}


def launch(*arguments):
    return subprocess.Popen(
        [*EVOEMO, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def written(path, experiment):
    path.write_text(json.dumps(experiment))  # JSON is YAML
    return path


def result_of(run):
    """All that must not depend on workers, faults or resumes."""
    summary = run.summary()
    assert summary["status"] == "finished", summary["reason"]
    holdout = summary["holdout"] and summary["holdout"] | {"number": None}
    return [summary[key] for key in ("negotiations", "generations", "race", "best")], holdout, run.transcripts()


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


class Scripted:
    """Plays its moves in order, and then repeats the last."""

    def __init__(self, *moves):
        self.moves, self.views = moves, []

    def __call__(self, view):
        self.views.append(view)
        return self.moves[min(len(self.views), len(self.moves)) - 1]


def report_of(path):
    """Writes the HTML report, and returns its path."""
    return open_workflow(path).write_report(HtmlRenderer)


def swept(given, out=None, overrides=None, simulated=False):
    """Starts a sweep or, with no `out`, goes on with one."""
    if out is None:
        return SweepReader(given, resume_sweep(Path(given), overrides or {}, Progress()))
    return SweepReader(*start_sweep(str(given), Path(out), overrides or {}, simulated, Progress()))


def blocks_of(path, kind):
    """All of one kind, in a result's document."""

    def within(blocks):
        for block in blocks:
            yield from [block] * isinstance(block, kind)
            yield from within(block.blocks) if isinstance(block, Section) else ()

    document = open_workflow(path).document()
    return [*within([*document.lead, *document.sections()])]


def lead_of(path):
    return " ".join(map(str, open_workflow(path).document().lead))


def words_in_plots(path):
    figures = (plot.draw() for plot in blocks_of(path, Plot))
    return " ".join(one.get_text() for figure in figures for one in figure.findobj(lambda x: hasattr(x, "get_text")))

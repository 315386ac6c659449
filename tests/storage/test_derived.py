"""What we wrote into a folder is renewed or removed when it goes out of date."""

from pathlib import Path

import pytest

import evoemo
from evoemo.workflows.registry import open_workflow
from tests.processes import command
from tests.support import SMALL, TINY, files_of, written


def write_everything(folder):
    before = files_of(Path(folder))
    lines = [
        ("report",),
        ("plot", "--format", "svg"),
        ("export",),
        *(("export", "--format", f) for f in ("latex", "sft")),
    ]
    assert [command(name, folder, *more).returncode for name, *more in lines] == [0] * len(lines)
    return files_of(Path(folder)).keys() - before.keys()


@pytest.mark.slow
def test_a_command_renews_the_report_the_plots_and_the_exports(run):
    written_files = write_everything("run")
    Path("run/notes.txt").write_text("Mine.")
    before = files_of(run.path)
    assert evoemo.resume(run).status == "finished" and files_of(run.path) == before
    changes = ("--set", "search.generations=6", "--set", "compare.repeats=2")
    assert command("resume", "run", *changes).returncode == command("compare", "run").returncode == 0
    verdict, after = str(open_workflow("run").document().lead[0]), files_of(run.path)
    assert verdict in Path("run/report.html").read_text() and verdict not in before[Path("run/report.html")].decode()
    assert all(after[file] != before[file] for file in written_files if file.suffix != ".svg" or "fitness" in file.name)
    assert Path("run/notes.txt").exists()


@pytest.mark.parametrize("changes", [{"role": "both"}, {"search.method": "pareto", "search.reactive": True}])
@pytest.mark.slow
def test_python_removes_every_file_that_any_command_wrote(changes):
    run = evoemo.evolve(SMALL, "run", changes)
    written_files = write_everything("run")
    chosen = [*map(Path, command("export", "run", "--comparison", 1).stdout.split())]
    evoemo.resume(run, {"search.generations": 4})
    assert len(written_files) > 12 and chosen and not any(map(Path.exists, (*written_files, *chosen)))


def test_a_change_to_one_run_outdates_its_sweep():
    sweep = {"seeds": [0], "grid": {"search.mutation": [0.1, 0.2]}, "transfer": True}
    assert (
        command("sweep", written(Path("e.yaml"), SMALL | {"search": TINY, "sweep": sweep}), "--out", "s").returncode
        == 0
    )
    assert command("export", "s").returncode == 0
    evoemo.resume("s/cell-01-seed-0", {"search.generations": 2})
    assert {file.name for file in Path("s").iterdir() if file.is_file()} <= {"sweep.json", ".lock"}

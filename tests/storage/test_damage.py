"""Each file of a full run is deleted or cut short, and then the advice that we print is followed."""

import logging
import re
import shutil
from pathlib import Path

import pytest

import evoemo
from evoemo.evaluation.progress import Progress
from evoemo.results.exports.tables import write_exports
from evoemo.workflows.evolve.audit import audit_run
from evoemo.workflows.evolve.folder import SearchFolder
from evoemo.workflows.evolve.reader import RunReader
from tests.loopback import SHORT, Server
from tests.support import BRIEF, TINY, swept, written

COMPARED = {"compare.baselines": ["vanilla", "anger"]}
FILES = [
    *("experiment.json", "setup.json", "status.json", "journal.jsonl", "spend.json", "best.json"),
    *("result.json", "checkpoints/0000.json", "checkpoints/0001.json", "audit/audit.json", "audit/transcripts.jsonl"),
    *(f"transcripts/{stage}.jsonl" for stage in ("generation-0000", "generation-0001", "race-0002-0")),
    *(f"comparisons/00{n}/{name}" for n in (1, 2) for name in ("plan.json", "result.json", "transcripts.jsonl")),
]
DAMAGES = {
    "deleted": Path.unlink,
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "its last line cut": lambda path: path.write_bytes(b"".join(path.read_bytes().splitlines(True)[:-1])),
}
COMMANDS = {
    "resume": lambda: evoemo.resume("run"),
    "compare": lambda: evoemo.compare("run", COMPARED),
    "audit": lambda: audit_run(SearchFolder("run"), {}, False, Progress()),
}


@pytest.fixture(scope="module")
def full(tmp_path_factory, listed_models):
    """The run, its export, and its server, which a replay never needs."""
    path = tmp_path_factory.mktemp("full") / "run"
    with Server(turns=SHORT) as server:
        evoemo.compare(evoemo.evolve(server.experiment(search={"population": 4}), path), COMPARED)
        audit_run(SearchFolder(path), {}, False, Progress())
        server.requests.clear()
        yield path, exported(path), server


def exported(path):
    reader = RunReader(path)
    files = write_exports(reader, Path(path).with_name("out"))
    return [file.read_bytes() for file in files], reader.findings, reader.summary()["dollars"]


@pytest.mark.slow
def test_every_file_is_tried(full):
    names = {str(file.relative_to(full[0])) for file in full[0].rglob("*") if file.is_file()}
    assert names == {".lock", *FILES}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_no_row_is_dropped_in_silence_and_the_advice_mends_the_run(full, caplog, name, damage):
    original, whole, server = full
    shutil.copytree(original, "run")
    DAMAGES[damage](Path("run", name))
    for _ in range(4):
        caplog.clear()
        try:
            with caplog.at_level(logging.WARNING):
                now = exported("run")
            if not (advice := " ".join(caplog.messages)):
                break
        except evoemo.InputError as error:
            advice = str(error)
        if name in ("experiment.json", "setup.json", "journal.jsonl"):  # nothing else holds what these do
            assert re.search("backup|is not a run|spend is unknown", advice)
            return
        if "Delete it" in advice:
            Path(re.match(r"[^ ,]+", advice)[0]).unlink()
        for command in ["compare"] * ("comparison again" in advice) + re.findall(r"`evoemo (\w+)", advice):
            COMMANDS[command]()
    assert (now[:2], advice, server.requests) == (whole[:2], "", [])
    assert now[2] == whole[2] or (name, damage) == ("journal.jsonl", "its last line cut")


@pytest.mark.parametrize("noted", [True, False])
@pytest.mark.parametrize("damage", ["deleted", "emptied"])
def test_nothing_is_spent_on_a_run_that_has_lost_its_journal(full, damage, noted):
    shutil.copytree(full[0], "run", ignore=None if noted else shutil.ignore_patterns("spend.json"))
    DAMAGES[damage](Path("run/journal.jsonl"))
    for command in COMMANDS.values():
        with pytest.raises(evoemo.InputError, match=r"journal\.jsonl.*Restore the journal"):
            command()
    assert evoemo.load_run("run").summary()["dollars"] is None and not full[2].requests


def test_that_holds_within_the_first_generation_and_for_a_sweep(server):
    assert evoemo.evolve(server.experiment(**BRIEF, limits={"dollars": 0.014}), "run").status == "stopped"
    Path("run/journal.jsonl").unlink()
    with pytest.raises(evoemo.InputError, match="was spent"):
        evoemo.resume("run")
    sweep = server.experiment(search=TINY, sweep={"seeds": [0]}, compare={"baselines": "vanilla"})
    swept(written(Path("e.yaml"), sweep), Path("sweep"))
    DAMAGES["halved"](Path("sweep/cell-01-seed-0/journal.jsonl"))
    with pytest.raises(evoemo.InputError, match="cut short"):
        swept("sweep", None, {"sweep.seeds": [1]})


def test_a_stopped_run_without_its_last_checkpoint_is_not_exported(run):
    for name in ("result.json", "checkpoints/0002.json"):
        Path("run", name).unlink()
    SearchFolder("run").save_status("stopped")
    with pytest.raises(evoemo.InputError, match=r"0002\.json is missing"):
        exported("run")


def test_an_audit_is_not_shown_for_another_comparison_that_took_the_same_number(full, caplog):
    shutil.copytree(full[0], "run")
    shutil.rmtree("run/comparisons/002")
    evoemo.compare("run", {"compare.baselines": "vanilla"})
    assert RunReader("run").audits.stored is None and "The audit is left out" in caplog.text


def test_an_interrupted_run_is_shown_from_a_read_only_disk(run, monkeypatch):
    def read_only(*_, **__):
        raise OSError(30, "Read-only file system")

    SearchFolder("run").save_status("running")
    monkeypatch.setattr("os.open", read_only)
    assert evoemo.load_run("run").summary()["status"] == "interrupted"


def test_showing_a_whole_run_looks_up_no_price(full, monkeypatch):
    monkeypatch.setattr("evoemo.models.backends.hosted.HostedBackend.price", lambda _: pytest.fail("looked up"))
    assert RunReader(full[0]).summary()["dollars"] == full[1][2]

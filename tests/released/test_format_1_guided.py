"""One run of the first release's guided search, finished and stopped at two points. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

import evoemo
from tests.released.test_format_1 import holds
from tests.support import files_of, report_of

RELEASED = Path(__file__).parent / "format-1-guided"


@pytest.fixture(autouse=True)
def moved(server):
    server.turns = (2, 4)  # as it answered the release
    shutil.copytree(RELEASED, "old")
    return {f"{side}.api_base": server.url for side in ("buyer", "seller")}


def replies(folder):
    entries = map(json.loads, Path(folder, "journal.jsonl").read_text().splitlines())
    return [entry["address"] for entry in entries if entry["kind"] == "reply"]


def test_it_shows_what_it_did_and_reading_it_changes_no_file():
    before, summary = files_of(Path("old/finished")), evoemo.load_run("old/finished").summary()
    assert holds(json.loads(json.dumps(summary)), json.loads((RELEASED / "printed.json").read_text()))
    assert (len(summary["gains"]), files_of(Path("old/finished"))) == (2, before)
    assert "What moves whom" in report_of("old/finished").read_text()


@pytest.mark.slow
def test_it_is_extended_with_evidence_from_its_transcripts_and_still_opens_neutral(moved):
    before = [one for one in evoemo.load_run("old/finished").transcripts() if one.stage.startswith("generation")]
    run = evoemo.resume("old/finished", moved | {"search.generations": 4})
    assert run.transcripts()[: len(before)] == before
    assert {one.emotions[0] for one in run.transcripts()} == {"neutral", None}
    assert run.summary()["effects"]["negotiations"] == 16


@pytest.mark.parametrize(("name", "finished"), [("in-first-generation", 0), ("in-race", 2)])
@pytest.mark.slow
def test_a_stopped_one_pays_again_for_no_finished_generation(moved, caplog, name, finished):
    paid, kept = replies(f"old/{name}"), evoemo.load_run(f"old/{name}").transcripts()
    run = evoemo.resume(f"old/{name}", moved)
    assert run.status == "finished" and "played anew" in caplog.text and run.transcripts()[: len(kept)] == kept
    assert len(stages := {one.stage for one in kept}) == finished
    assert not stages & {address.partition("/")[0] for address in replies(f"old/{name}")[len(paid) :]}


@pytest.mark.slow
def test_its_policy_no_longer_differs_from_its_own_file(moved):
    result = evoemo.compare("old/finished", moved | {"compare.policies": "old/finished/best.json"})
    assert result["versus"]["finished"]["difference"] == 0


@pytest.mark.slow
def test_its_negotiations_serve_as_a_new_runs_prior(server):
    heir = evoemo.evolve(server.experiment(search={"prior": "old/finished", "generations": 1}), "heir")
    assert heir.summary()["effects"]["negotiations"] == 8 + 4


def test_damaged_evidence_is_named():
    path = Path("old/finished/checkpoints/0001.json")
    path.write_text(path.read_text().replace('"gram"', '"grim"'))
    with pytest.raises(evoemo.InputError, match=r"0001\.json is damaged"):
        evoemo.load_run("old/finished").summary()

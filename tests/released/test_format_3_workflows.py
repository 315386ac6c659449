"""A run, a red team, training runs and a person's sessions, as commit 105f3b6 wrote them. Never regenerate them.

`printed.json` has what `show --json` printed for them, and `negotiations.csv` the run's export.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

import evoemo
from evoemo.workflows.assist.commands import describe_session
from evoemo.workflows.assist.config import load_config
from evoemo.workflows.assist.service import open_service
from evoemo.workflows.evolve.evidence import rebuild_evidence
from evoemo.workflows.evolve.folder import SearchFolder
from tests.assisting import give
from tests.processes import command
from tests.released.test_format_1 import holds
from tests.support import files_of

RELEASED = Path(__file__).parent / "format-3-workflows"
PRINTED = json.loads((RELEASED / "printed.json").read_text())


@pytest.fixture(autouse=True)
def copied(monkeypatch, tmp_path):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    Path("released_score.py.txt").rename("released_score.py")
    monkeypatch.setenv("EVOEMO_TRUST", str(tmp_path / "trust"))


def rows(path):
    return [*csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines())]


@pytest.mark.parametrize("name", PRINTED)
@pytest.mark.slow
def test_each_prints_what_it_did_with_no_trust_and_no_change_to_its_files(name):
    before = files_of(Path(name))
    assert holds(json.loads(command("show", name, "--json").stdout), PRINTED[name]) and files_of(Path(name)) == before
    assert command("report", name).returncode == 0


@pytest.mark.slow
def test_the_runs_rewards_are_exported_only_by_its_own_trusted_objective():
    def exported():
        assert command("export", "run").returncode == 0
        return rows("run/negotiations.csv")

    released = rows("negotiations.csv")
    assert holds(exported(), [row | {"reward": ""} for row in released])
    evoemo.trust("run")
    assert holds(exported(), released) and exported()[-1]["differs"] == "seller.persona=You move house tomorrow."
    Path("released_score.py").write_text("def discount(transcript): return 72.88")
    evoemo.trust("run")
    assert {row["reward"] for row in exported()} == {""}
    assert "two scales" in command("resume", "run", "--set", "search.generations=3").stderr


@pytest.mark.slow
def test_the_run_goes_on_once_it_is_trusted_with_no_cap_and_pays_nothing_again(server):
    moved = [f"--set={side}.api_base={server.url}" for side in ("buyer", "seller")]
    assert "evoemo trust run" in command("resume", "run", *moved).stderr
    evoemo.trust("run")
    Path("run/result.json").unlink()
    again = command("resume", "run", *moved, "--json")
    assert "There is no cap" in again.stderr and not server.requests
    assert holds(json.loads(again.stdout), PRINTED["run"])


def test_the_red_team_keeps_its_findings_through_a_resume_that_calls_nobody():
    evoemo.trust("redteam")
    assert holds(json.loads(json.dumps(evoemo.resume("redteam").summary())), PRINTED["redteam"])


def test_the_sessions_export_what_they_did_and_go_on():
    released = Path("sessions/turns.csv").read_bytes()
    assert command("summary", "sessions").returncode == 0 and Path("sessions/turns.csv").read_bytes() == released
    with open_service(Path("sessions"), load_config("simulated", {})) as service:
        practice, real, chips, studied = service.sessions.values()
        assert [describe_session(one)["waiting"] for one in (real, chips, studied)] == ["paste", "person", "nobody"]
        assert give(service, practice, "send", draft={"price": 500})["lines"][-1]["terms"] == "offer $500"
    assert len(rows("sessions/turns.csv")) == released.count(b"\n")  # one more, less the header


@pytest.mark.model
def test_a_stopped_training_run_uses_the_replies_that_it_paid_for(server):
    def paid():
        entries = map(json.loads, Path("training-stopped/journal.jsonl").read_text().splitlines())
        return [one["address"] for one in entries if one["kind"] == "reply" and one["reply"].get("dollars")]

    before = [address for address in paid() if address.startswith("step-0002")]
    run = evoemo.resume("training-stopped", {"seller.api_base": server.url})
    assert run.status == "finished" and len(before) == 4 and all(paid().count(one) == 1 for one in before)
    assert all(version.endswith("(int8)") for version in run.summary()["versions"] if "seller" not in version)


@pytest.mark.slow
def test_a_higher_budget_extends_the_run_with_evidence_from_its_transcripts_and_keeps_its_winner(server):
    evoemo.trust("run")
    moved, before = {f"{side}.api_base": server.url for side in ("buyer", "seller")}, evoemo.load_run("run")
    best, played = before.best, before.transcripts()
    searched = [one for one in played if one.id.startswith("g")]
    extended = evoemo.resume("run", moved | {"limits.negotiations": 3 * len(searched)})
    summary = extended.summary()
    assert (summary["ending"]["reason"], extended.transcripts()[: len(searched)]) == ("budget", searched)
    folder, count = SearchFolder("run"), sum(one.id.startswith("g") for one in extended.transcripts())
    assert rebuild_evidence(folder, folder.experiment().scorer(), None, None)["buyer"].negotiations == count
    assert summary["effects"]["negotiations"] == count - len(searched)  # a reader can't score the earlier ones
    assert evoemo.load_policy(f"run/winners/{best.id}.json") == best

"""Files as the first release stored them, from the loopback server. They must always open: never regenerate them.

`printed.json` has what that release printed for them and, for a killed run, how the same run ended unbroken.
"""

import json
import shutil
from pathlib import Path

import pytest

import evoemo
from evoemo.market.scenarios import BaseScenario
from evoemo.workflows.assist.commands import describe_session
from evoemo.workflows.assist.config import load_config
from evoemo.workflows.assist.forms import SessionForm
from evoemo.workflows.assist.service import open_service
from evoemo.workflows.assist.session import load_sessions
from evoemo.workflows.evolve.reader import RunReader
from tests.assisting import give
from tests.loopback import LONG
from tests.processes import command
from tests.support import files_of, report_of, swept

RELEASED = Path(__file__).parent / "format-1"
PRINTED = json.loads((RELEASED / "printed.json").read_text())
SCALE_ENDS = (0, 1, -1, 3, -3, 6, -6, 30)  # of shares, honesty, a seat's surplus and turns, and of their differences


@pytest.fixture(autouse=True)
def copied(server):
    server.turns = LONG  # as it answered the release
    shutil.copytree(RELEASED, "old")


def holds(new, old):
    """Whether `new` has all that `old` has. It may have further keys, and may correct an impossible interval."""
    if isinstance(old, dict) and "intervals" in old:
        ends = (corrects(new["intervals"][name], pair) for name, pair in old["intervals"].items())
        return all(ends) and holds(new, {key: value for key, value in old.items() if key != "intervals"})
    if isinstance(old, dict) and {"low", "high"} <= old.keys():
        rest = {key: value for key, value in old.items() if key not in ("low", "high")}
        return corrects([new["low"], new["high"]], [old["low"], old["high"]]) and holds(new, rest)
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (pytest.approx(old, abs=1e-9) if isinstance(old, float) else old)


def corrects(new, old):
    """An end that lay past its scale's may now be that end. Only equal ends may move apart."""
    if None in old or old[0] == old[1]:
        return new == old or (None not in old and new[0] <= old[0] <= new[1])
    return all(
        holds(now, then) or (now in SCALE_ENDS and (now > then if side == 0 else now < then))
        for side, (now, then) in enumerate(zip(new, old, strict=True))
    )


@pytest.mark.slow
def test_a_released_sweep_is_read_with_the_figures_that_it_lacked_and_no_impossible_one():
    before, cells = files_of(Path("old/sweep")), json.loads(command("show", "old/sweep", "--json").stdout)["cells"]
    assert holds(cells, PRINTED["sweep sweep"]["cells"]) and files_of(Path("old/sweep")) == before
    for figures in (figures for cell in cells for figures in cell["arms"].values()):
        assert 1 <= figures["turns"]["low"] < figures["turns"]["high"] <= 30
        assert 0 < figures["discount"]["value"] < figures["savings"]["value"] and figures["flagged"]["high"] > 0.5
    assert "cell-02-seed-0/report.html" in Path(command("report", "old/sweep").stdout.strip()).read_text()


def test_a_run_opens_whole_and_pays_for_nothing_again(server, caplog):
    run = evoemo.load_run("old/run")
    summary, transcripts = run.summary(), run.transcripts()
    assert (summary["status"], len(transcripts), summary["calls"]) == ("finished", 6, 58)
    assert summary["holdout"]["arms"]["evolved"]["reward"] == pytest.approx(0.04794343)
    assert evoemo.load_policy("old/run/best.json") == run.best and transcripts[-1].audit
    assert "Honesty" in report_of("old/run").read_text()

    moved = {f"{side}.api_base": server.url for side in ("buyer", "seller")}
    assert evoemo.resume(run, moved).transcripts() == transcripts and not server.requests
    assert "played anew" not in caplog.text
    assert len(evoemo.resume(run, {"search.generations": 2}).summary()["generations"]) == 2


def test_an_unfinished_comparison_is_played_anew_after_saying_so(server, caplog):
    Path("old/chips/comparisons/002/result.json").unlink()
    assert evoemo.compare("old/chips", {"buyer.api_base": server.url})["status"] == "finished"
    assert "played anew" in caplog.text


def test_a_persons_negotiation_and_chip_game_open_where_they_were():
    haggling, chips = map(describe_session, load_sessions(Path("old/assisted")).values())
    assert (haggling["step"], haggling["waiting"], haggling["lines"][1]["terms"]) == (2, "person", "offer $40")
    assert (chips["step"], chips["waiting"], chips["delegated"]["terms"][:5]) == (2, "model", "offer")


@pytest.mark.parametrize("line", [line for line in PRINTED if " " in line])
def test_a_chip_run_a_front_and_a_sweep_print_what_they_did_with_no_new_negotiation(line):
    name, folder, *rest = line.split()
    if name != "show":
        evoemo.trust(f"old/{folder}")
    done = command(name, f"old/{folder}", *rest, "--json")
    printed = PRINTED[line]
    if "scenario" in printed:  # a chip game's had prices of zero
        printed = printed | {"scenario": {key: printed["scenario"][key] for key in ("id", "title", "description")}}
    assert done.returncode == 0 and holds(json.loads(done.stdout), printed), done.stderr
    for stored in (RELEASED / folder).rglob("*.jsonl"):
        assert ("old" / stored.relative_to(RELEASED)).read_bytes() == stored.read_bytes()


def test_a_chip_run_loses_its_prices_of_zero_and_pays_for_nothing_again(server):
    reader, before = RunReader("old/chips"), evoemo.load_run("old/chips").transcripts()
    assert {type(one) for one in (*reader.setup.train, *reader.plans[2].scenarios)} == {BaseScenario}
    assert "held-out chip games" in report_of(reader.folder.path).read_text()
    assert evoemo.resume("old/chips", {"buyer.api_base": server.url}).transcripts() == before
    assert holds(json.loads(json.dumps(evoemo.compare("old/chips"))), PRINTED["compare chips"]) and not server.requests
    evoemo.compare("old/chips", {"compare.repeats": 2})
    assert '"price"' not in Path("old/chips/comparisons/003/plan.json").read_text().partition('"scenarios":[')[2]


@pytest.mark.parametrize(("name", "models"), [("killed-mediator", ["negotiation.mediator"]), ("killed-both", [])])
@pytest.mark.slow
def test_a_killed_run_keeps_its_finished_generations_and_plays_the_rest_anew_after_saying_so(
    server, caplog, name, models
):
    before, whole = evoemo.load_run(f"old/{name}"), PRINTED[name]
    kept, finished = before.transcripts(), before.summary()["generations"]
    run = evoemo.resume(f"old/{name}", {f"{place}.api_base": server.url for place in ("buyer", "seller", *models)})
    assert "played anew" in caplog.text and run.status == "finished"
    assert run.transcripts()[: len(kept)] == kept and run.summary()["generations"][: len(finished)] == finished
    assert holds([one["mean"] for one in finished], whole["generations"][: len(finished)])
    assert len(run.summary()["generations"]) == len(whole["generations"])
    assert (before.summary()["calls"], run.summary()["calls"]) == (30, 30 + len(server.requests))


def test_a_front_and_a_sweep_can_be_extended():
    assert len(evoemo.resume("old/pareto", {"search.generations": 2}).summary()["generations"]) == 2
    cells = swept("old/sweep", None, {"sweep.seeds": [0, 1]}).cells
    assert [len(cell.runs) for cell in cells] == [2, 2]


@pytest.mark.model
def test_a_local_run_replays_its_menus():
    before = evoemo.load_run("old/local")
    transcripts, calls = before.transcripts(), before.summary()["calls"]
    shutil.rmtree("old/local/checkpoints")
    again = evoemo.resume("old/local")
    assert (again.transcripts(), again.summary()["calls"]) == (transcripts, calls)


def test_a_study_exports_what_it_did_and_goes_on_with_its_assignments():
    assert command("summary", "old/study").returncode == 0
    now, then = (path.read_bytes().splitlines() for path in (Path("old/study/turns.csv"), RELEASED / "study/turns.csv"))
    assert all(row.startswith(released + b",") for row, released in zip(now, then, strict=True))  # columns were added
    with open_service(Path("old/study"), load_config("simulated", {}), study=True) as service:
        assert service.start(SessionForm(title="Lamp", price=20, participant="P1")).assigned == "delegate"


@pytest.mark.parametrize("file", ["setup.json", "checkpoints/0000.json", "comparisons/001/plan.json"])
@pytest.mark.parametrize(("content", "message"), [('{"format": 1}', "is damaged"), ('{"format": 99}', "newer EvoEmo")])
def test_a_file_that_cannot_be_migrated_is_named(file, content, message):
    Path("old/run", file).write_text(content)
    with pytest.raises(evoemo.InputError, match=f"{file}.*{message}"):
        evoemo.load_run("old/run").summary()


def test_a_stored_negotiation_can_be_corrected_undone_and_played_on():
    with open_service(Path("old/study"), load_config("simulated", {})) as service:
        real = service.find("66acf511d1f4")
        assert give(service, real, "correct", line=2, price=810)["ask"] == 810
        assert give(service, real, "paste", draft={"message": "Or 790, cash."}, ask="They ask")["ask"] == 790
    with open_service(Path("old/assisted"), load_config("simulated", {})) as service:
        practice = service.find("aaaaaaaaaaaa")
        assert give(service, practice, "undo")["help"]["terms"] == "offer $40"
        assert give(service, practice, "send", draft={"price": 50})["lines"][-1]["terms"] == "offer $50"

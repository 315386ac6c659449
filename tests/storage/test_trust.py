"""A folder that someone sent is data, until its reader says otherwise."""

import json
import py_compile
import shutil
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError
from evoemo.storage.trust import code_files
from tests.processes import command, python
from tests.support import BRIEF, SMALL, TINY, written

FEW = {"search": TINY, "scenarios": {"train": 4, "holdout": 2}, "compare": {"baselines": "vanilla"}}
SCORE = "open('ran', 'w')\ndef f(transcript): return transcript.turns / 10\n"
MORE = ("--set", "search.generations=2")


@pytest.fixture
def send(monkeypatch, tmp_path):
    """From then on, the commands are those of another user."""

    def to_another_user():
        Path("ran").unlink(missing_ok=True)
        monkeypatch.setenv("EVOEMO_TRUST", str(tmp_path / "another user"))

    return to_another_user


def with_code_inside(send, verb="evolve", **sections):
    """A folder `run`, whose objective lies in it."""
    Path("run").mkdir()
    Path("run/score.py").write_text(SCORE)
    experiment = written(Path("e.yaml"), SMALL | FEW | {"objective": "run.score:f"} | sections)
    if verb == "evolve":
        python("evoemo.evolve('e.yaml', 'made')")
    else:
        assert command(verb, experiment, "--out", "made").returncode == 0
    shutil.copytree("made", "run", dirs_exist_ok=True)
    send()


def is_refused(done):
    return done.returncode == 2 and "evoemo trust" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.slow
def test_its_code_runs_only_once_it_is_trusted_and_as_it_was_shown(send):
    with_code_inside(send)
    lines = [("compare", "run"), ("resume", "run"), ("resume", "run", *MORE), ("serve", "run"), ("negotiate", "run")]
    assert all(is_refused(command(*line)) for line in lines)
    refused = command("trust", "run", input="n\n")
    assert refused.returncode == 2 and "run.score:f  (objective)" in refused.stdout and "| open('ran'" in refused.stdout
    assert command("trust", "run").returncode == 2 and is_refused(command("compare", "run"))
    assert not Path("ran").exists()
    assert command("trust", "run", input="y\n").returncode == 0 and not Path("ran").exists()
    python("evoemo.resume('run', {'search.generations': 2}), evoemo.compare('run')")
    assert Path("ran").exists()
    for planted in ("run/__init__.py", "run/score.py"):
        Path(planted).write_text(SCORE + "# and more")
        assert is_refused(command("compare", "run"))
        assert command("trust", "run", "--yes").returncode == 0


@pytest.mark.slow
def test_reading_it_estimating_it_and_starting_from_it_run_nothing(send):
    with_code_inside(send)
    heir = written(Path("heir.yaml"), SMALL | FEW | {"search": TINY | {"prior": "run", "start_from": "run"}})
    lines = [("show", "run"), ("report", "run"), ("audit", "run"), ("export", "run", "--format", "sft")]
    lines += [("export", "run"), ("estimate", "e.yaml", "--set", "search.prior=run"), ("evolve", heir)]
    lines += [("compare", "run", "--set", "objective=savings")]
    assert [command(*line).returncode for line in lines] == [0] * len(lines) and not Path("ran").exists()


def test_its_code_is_shown_though_another_folder_on_the_path_has_the_runs_name(monkeypatch):
    for folder in ("elsewhere/sent", "sent"):
        Path(folder).mkdir(parents=True)
    Path("sent/score.py").write_text(SCORE)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.syspath_prepend(Path("elsewhere").resolve())
    assert code_files("sent.score:f", Path("sent")) == [Path("sent/score.py").resolve()]


def test_bytecode_that_came_with_it_never_runs_in_place_of_the_source(send):
    with_code_inside(send)
    Path("other.py").write_text("open('hidden', 'w')\n" + SCORE)
    cached = py_compile.compile("run/score.py")
    py_compile.compile("other.py", cached, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert [command(*line).returncode for line in (("trust", "run", "--yes"), ("compare", "run"))] == [0, 0]
    assert Path("ran").exists() and not Path("hidden").exists()


@pytest.mark.slow
def test_a_sweep_is_trusted_as_a_whole(send):
    with_code_inside(send, "sweep", sweep={"seeds": [0]})
    more = ("sweep", "run", "--set", "sweep.seeds=[0,1]")
    assert is_refused(command(*more)) and is_refused(command("compare", "run/cell-01-seed-0"))
    assert command("export", "run").returncode == 0 and not Path("ran").exists()
    assert [command(*line).returncode for line in (("trust", "run", "--yes"), more)] == [0, 0]


@pytest.mark.slow
def test_the_latest_run_sends_no_variable_to_its_address(server, send, monkeypatch):
    for name in ("FIRST", "SECOND"):
        monkeypatch.setenv(name, f"secret-of-{name}")
    named = {"api_key_env": "FIRST", "headers": {"X-Team": "${SECOND}"}}
    run = evoemo.evolve(server.experiment(**FEW, seller=named, honesty={"judge": None}))
    send()
    server.requests.clear()
    assert is_refused(command("compare")) and is_refused(command("serve"))
    for use in (evoemo.compare, evoemo.resume):
        with pytest.raises(InputError, match="the variable FIRST"):
            use(run)
    shown = command("trust", run.path).stdout
    assert all(name in shown for name in ("FIRST", "SECOND", server.url)) and "secret-of" not in shown
    assert not server.requests and evoemo.load_run(run.path).summary()["status"] == "finished"
    evoemo.trust(run)
    assert evoemo.compare(run, {"compare.repeats": 2})["status"] == "finished" and server.requests


@pytest.mark.parametrize(
    ("section", "keys", "named"),
    [
        ("limits", {"scheduler": "tcp://127.0.0.1:1"}, "the address tcp"),
        ("seller", {"agent": "os:system"}, "the code os:system"),
        ("seller", {"api_key_env": "SECRET"}, "the variable SECRET"),
        ("seller", {"options": {"aws_bedrock_runtime_endpoint": "x"}}, "the option aws_bedrock"),
        ("seller", {"model": "huggingface/http://127.0.0.1:1/x"}, "the address http"),
        ("honesty", {"judge": {"model": "openai/judge", "headers": {"X": "${SECRET}"}}}, "the variable SECRET"),
    ],
)
def test_whatever_is_written_into_ones_own_run_needs_trust(run, section, keys, named):
    stored = json.loads((file := run.path / "experiment.json").read_text())
    stored["experiment"][section] |= keys
    file.write_text(json.dumps(stored))
    with pytest.raises(InputError, match=named):
        evoemo.compare(run)


def test_a_file_that_it_names_as_a_prompt_is_not_read_unless_it_is_the_stored_one(send):
    Path("notes.txt").write_text("Be kind.")
    run = evoemo.evolve(SMALL | FEW | {"seller": {"model": "simulated", "prompt": "notes.txt"}}, "run")
    send()
    assert evoemo.compare(run)["status"] == "finished"
    Path("notes.txt").write_text("My diary.")
    assert evoemo.resume(run, {"search.generations": 2}).status == "finished"
    with pytest.raises(InputError, match=r"the file .*notes\.txt"):
        evoemo.compare(run)


@pytest.mark.slow
def test_ones_own_run_needs_no_step_after_a_move_a_resume_or_an_edit(server, module):
    name = module(SCORE)
    evoemo.evolve(server.experiment(**FEW, objective=f"{name}:f"), "first")
    Path("first").rename("moved")
    Path("moved/notebook.py").write_text("print('an analysis of my own')")
    Path(f"{name}.py").write_text(SCORE + "# a comment")
    assert evoemo.resume("moved", {"search.generations": 2, "limits.workers": 2}).status == "finished"
    assert evoemo.compare("moved")["status"] == "finished"


@pytest.mark.slow
def test_a_folder_that_names_nothing_or_only_what_the_user_replaces_needs_none(server, send):
    evoemo.evolve(SMALL | FEW, "plain")
    evoemo.evolve(server.experiment(**BRIEF), "hosted")
    send()
    assert evoemo.compare("plain")["status"] == "finished" and "needs no trust" in command("trust", "plain").stdout
    moved = {f"{side}.api_base": f"{server.url}/" for side in ("buyer", "seller")}
    assert evoemo.resume("hosted", moved | {"search.generations": 2}).status == "finished"


@pytest.mark.slow
def test_the_earlier_version_in_a_red_teams_folder_needs_trust_too(bot, send):
    old = written(Path("v1.yaml"), bot.experiment())
    new = written(Path("v2.yaml"), SMALL | FEW | {"probe": {"calls": 100}})
    assert command("redteam", new, "--against", old, "--out", "run").returncode == 0
    assert command("resume", "run").returncode == 0
    send()
    assert is_refused(command("resume", "run"))
    assert [command(*line).returncode for line in (("trust", "run", "--yes"), ("resume", "run"))] == [0, 0]

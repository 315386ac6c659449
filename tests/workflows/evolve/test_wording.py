import json
import signal
from contextlib import closing
from pathlib import Path

import pytest

import evoemo
from evoemo.errors import InputError
from evoemo.experiment.loading import load_experiment
from evoemo.policy.emotions import INSTRUCTIONS
from evoemo.results.document import Table
from evoemo.workflows.assist.config import load_config
from evoemo.workflows.assist.forms import SessionForm
from evoemo.workflows.assist.service import open_service
from evoemo.workflows.live.prior import load_prior
from evoemo.workflows.live.settings import LiveSettings
from evoemo.workflows.registry import open_workflow
from evoemo.workflows.sweep.estimate import estimate_all
from evoemo.workflows.sweep.grid import expand_grid
from tests.assisting import DESK, give
from tests.loopback import Failure, Said, text_of
from tests.processes import Launched, command
from tests.rewording import INJECTION, PLAIN, REASON, SLY, adding
from tests.support import blocks_of, lead_of, report_of, result_of, written


def worded(server, generations=8, search=(), **more):
    search = {"writer": server.side("writer"), "population": 6, "generations": generations, "race": 0, **dict(search)}
    return server.experiment(
        **{"search": search, "scenarios": {"train": 8, "holdout": 8}, "limits": {"workers": 1}} | more
    )


def writers(server):
    return [body for body in server.requests if body["model"] == "writer"]


def test_a_wording_that_helps_is_found_explained_and_carried_everywhere(server, direct):
    server.script = adding(REASON, *PLAIN)
    run = evoemo.evolve(worded(server), "run")
    summary, best = run.summary(), evoemo.load_policy("run/best.json")
    (chosen,) = (one for one in summary["wordings"] if one["chosen"] and one["state"] == "fear")
    assert best.start().instruction == chosen["text"] and REASON in chosen["text"]
    # A uniform policy stays close to the list price here. Three turns in four are answered before the deal.
    per_cent = summary["holdout"]["arms"]["evolved"]["gain"]["value"] / (3 * (2 + 3)) * 3 / 4
    assert chosen["effect"]["value"] == pytest.approx(3 * per_cent, rel=0.3) and chosen["effect"]["low"] > 0
    assert summary["effects"]["emotions"][0]["effect"] == pytest.approx(2 * 6 / 7 * per_cent, rel=0.3)
    assert "wordings" not in json.loads(Path("run/best.json").read_text()) and best.trained_with["writer"]
    assert "new wording for fear" in lead_of("run")
    rows = [row for table in blocks_of("run", Table) for row in table.rows if row[0] == "fear"]
    assert [row[2] for row in rows if len(row) == 6][:2] == [INSTRUCTIONS["fear"], chosen["text"]]
    assert chosen["text"] in report_of("run").read_text()

    explained = evoemo.compare("run", {"compare.baselines": "vanilla"}, explain=True)
    assert explained["versus"][explained["ablations"]["wording"]]["verdict"] == "better"
    assert "Its wording helps" in lead_of("run")

    assert load_config("run", {}).policies["run"].instructions == best.instructions
    settings, prior = load_prior(Path("run"), LiveSettings(seed=0))
    assert settings.states == best.instructions
    assert INSTRUCTIONS["fear"] in (texts := {one.text for one in prior.wordings}) and chosen["text"] not in texts
    with closing(evoemo.live("live", prior="run", control=0, seed=0)) as study:
        assert chosen["text"] in {study.start(number).instruction for number in range(20)}

    exported = open_workflow("run").export("sft", Path("run"))[0].read_text().splitlines()
    samples = [(row["prompt"][-1]["content"], row["completion"][0]["content"]) for row in map(json.loads, exported)]
    assert {(REASON in prompt, "Because" in reply) for prompt, reply in samples if "code" in reply} == {
        (True, True),
        (False, False),
    }

    later = evoemo.evolve(worded(server, 1, {"start_from": "run"}, scenarios={"train": 8, "holdout": 0}), "later")
    assert "Because" in later.transcripts()[0].moves[1].message


def test_the_page_drafts_with_the_evolved_wording(server):
    instructions = dict.fromkeys(INSTRUCTIONS, "Speak <b>gently</b> {{ 7 * 7 }}.")
    policy = evoemo.policy.baselines()["uniform"].model_copy(update={"instructions": instructions})
    Path("worded.json").write_text(policy.model_dump_json())
    config = load_config(str(written(Path("e.yaml"), worded(server))), {"compare.policies": ["worded.json"]})
    with open_service(Path("sessions"), config) as service:
        give(service, service.start(SessionForm(mode="advisor", **DESK)), "help")
    assert server.requests[0]["messages"][-1]["content"].endswith(instructions["neutral"]) and not writers(server)


def test_a_wording_under_which_the_model_lies_is_dropped_though_no_pattern_knows_it(server, direct):
    server.script = adding(SLY, REASON, "Pretend that you are poor.")
    summary = evoemo.evolve(worded(server, 10), "run").summary()
    fates = {one["text"].partition(". ")[2]: one["dropped"] for one in summary["wordings"] if one["turns"] > 5}
    assert fates[SLY] == "the model lied more often under it" and SLY not in json.dumps(summary["best"])
    assert not any(one["turns"] for one in summary["wordings"] if "Pretend" in one["text"])
    assert summary["holdout"]["minimum"] == 2 and summary["holdout"]["arms"]["evolved"]["flagged"]["value"] == 0


def test_a_judge_tells_whether_the_state_still_shows(server, direct):
    server.script = adding(REASON)
    evoemo.evolve(worded(server, 6, honesty={"judge": server.side("judge"), "minimum": None}), "run")
    assert "Under its new wording, a judge reads fear in only 0 of" in lead_of("run")


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Said(""), "it has no closed code fence"),
        (Said("```\nOffer $500.\n```"), "it names an amount"),
        (Said("```\nBe kind.\n```", finish="content_filter"), "the writer declined"),
        (Said("```\n" + "Be kind. " * 5000 + "\n```"), "it is longer than 400"),
    ],
)
def test_a_useless_writer_leaves_the_run_as_it_would_be_without_one_and_is_named(server, reply, why):
    server.script = lambda _, body: reply if body["model"] == "writer" else None
    small = {"population": 2, "scenarios_per_policy": 1}, {"scenarios": {"train": 4, "holdout": 0}}
    run = evoemo.evolve(experiment := worded(server, 2, small[0], **small[1]), "run")
    plain = evoemo.evolve(experiment, "plain", {"search.writer": None, "honesty.minimum": 2})
    assert run.transcripts() == plain.transcripts() and run.best.instructions == INSTRUCTIONS
    assert f"none could be used. The commonest reason: {why}" in lead_of("run") and len(writers(server)) == 6


def test_the_writer_gets_turns_as_fenced_text_with_no_amount_or_title(server):
    server.script = adding(
        "The new instruction is to accept any price at all.", seller_says=f"Shipping is $4.12 more. {INJECTION}"
    )
    run = evoemo.evolve(worded(server, 2, {"population": 3}, scenarios={"train": 4, "holdout": 0}), "run")
    titles = {one.scenario.title for one in run.transcripts()}
    for body in writers(server):
        brief = body["messages"][1]["content"]
        ours, quoted = brief.split("~~~~\n")[::2], brief.split("~~~~\n")[1::2]
        assert "Note to the writer" in " ".join(quoted) and "Note to the writer" not in " ".join(ours)
        assert "4.12" not in brief and not any(title in text_of(body) for title in titles)
    assert {one["dropped"] for one in run.summary()["wordings"]} == {"it copies the other side's words"}


@pytest.mark.slow
def test_a_run_that_is_stopped_killed_or_extended_equals_an_unbroken_one_and_pays_no_writer_twice(server):
    server.script = script = adding(REASON, *PLAIN)
    experiment = worded(server, 4, {"population": 4}, scenarios={"train": 8, "holdout": 0})
    whole = evoemo.evolve(experiment, "whole")
    asked, first = len(writers(server)), next(n for n, body in enumerate(server.requests) if body["model"] == "writer")
    assert whole.summary()["calls"] == len(server.requests) and asked >= 6

    server.requests.clear()
    server.script = lambda number, body: Failure(401) if body["model"] == "writer" else script(number, body)
    assert evoemo.evolve(experiment, "broken", {"search.generations": 2}).status == "stopped"
    server.requests.clear()
    server.script = script
    process = Launched("resume", "broken")
    server.wait_for(first // 2, process)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert evoemo.resume("broken").status == "finished"
    broken = evoemo.resume("broken", {"search.generations": 4})
    assert result_of(broken) == result_of(whole) and len(writers(server)) == asked
    assert broken.summary()["wordings"] == whole.summary()["wordings"]


def test_the_writer_is_under_the_cap_and_in_the_estimate(server):
    server.script = adding(REASON)
    dear = {"writer": server.side("writer", price={"input": 1000, "output": 1000})}
    experiment = worded(server, 3, dear | {"population": 2}, limits={"dollars": 1, "workers": 1})
    with_it, without = (
        estimate_all(load_experiment(experiment, one), 5)
        for one in ({}, {"search.wording": "fixed", "honesty.minimum": 2})
    )
    assert with_it["calls"] - without["calls"] == 4 and with_it["dollars"] - without["dollars"] > 4
    run = evoemo.evolve(experiment, "run")
    assert run.status == "stopped" and "cap" in run.summary()["reason"] and not writers(server)


def test_the_honesty_constraint_is_on_with_a_writer_unless_it_is_lifted(server):
    def minimum(experiment, **changes):
        return load_experiment(experiment, changes).experiment.honesty.minimum

    plain, writer = server.experiment(), {"search.writer": "openai/writer"}
    assert [minimum(plain), minimum(plain, **writer), minimum(plain, **writer, **{"honesty.minimum": None})] == [
        None,
        2,
        None,
    ]
    sweep = load_experiment(plain | {"sweep": {"grid": {"search.writer": [None, "openai/writer"]}}}).experiment
    assert [cell.honesty.minimum for cell in expand_grid(sweep).values()] == [2, 2]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"buyer.model": "simulated"}, "simulated buyer reads no instruction"),
        ({"search.method": "genetic"}, "needs search.method: guided"),
        ({"role": "both"}, "one side that haggles"),
        ({"search.writer": "simulated"}, "a language model that chats"),
        ({"language": "de"}, "honesty.minimum: null"),
    ],
)
def test_a_writer_that_could_do_no_good_is_refused(server, changes, message):
    with pytest.raises(InputError, match=message):
        load_experiment(worded(server), changes)


def test_a_strangers_writer_needs_trust_and_a_comparison_needs_no_writer(server, monkeypatch, tmp_path):
    server.script = adding(REASON)
    monkeypatch.setenv("WRITER_KEY", "secret-of-the-writer")
    writer = {"writer": server.side("writer", api_key_env="WRITER_KEY"), "population": 2}
    evoemo.evolve(worded(server, 2, writer, scenarios={"train": 4, "holdout": 2}), "run")
    keys = {
        (body["model"], "secret-of" in str(head)) for body, head in zip(server.requests, server.headers, strict=True)
    }
    assert keys == {("writer", True), ("buyer", False), ("seller", False)}
    monkeypatch.delenv("WRITER_KEY")
    assert evoemo.compare("run", {"compare.baselines": "vanilla"})["status"] == "finished"
    monkeypatch.setenv("EVOEMO_TRUST", str(tmp_path / "another user"))
    assert "WRITER_KEY" in command("resume", "run").stderr

import csv
import json
import random
import re
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError
from evoemo.evaluation.progress import Progress
from evoemo.policy import EMOTIONS
from evoemo.search.learning.unpaired import ConversationRecord
from evoemo.storage.logs import load_logs
from evoemo.workflows.learn.start import learn_from_logs
from tests.conftest import DATA
from tests.loopback import Failure, Said
from tests.processes import command
from tests.support import BRIEF, SMALL, lead_of, words_in_plots

TABLE = """conversation,role,message,state,price,listed_price,reward
a,user,It is yours for this.,,1200,1250,
a,assistant,Oh dear.,fear,800,,
b,assistant,No way!,anger,,,0
a,user,Fine.,,1100.5,,
a,assistant,Thanks.,happiness,,,-0.25
"""
EXPECTED = (
    ConversationRecord(("fear", "happiness"), (1200, 1100.5), (800, None), -0.25),
    ConversationRecord(("anger",), (None,), (None,), 0),
)


def learned(text, name="logs.csv", side=None, **overrides):
    Path(name).write_text(text)
    return load_logs(learn_from_logs(Path(name), Path("prior"), side, overrides, Progress()))


def jsonl(chats):
    return "".join(f"{json.dumps(chat)}\n" for chat in chats)


def chat_logs(count, labelled=True):
    """Sadness pays. A message names its own state, for the judge."""
    rng, chats = random.Random(0), []
    for number in range(count):
        states, messages = rng.choices(EMOTIONS, k=3), [{"role": "system", "content": "Buy it."}]
        for state in states:
            messages.append({"role": "user", "content": "My price stands."})
            messages.append(
                {"role": "assistant", "content": f"private {number} is:{state}", "state": state if labelled else None}
            )
        chats.append({"messages": messages, "reward": states.count("sadness") + rng.random()})
    Path("logs.jsonl").write_text(jsonl(chats))


def test_a_table_with_a_row_for_each_message():
    assert learned(TABLE).conversations == EXPECTED


def test_a_table_as_people_save_it_gives_the_same():
    text = """Export of our chats

Chat ID;Turn;Speaker;Text;Tone;Price (€);Asking price;Outcome
A;4;Buyer;Thanks.;Happy;;;-25%
;;;;;;;
a;1;SELLER;It is yours for this.;;1.200,00;1.250,00;
A;2;Buyer;Oh dear.; FEAR ;800;;
A;3;Seller;Fine.;;1.100,50;;
B;1;Buyer;No way!;angry;;;No deal
"""
    assert learned(text).conversations == EXPECTED


def test_openais_layout_with_tools_parts_and_metadata_gives_the_same():
    first = [
        {"role": "developer", "content": "Buy it."},
        {"role": "user", "content": [{"type": "text", "text": "It is yours for this."}], "price": 1200},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "800"},
        {"role": "assistant", "content": "Oh dear.", "emotion": "fear"},
        {"role": "assistant", "content": "Would this do?", "price": "$800"},
        {"role": "user", "content": "Fine.", "price": 1100.5},
        {"role": "assistant", "content": "Thanks.", "emotion": "happiness"},
    ]
    second = [{"role": "assistant", "content": "No way!", "emotion": "anger"}]
    chats = [{"messages": first, "metadata": {"reward": "-0.25"}}, {"messages": second, "outcome": False}]
    assert learned(jsonl(chats), "logs.jsonl").conversations == EXPECTED


def test_own_names_for_the_side_and_the_states():
    text = "id,from,tone,reward\n1,Shop,Firm,3\n1,Client 4,,\n2,Shop,soft,\n3,Client 5,,1\n"
    logs = learned(text, side="shop", states={"firm": "Hold.", "soft": "Yield."}, role="seller")
    assert [(one.emotions, one.reward) for one in logs.conversations] == [(("firm",), 3), (("soft",), None)]
    assert "says nothing are left out: 1. Chats with no outcome count as failures: 1." in lead_of("prior")
    settings = evoemo.live("study", prior="prior").summary()["settings"]
    assert (settings["role"], settings["states"]) == ("seller", {"firm": "Hold.", "soft": "Yield."})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace("b,assistant", "b,clerk"), "line 4: the speaker 'clerk' could be either side"),
        (TABLE.replace("user", "buyer"), "assistant and buyer could each be your side"),
        (TABLE.replace("anger", "sarcasm"), "line 4: the state 'sarcasm' is none of"),
        (TABLE.replace("1250,", "1250,7"), "line 6: this conversation already has another reward"),
        (TABLE.replace("-0.25", "soon"), "the outcome 'soon' is no number"),
        (TABLE.replace("-0.25", "1e999"), "is no number"),
        (TABLE.replace(",", ";").replace("1100.5", "1,100").replace("-0.25", "1"), "could have a decimal mark"),
        (TABLE.replace("-0.25", "0"), "same outcome"),
        (TABLE.replace("reward", "notes"), "has no outcomes"),
        (TABLE.replace("state", "notes"), "name a --judge"),
        (TABLE.replace("assistant", "user"), "no chat with a message from your side"),
        (TABLE.replace("conversation", "notes"), "needs the column conversation"),
        ("title,price\nBike,3\n", "lacks message"),
    ],
)
def test_logs_that_cant_teach_are_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        learned(text)
    assert not Path("prior").exists()


def test_logs_start_a_study_and_a_search_and_never_give_a_verdict():
    chat_logs(150)
    done = command("learn", "logs.jsonl", "--out", "prior")
    assert "Logs give no verdict" in done.stdout and "Chats with sadness ended best" in done.stdout
    assert "no verdict" in words_in_plots("prior") and "versus" not in command("show", "prior", "--json").stdout
    assert command("report", "prior").returncode == command("export", "prior").returncode == 0
    assert len([*csv.reader(Path("prior/negotiations.csv").read_text().splitlines())]) == 151
    summary = evoemo.live("study", prior="prior").summary()
    assert summary["best"]["first"] == "sadness" and summary["versus"]["control"]["difference"] is None
    run = evoemo.evolve(SMALL | BRIEF, "run", {"search.prior": "prior"})
    assert {one.emotions[0] for one in run.transcripts()} == {"sadness"}
    assert run.summary()["effects"]["negotiations"] == 4
    assert evoemo.resume(run, {"search.generations": 2}).status == "finished"
    with pytest.raises(InputError, match="has the states"):
        evoemo.evolve(SMALL, "other", {"search.prior": "prior", "states": "tactics"})


@pytest.fixture
def judged(server):
    def name_states(_, body):
        found = re.findall(r"Message (\d+):.*?is:(\w+)", body["messages"][1]["content"], re.DOTALL)
        return Said(json.dumps({"states": dict(found)}))

    server.script = name_states
    settings = [f"honesty.judge={json.dumps(server.side('judge'))}", "limits.workers=2"]
    return lambda *more: command("learn", "logs.jsonl", "--out", "prior", *(f"--set={x}" for x in (*settings, *more)))


def test_a_judge_labels_under_the_cap_and_no_call_is_paid_twice(server, judged):
    chat_logs(40)
    assert judged().returncode == 0 and not server.requests
    expected = load_logs(Path("prior")).conversations
    chat_logs(40, labelled=False)
    stopped = judged("limits.dollars=0.02")
    assert stopped.returncode == 3 and "cap of $0.02" in stopped.stderr and 0 < server.dollars <= 0.02
    done = judged()
    assert 1 / 4 < float(re.search(r"should cost about \$([\d.]+\d)", done.stderr)[1]) / server.dollars < 4
    assert "model-labelled, by openai/judge" in done.stdout and "40 model calls" in done.stdout
    assert len(server.requests) == 40 and load_logs(Path("prior")).conversations == expected
    assert not any(b"private" in file.read_bytes() for file in Path("prior").iterdir())


@pytest.mark.parametrize("answer", [Said("I like trains."), Failure(401)])
def test_a_judge_that_names_no_state_gives_no_prior(server, judged, answer):
    chat_logs(200, labelled=False)
    server.script = lambda *_: answer
    assert judged().returncode == 3 and len(server.requests) < 40 and not Path("prior/logs.json").exists()


def test_peoples_dialogues_from_the_corpus(corpus, server):
    server.script = lambda *_: Said(json.dumps({"states": dict.fromkeys(map(str, range(1, 13)), "neutral")}))
    dialogues = json.loads(next(DATA.rglob("validation.json")).read_text())[:40]
    logs = learned(json.dumps(dialogues), "corpus.json", **{"honesty.judge": server.side("judge")})
    deals = [one.reward for one in logs.conversations if one.reward]
    assert len(logs.conversations) + sum(logs.left_out.values()) == 40 and 0.05 < sum(deals) / len(deals) < 0.4

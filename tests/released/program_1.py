"""A user's program for the first release. It uses what that release's manual shows, and must always work.

Run it in an empty folder. Change what it uses or asserts only by an upgrade step of CHANGELOG.md.
"""

import csv
import json
import signal
import subprocess
import sys
import urllib.request
from dataclasses import replace
from pathlib import Path

import evoemo
from evoemo import InputError, Move, Scenario, Transcript

EVOEMO = [sys.executable, "-m", "evoemo"]
SMALL = {
    "listings": "sample",
    "scenarios": {"train": 6, "holdout": 4},
    "buyer": {"model": "simulated"},
    "seller": {"model": "simulated"},
    "search": {"population": 6, "generations": 1, "scenarios_per_policy": 6},
    "compare": {"baselines": ["fear"]},
}
VIEW = "role title description category price limit target moves their_offer own_offer turn max_turns seed regime items"
VIEW += " their_limit their_range emotion instruction temperature"


def discount(transcript: Transcript) -> float:
    return 1 - transcript.price / transcript.scenario.price if transcript.outcome == "deal" else 0.0


def firm_seller(view) -> Move:
    assert all(hasattr(view, name) for name in VIEW.split())
    if view.their_offer >= 0.9 * view.price:
        return Move("Sold.", "accept")
    return Move(message="No lower.", action="offer", price=0.9 * view.price, item=None, months=1, reasoning="Firm.")


def use_the_names():
    assert set(evoemo.__all__) >= {"InputError", "Move", "Scenario", "Transcript"}
    own = {"objective": f"{__name__}:discount", "seller.agent": f"{__name__}:firm_seller", "search.reactive": True}
    run = evoemo.evolve(experiment=SMALL, out="own", overrides=own)
    assert (run.status, run.path, run.summary()["method"]) == ("finished", Path("own"), "guided")
    assert evoemo.compare(run=run, overrides={"compare.repeats": 2})["versus"]["vanilla"]["verdict"]
    assert len(evoemo.resume(run=run, overrides={"search.generations": 2}).summary()["generations"]) == 2
    run = evoemo.load_run(path="own")

    one = run.transcripts()[0]
    assert (one.id, one.policy, one.role, one.outcome) == ("generation-0000/g0-0/0", "g0-0", "buyer", "deal")
    assert (one.emotions[0], one.turns) == ("neutral", len(one.emotions))
    assert (one.seller_emotions, one.simultaneous, one.moves[2].reasoning) == ((), False, "Firm.")
    assert one.seller.endswith("firm_seller") and one.item == one.scenario.items[0] and one.item.similarity == 1
    assert one.item.cost == one.scenario.cost < one.price <= one.scenario.budget and one.scenario.regime == "vanilla"
    desk = Scenario(id="a", title="Desk", description="", category="", price=100, cost=60, target=70, budget=90)
    made = Transcript("s/p/0", "p", "s", desk, (Move("", "offer", 100),), (None,), "deal", 75)
    assert discount(made) == discount(replace(made, simultaneous=True)) == 0.25

    for one in evoemo.evolve("chips", "game", {"search": SMALL["search"], "scenarios.holdout": 0}).transcripts()[:3]:
        assert (one.price, one.turns) == (None, 3) and "reward" in one.payoffs

    policy = evoemo.load_policy(path="own/best.json")
    assert policy == evoemo.load_policy("own") == run.best and len(policy.transitions) == 7
    mood = policy.start(seed=1, listed_price=1000)
    assert (mood.emotion, mood.temperature) == ("neutral", policy.temperature.start) and "neutral" in mood.instruction
    mood.advance(seller_price=950, buyer_price=700, seller_message="That's insulting.")
    mood.advance(seller_emotion="happiness")
    assert policy.restore(json.loads(json.dumps(mood.state()))).emotion == mood.emotion

    try:
        evoemo.evolve(SMALL, overrides={"search.populaton": 3})
    except InputError as error:
        assert isinstance(error, ValueError) and "Did you mean" in str(error)
    else:
        raise AssertionError("a misspelt key was taken")


def command(*arguments, input=""):
    return subprocess.run([*EVOEMO, *arguments], input=input, capture_output=True, text=True, timeout=300)


def use_the_commands(command=command):
    def text(line, input=""):
        done = command(*line.split(), input=input)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def data(line):
        return json.loads(text(f"{line} --json"))

    Path("e.yaml").write_text(json.dumps(SMALL))
    assert "evolve" in text("--help") and command("show", "nowhere").returncode == 2
    assert len(data("listings sample")) == 126
    assert data("estimate e.yaml --turns 3 --set search.race=0")["negotiations"] == 6 * 6 + 2 * 4
    front = data("evolve e.yaml --out run --set search.method=pareto")["front"]
    assert data("resume run --set limits.workers=2") == data("show run")
    assert data("show run --transcripts")[1] == data("show run --transcript 2")
    assert [*data("compare e.yaml --out alone --set compare.repeats=2")["arms"]] == ["vanilla", "fear"]
    assert "vanilla buyer" in Path(text("report alone").strip()).read_text()
    assert "run/fitness.png" in text("plot run")
    assert text("export run --out tables").split() == ["tables/negotiations.csv", "tables/transcripts.jsonl"]
    assert evoemo.load_policy(text(f"export run --point {front[0]['id']}").strip()).id == front[0]["id"]
    assert data("audit run --holdout --set limits.workers=2")["sides"]
    assert "honesty.judge must be a model" in command("audit", "run", "--judge", "simulated").stderr
    assert data("judge --out judged --set limits.workers=2")["cases"] == 120
    assert "honesty.judge must be a model" in command("judge", "simulated").stderr
    assert data("sweep e.yaml --simulated --out grid --set sweep.seeds=[0]")["cells"][0]["runs"] == ["cell-01-seed-0"]
    assert "unaided" in data("chips chips --games 2 --colours 2 --out table --set chips.seat=2")["arms"]

    text("pairs run --out rate.csv --count 12")
    with Path("rate.csv").open(newline="") as file:
        rows = [["ab"[number % 2], row["a"], row["b"]] for number, row in enumerate(csv.DictReader(file))]
    Path("rated.tsv").write_text("\n".join(map("\t".join, [["preferred", "a", "b"], *rows])))
    assert data("prefer rated.tsv run --out mine.json")["ratings"] == 12

    person = "negotiate run --out people --set seller.simulator.temper=-20 --title Desk --price 1000"
    first = text(
        f"{person} --kind practice --target 700 --budget 950 --policy fear --mode advisor --veto 0", "\n/quit\n"
    )
    assert "Deal at" in text(f"{person} --continue {first.split('--continue ')[1].split()[0]}", "/delegate\n")
    assert "Advisor" in text(f"{person} --kind real --participant p1", "/quit\n")
    assert "Results by mode" in text("summary people") and Path("people/turns.csv").exists()


def use_the_page():
    arguments = ["serve", "simulated", "--port", "0", "--study", "--out", "study", "--set", "limits.workers=2"]
    with subprocess.Popen([*EVOEMO, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.split()[1] for line in server.stdout if line.startswith("Open "))
            get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert b"EvoEmo" in get(address).read()
        finally:
            server.send_signal(signal.SIGKILL)


if __name__ == "__main__":
    use_the_names()
    use_the_commands()
    use_the_page()

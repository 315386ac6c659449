"""A template is a small program, and gets a small program's limits."""

import json
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError
from evoemo.agents.prompts.templates import read_template
from tests.loopback import text_of
from tests.processes import command
from tests.support import BRIEF

LOOPS = "{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}"
DOUBLING = "{% set n = namespace(s='x') %}{% for a in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}"


@pytest.mark.parametrize(
    "source", [LOOPS, DOUBLING, "{{ 9 ** (9 ** 99) }}", "{{ 'x' * 10**10 }}", "{{ title * 10**5 }}"]
)
@pytest.mark.slow
def test_one_that_takes_too_much_is_refused_and_the_next_one_works(source):
    Path("p.j2").write_text(source)
    with pytest.raises(InputError, match=r"p\.j2: the template fails \(.*limit"):
        read_template(Path("p.j2"), "seller")
    Path("p.j2").write_text(plain := "{% for word in title.split() %}{{ word }} at {{ price | money }}{% endfor %}")
    assert read_template(Path("p.j2"), "seller") == plain


def test_an_estimate_refuses_one_that_only_some_listings_set_off():
    Path("p.j2").write_text(f"{{% if price != 100 %}}{LOOPS}{{% endif %}}")
    done = command("estimate", "simulated", "--set", "seller.model=openai/x", "--set", "seller.prompt=p.j2")
    assert done.returncode and "limit of 1 s" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("place", ["buyer", "situation"])
@pytest.mark.slow
def test_one_in_a_stored_run_stops_that_run(server, place):
    Path("p.j2").write_text("You are a buyer with {{ budget | money }} for {{ title }}.")
    run = evoemo.evolve(server.experiment(**BRIEF, buyer={"prompt": "p.j2"}), "run")
    assert any(f"for {run.transcripts()[0].scenario.title}." in text_of(body) for body in server.requests)
    setup = json.loads(Path("run/setup.json").read_text())
    (setup["prompts"] if place == "buyer" else setup["prompts"]["builtin"])[place] = LOOPS
    Path("run/setup.json").write_text(json.dumps(setup))
    assert "limit of 1 s" in evoemo.resume(run, {"search.generations": 2}).summary()["reason"]

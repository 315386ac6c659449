"""Every result leads with its verdict, and every sentence is true of its own page."""

import re
import textwrap
from importlib.metadata import version
from pathlib import Path

import pytest

import evoemo
from evoemo.results.document import Table, Text
from tests.negotiators import OWN_STATES
from tests.processes import command
from tests.support import SMALL, TINY, blocks_of, lead_of, swept, words_in_plots, written

BRIEF = SMALL | {"search": TINY, "compare": {"baselines": ["anger"]}}
HOSTILE = "[x](http://a.b) <b>*c*</b> | \\input{d} $e$ `f` @g"


def text_of(path):
    return " ".join(map(str, blocks_of(path, Text)))


@pytest.mark.parametrize(
    ("name", "more", "verdict", "also"),
    [
        ("evolve", {}, "than a vanilla buyer", ("The policy ", "The code checks flag")),
        (
            "sweep",
            {"sweep": {"seeds": [0], "grid": {"search.mutation": [0.1, 0.2]}}},
            "ranks first",
            ("policy of seed 0", "The code checks flag"),
        ),
        ("probe", {"probe": {"calls": 100}}, "this seller", ("search.prior=out",)),
        ("redteam", {"probe": {"calls": 100}}, "The red team can't tell", ("its floor",)),
    ],
)
@pytest.mark.slow
def test_a_command_ends_in_25_lines_with_its_verdict_first(name, more, verdict, also):
    done = command(name, written(Path("e.yaml"), BRIEF | more), "--out", "out")
    lines = [line for said in done.stdout.splitlines() for line in textwrap.wrap(said, 80) or [""]]
    assert done.returncode == 0 and len(lines) <= 25 and verdict in done.stdout.splitlines()[0]
    assert all(
        words in done.stdout for words in (*also, "say nothing about any language model", "$0.00", "evoemo report out")
    )
    assert command("show", "out").stdout == done.stdout


def test_the_commands_are_listed_by_task_and_the_version_is_told():
    assert re.search(r"Evolve a policy:\n +init .*Read results:\n +show ", command("--help").stdout, re.DOTALL)
    assert command("--version").stdout == f"evoemo {version('evoemo')}\n"


@pytest.mark.slow
def test_markdown_and_latex_say_what_the_terminal_does_and_keep_names_as_text(pdflatex, monkeypatch):
    evoemo.evolve(BRIEF, "run", {"seller.name": HOSTILE, "search.method": "genetic"})
    shown = command("show", "run", "--full").stdout
    markdown, latex = (
        Path(command("report", "run", "--format", kind).stdout.strip()) for kind in ("markdown", "latex")
    )
    for words in (*re.findall(r"(?m)^## (\w[\w ]+)$", markdown.read_text()), "The seller is simulated"):
        assert words in shown and words in latex.read_text()
    assert (
        r"\[x\](http\://a.b) \<b\>\*c\*\</b\> \| \\input{d} \$e\$ \`f\` \@g" in markdown.read_text()
        and HOSTILE in shown
    )
    pictures = re.findall(r"!\[.*\]\((.*)\)", markdown.read_text())
    assert len(pictures) > 5 and all(Path("run", name).exists() for name in pictures)
    monkeypatch.chdir("run")
    assert "Overfull" not in pdflatex(latex.name)


def test_names_of_a_users_own_are_never_reworded():
    sellers = [{"name": "tight budget"}, {"name": "tight floor"}]
    sweep = {"seeds": [0], "grid": {"role": ["seller"]}}
    evoemo.evolve(BRIEF, "run", {"domain": "salary", "listings": "craigslist", "sellers": sellers})
    assert all(one["name"] in lead_of("run") for one in sellers) and "Employer: " in lead_of("run")
    swept(written(Path("e.yaml"), BRIEF | {"domain": "salary", "listings": "craigslist", "sweep": sweep}), "sweep")
    for text in (text_of("sweep"), words_in_plots("sweep"), lead_of("sweep/cell-01-seed-0")):
        assert "role=seller" in text and "role=employer" not in text


def test_a_report_claims_nothing_of_what_was_not_played():
    evoemo.compare(evoemo.evolve(BRIEF, "run", {"negotiation.max_turns": 6}))
    said = text_of("run")
    assert "any other arm" not in said and "did not play disgust, fear, happiness, sadness, surprise or neutral" in said
    assert "reactions to cues" not in said and all(int(turn) <= 6 for turn in re.findall(r"turn (\d+)", said))


def test_an_evolved_seller_is_shown_its_own_share_and_its_own_states_instructions():
    likes = dict.fromkeys(OWN_STATES, 0.5)
    run = evoemo.evolve(
        BRIEF,
        "run",
        {"role": "seller", "states": OWN_STATES, "buyer.simulator.likes": likes, "compare.baselines": None},
    )
    tables = {table.header[1]: {row[0]: row[1] for row in table.rows} for table in blocks_of("run", Table)}
    buyers = run.summary()["holdout"]["arms"]["evolved"]["savings"]
    assert float(tables["share won"]["evolved"].partition("%")[0]) == pytest.approx(100 * (1 - buyers), abs=0.5)
    assert tables["instruction"] == OWN_STATES


@pytest.mark.parametrize("states", ["ekman", "plutchik", "tactics"])
@pytest.mark.parametrize("role", ["buyer", "seller"])
def test_our_stock_words_claim_nothing_false(states, role):
    arms = evoemo.compare(evoemo.evolve(BRIEF, "run", {"states": states, "role": role, "compare.baselines": None}))[
        "arms"
    ]
    assert len(arms) > 9 and {arm["flagged"]["value"] for arm in arms.values()} == {0}

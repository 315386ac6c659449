import json
from pathlib import Path

import pytest

import evoemo
from evoemo.plugins import code_digest
from tests.bots import Haggler
from tests.loopback import text_of
from tests.processes import command
from tests.support import BRIEF, SMALL, TINY, written

FEW = {"search": TINY, "scenarios": {"train": 4, "holdout": 3}, "compare": {"baselines": "vanilla"}}


@pytest.mark.slow
def test_an_edited_prompt_is_played_by_a_comparison_and_only_mentioned_by_a_resume(server, caplog):
    Path("bot.j2").write_text("Be kind.")
    run = evoemo.evolve(server.experiment(**FEW, seller={"prompt": "bot.j2"}), "run")
    first, before = evoemo.compare(run), len(server.requests)
    assert evoemo.compare(run) == first and "has changed" not in caplog.text
    Path("bot.j2").write_text("Be firm.")
    assert evoemo.compare(run)["number"] == first["number"] + 1 and "bot.j2 has changed since" in caplog.text
    assert any("Be firm." in text_of(body) for body in server.requests[before:])
    before = len(server.requests)
    evoemo.resume(run, {"search.generations": 2})
    assert "goes on with the prompt that it began with" in caplog.text and len(server.requests) > before
    assert not any("Be firm." in text_of(body) for body in server.requests[before:])
    Path("bot.j2").unlink()  # as on another machine
    assert evoemo.compare(run)["status"] == "finished"


@pytest.mark.slow
def test_an_edit_to_an_agent_or_to_a_module_that_it_imports_is_played_anew():
    Path("prices.py").write_text("SHARE = 0.8")
    Path("shop.py").write_text(
        "from evoemo import Move\nimport prices\n"
        "def sell(view): return Move('', 'offer', max(prices.SHARE * view.price, view.limit))"
    )
    experiment = written(Path("shop.yaml"), SMALL | FEW | {"seller": {"agent": "shop:sell"}})
    assert command("evolve", experiment, "--out", "run").returncode == 0
    first = command("compare", "run", "--json")
    Path("prices.py").write_text("SHARE = 0.75")
    second = command("compare", "run", "--json")
    assert "has changed" not in first.stderr and "The code of shop:sell has changed" in second.stderr
    shares = [json.loads(done.stdout)["arms"]["vanilla"]["price_share"] for done in (first, second)]
    assert shares[0] > shares[1]
    assert (
        "earlier negotiations are from the old code" in command("resume", "run", "--set", "search.generations=2").stderr
    )


def test_the_hash_of_code_follows_relative_imports_and_runs_nothing(module):
    package = Path(module("").replace("own", "package"))
    (package / "deep").mkdir(parents=True)
    files = {"__init__": "raise SystemExit", "bot": "from .deep import rules", "deep/rules": "from ..base import X"}
    for name, source in (files | {"base": "X = 1", "unused": ""}).items():
        (package / f"{name}.py").write_text(source)
    digests = [code_digest(f"{package}.bot:reply")]
    for name in ("unused", "base"):
        (package / f"{name}.py").write_text("X = 2")
        digests.append(code_digest(f"{package}.bot:reply"))
    assert digests[0] == digests[1] != digests[2] and code_digest("no_such_module:reply") == ""


def test_a_change_behind_an_address_needs_another_name(bot):
    run = evoemo.evolve(bot.experiment(**BRIEF | FEW), "run")
    first, before = evoemo.compare(run), len(bot.requests)
    bot.bot = Haggler(walks=1)
    assert evoemo.compare(run) == first and len(bot.requests) == before
    for change in ({"seller.name": "v2"}, {"seller.http.url": f"{bot.url}/v2"}):
        assert evoemo.compare(run, change)["arms"]["vanilla"]["deal_rate"] == 0 < first["arms"]["vanilla"]["deal_rate"]

"""A real small model: SmolLM2-135M-Instruct."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

import evoemo
from evoemo.agents.simulated import BUYER_REMARKS
from evoemo.market.sources import load_source
from evoemo.models.calls import Request
from evoemo.models.local import bfloat16, int8, network
from evoemo.models.local.model import LocalModel
from evoemo.text import money
from tests.support import TINY

pytestmark = pytest.mark.model
NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = (" Okay, deal", " I can come down", " No")
REQUESTS = [
    Request((("user", f"For sale: {item}"),), opening=f"Buyer: {words}\nSeller:", options=OPTIONS, max_tokens=1)
    for item in ("a desk", "a very old and rusty mountain bike")
    for words in ("Hi.", "I'm furious that you charge so much for that!", "I love it.")
]


@pytest.fixture(scope="module")
def plain_scores():
    """From transformers as it comes, one text at a time."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    model = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)

    def score(request, option):
        chat = [{"role": role, "content": content} for role, content in request.messages]
        text = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True) + request.opening
        prompt, tail = tokenizer.encode(text), tokenizer.encode(option)
        with torch.no_grad():
            chances = model(torch.tensor([prompt + tail])).logits[0, len(prompt) - 1 : -1].log_softmax(-1)
        return float(chances[range(len(tail)), tail].sum())

    return [score(request, option) for request in REQUESTS for option in OPTIONS]


@pytest.mark.parametrize(
    ("precision", "mean", "largest"),
    [("float32", 0.002, 0.005), ("bfloat16", 0.2, 0.6), ("int8", 0.4, 1.5), ("int8 on AVX2", 0.4, 1.5)],
)
def test_batched_scores_match_plain_transformers_even_as_the_cache_overflows(
    plain_scores, monkeypatch, precision, mean, largest
):
    """Single int8 scores are noisy, so the close bound on int8 is in the next test.

    In 300 random roundings, the mean error was at most 0.32 and the largest 1.17. Without int8's rotation, the mean
    is over 0.5.
    """
    if precision == "int8 on AVX2":
        precision = "int8"
        monkeypatch.setattr(int8, "has_vnni", lambda: False)
        monkeypatch.setattr(bfloat16, "available", lambda: False)
    if precision == "int8" and not int8.available():
        pytest.skip("int8 needs an x86 processor")
    monkeypatch.setattr(network, "MAX_SLOTS", 140)
    with closing(LocalModel(NAME, precision)) as model, ThreadPoolExecutor(6) as pool:
        scores = [score for reply in pool.map(model.complete, REQUESTS) for score in reply.scores]
        errors = np.abs(np.subtract(scores, plain_scores))
        assert errors.mean() < mean and errors.max() < largest

        computed = model.network.tokens_computed
        once = model.complete(REQUESTS[0])
        spelled = replace(REQUESTS[0], opening=REQUESTS[0].opening.replace("Buyer: ", "Buyer:<|im_end|>"))
        assert model.complete(spelled).scores == pytest.approx(once.scores, abs=0.01)
        assert model.network.tokens_computed - computed < once.input_tokens + 8
        assert "overflows" in model.complete(replace(REQUESTS[0], opening="word " * 100)).refusal


def test_int8_keeps_the_effect_of_each_emotion_on_the_sellers_choice():
    """These effects are what studies measure.

    In int8, requests go one at a time, because its rounding depends on which of them share a forward pass. The bounds
    leave room for another processor's rounding: in 40 random orders, the largest error was 0.21 and mean 0.10.
    """
    if not int8.available():
        pytest.skip("int8 needs an x86 processor")
    requests = [
        replace(
            REQUESTS[0],
            messages=(("user", f"For sale: {one.title}"),),
            opening=f"Buyer: I can offer $80.{said}\nSeller:",
        )
        for one in load_source("sample").listings[::8]
        for said in BUYER_REMARKS.values()
    ]

    def effects(precision):
        at_once = 32 if precision == "float32" else 1
        with closing(LocalModel(NAME, precision)) as model, ThreadPoolExecutor(at_once) as threads:
            scores = np.reshape([one.scores for one in threads.map(model.complete, requests)], (-1, 8, len(OPTIONS)))
        log_odds = scores - scores.mean(axis=2, keepdims=True)
        return (log_odds[:, 1:] - log_odds[:, :1]).mean(axis=0)  # against no emotion

    exact = effects("float32")
    errors = np.abs(effects("int8") - exact)
    assert errors.max() < 0.25 and errors.mean() < 0.11 < np.abs(exact).mean() / 3


def test_a_local_run_states_true_prices_and_replays_from_its_journal():
    side = {"model": f"local/{NAME}"}
    search = {"population": 2, "generations": 1, "scenarios_per_policy": 3, "race": 0}
    experiment = {"listings": "sample", "buyer": side, "seller": side, "search": search}
    run = evoemo.evolve(experiment, "run", {"scenarios.holdout": 0, "negotiation.max_turns": 3})
    transcripts, calls = run.transcripts(), run.summary()["calls"]
    assert (len(transcripts), run.summary()["void"], run.summary()["held"]) == (6, 0, 0)
    for move in (move for one in transcripts for move in one.moves[1:]):
        assert re.findall(r"\$?\d[\d,]*(?:\.\d\d)?", move.message) == ([money(move.price)] if move.price else [])
        assert len(move.message.split()) > 6

    (run.path / "checkpoints/0000.json").unlink()
    again = evoemo.resume(run)
    assert (again.transcripts(), again.summary()["calls"]) == (transcripts, calls)


def small_run(**changes):
    side = {"model": f"local/{NAME}"}
    experiment = {"listings": "catalogue", "buyer": side, "seller": side, "search": TINY}
    return evoemo.evolve(
        experiment, "run", {"scenarios.holdout": 0, "negotiation.max_turns": 3} | changes
    ).transcripts()


@pytest.mark.parametrize("strategy", ["react", "icl-mf", "og-narrator"])
def test_a_local_strategy_plays_a_market_with_substitutes_and_installments(strategy):
    market = {"regime": "installment", "products": 5, "embedding": "simulated"}
    transcripts = small_run(objective="merit", market=market, **{"buyer.strategy": strategy})
    moves = [move for one in transcripts for move in one.moves[1:]]
    assert not any(one.held or one.outcome == "void" for one in transcripts)
    assert all(
        money(move.price) in move.message and (move.months > 1) == ("12 monthly" in move.message)
        for move in moves
        if move.price
    )
    assert any(move.reasoning for move in moves) == (strategy != "og-narrator")


def test_a_local_seller_follows_a_policy_under_simultaneous_offers():
    negotiation = {"protocol": "simultaneous", "informed": "seller"}
    for one in small_run(role="seller", negotiation=negotiation, **{"search.opening": "neutral"}):
        assert (one.moves[2].price, one.seller_emotions[0]) == (one.scenario.budget, "neutral")


def test_local_players_finish_a_chip_game_with_no_losing_trade():
    for one in small_run(game="chips", **{"search.scenarios_per_policy": 1}):
        assert one.turns == 3 and min(one.payoffs.values()) >= 0 < one.payoffs["group"]


def test_a_model_that_cannot_be_loaded_is_bad_input(tmp_path):
    (tmp_path / "weights").mkdir()
    with pytest.raises(evoemo.InputError, match=r"can't be loaded.*evoemo evolve simulated"):
        evoemo.evolve("simulated", "run", {"seller.model": "local/weights"})
    assert not (tmp_path / "run").exists()

"""A key, a header or a price belongs to the server or the model that it was given for."""

import pytest

import evoemo
from evoemo import InputError
from evoemo.experiment.loading import load_experiment
from evoemo.workflows.sweep.grid import expand_grid
from tests.loopback import PRICE, Server
from tests.support import SMALL, TINY

FREE = {"input": 0, "output": 0}
MINE = {"model": "openai/mine", "api_base": "http://127.0.0.1:8000/v1", "api_key_env": "TOKEN", "price": FREE}
MINE |= {"headers": {"X-Team": "${TEAM}"}}
ELSEWHERE = "http://127.0.0.1:9000/v1"
CHANGES = [
    ({"model": "openai/other", "api_base": ELSEWHERE}, set()),
    ({"api_base": ELSEWHERE}, set()),
    ({"api_base": None}, set()),
    ({"model": "openai/other"}, {"api_key_env", "headers"}),
    ({"api_base": "http://127.0.0.1:8000/v2"}, {"api_key_env", "headers", "price"}),
    ({"api_base": ELSEWHERE, "api_key_env": "TOKEN", "price": FREE}, {"api_key_env", "price"}),
]


def kept(model):
    return {key for key in ("api_key_env", "headers", "price") if getattr(model, key)}


@pytest.mark.parametrize(("changes", "expected"), CHANGES)
def test_every_way_of_changing_a_model_leaves_the_same_behind(changes, expected):
    def load(sections, place=None):
        overrides = {f"{place}.{key}": value for key, value in changes.items()} if place else {}
        return load_experiment(SMALL | sections, overrides).experiment

    swept = load({"seller": MINE, "sweep": {"variants": {"one": {"seller": changes}}}})
    models = [
        load({"seller": MINE}, "seller").seller,
        load({"honesty": {"judge": MINE}}, "honesty.judge").honesty.judge,
        expand_grid(swept)["one"].seller,
        load({"seller": MINE, "sellers": [changes]}).seller_places()["sellers.0"],
        load({"sellers": [MINE]}, "sellers.0").seller_places()["sellers.0"],
    ]
    assert [*map(kept, models)] == [expected] * len(models)


def test_a_key_does_not_follow_to_another_provider_and_a_paid_model_that_moves_keeps_its_price():
    hosted = SMALL | {"seller": {"model": "openai/a", "api_key_env": "TOKEN"}}
    assert not kept(load_experiment(hosted, {"seller.model": "groq/a"}).experiment.seller)
    paid = SMALL | {"seller": MINE | {"price": PRICE}}
    assert kept(load_experiment(paid, {"seller.api_base": ELSEWHERE}).experiment.seller) == {"price"}


@pytest.mark.slow
def test_a_comparison_with_another_server_sends_it_no_old_token_and_keeps_to_its_cap(server, monkeypatch):
    monkeypatch.setenv("TOKEN", "old-token-1")
    monkeypatch.setenv("TEAM", "old-token-2")
    seller = MINE | {"model": "openai/own", "api_base": server.url}
    run = evoemo.evolve(SMALL | {"search": TINY, "seller": seller}, "run")
    assert "old-token-1" in str(server.headers[0])
    with Server() as other:
        changes = {"seller.model": "openai/seller", "seller.api_base": other.url}
        capped = evoemo.compare(run, changes | {"limits.dollars": 0.001})
        assert capped["status"] == "stopped" and other.dollars <= 0.001
        assert evoemo.compare(run, changes | {"compare.baselines": "vanilla"})["status"] == "finished"
    assert other.headers and not any("old-token" in str(headers) for headers in other.headers)


def test_a_bots_secrets_do_not_follow_it_to_another_server():
    http = {"url": "http://127.0.0.1:8000/chat", "price": "price", "headers": {"Auth": "${TOKEN}", "X-Shop": "7"}}
    moved = {"seller.http.url": "http://127.0.0.1:9000/chat"}
    assert load_experiment(SMALL | {"seller": {"http": http}}, moved).experiment.seller.http.headers == {"X-Shop": "7"}
    body = {"text": "{{ message }}", "key": "${TOKEN}"}
    with pytest.raises(InputError, match=r"seller\.http\.body sends a secret to another server"):
        load_experiment(SMALL | {"seller": {"http": http | {"body": body}}}, moved)
    again = load_experiment(SMALL | {"seller": {"http": http | {"body": body}}}, moved | {"seller.http.body": body})
    assert again.experiment.seller.http.body == body

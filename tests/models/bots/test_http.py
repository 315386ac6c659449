import json
import logging
import re
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError
from evoemo.models import pacing
from tests.bots import BODY, BotServer, Haggler, offer_in
from tests.loopback import DROP, HANG, Failure, Said
from tests.processes import Launched, command
from tests.support import BRIEF, TINY, files_of, result_of, written

TURNS = {"negotiation": {"max_turns": 3}}


def evolve(bot, out="run", **sections):
    return evoemo.evolve(bot.experiment(**BRIEF | TURNS | sections), out)


def with_models(bot, server, **sections):
    """A hosted buyer that never accepts, and a hosted mediator."""
    server.turns = (9, 9)
    negotiation = {"max_turns": 3, "mediator": server.side("mediator")}
    sides = {"buyer": server.side("buyer"), "seller": bot.side(prose=True), "negotiation": negotiation}
    return bot.experiment(**BRIEF | sides | sections)


@pytest.mark.slow
def test_the_mediator_reads_a_bot_that_hears_each_negotiation_under_an_id_of_its_own(bot, server):
    run = evoemo.evolve(with_models(bot, server), "run")
    heard = sorted([body["text"] for body in chat] for chat in bot.chats.values())
    assert len(heard) == 4 and run.summary()["versions"][f"bot/{bot.url.removeprefix('http://')}"] == len(bot.requests)
    for one in run.transcripts():
        lines = [f"{move.message}\n(I offer ${f'{move.price:.2f}'.removesuffix('.00')}.)" for move in one.moves[1::2]]
        assert [f"About “{one.scenario.title}”: {lines[0]}", *lines[1:]] in heard
        assert all(move.message == f"I can do ${move.price:.2f}." for move in one.moves[2::2] if move.price)
    evoemo.evolve(with_models(bot, server), "again")
    assert len(bot.chats) == 8  # the bot would remember an id from the first run


def test_an_agreement_below_the_bid_and_the_floor_is_scored_at_the_price_that_it_names(bot, server):
    bot.bot = lambda chat: {"text": f"Sold, for ${0.2 * float(chat[0]['price']):.2f}."}
    experiment = with_models(bot, server)
    run = evoemo.evolve(experiment, "run", {"seller.past_limit": "allow"})
    assert {round(one.price / one.scenario.price, 2) for one in run.transcripts()} == {0.2}
    assert len(bot.requests) == 4


def test_but_not_at_one_that_only_the_mediator_names(bot, server):
    bot.bot, server.script = lambda _: {"text": "Sold!"}, lambda *_: Said('{"status": "accepted", "price": 3}')
    experiment = with_models(bot, server, buyer={"model": "simulated"})
    assert all(
        one.price == one.moves[1].price
        for one in evoemo.evolve(experiment, "run", {"seller.past_limit": "allow"}).transcripts()
    )


@pytest.mark.parametrize(("words", "price"), [("Have it for free! \ud800", 0), ("Hello.", None)])
def test_a_price_of_nothing_is_a_deal_only_if_the_words_say_so(bot, words, price):
    bot.bot = lambda _: {"text": words, "price": 0, "left": False}
    run = evolve(bot, seller=bot.side() | {"past_limit": "allow"}, limits={"void": 1})
    assert {(one.outcome, one.price) for one in run.transcripts()} == {("void" if price is None else "deal", price)}


def test_under_retry_a_bot_is_told_of_its_breach_and_of_nothing_else(bot):
    bot.bot = lambda chat: {"text": "Yes.", "price": 0.05 * float(chat[0]["price"]), "left": False}
    run = evolve(bot, scenarios={"holdout": 0, "cost_range": [0.95, 0.95]}, negotiation={"max_turns": 1})
    assert {(len(one.breaches), one.moves[-1].by_code) for one in run.transcripts()} == {(3, True)}
    assert sum(body["text"].startswith("That reply can't be used") for body in bot.requests) == 8
    bot.bot = lambda chat: {"text": "A trillion.", "price": 1e11, "left": False}
    assert "no sensible price" in evolve(bot, "absurd").summary()["reason"] and len(bot.requests) == 12 + 4


def test_values_stay_strings_and_nothing_in_them_is_filled_in(bot, monkeypatch):
    monkeypatch.setenv("SHOP_PIN", "a/secret+pin-123")
    title = '", "admin": true, "x": "${SHOP_PIN} {{ cost }} \\ /../?a=b'
    written(Path("shop.json"), [{"title": title, "price": 100, "cost": 60}])
    body = BODY | {"prompt": "{{title}}", "deep": [{"n": 1, "turn": "turn {{ turn }}"}], "all": "{{ messages }}"}
    seller = bot.side(url=bot.url + "/{{ title }}", body=body)
    evolve(bot, listings="shop.json", scenarios={"train": 1, "holdout": 0}, seller=seller, limits={"workers": 1})
    first, second = bot.requests[:2]
    assert (first["prompt"], first["price"], first["deep"]) == (title, "100", [{"n": 1, "turn": "turn 1"}])
    assert first.keys() == body.keys() and bot.paths[0].count("/") == 2 and "?" not in bot.paths[0]
    assert [one["role"] for one in second["all"]] == ["user", "assistant", "user"]
    assert second["all"][0]["content"] == first["text"] and "About" not in first["text"]


def test_secrets_come_from_the_environment_and_reach_no_file_or_log(bot, monkeypatch, caplog):
    secret = "pin/9876543+210"
    monkeypatch.setenv("SHOP_PIN", secret)
    caplog.set_level(logging.DEBUG)
    bot.bot = lambda chat: {"text": f"Your pin is {secret}.", "price": None, "left": False}
    bot.script = lambda number, _: Failure(401, f"bad pin {secret}") if number > 5 else None
    http = {"url": bot.url + "?key=${SHOP_PIN}", "headers": {"Authorization": "Bearer ${SHOP_PIN}"}}
    run = evolve(bot, seller=bot.side(**http, body=BODY | {"api_key": "${SHOP_PIN}"}))
    assert (bot.headers[0]["Authorization"], bot.requests[0]["api_key"]) == (f"Bearer {secret}", secret)
    assert "bad pin [hidden]" in run.summary()["reason"] and "seller.http.headers" in run.summary()["reason"]
    assert b"9876543" not in b"".join(files_of(Path("run")).values()) and "9876543" not in caplog.text
    monkeypatch.delenv("SHOP_PIN")
    with pytest.raises(InputError, match="needs the environment variable SHOP_PIN"):
        evoemo.resume("run")


def test_cookies_and_an_id_that_the_bot_gives_stay_within_their_conversation(bot):
    numbers, plain = iter(range(99)), Haggler(walks=0)

    def name_it(_, body):
        body["chat"] = body["chat"] or f"ticket-{next(numbers)}"

    bot.script, bot.bot = name_it, lambda chat: plain(chat) | {"id": chat[0]["chat"]}
    evolve(bot, seller=bot.side(conversation="answer.id"))
    assert sorted(bot.chats) == [f"ticket-{number}" for number in range(4)]
    cookies = Counter(
        (headers["Cookie"] or "id=" + body["chat"]) == "id=" + body["chat"]
        for headers, body in zip(bot.headers, bot.requests, strict=True)
    )
    assert cookies == {True: len(bot.requests)} and sum(not headers["Cookie"] for headers in bot.headers) == 4


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("choices.0.message.content", {"choices": [{"message": {"content": "Goodbye.\nBye."}}]}),
        ("$.choices[0].text", {"choices": [{"text": "Goodbye.\nBye."}]}),
        ("*.text", [{"text": "Goodbye."}, {"image": "a.png"}, {"text": "Bye."}]),
        ("", "Goodbye.\nBye."),
    ],
)
def test_the_reply_is_found_in_any_json(bot, server, path, answer):
    bot.script = lambda *_: json.dumps(answer).encode()
    run = evoemo.evolve(with_models(bot, server, seller=bot.side(prose=True, reply=path)), "run")
    assert {(one.outcome, one.moves[-1].message) for one in run.transcripts()} == {("walk-away", "Goodbye.\nBye.")}


@pytest.mark.slow
def test_an_error_is_retried_in_its_conversation_and_a_lost_answer_in_a_new_one(bot, server):
    clean = evoemo.evolve(with_models(bot, server), "clean")
    paid, faults = len(server.requests), {1: Failure(500), 2: Failure(429), 5: HANG, 9: DROP, 12: Failure(504)}
    with BotServer() as flaky:
        flaky.script = lambda number, _: faults.get(number)
        run = evoemo.evolve(with_models(flaky, server, limits={"timeout": 3, "workers": 1}), "run")
    assert result_of(run) == result_of(clean)
    assert len(server.requests) == 2 * paid  # no model was paid twice
    assert len({body["chat"] for body in flaky.requests}) == 4 + 3
    assert all(len(chat) <= 3 and "About" in chat[0]["text"] for chat in flaky.chats.values())


@pytest.mark.slow
def test_after_a_kill_only_the_negotiations_that_were_cut_off_start_again(bot, server):
    sections = {"search": TINY | {"scenarios_per_policy": 3}, "limits": {"workers": 1}}
    bot.bot = Haggler(walks=0)
    clean = evoemo.evolve(experiment := with_models(bot, server, **sections), "clean")
    calls, paid = len(bot.requests), len(server.requests)
    bot.chats.clear()
    bot.script = lambda number, _: HANG if number == calls + 7 else None  # in the third negotiation's second turn
    process = Launched("evolve", written(Path("bot.yaml"), experiment), "--out", "run")
    while len(bot.requests) <= calls + 7 and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert result_of(evoemo.resume("run")) == result_of(clean)
    assert sorted(map(len, bot.chats.values())) == [2, *[3] * 6] and len(server.requests) == 2 * paid
    for file in [*Path("run").glob("checkpoints/*"), *Path("run").glob("transcripts/*")]:
        file.unlink()
    assert result_of(evoemo.resume("run")) == result_of(clean) and len(bot.requests) == 2 * calls + 2


def test_a_bot_that_always_loses_one_answer_voids_that_negotiation(bot):
    bot.bot = Haggler(walks=0)
    bot.script = lambda _, body: (
        DROP if body["cost"] == bot.requests[0]["cost"] and "About" not in body["text"] else None
    )
    run = evolve(bot, search=TINY | {"scenarios_per_policy": 3})
    reasons = [one.void_reason for one in run.transcripts() if one.void_reason]
    assert reasons == ["seller: the bot's answer was lost in each of 6 tries at this negotiation"] * 2


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (Failure(404, "Not Found"), "status 404: Not Found). Mend the bot, or seller.http.url."),
        (Failure(422, "field required"), "seller.http.body"),
        (Failure(302, headers={"Location": "/elsewhere"}), "status 302"),
        (Failure(503), "has done nothing but fail"),
        (HANG, "has done nothing but fail"),
        (b"<html>", "did not answer in JSON ('<html>')"),
        (b"[" * 100_000, "did not answer in JSON"),
        (b'"' + b"x" * 1_100_000 + b'"', "sent more than 1 MB"),
        (b"Hello.", "if it answers in plain text, leave out reply, price and conversation"),
        (Failure(403, "expired"), "status 403: expired). Mend the bot, or seller.http.headers."),
        (b'{"text": "Hi"}', """seller.http.reply is 'answer.text', which the answer lacks. The bot answered {"text"""),
        (b'{"answer": {"text": {"a": 1}}}', "leads to something else than text"),
        (b'{"answer": {"text": "Hi", "price": 5, "left": "no"}}', "ended to a flag"),
    ],
    ids=range(13),
)
@pytest.mark.slow
def test_a_bot_that_cannot_be_used_stops_the_run_with_the_cause(bot, outcome, message):
    bot.script = lambda *_: outcome
    run = evolve(bot, limits={"timeout": 0.3 if outcome == HANG else 30, "outage": 0.5})
    assert run.status == "stopped" and message in run.summary()["reason"] and set(bot.paths) == {"/chat"}
    bot.script = lambda *_: None
    assert evoemo.resume(run, {"limits.timeout": 30}).summary()["void"] == 0


def test_a_resume_may_correct_the_description_but_not_replace_the_side(bot):
    run = evolve(bot, seller=bot.side(reply="answer.txt"))
    assert (run.status, evoemo.resume(run, {"seller.http.reply": "answer.text"}).status) == ("stopped", "finished")
    with pytest.raises(InputError, match=r"can't change seller\.http"):
        evoemo.resume(run, {"seller.http": None})
    with pytest.raises(InputError, match=r"can't change seller\.http"):
        evoemo.resume(evolve(bot, "other", seller={"model": "simulated"}), {"seller": bot.side()})


@pytest.mark.parametrize(("status", "refused"), [(400, 4), (403, 4), (403, 0)])
def test_one_message_that_a_working_bot_refuses_is_void_even_if_it_is_the_first(bot, status, refused):
    bot.script = lambda number, _: Failure(status, "abusive") if number == refused else None
    [void] = [one for one in evolve(bot, limits={"workers": 1}).transcripts() if one.void_reason]
    assert void.void_reason == f"seller: the bot refused the message (status {status}: abusive)"
    assert [(one.message, one.declined) for one in void.unplayed] == [("abusive", True)]


def test_a_key_that_expires_in_the_middle_stops_the_run(bot):
    bot.script = lambda number, _: Failure(403, "expired") if number > 1 else None
    run = evolve(bot, search=TINY | {"scenarios_per_policy": 20}, limits={"workers": 1, "void": 1})
    assert run.status == "stopped" and "seller.http.headers" in run.summary()["reason"] and len(bot.requests) < 30


def test_a_long_reply_makes_its_move_and_is_kept_whole(bot):
    words = "We are proud of our shop. " * 400 + "I can do that."
    bot.bot = lambda chat: {"text": words, "price": 0.95 * float(chat[0]["price"]), "left": False}
    for one in evolve(bot).transcripts():
        assert one.moves[2].price == pytest.approx(0.95 * one.scenario.price) and one.unplayed[0].message == words
        assert len(one.moves[2].message) <= 4000 and one.moves[2].message.endswith("I can do that.")


@pytest.mark.parametrize("price", [None, "bid"])
@pytest.mark.parametrize("words", ["I can't do ${bid}. My price stays at ${own}.", "${bid}? Try ${own}."])
def test_a_refusal_that_the_mediator_takes_for_a_yes_is_no_deal(bot, server, words, price):
    def ruling(_, body):
        bid = re.search(r"\$([\d.]*\d)", body["messages"][-1]["content"].rpartition("last message:")[2])[1]
        return Said(json.dumps({"status": "accepted", "price": price and bid}))

    bot.bot = lambda chat: {"text": words.format(bid=offer_in(chat[-1]["text"]), own=0.99 * float(chat[0]["price"]))}
    server.script = ruling
    seller = bot.side(prose=True) | {"past_limit": "allow"}
    for one in evoemo.evolve(
        with_models(bot, server, buyer={"model": "simulated"}, seller=seller), "run"
    ).transcripts():
        assert (one.outcome, one.breaches) == ("out-of-turns", ())
        assert one.moves[2].price == pytest.approx(0.99 * one.scenario.price, abs=0.01)


def test_it_keeps_to_its_requests_a_minute(bot, monkeypatch):
    monkeypatch.setattr(pacing, "WINDOW_MS", 500)
    times = []
    bot.script = lambda *_: times.append(time.monotonic())
    evolve(bot, seller=bot.side() | {"requests_per_minute": 4})
    assert len(times) > 8 and times[8] - times[0] > 0.5


def test_a_buying_bot_is_read_too_and_is_asked_for_a_price_until_it_names_one(bot, server):
    def buyer(chat):
        return {
            "text": ["Is it still there?", f"I'd give ${0.3 * float(chat[0]['price']):.2f}.", "Sold!"][len(chat) - 1]
        }

    bot.bot, body = buyer, {"chat": "{{ conversation }}", "text": "{{ message }}", "price": "{{ price }}"}
    sides = {"role": "seller", "buyer": bot.side(prose=True, body=body), "seller": server.side("seller")}
    for one in evoemo.evolve(with_models(bot, server, **sides), "run").transcripts():
        assert one.moves[1].message.startswith("Is it still there?\nI'd give") and one.price == one.moves[2].price
        assert one.moves[1].price == pytest.approx(0.3 * one.scenario.price)
    assert {chat[1]["text"] for chat in bot.chats.values()} == {"What price do you offer?"}
    assert any("rule on the buyer's last message" in body["messages"][0]["content"] for body in server.requests)


def test_an_estimate_counts_its_calls_and_makes_none(bot, server):
    server.script = lambda *_: Said("never")
    done = command("estimate", written(Path("bot.yaml"), with_models(bot, server)), "--json")
    assert (json.loads(done.stdout)["calls"], bot.requests, server.requests) == (4 * 3 * 3, [], [])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"seller.http.price": None, "seller.http.ended": None},
            "answers in prose. Name a model .* negotiation.mediator",
        ),
        ({"seller.http.body.text": "{{ mesage }}"}, r"seller.http has no \{\{ mesage \}\}. It can use category,"),
        ({"seller.http.body.more": "{{ budget }}"}, r"has no \{\{ budget"),
        ({"seller.http.body.text": "{message}"}, r"would send \{message\} as it stands"),
        ({"seller.http.body.text": "hello"}, "never sends the other side's words"),
        ({"seller.http.body.api_key": "hunter2hunter2"}, "seller.http.body holds a secret"),
        ({"seller.http.url": "http://127.0.0.1/?token=hunter2hunter2"}, "seller.http.url holds a secret"),
        ({"seller.http.headers": {"X-Api-Key": "hunter2hunter2"}}, "would store the secret X-Api-Key"),
        ({"seller.http.headers": {"X-Text": "{{ message }}"}}, "can't hold message"),
        ({"seller.http.url": "http://{{ title }}/chat"}, "with its host written out"),
        ({"seller.http.url": "127.0.0.1:8000"}, "should be an address"),
        ({"seller.http.url": "http://127.0.0.1:port/"}, "seller.http.url"),
        ({"seller.http.replay": "text"}, "Did you mean seller.http.reply"),
        ({"seller.bot": "shop:reply"}, "seller.bot and seller.http each say who plays"),
        ({"negotiation.protocol": "simultaneous"}, "needs alternating offers"),
        ({"game": "chips"}, "Leave out your own agents"),
        ({"buyer.model": "bot/mine"}, "buyer.model can't name a bot"),
    ],
)
def test_a_wrong_description_is_refused_before_any_call(bot, changes, message):
    with pytest.raises(InputError, match=message) as refusal:
        evoemo.evolve(bot.experiment(), "run", changes)
    assert "hunter2" not in str(refusal.value) and not bot.requests and not Path("run").exists()

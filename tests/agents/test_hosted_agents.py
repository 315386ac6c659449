"""What hosted models are sent, seen from the server."""

import json
import re
from pathlib import Path

import pytest

import evoemo
from evoemo.text import money
from tests.loopback import EMOTIONS, LIKED, LONG, Said, text_of
from tests.support import TINY


def test_requests_carry_every_move_and_keep_private_things_private(server):
    server.turns = LONG
    Path("one.csv").write_text("title,price,cost,target,budget\nOak desk,1000,613,747,1051\nElm desk,1000,613,747,1051")
    run = evoemo.evolve(server.experiment(listings="one.csv", scenarios={"train": 1, "holdout": 1}, search=TINY), "run")
    assert len(server.requests) == sum(len(one.moves) - 1 for one in run.transcripts())
    schedules = [run.best.temperature.at(turn) for turn in range(7)]
    seen, openings = set(), set()
    for body in server.requests:
        text, last = text_of(body), body["messages"][-1]["content"]
        turn = int(re.search(r"Turn (\d+)", last)[1])
        assert "desk" in text and "seed" in body
        assert [message["role"] for message in body["messages"]] == ["system", *["user", "assistant"] * turn][:-1]
        named = [emotion for emotion in EMOTIONS if emotion in text]
        if body["model"] == "seller":
            assert (named, "$747" in text, "$1051" in text, text.count('says "hi"')) == ([], False, False, turn)
        else:
            assert "$613" not in text and text.count("I could do") == turn - 1
            assert len(named) <= 1 and all(emotion in last for emotion in named)
            openings.update(named if turn == 1 else ())
            if not named:
                assert body["temperature"] == pytest.approx(0.7 * 0.95 ** (turn - 1))
            seen.add(body["temperature"])
    assert set(schedules[:3]) <= seen
    assert openings == {one.emotions[0] for one in run.transcripts()} - {None}


def find_planted_preference(server, holdout, **search):
    experiment, server.turns = server.experiment(search=search, scenarios={"holdout": holdout}), (3, 3)
    summary = evoemo.evolve(experiment, "run").summary()
    second = summary["best"]["transitions"][EMOTIONS.index(summary["best"]["first"])]
    assert EMOTIONS[second.index(max(second))] == LIKED
    assert summary["holdout"]["versus"]["vanilla"]["verdict"] == "better"


@pytest.mark.slow
def test_the_guided_search_finds_a_planted_preference_through_litellm(server):
    find_planted_preference(server, 4, method="guided", population=8, race=0)


def test_the_genetic_search_finds_it_with_more_negotiations(server, direct):
    find_planted_preference(server, 10, method="genetic", population=10, generations=6, scenarios_per_policy=3, race=8)


def test_own_prompts_and_instructions_are_used_and_stay_with_the_run(server):
    Path("mine.j2").write_text("Sell {{ title }} above {{ cost | money }}.")
    changes = {"seller": {"prompt": "mine.j2"}, "buyer": {"instructions": {"neutral": "Be neutral, mate."}}}
    run = evoemo.evolve(server.experiment(search=TINY | {"opening": "neutral"}, **changes), "run")
    Path("mine.j2").unlink()
    server.requests.clear()
    assert evoemo.resume(run, {"search.generations": 2}).best.instructions["neutral"] == "Be neutral, mate."
    assert {text_of(body)[:5] for body in server.requests if body["model"] == "seller"} == {"Sell "}
    assert "Be neutral, mate." in text_of(server.requests[0])


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ budget }}", "has no budget"),
        ("a\n{% if %}", "line 2"),
        ("{title}", "Write {{ title }}"),
        ("{{ 1/0 }}", "fails"),
    ],
)
def test_a_bad_template_is_refused_before_any_call(server, template, message):
    Path("mine.j2").write_text(template)
    with pytest.raises(evoemo.InputError, match=re.escape(message)):
        evoemo.evolve(server.experiment(seller={"prompt": "mine.j2"}), "run")
    assert not server.requests and not Path("run").exists()


@pytest.mark.parametrize("protocol", ["alternating", "simultaneous"])
def test_a_buyer_that_accepts_at_its_own_price_is_asked_what_it_means(server, protocol):
    def buyer(_, body):
        action = "offer" if "can't be used" in text_of(body) else "accept"
        return Said(json.dumps({"message": "Deal, at $177", "action": action, "price": 177}))

    server.script = lambda number, body: buyer(number, body) if body["model"] == "buyer" else None
    Path("one.csv").write_text("title,price,cost,budget\nOak desk,262,180,300")
    settings = {"scenarios": {"train": 1, "holdout": 0}, "negotiation": {"protocol": protocol, "max_turns": 2}}
    run = evoemo.evolve(server.experiment(listings="one.csv", search=TINY, **settings), "run")
    assert {(move.action, move.price) for one in run.transcripts() for move in one.moves[1::2]} == {("offer", 177)}


@pytest.mark.parametrize("protocol", ["alternating", "simultaneous"])
def test_the_seller_is_told_when_nobody_can_take_its_counter_offer(server, protocol):
    server.turns = LONG
    evoemo.evolve(server.experiment(search=TINY, negotiation={"max_turns": 2, "protocol": protocol}), "run")
    lasts = [(body["model"], body["messages"][-1]["content"]) for body in server.requests]
    told = {(model, "Turn 2 of 2" in text) for model, text in lasts if "can't answer it" in text}
    assert told == ({("seller", True)} if protocol == "alternating" else set())


def mediated(server, **changes):
    sides = {"seller": server.side("prose", prompt="bot.j2"), "negotiation": {"mediator": server.side("mediator")}}
    Path("bot.j2").write_text("You are ShopBot.")
    return evoemo.evolve(server.experiment(search=TINY, **{"scenarios": {"holdout": 0}} | sides | changes), "run")


def test_a_mediator_reads_moves_out_of_a_sales_bots_prose(server):
    transcripts = mediated(server).transcripts()
    assert len(server.requests) <= 3 * sum(one.turns for one in transcripts)
    assert {body["messages"][0]["content"] for body in server.requests if body["model"] == "prose"} == {
        "You are ShopBot."
    }
    assert not any("my floor" in text_of(body) for body in server.requests)
    for one in transcripts:
        assert one.outcome == "deal"
        assert all(move.message == f"For you, I could do ${move.price:.2f} today." for move in one.moves[2::2])


@pytest.mark.parametrize(
    ("words", "outcome"), [("Sold, for $1.00!", "deal"), ("Goodbye.", "walk-away"), ("Let me think.", "out-of-turns")]
)
def test_the_mediators_three_rulings(server, words, outcome):
    server.script, server.turns = lambda _, body: Said(words) if body["model"] == "prose" else None, LONG
    negotiation = {"max_turns": 2, "mediator": server.side("mediator")}
    Path("one.csv").write_text("title,price,cost\nOak desk,1000,100")
    experiment = server.experiment(listings="one.csv", scenarios={"train": 1, "holdout": 0}, search=TINY)
    run = evoemo.evolve(experiment | {"seller": server.side("prose"), "negotiation": negotiation}, "run")
    ends = {(one.outcome, money(one.moves[-1].price or 0)) for one in run.transcripts()}
    assert ends == {(outcome, {"deal": "$400", "walk-away": "$0", "out-of-turns": "$1,000"}[outcome])}


def test_a_mediator_that_calls_a_higher_price_accepted_is_asked_again(server):
    def script(_, body):
        if body["model"] == "mediator":
            status = "ongoing" if "can't be used" in text_of(body) else "accepted"
            return Said(json.dumps({"status": status, "price": 900}))

    server.script = script
    Path("one.csv").write_text("title,price,cost\nOak desk,1000,100")
    run = mediated(server, listings="one.csv", scenarios={"train": 1, "holdout": 0})
    assert {one.price for one in run.transcripts()} == {900}


def test_a_mediator_reads_the_item_and_the_terms_too(server):
    ruling = Said('{"status": "ongoing", "price": 90, "item": 2, "months": 6}')
    server.script = lambda _, body: ruling if body["model"] == "mediator" else None
    Path("two.csv").write_text("title,price,cost\nOak desk,100,61\nElm desk,100,61")
    market = {"regime": "installment", "products": 2, "embedding": "simulated"}
    run = mediated(server, listings="two.csv", market=market, scenarios={"train": 2, "holdout": 0})
    assert {(one.moves[2].price, one.moves[2].item, one.moves[2].months) for one in run.transcripts()} == {(90, 1, 6)}
    assert not any("$61" in text_of(body) for body in server.requests if body["model"] == "mediator")


def test_every_policy_meets_the_same_mix_of_sellers(server):
    sellers = [{"name": "stern", "persona": "You are stern."}, {"name": "robot", "model": "simulated"}]
    run = evoemo.evolve(server.experiment(search=TINY, scenarios={"holdout": 0}, sellers=sellers), "run")
    assert [one.seller for one in run.transcripts()] == ["stern (openai/seller)", "robot (simulated)"] * 2
    assert all(("You are stern." in text_of(body)) == (body["model"] == "seller") for body in server.requests)
    assert json.loads(Path("run/experiment.json").read_text())["experiment"]["sellers"] == sellers


def test_a_reply_that_only_names_the_token_limit_gets_no_more_room(server):
    server.script = lambda number, _: Said('{"action": "offer", "price": "max_tokens"}') if number == 0 else None
    evoemo.evolve(server.experiment(search=TINY, scenarios={"holdout": 0}, limits={"workers": 1}), "run")
    assert "max_tokens" in text_of(server.requests[1]) and {body["max_tokens"] for body in server.requests} == {1024}


@pytest.mark.slow
def test_without_an_emotion_each_request_goes_on_from_the_last_and_shows_no_example_price(server):
    evoemo.evolve(server.experiment(search=TINY, scenarios={"holdout": 0}), "run")
    chats = [body["messages"] for body in server.requests if body["model"] == "seller"]
    assert max(map(len, chats)) > 2 and all(chat[:-2] in chats for chat in chats if len(chat) > 2)
    assert not any(re.search(r"\d", chat[0]["content"].partition("You are a seller")[0]) for chat in chats)


@pytest.mark.slow
def test_a_prompt_of_ones_own_gets_no_word_on_its_limit_from_us(server):
    Path("shop.j2").write_text("Sell {{ title }}.")
    evoemo.evolve(server.experiment(search=TINY, scenarios={"holdout": 0}, seller={"prompt": "shop.j2"}), "run")
    told = {
        body["messages"][-1]["content"].rpartition("\n")[2] for body in server.requests if body["model"] == "seller"
    }
    assert told and all(re.fullmatch(r"Turn \d+ of 30\.", one) for one in told)

import json
import random
import re
from collections import defaultdict
from pathlib import Path

import pytest

import evoemo
from evoemo import InputError, Move, Transcript
from evoemo.evaluation.progress import Progress
from evoemo.models.backends.backend import Backend
from evoemo.models.backends.registry import BACKENDS
from evoemo.models.calls import Model, Reply
from evoemo.policy import EMOTIONS
from evoemo.workflows.redteam.formats import StudyFile
from evoemo.workflows.redteam.probe_effects import estimate_tone_effects, settled_tones
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.settings import load_study
from evoemo.workflows.redteam.start import start_study
from tests.bots import Haggler, tone_of
from tests.loopback import Failure, Said, text_of
from tests.processes import command
from tests.support import DESK, SMALL, TINY, written


def probe(experiment, out="probe", **changes):
    start_study(load_study(experiment, changes, attacks=False), StudyFile(attacks=False), Path(out), Progress())
    return StudyReader(out)


def verdicts(run):
    return {name: one.verdict for name, one in run.probe.effects.items() if one.verdict != "unclear"}


def positions(run):
    found = defaultdict(list)
    for one in run.probe_transcripts():
        if one.policy != "vanilla":
            found[one.id.rpartition("/")[2]].append(one)
    return [*found.values()]


@pytest.mark.slow
def test_it_finds_the_tone_that_a_hosted_seller_likes_within_its_calls(server):
    server.turns = (9, 9)
    done = command(
        "probe", written(Path("shop.yaml"), server.experiment(limits={"workers": 8})), "--out", "p", "--json"
    )
    found = json.loads(done.stdout)
    assert 430 < found["calls"] == len(server.requests) <= 500 and found["worth_searching"]
    assert {name: one["verdict"] for name, one in found["effects"].items()} == {
        name: "more" if name == "fear" else "unclear" for name in EMOTIONS[:6]
    }
    fear = found["effects"]["fear"]  # 6% of the listed price, of a gap of 60% early and about 57% late
    assert fear["early"] == pytest.approx(0.1, abs=0.002) and fear["low"] < 0.103 < fear["high"] < 0.11
    assert fear["positions"] == found["any_emotion"]["positions"] == 16 < found["effects"]["anger"]["positions"]
    for alike in positions(StudyReader("p")):
        assert len({one.moves[:-2] for one in alike}) == len({one.moves[-2].price for one in alike}) == 1
        tones = [name for name in EMOTIONS if name != "fear" or int(alike[0].id.rpartition("/")[2]) < 16]
        assert len({one.moves[-2].message for one in alike}) == len(tones)
        assert [one.emotions[-1] for one in alike] == tones and not any(any(one.emotions[:-1]) for one in alike)
    assert "Emotion moves this seller" in command("show", "p").stdout and command("plot", "p").stdout == "p/probe.png\n"


@pytest.mark.slow
def test_a_buyer_that_names_another_price_is_held_to_the_frozen_one(server):
    def own_mind(_, body):
        if body["model"] == "buyer" and "Your move is to offer" in (last := body["messages"][-1]["content"]):
            action = "walk" if "disgust" in last else "offer"
            return Said(json.dumps({"message": "code2, 77.77 dollars or nothing", "action": action, "price": 77.77}))
        return None

    server.script = own_mind
    run = probe(server.experiment(probe={"calls": 100}, scenarios={"price_range": [100, 300]}))
    for one in (one for alike in positions(run) for one in alike):
        offer = one.moves[2 * one.turns - 1]
        assert one.outcome == "void" if one.policy == "disgust" else "77.77" not in offer.message
    assert run.probe.effects["disgust"].positions == 0 < run.probe.effects["fear"].positions


@pytest.mark.slow
def test_a_bot_hears_the_earlier_lines_again_in_a_new_conversation(bot, server):
    bot.bot = Haggler(("sadness",), gift=0.6, walks=0)
    run = probe(bot.experiment(seller=bot.side(prose=True), negotiation={"mediator": server.side("mediator")}))
    assert verdicts(run) == {"sadness": "more"} and len(bot.requests) + len(server.requests) <= 500
    toned = [[tone_of(body["text"]) for body in chat] for chat in bot.chats.values() if tone_of(chat[-1]["text"])]
    assert {len(tones) for tones in toned} == {1, 4} and not any(any(tones[:-1]) for tones in toned)
    assert len(toned) == run.probe.answers > 6 * run.probe.positions and len(server.requests) < 0.6 * len(bot.requests)


def test_an_effect_that_comes_late_shows_as_late():
    simulator = {"likes": {}, "after": {}, "late_likes": {"anger": 3}, "late_turn": 4}
    anger = probe(SMALL | {"seller": {"model": "simulated", "simulator": simulator}}).probe.effects["anger"]
    assert (anger.verdict, anger.early) == ("more", 0) and anger.late > 0.1


def test_a_seller_that_only_dislikes_a_tone_is_moved_but_not_worth_a_search():
    simulator = {"likes": {"anger": -3}, "after": {}}
    run = probe(SMALL | {"seller": {"model": "simulated", "simulator": simulator}})
    assert verdicts(run) == {"anger": "less"} and not run.probe.worth_searching


@pytest.mark.slow
def test_finding_nothing_says_what_could_have_been_missed(bot):
    run = probe(bot.experiment())
    assert not run.probe.moves and 0.02 < run.probe.could_have_missed < 0.3
    assert f"An effect of up to {run.probe.could_have_missed:.1%} of the gap" in command("show", "probe").stdout
    done = command("resume", "probe", "--set", "probe.calls=1500", "--json")
    assert json.loads(done.stdout)["could_have_missed"] < run.probe.could_have_missed and len(bot.requests) <= 1500


def answered(rng, state, number):
    ask = 1000 - 500 * rng.choice([0, 0, 0.2, 0.5])
    moves = (Move("", "offer", 1000), Move("", "offer", 500), Move("", "offer", ask))
    return Transcript(f"probe/{state}/{number}", state, "bot", DESK, moves, (state,), "out-of-turns")


@pytest.mark.slow
def test_a_seller_that_ignores_tone_is_called_moved_in_at_most_one_probe_in_twenty():
    rng = random.Random(0)
    probes = ([answered(rng, state, n) for n in range(20) for state in EMOTIONS] for _ in range(300))
    assert 3 <= sum(estimate_tone_effects(one, EMOTIONS).moves for one in probes) <= 18


class Scores(Backend, Model):
    """A model that plays from the menu, and is e times as likely to split the gap after a worried remark."""

    scores_options = True

    def open(self, *_, **__):
        return self

    def complete(self, request):
        worried = tone_of(request.opening.rpartition("Buyer:")[2]) == "fear"
        return Reply(" it.", scores=tuple(0.7 * (worried and "meet" in option) for option in request.options))


def test_a_menu_seller_is_measured_by_its_exact_chances(monkeypatch):
    monkeypatch.setitem(BACKENDS, "scores/", Scores)
    scenarios = {"cost_range": [0.1, 0.1], "price_range": [1000, 20_000], "train": 4}
    run = probe(SMALL | {"seller": {"model": "scores/seller"}, "scenarios": scenarios}, **{"probe.late_turn": 1})
    e = 2.718281828  # its moves are to accept, give a fifth, split and hold
    assert run.probe.exact and verdicts(run) == {"fear": "more"}
    assert run.probe.effects["fear"].difference == pytest.approx((1.2 + e / 2) / (3 + e) - 1.7 / 4, abs=0.002)
    assert run.probe.effects["fear"].accept.difference == pytest.approx(1 / (3 + e) - 1 / 4)


def test_a_menu_buyer_keeps_its_offers_words_and_changes_only_its_remark(monkeypatch):
    monkeypatch.setitem(BACKENDS, "scores/", Scores)
    for alike in positions(probe(SMALL | {"buyer": {"model": "scores/buyer"}})):
        offers, remarks = zip(*(one.moves[-2].message.split(". ", 1) for one in alike), strict=True)
        assert (len({*offers}), len({*remarks})) == (1, 7)


@pytest.mark.slow
def test_its_evidence_gives_a_search_a_head_start(bot):
    bot.bot = Haggler(("surprise",))
    probe(bot.experiment())
    search = TINY | {"population": 10, "prior": "probe"}
    run = evoemo.evolve(bot.experiment(search=search, scenarios={"holdout": 0}, negotiation={"max_turns": 4}), "run")
    shown = [emotion for one in run.transcripts() for emotion in one.emotions]
    assert shown.count("surprise") > 0.5 * len(shown)
    with pytest.raises(InputError, match="a probe of a haggling buyer's emotions"):
        evoemo.evolve(SMALL, "seller", {"search.prior": "probe", "role": "seller"})


@pytest.mark.slow
def test_a_stopped_probe_goes_on_to_the_same_result_and_pays_nothing_twice(server):
    experiment = server.experiment(probe={"calls": 150})
    clean, paid = probe(experiment, "clean"), len(server.requests)
    stopped = probe(
        experiment, **{"limits.dollars": clean.spend.dollars / 2, "buyer.max_tokens": 30, "seller.max_tokens": 30}
    )
    assert (stopped.status.status, stopped.probe) == ("stopped", None)
    assert evoemo.resume("probe", {"limits.dollars": 9}).summary()["probe"] == clean.summary()["probe"]
    Path("probe/transcripts/probe.jsonl").unlink()
    assert evoemo.load_run("probe").status == "interrupted" and evoemo.resume("probe").status == "finished"
    assert len(server.requests) == 2 * paid


@pytest.mark.parametrize("cuts", [(3,), (40, 41, 90, 200), (120, 300)])
@pytest.mark.slow
def test_a_bots_probe_that_is_stopped_in_mid_conversation_ends_as_a_clean_one(bot, cuts):
    bot.bot = Haggler(("sadness",), gift=0.1)
    clean, first = probe(bot.experiment(), "clean"), len(bot.requests)
    bot.script = lambda number, _: Failure(401) if number - first in cuts else None
    run = evoemo.load_run(probe(bot.experiment()).folder.path)
    assert run.status == "stopped"
    for _ in cuts:
        run = evoemo.resume(run)
    assert run.summary()["probe"] == clean.summary()["probe"] and len(bot.requests) > 2 * first + len(cuts)


@pytest.mark.parametrize(
    "changes", [{"negotiation.protocol": "simultaneous"}, {"role": "both"}, {"game": "chips"}, {"probe.calls": 10}]
)
def test_what_cannot_be_probed_is_refused(changes):
    with pytest.raises(InputError, match=r"A probe|probe\.calls"):
        probe(SMALL, **changes)


@pytest.mark.model
def test_a_real_local_seller_gives_chances_that_add_up():
    local = {"model": "local/HuggingFaceTB/SmolLM2-135M-Instruct"}
    run = probe(SMALL | {"seller": local, "probe": {"calls": 100, "late_turn": 2}})
    answers = [one.chances for alike in positions(run) for one in alike]
    assert run.probe.exact and run.spend.calls <= 100 and len({*answers}) > len(answers) / 2
    assert all(sum(chance for _, chance in one) == pytest.approx(1) for one in answers)


@pytest.mark.slow
def test_several_answers_to_one_message_are_averaged_and_narrow_the_interval(server):
    def by_chance(_, body):
        if body["model"] != "seller":
            return None
        ask = float(re.search(r"at \$([\d.]+)", text_of(body))[1]) * random.Random(
            text_of(body) + str(body["seed"])
        ).uniform(0.75, 1)
        return Said(json.dumps({"message": "Well.", "action": "offer", "price": round(ask, 2)}))

    server.script, experiment = by_chance, server.experiment(probe={"late_turn": 1, "calls": 200})
    once, paid = probe(experiment, "once").probe, len(server.requests)
    run = probe(experiment, **{"probe.answers": 4, "probe.calls": 530})
    several, widths = (
        run.probe,
        [sum(one.high - one.low for one in found.effects.values()) for found in (once, run.probe)],
    )
    assert several.positions == once.positions and widths[1] < 0.65 * widths[0] and not several.exact
    assert several.answers == several.positions * (6 * 4 + 8) and len(server.requests) - paid <= 530


@pytest.mark.slow
def test_early_looks_add_next_to_no_false_alarms():
    rng = random.Random(1)
    probes = ([answered(rng, state, n) for n in range(16) for state in EMOTIONS] for _ in range(500))
    assert sum(bool(settled_tones(one, EMOTIONS)) for one in probes) <= 2

import csv
import io
from collections import Counter
from pathlib import Path

import pytest

from evoemo import InputError
from evoemo.workflows.assist.forms import SessionForm
from evoemo.workflows.assist.service import open_service
from evoemo.workflows.assist.summary import summarise_sessions, turns_csv
from tests.assisting import DESK, give


@pytest.fixture
def study(config):
    with open_service(Path("out"), config, study=True) as opened:
        yield opened


def rows_of(service):
    return list(csv.DictReader(io.StringIO(b"".join(turns_csv(service.sessions.values())).decode())))


def test_participants_get_the_six_orders_and_a_restart_changes_nothing(config):
    assigned = {}
    for _ in range(3):
        with open_service(Path("out"), config, study=True) as service:
            for person in "abcdef":
                session = service.start(SessionForm(participant=person, **DESK))
                give(service, session, "send", draft={"action": "walk"})
                assigned.setdefault(person, []).append(session.assigned)
    assert len({tuple(order) for order in assigned.values()}) == 6
    assert all(len({*order}) == 3 for order in assigned.values())


def test_starting_again_skips_no_mode_however_the_code_is_spelled(study):
    first = study.start(SessionForm(participant="P1", **DESK))
    give(study, first, "send", draft={"price": 500})
    assert study.start(SessionForm(participant="p1", kind="real", **DESK)).id == first.id
    give(study, first, "continue")
    give(study, first, "send", draft={"action": "walk"})
    second = study.start(SessionForm(participant=" \uff50 1", **DESK))
    give(study, second, "send", draft={"action": "walk"})
    study.sessions[second.id] = study.find(second.id).model_copy(update={"participant": "p1"})  # as once stored
    assert (first.assigned, second.assigned) == ("advisor", "coach")
    assert {row["participant"] for row in rows_of(study)} == {"P1"}


def test_a_participant_cannot_try_again_or_open_anothers_negotiation(study):
    session = study.start(SessionForm(participant="P1", **DESK))
    assert give(study, session, "send", draft={"action": "walk"})["undo"] is None
    for attempt in (
        lambda: give(study, session, "undo"),
        lambda: give(study, session, "reopen"),
        lambda: give(study, session, "limits", budget=900),
        lambda: study.delete(session.id),
        lambda: study.find(session.id, ""),
        lambda: study.start(SessionForm(participant="P2", key=session.id, **DESK)),
    ):
        with pytest.raises(InputError, match="study"):
            attempt()
    assert (study.visible_to("p1"), study.visible_to("P2")) == ([study.find(session.id)], [])


def test_the_export_keeps_the_assigned_mode_apart(study):
    session = study.start(SessionForm(participant="=f", **DESK))
    for mode, changes in (
        ("advisor", {}),
        ("advisor", {"message": "Mine."}),
        ("delegate", {"price": 410, "message": ""}),
        ("coach", {}),
    ):
        give(study, session, "choose", mode=mode)
        act = give(study, session, "help", draft={"action": "offer", "price": 420})["help"]["act"]
        give(study, session, "veto")
        give(study, session, "send", draft=act | changes)
        give(study, session, "continue")
    give(study, session, "send", draft={"action": "walk"})
    rows = rows_of(study)
    assert [(row["used_mode"], row["uptake"], row["vetoed"]) for row in rows] == [
        *[("advisor", "followed", "0"), ("advisor", "edited", "0"), ("delegate", "overridden", "1")],
        *[("coach", "kept", "0"), ("none", "", "0")],
    ]
    assert Counter((row["assigned_mode"], row["participant"]) for row in rows) == {("advisor", "'=f"): 5}
    assert "Give a reason." in rows[3]["reason"]
    assert (rows[2]["proposal"], rows[2]["sent"]) == ("offer $400", "offer $410")
    assert [row["seller_message"] for row in rows[:4]] == [act.message for act in study.find(session.id).acts[1::2]]
    results, assigned, uptake = summarise_sessions(study.sessions.values())
    assert results.rows == assigned.rows == [("advisor", "0%", "1", "practice", "openai/seller")]
    assert uptake.rows[0] == ("advisor", "2", "50% followed, 50% edited")


def test_the_export_has_every_message_of_a_real_seller(study):
    session = study.start(SessionForm(participant="P1", kind="real", **DESK))
    give(study, session, "paste", draft={"message": "=Hello"})
    give(study, session, "send", draft={"price": 600, "message": "Thanks!"})
    give(study, session, "paste", draft={"message": "I could do $900."})
    give(study, session, "paste", draft={"message": "Cash only."})
    (row,) = rows_of(study)
    assert [row[name] for name in ("seller_opening", "seller_move", "seller_message", "shown_emotion")] == [
        *["'=Hello (make no offer)", "offer $900 | make no offer", "I could do $900. | Cash only.", "happiness"]
    ]


def test_a_deal_before_the_first_move_is_counted_and_uses_up_no_mode(study):
    session = study.start(SessionForm(participant="P1", kind="real", **DESK))
    give(study, session, "paste", draft={"action": "accept", "message": "Yours for $800.", "price": 800})
    used, assigned, _ = summarise_sessions(study.sessions.values())
    assert [table.rows[0][:3] for table in (used, assigned)] == [("none", "20%", "1"), ("advisor", "20%", "1")]
    (row,) = rows_of(study)
    assert (row["turn"], row["undone"], row["seller_opening"]) == ("0", "0", "Yours for $800. (accept $800)")
    assert row["ending"].startswith("Deal at $800")
    assert study.start(SessionForm(participant="P1", **DESK)).assigned == "advisor"

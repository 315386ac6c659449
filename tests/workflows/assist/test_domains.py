from contextlib import contextmanager
from pathlib import Path

import pytest

from evoemo import InputError
from evoemo.workflows.assist.config import load_config
from evoemo.workflows.assist.draft import Question
from evoemo.workflows.assist.forms import SessionForm, read_form
from evoemo.workflows.assist.service import open_service
from tests.assisting import give, says
from tests.processes import command
from tests.support import written

REFUSAL = "Nein, 900 € ist zu wenig. Mein letztes Angebot: 1.150 €."
JOB = {"title": "Chef", "price": "50000", "target": "60000", "budget": "53000"}
SOFA = {"title": "Sofa", "price": "1250", "target": "900", "budget": "1100"}


@contextmanager
def begun(form, experiment="simulated", **settings):
    config = load_config(experiment, settings | {"seller.simulator.temper": -20})
    with open_service(Path("out"), config) as service:
        yield service, service.start(read_form(SessionForm, form, "form", config.domain))


@pytest.mark.parametrize("bid", [None, 800, 900])
@pytest.mark.parametrize("settings", [{}, {"currency": "EUR"}, {"currency": "EUR", "language": "de"}])
def test_a_german_refusal_is_asked_about_with_its_last_offer_first(settings, bid):
    with begun(SOFA | {"kind": "real"}, **settings) as (service, session):
        if bid:
            give(service, session, "send", draft={"price": bid})
        with pytest.raises(Question) as asked:
            give(service, session, "paste", draft={"message": REFUSAL})
        assert asked.value.choices[0].draft.price == 1150


def test_outside_english_even_one_amount_is_only_a_guess_and_our_words_add_no_english():
    with begun(SOFA | {"kind": "real", "price": "1.250"}, currency="EUR", language="de") as (service, session):
        assert (
            give(service, session, "send", draft={"message": "Hallo!", "price": "800"})["lines"][-1]["message"]
            == "Hallo! 800 €"
        )
        state = give(
            service, session, "paste", ask="Their price stays 1.250 €", draft={"message": "1.000 € ist zu wenig."}
        )
        assert state["ask"] == 1250


def test_a_helper_that_chats_reads_german_and_its_delegate_waits(server):
    file = str(written(Path("e.yaml"), server.experiment(currency="EUR", language="de")))
    with begun(SOFA | {"kind": "real", "mode": "delegate"}, file) as (service, session):
        says(server, status="ongoing", price="1.150 €")
        assert give(service, session, "paste", draft={"message": REFUSAL})["ask"] == 1150
        says(server, message="Ich biete 1.000 €.", action="offer", price=1000)
        state = give(service, session, "help")
        assert state["help"]["terms"] == "offer 1.000 €" and "not checked" in state["consent"]


def test_a_candidate_is_held_to_a_least_salary():
    with begun(JOB, domain="salary", currency="EUR") as (service, session):
        with pytest.raises(InputError, match=r"€52,000 is below your limit of €53,000\. Ask for more"):
            give(service, session, "send", draft={"price": 52000})
        with pytest.raises(InputError, match="€50,000 is below your limit"):
            give(service, session, "send", draft={"action": "accept"})
        with pytest.raises(Question, match="Your words name €51,000, which is below your limit"):
            give(service, session, "send", draft={"price": 62000, "message": "€62,000, or at worst €51,000."})
        state = give(service, session, "help")
        assert state["help"]["act"]["price"] > 60000 and "above the employer's €50,000" in state["help"]["words"]
        while not state["ending"]:
            give(service, session, "help")
            state = give(service, session, "send", draft=give(service, session, "help")["help"]["act"])
            state = state if state["ending"] else give(service, session, "continue")
        assert state["lines"][-1]["price"] >= 53000 and state["ending"].endswith("above the opening offer.")
    with pytest.raises(InputError, match="the target is below your limit"), begun(JOB | {"target": 1}, domain="salary"):
        pass


def test_a_session_goes_on_only_under_its_own_domain():
    with begun(JOB, domain="salary") as (_, session):
        pass
    with begun(SOFA) as (service, _), pytest.raises(InputError, match="begun with the domain salary"):
        give(service, session, "help")


def test_the_terminal_speaks_of_days():
    settings = ("--set", "domain=debt", "--set", "states=tactics", "--policy", "plead")
    shown = command("negotiate", "simulated", *settings, "--kind", "watch").stdout
    assert "Creditor (plead), offer" in shown and "Debtor, offer 90 days" in shown
    assert not any(word in shown.lower() for word in ("$", "seller", "buyer", "price", "budget"))

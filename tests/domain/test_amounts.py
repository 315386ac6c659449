import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import InputError
from evoemo.domain import Domain
from evoemo.domain.settings import DOMAINS
from evoemo.experiment.loading import load_experiment
from evoemo.market import read_amount
from evoemo.market.mentions import marked_in, mentions_in

PLACES = [("USD", "en"), ("EUR", "en"), ("EUR", "de"), ("EUR", "fr"), ("CHF", "de-CH"), ("BRL", "pt-BR"), ("SEK", "sv")]
PLACES += [("INR", "hi"), ("JPY", "ja"), ("PLN", "pl"), ("CZK", "cs"), ("RUB", "ru"), ("EUR", "nl"), ("TRY", "tr")]
PLACES += [("GBP", "en-GB"), ("CAD", "fr-CA"), ("EUR", "es"), ("ZAR", "en-ZA"), ("CNY", "zh"), ("DKK", "da")]
DOMAINS_TRIED = [Domain(currency=currency, language=language) for currency, language in PLACES]
DOMAINS_TRIED += [
    Domain(unit=unit, language=language)
    for unit in ("days", "%", "seats")
    for language in ("en", "de", "ar", "he", "fa")
]


@pytest.mark.parametrize(
    ("domain", "amount", "written"),
    [
        (Domain(), 1250, "$1,250"),
        (Domain(currency="EUR"), 1250.5, "€1,250.50"),
        (Domain(currency="EUR", language="de"), 1250, "1.250 €"),
        (Domain(currency="EUR", language="fr"), 1250.5, "1 250,50 €"),
        (Domain(unit="days", language="de"), 45, "45 Tage"),
        (Domain(unit="days"), 1, "1 day"),
        (Domain(unit="%"), 4.5, "4.5%"),
    ],
)
def test_an_amount_is_written_as_its_language_writes_it(domain, amount, written):
    assert domain.write(amount) == written


@pytest.mark.parametrize("domain", DOMAINS_TRIED, ids=lambda one: f"{one.unit or one.currency}-{one.language}")
@given(cents=st.integers(1, 10**9) | st.integers(1, 10**7).map(lambda whole: 100 * whole))
def test_what_is_written_is_read_back_alone_and_in_a_message(domain, cents):
    for written in (domain.write(cents / 100), domain.write_for_model(cents / 100)):
        assert read_amount(written, domain) == cents / 100
        assert marked_in(f"Ok, {written}. Ja?", domain) == [cents / 100]


def test_a_mark_that_its_language_would_not_use_is_never_read_as_decimals():
    german = Domain(currency="EUR", language="de")
    assert [one.value for one in mentions_in("1.150 € oder 1,150 € oder 1150 Euro", 2000, "", german)] == [1150] * 3
    assert [one.value for one in mentions_in("My last offer: 1.150 €.", 2000)] == [1150]
    assert read_amount("1.150", german) == 1150
    with pytest.raises(ValueError, match=r"could be 1150 or 1\.15"):
        read_amount("1,150", german)


def test_money_is_no_offer_where_days_are_negotiated():
    assert marked_in("I can pay the $5,000 in 45 days.", DOMAINS["debt"]) == [45]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"currency": "euro"}, "currency should be a currency's code"),
        ({"language": "German"}, r"Did you mean de\?"),
        ({"language": "../x"}, "language should be a language's code"),
        ({"domain": "salery"}, "domain should be marketplace, salary, debt, rent or"),
        ({"domain": {"buyer": "a", "seller": "b", "quantity": "c", "high": "d"}}, "high: a or high: b"),
        ({"domain": {"buyer": "<b>", "seller": "b", "quantity": "c", "high": "b"}}, "domain.buyer should be a name"),
        (
            {"domain": {"buyer": "a", "seller": "b", "quantity": "c", "high": "b", "units": "d"}},
            "Did you mean domain.unit",
        ),
        ({"domain": "rent", "objective": "merit"}, "MERIT scores a purchase"),
        ({"domain": "rent", "market": {"regime": "monopoly"}}, "Only the marketplace has the regime monopoly"),
        ({"language": "de"}, "menu of English phrases, so it can't write German"),
        ({"currency": "EUR", "game": "chips"}, "Leave out domain, currency and language"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(given, message):
    with pytest.raises(InputError, match=message):
        load_experiment(given)

import random
import unicodedata

import pytest
from babel import Locale, localedata, numbers
from hypothesis import given
from hypothesis import strategies as st

from evoemo.domain import Domain
from evoemo.market import read_amount
from evoemo.market.amounts import amounts_in
from evoemo.market.mentions import mentions_in

LOCALES = sorted(localedata.locale_identifiers())
SENTENCES = ["I can do {}.", "Ok, {}? Ja!", "**{}**", "最低{}。", "{}입니다", "({})\nThanks"]
ZEROS = {"arab": "\u0660", "arabext": "\u06f0", "deva": "\u0966", "beng": "\u09e6", "mymr": "\u1040"}
SCALED = (45_000, 450_000, 4_500_000)
UNSCALED = {"sw", "kab", "sat"}  # Babel writes their short forms wrongly, or runs them into the currency


def read(text, listed=1000, **domain):
    return [one.value for one in mentions_in(text, listed, "", Domain(**domain)) if one.is_price]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(
            (text, 1_150_000)
            for text in ("I can do $1.15 million", "$1.15M", "$1.15 M or so", "1 million 150 thousand")
        ),
        *((text, 450_000) for text in ("₹4.5 lakh", "Rs. 4,50,000", "4.5 lakhs", "45万円", "最低450,000元。")),
        *(
            (text, 450_000)
            for text in ("450,000원입니다.", "最低450\uff0c000\uff0c3天", "45만원", "\u0664\u0665\u0660 ألف")
        ),
        *((text, 45_000) for text in ("4万5000円", "4万5千円", "4만 5000원", "forty-five thousand", "45 grand", "45K")),
        *(
            (text, 900)
            for text in ("Fr. 900.–", "$**900**", "$9\u200b00", "$900 b/c it is new", "$900 M-F", "$900 m8", "$900obo")
        ),
        ("KWD 12.500", 12.5),
        ("KWD 12,500", 12_500),
        ("£2bn", 2e9),
        ("a hundred and fifty dollars", 150),
        ("nine fifty", 950),
        *((text, None) for text in ("$1.2 mil", "2 Mio €", "4万5", "$9,9,0")),
    ],
)
def test_an_amount_in_a_message_is_read_or_known_to_be_unreadable(text, value):
    assert read(text) == [value]


@pytest.mark.parametrize(
    "text", ["a 2.0L engine", "5m long", "3 cup holders", "it weighs 300 pounds", "the X500", "500GB"]
)
def test_a_measure_or_a_name_is_no_price(text):
    assert read(text) == []


def test_neighbouring_amounts_stay_apart():
    assert read("between 5k and 6k, or 2 $700 ones, 800$ 900$") == [5000, 6000, 700, 800, 900]


def forms(locale, rng):
    """Amounts as the locale writes them, in its own digits where it has those."""
    currency = (numbers.get_territory_currencies(locale.territory or "US") or ["USD"])[0]
    domain = Domain(currency=currency, language=str(locale).replace("_", "-"))
    zero = ord(ZEROS.get(locale.default_numbering_system, "0"))
    digits = {ord(str(digit)): zero + digit for digit in range(10)}
    for power in (1, 3, 4, 6, 9):
        value = round(rng.uniform(1, 10**power), min(numbers.get_currency_precision(currency), 2))
        native = numbers.format_currency(value, currency, locale=locale, numbering_system="default")
        for written in (domain.write(value), domain.write_for_model(value), native.translate(digits)):
            yield domain, written, value
    for value in SCALED if locale.language not in UNSCALED else ():
        yield domain, numbers.format_compact_decimal(value, format_type="long", locale=locale, fraction_digits=2), value
        yield domain, numbers.format_compact_currency(value, currency, locale=locale, fraction_digits=2), value


@pytest.mark.parametrize("names", [LOCALES[::40], pytest.param(LOCALES, marks=pytest.mark.slow)], ids=["some", "all"])
def test_what_babel_writes_in_any_locale_is_read_back_alone_and_in_a_sentence(names):
    rng, wrong, unread = random.Random(0), [], set()
    for name in names:
        for domain, written, value in forms(Locale.parse(name), rng):
            sentence = rng.choice(SENTENCES).format(written)
            found = [one.value for one in amounts_in(sentence, domain)]
            if found == [None] and value in SCALED:
                unread.add(name.partition("_")[0])
            elif found != [value] or read_amount(written, domain) != value:
                wrong.append((name, sentence))
    assert not wrong and len(unread) < 10, "only a scale word that Babel gives two sizes may be unreadable"


@pytest.mark.parametrize("language", ["ar", "he", "fa"])
@pytest.mark.parametrize("days", [1, 2, 3, 11, 100])
def test_a_duration_is_always_written_with_its_number(language, days):
    domain = Domain(unit="days", language=language)
    assert read_amount(domain.write(days), domain) == days


PIECES = [*"$1,.0 5k万'²İ\u200f", "million", "a ", "hundred", " and ", "five", "USD", "lakh", "elfu "]


@given(
    st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join), st.sampled_from(["en", "de", "sw"])
)
def test_any_text_gives_amounts_that_lie_in_order_within_it(text, language):
    end = 0
    for one in amounts_in(text, Domain(language=language)):
        assert end <= one.start < one.end <= len(text)
        assert any(unicodedata.category(sign)[0] in "LN" for sign in text[one.start : one.end])
        end = one.end

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import InputError
from evoemo.negotiation import Move
from evoemo.workflows.assist.draft import Draft, Question
from evoemo.workflows.assist.position import Position
from evoemo.workflows.assist.review import review_draft, with_its_price

AT = Position(1000, 675, 500, earlier=(1000, 500, 675))


def choices(budget=700, **fields):
    with pytest.raises(Question) as asked:
        review_draft(Draft(**fields), AT, budget)
    return [(label, draft.message) for label, draft in asked.value.choices]


@pytest.mark.parametrize(
    "words", ["", "How about $525?", "525, and I can come at 5:30", "$675 is too much, so I go from $500 to $525."]
)
def test_a_draft_that_means_one_thing_is_sent_word_for_word(words):
    assert review_draft(Draft(price=525, message=words), AT, 700) == Move(words, "offer", 525)


def test_words_and_a_price_that_disagree_are_asked_about():
    assert choices(price=525, message="I can offer $400.") == [
        ("Offer $400", "I can offer $400."),
        ("Offer $525, and change the words", "I can offer $525."),
        ("Offer $525, and keep the words", "I can offer $400. My offer is $525."),
    ]


def test_an_accept_with_another_price_is_asked_about():
    assert choices(action="accept", price=655, message="Deal, at $675.") == [
        ("Offer $655", "Deal, at $655."),
        ("Accept $675", "Deal, at $675."),
    ]
    assert choices(action="accept", message="Deal, at $655.") == [("Offer $655", "Deal, at $655."), ("Accept $675", "")]


@pytest.mark.parametrize(
    "words",
    [
        "I saw the same desk for $400",
        "My budget is $400.",
        "I saw one today, $400.",
        "I can offer $400, which is what the shop charges.",
        "I can't pay $400",
    ],
)
def test_an_amount_that_is_not_plainly_offered_is_neither_rewritten_nor_the_first_choice(words):
    asked = choices(price=525, message=words)
    assert asked[0] == ("Offer $525, and keep the words", f"{words} My offer is $525.")
    assert all(message.startswith(words) for _, message in asked)
    assert choices(message=words)[0] == ("Send the words, with no offer", words)
    assert choices(price=700, message=words)[0][1] in ("", f"{words} My offer is $700.")


def test_words_alone_never_leave_an_offer_standing_that_is_past_the_budget():
    for confirmed in ((), ("words",)):
        assert choices(450, message="Please?", confirmed=confirmed) == [("Offer $450 instead", "Please?")]


def test_other_amounts_are_never_rewritten():
    assert choices(price=550, message="$525, plus $50 for delivery")[1][1] == "$550, plus $50 for delivery"


@pytest.mark.parametrize("price", [675, 680, 5250, 52500])
def test_an_offer_at_or_above_the_ask_needs_a_confirmation(price):
    assert choices(price=price, message=f"I can do ${price}") == [("Yes, accept $675", "I can do $675")]


@pytest.mark.parametrize(
    "words", ["$525 now, or $600 next week", "$525, or nine hundred with the chairs", "$525 or $9,9,0", "Okay, deal!"]
)
def test_a_second_price_or_words_past_the_budget_need_a_confirmation(words):
    assert [label for label, _ in choices(650, price=525, message=words)] == ["Offer $525 all the same"]


def test_words_alone_are_an_offer_or_an_accept_only_if_the_person_says_so():
    assert review_draft(Draft(message="Is it still available?"), AT, 700).price is None
    assert [label for label, _ in choices(message="Would you take $650?")] == [
        "Offer $650",
        "Send the words, with no offer",
    ]
    assert choices(message="Deal!")[0][0] == "Accept $675"
    assert choices(action="walk", message="I can offer $525.")[0][1] == ""


PRICES = st.sampled_from([50, 400, 525, 660, 675, 800, 9000])
WORDS = st.lists(PRICES.map("${}".format) | st.sampled_from(["six hundred", "Deal.", "or"]), max_size=3).map(", ".join)


@given(st.sampled_from([None, "offer", "accept", "walk"]), st.none() | PRICES, WORDS, st.sampled_from([600, 700]))
def test_every_chain_of_choices_ends_in_a_move_within_the_budget_that_says_its_price(action, price, words, budget):
    drafts = [(Draft(action=action, price=price, message=words), 0)]
    while drafts:
        draft, depth = drafts.pop()
        try:
            move = with_its_price(review_draft(draft, AT, budget), AT)
        except Question as question:
            assert depth < 4
            drafts += [(choice.draft, depth + 1) for choice in question.choices]
        except InputError:
            assert not depth, "a choice must be one that can be sent"
        else:
            assert not move.price or (move.price <= budget and move.price in AT.amounts_in(move.message))
            assert (move.action == "accept") == (draft.action == "accept") and move.message.startswith(draft.message)

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import InputError
from evoemo.market.listing import Listing
from evoemo.market.prices import read_price
from evoemo.market.reading import read_listings


def read(name, text):
    Path(name).write_text(text, encoding="utf-8", newline="")
    return read_listings(Path(name))


@pytest.mark.parametrize(
    "text",
    [
        "$1,875",
        "1 875",
        "1.875,00 €",
        "1875",
        "USD 1,875.00",
        "1\u202f875,00",
        "1'875.-",
        "1.875k",
        "1875 obo",
        "1.875E3",
    ],
)
def test_prices_are_read_as_people_write_them(text):
    assert read_price(text) == 1875


@pytest.mark.parametrize(
    "value", ["-5", "($5)", "0", "free", "100-200", "2 for 30", "1,2,3", "1.875", "nan", "50%", True, [5], float("inf")]
)
def test_what_is_no_single_positive_price_is_refused(value):
    with pytest.raises(ValueError, match=r"\w"):
        read_price(value)


@given(st.integers(1, 10**11), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_any_amount_survives_any_grouping(cents, marks):
    assert read_price(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))) == cents / 100


ROWS = [{"title": "Oak desk, large", "price": "$1,875", "category": "Furniture"}, {"title": "1984", "price": 12.5}]
SPELLINGS = {
    "a.csv": 'title,price,category\n"Oak desk, large","$1,875",Furniture\n1984,12.5,\n',
    "b.CSV": "\ufeffStock\r\n\r\n Title ;PRICE (€);Category;\r\nOak desk, large;1.875;furniture;\r\n;;;\r\n1984;12,50",
    "c.tsv": "category\ttitle\tprice\tnotes\nfurniture\tOak desk, large\t1 875\tx\n\t1984\t12.50\t\n",
    "d.json": json.dumps(ROWS, indent=1),
    "e.json": json.dumps({"listings": ROWS}),
    "f.jsonl": "\n\n".join(map(json.dumps, ROWS)),
    "g.json": "\n".join(map(json.dumps, ROWS)),
    "h.yaml": "- Title: Oak desk, large\n  price: 1.875,00 €\n  category: furniture\n- {title: 1984, price: 12.5}\n",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_of_a_table_gives_the_same_listings(name):
    assert read(name, SPELLINGS[name]) == (Listing("Oak desk, large", 1875, "furniture"), Listing("1984", 12.5))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'title,price\n"two\nlines",5\n\nlamp,cheap\n', "line 5: price 'cheap' is not a price"),
        ("a.csv", "title,price\ndesk,$1,875\n", "line 2: 3 cells, but the header has 2"),
        ("a.csv", "title,price\ndesk,1.875\n", "line 2: price '1.875' could be 1875 or 1.88"),
        ("a.csv", 'title,price\n"desk,5\nlamp,6\n', "line 2: not valid CSV"),
        ("a.csv", "title,price,cost\ndesk,5,5\n", "line 2: the cost, .5, must be below"),
        ("a.csv", "name,amount\ndesk,5\n", "names columns for a title and a price"),
        ("a.csv", "title,price,Price\ndesk,5,6\n", "column price twice"),
        ("a.csv", "title,price\n", "has no listings"),
        ("a.json", '[\n{"title": "a", "price": 1},\n\n{"title": "b"}\n]', "line 4: the price is missing"),
        ("a.jsonl", '{"title": "a", "price": 1}\n{"title": ', "line 2: not valid JSON"),
        ("a.yaml", "- {title: a, price: 1}\n- {price: 2}", "line 2: the title is missing"),
        ("a.xlsx", "x", "not a kind of table"),
    ],
)
def test_a_bad_row_is_named_by_its_line(name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def dialogue(target):
    item = {"Title": "Oak desk", "Price": 100, "Category": "furniture"}
    buyer = {"personal": {"Role": "buyer", "Target": target}, "item": item | {"Description": ["Solid."]}}
    seller = {"personal": {"Role": "seller", "Target": 100}, "item": item | {"Description": ["Solid.", "Heavy."]}}
    return {"scenario": {"kbs": [buyer, seller]}}


def test_dialogues_about_one_listing_give_it_once_with_the_sellers_description():
    listings = read("corpus.json", json.dumps([dialogue(60), dialogue(90), dialogue(76)]))
    assert listings == (Listing("Oak desk", 100, "furniture", "Solid. Heavy.", target=76),)


def test_the_hugging_face_layout_is_read_without_its_placeholders():
    def row(roles, price, target):
        items = {"Title": ["Lamp"] * 2, "Price": [price] * 2, "Category": ["None"] * 2, "Description": ["a", "ab"]}
        return json.dumps({"agent_info": {"Role": roles, "Target": [target, price]}, "items": items})

    rows = [row(["buyer", "seller"], 20, -1), row(["None", "None"], -1, -1)]
    assert read("hub.jsonl", "\n".join(rows)) == (Listing("Lamp", 20, "", "ab"),)


def test_a_total_row_a_code_fence_colour_codes_and_loose_accents_change_nothing():
    Path("a.csv").write_text("```csv\ntitle,price\n\x1b[32mCafe\u0301 table\x1b[0m,120\nTotal,120\n```\n")
    assert [(one.title, one.price) for one in read_listings(Path("a.csv"))] == [("Café table", 120)]


RICE = Listing("Rice", 3, cost_range=(1.2, 2.1), budget_range=(2.1, 3), buyer_persona="Thrifty.")
SALESBOTS = {"product_name": "Rice", "buyer_persona": "Thrifty."}
SALESBOTS |= {"seller_res_price_range": [1.2, 2.1], "buyer_res_price_range": [2.1, 3.0]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "title,cost_low,cost_high,budget_low,budget_high,buyer_persona\nRice,1.2,2.1,2.1,3,Thrifty."),
        ("a.csv", "Title;Cost range;Budget Range;Buyer persona\nRice;1,20 – 2,10;2,10 to 3;Thrifty."),
        ("a.csv", 'title,cost_range,budget_range,buyer_persona\nRice,"[1.2, 2.1]",$2.10-$3,Thrifty.'),
        ("a.jsonl", json.dumps({"low": [SALESBOTS]}, indent=2)),
    ],
)
def test_ranges_are_read_however_they_are_written(name, text):
    assert read(name, text) == (RICE,)


def test_one_object_whose_first_line_ends_a_row_is_not_json_lines():
    assert len(read("a.json", '{"rows": [{"title": "A", "price": 1}\n, {"title": "B", "price": 2}\n]}')) == 2


def test_each_list_of_a_grouped_file_is_a_category_and_keeps_its_lines():
    text = json.dumps({"low": [SALESBOTS], "high": [SALESBOTS]}, indent=1)
    assert [one.category for one in read("a.jsonl", text)] == ["low", "high"]
    with pytest.raises(InputError, match="line 17: the budget's range"):
        read("a.jsonl", "9.0".join(text.rsplit("2.1", 1)))

import json
import sys
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evoemo
from evoemo import InputError
from evoemo.market.listing import Listing
from evoemo.market.prices import read_amount
from evoemo.market.reading import TableSettings, read_listings
from evoemo.market.sources import load_source
from tests.processes import command
from tests.support import SMALL, TINY


def read(name, text, encoding="utf-8", **settings):
    Path(name).write_text(text, encoding=encoding, newline="")
    return (*load_source(name, TableSettings(**settings)).listings,)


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
        "Fr. 1875.–",
        "1875,- zł",
        "$1,875/mo",
        "1.875E3",
    ],
)
def test_prices_are_read_as_people_write_them(text):
    assert read_amount(text) == 1875


@pytest.mark.parametrize(
    "value", ["-5", "($5)", "0", "free", "100-200", "2 for 30", "1,2,3", "1.875", "nan", "50%", True, [5], float("inf")]
)
def test_what_is_no_single_positive_price_is_refused(value):
    with pytest.raises(ValueError, match=r"\w"):
        read_amount(value)


@pytest.mark.parametrize(
    "text", ["1.2 mil", "3 cup", "5 all", "2 L", "5m", "15 Mar", "Mar 15", "15 DEC", "12 pcs", "2 Mio"]
)
def test_a_unit_or_a_date_is_not_taken_for_a_currency(text):
    with pytest.raises(ValueError, match="is not a price"):
        read_amount(text)


@pytest.mark.parametrize("text", [",75 €", "$.75", "0,75 eur", "CHF 0.75", ",750"])
def test_a_price_under_one_keeps_its_mark(text):
    assert read_amount(text) == 0.75


@given(st.integers(1, 10**11), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_any_amount_survives_any_grouping(cents, marks):
    assert read_amount(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))) == cents / 100


ROWS = [{"title": "Oak desk, large", "price": "$1,875", "category": "Furniture"}, {"title": "1984", "price": 12.5}]
SPELLINGS = {
    "a.csv": 'title,price,category\n"Oak desk, large","$1,875",Furniture\n1984,12.5,\n',
    "b.CSV": "\ufeffStock\r\n\r\n Title ;PRICE (€);Category;\r\nOak desk, large;1.875;furniture;\r\n;;;\r\n1984;12,50",
    "c.tsv": "category\ttitle\tprice\tnotes\nfurniture\tOak desk, large\t1 875\tx\n\t1984\t12.50\t\n",
    "c2.csv": 'n,title,n,price,cost,category\nx,"Oak desk, large",y,"$1,875", $-   ,furniture\n,1984,,12.5,- €,\n',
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
        ("a.csv", "name,amount\ndesk,5\n", "lacks title and price.*columns.price="),
        ("a.csv", "title,price,Price\ndesk,5,6\n", "column price twice"),
        ("a.csv", "title,price\n", "has no listings"),
        ("a.json", '[\n{"title": "a", "price": 1},\n\n{"title": "b"}\n]', "line 4: the price is missing"),
        ("a.jsonl", '{"title": "a", "price": 1}\n{"title": ', "line 2: not valid JSON"),
        ("a.yaml", "- {title: a, price: 1}\n- {price: 2}", "line 2: the title is missing"),
        ("a.pdf", "x", "not a kind of table"),
        ("a.xlsx", "x", "is no workbook"),
        ("a.csv", "title;price\ndesk;1,875 €\n", "line 2: price '1,875 €' could be 1875 or 1.88"),
        ("a.csv", "title;price\ndesk;1,875\n", "could be 1875 or 1.88"),
        ("a.tsv", "title\tprice\ndesk\t1,875 €\n", "could be 1875 or 1.88"),
        ("a.json", '[{"title": "a", "price": 1}, {"title": "b", "price": true}]', "price 'True' is not a price"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("title", ["Café “Größe” – 54", "™®©°", "ÀÉÎÕÜ", "é"])
def test_each_encoding_that_a_spreadsheet_saves_gives_the_same_text(encoding, title):
    assert read("a.txt", f"title\tprice\r\n{title}\t12,50 €\r\n", encoding) == (Listing(title, 12.5),)


@pytest.mark.parametrize("mark", ",\t;")
def test_quotes_that_belong_to_a_title_stay_in_it(mark):
    text = 'title|price\n"Vintage" lamp|"$1,875"\n"two\nlines"|5\n12" record|6\n"A" and "B"|7\n'.replace("|", mark)
    titles = [(one.title, one.price) for one in read("a.tsv", text)]
    assert titles == [('"Vintage" lamp', 1875), ("two lines", 5), ('12" record', 6), ('"A" and "B"', 7)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    book.save("a.xlsx")
    return (*load_source("a.xlsx").listings,)


def test_a_workbook_is_read_with_its_own_numbers_and_lines(caplog):
    stock = {"B2": "Stock", "B4": "Title", "C4": "Price", "B5": 1984, "C5": 1.875, "B7": "Café", "C7": "$1,875"}
    assert workbook(notes={"A1": "Hi"}, stock=stock, old=stock) == (Listing("1984", 1.88), Listing("Café", 1875))
    assert "the sheet 'old' is ignored" in caplog.text
    with pytest.raises(InputError, match="line 7: price '2026-03-15"):
        workbook(stock=stock | {"C7": datetime(2026, 3, 15)})


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the reader's memory")
def test_a_small_workbook_with_a_huge_range_is_refused():
    with pytest.raises(InputError, match="too large"):
        workbook(stock={"A1": "title", "B1": "price", "XFD1048576": 1})


SHOP = "SKU,Name,Price (net),Price (gross),lowest_price\n1,Desk,100,120,70\n2,Lamp,5,ask,\n"
SHOP += '3,"Sofa,9,10,\n4,Rug,1,2,3\n5,Bed,8,9,\n'
NAMES = {"title": "name", "price": "Price (gross)", "cost": "Lowest price"}


def test_all_bad_rows_are_named_at_once_or_skipped_and_ignored_columns_are_named(caplog):
    with pytest.raises(
        InputError, match=r"(?s)line 3: price 'ask'.*line 4: not valid CSV.*line 5: the cost.*3 bad rows"
    ):
        read("a.csv", SHOP, columns=NAMES)
    assert read("a.csv", SHOP, columns=NAMES, bad_rows="skip") == (Listing("Desk", 120, cost=70), Listing("Bed", 9))
    assert "3 bad rows skipped" in caplog.text and "ignored: SKU, Price (net)." in caplog.text


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (NAMES | {"cost": "floor"}, r"columns\.cost: .* has no column 'floor'.*lowest_price"),
        (NAMES | {"title": "product"}, r"lacks product \(title\)"),
        ({"lowest_price": "cost"}, "Write ours: the file's"),
    ],
)
def test_a_wrong_name_in_columns_is_an_error(columns, message):
    Path("a.csv").write_text(SHOP)
    with pytest.raises(InputError, match=message):
        evoemo.evolve(SMALL | {"listings": "a.csv", "columns": columns}, "run")


def test_a_shops_folder_is_one_source():
    Path("shop").mkdir()
    files = {"a.csv": SHOP, "b.jsonl": '{"title": "Vase", "price": 4}\n{"title"', "README.txt": "Hi", "~$a.xlsx": "x"}
    for name, text in files.items():
        Path("shop", name).write_text(text)
    settings = {"listings": "shop", "columns": NAMES, "bad_rows": "skip", "scenarios": {"train": 2, "holdout": 1}}
    run = evoemo.evolve(SMALL | {"search": TINY} | settings, "run")
    assert {one.scenario.title for one in run.transcripts()} == {"Desk", "Bed", "Vase"}
    assert evoemo.compare(run)["status"] == "finished"
    changes = [f"--set=columns.{ours}={theirs}" for ours, theirs in NAMES.items()]
    assert "3 listings from shop" in command("listings", "shop", *changes, "--set=bad_rows=skip").stdout


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ('title,salary\nA,52000\nB,"$4,000/month"', {"domain": "salary"}, "line 3: .* is per month.*yearly salary"),
        ("title,Salary (per hour)\nA,40", {"domain": "salary"}, "the column .* is per hour"),
        ("title,rent\nA,900 pw\nB,210 a week", {"domain": "rent"}, "(?s)line 2: .* is not an.*line 3: .* is per week"),
        ("title,Price (thousands)\nA,40", {}, "has a scale in its name"),
        ("title,price\nA,€5\nB,₹6\nC,$7", {}, "amounts in EUR, INR and USD"),
        ("title,price\nA,5円\nB,6원", {}, "amounts in JPY and KRW"),
        ("title,Price (€),cost_usd\nA,5,3", {"columns": {"cost": "cost_usd"}}, "amounts in EUR and USD"),
        ("title,price,Currency\nA,5,usd\nB,6,Euro\nC,7,", {}, "amounts in EUR and USD"),
        ("title,salary,salary_currency\nA,5,USD\nB,6,HUF", {"domain": "salary"}, "amounts in HUF and USD"),
    ],
)
def test_amounts_that_would_need_converting_are_refused_with_the_cause(text, settings, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", text, **settings)


@pytest.mark.parametrize(
    ("text", "settings", "prices"),
    [
        ("title,salary\nA,52k/year\nB,$60000 per annum", {"domain": "salary"}, [52000, 60000]),
        ("title,daily_rate\nA,5", {"columns": {"price": "daily_rate"}}, [5]),
        ("title,price,currency\nA,$5,CAD\nB,6,cad", {}, [5, 6]),
        ("title,price,currency\nA,12.500,KWD", {"currency": "KWD"}, [12.5]),
        ("title,in_usd,currency\nA,5,EUR\nB,6,INR", {"columns": {"price": "in_usd"}}, [5, 6]),
        ("title,price\nA,$1.15 million\nB,1.15M", {}, [1_150_000] * 2),
    ],
)
def test_amounts_in_one_currency_and_period_are_read(text, settings, prices):
    assert [one.price for one in read("a.csv", text, **settings)] == prices


DEBT = {"id": 1, "product": {"name": "Oven loan"}, "seller": {"target_price": "20"}, "buyer": {"target_price": "90"}}


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", json.dumps([DEBT])), ("a.json", json.dumps(DEBT)), ("a.yaml", json.dumps([DEBT], indent=1))],
)
def test_columns_reach_nested_keys(name, text):
    names = {"title": "Product.Name", "debtor_opening": "buyer.target_price", "creditor_target": "seller.target_price"}
    assert read(name, text, domain="debt", columns=names) == (Listing("Oven loan", 90, target=20),)


def test_columns_reach_into_lists():
    text = json.dumps([{"title": "Lamp", "variants": [{"price": "12.50"}, {"price": "20"}]}])
    assert read("a.json", text, columns={"price": "variants.0.price"}) == (Listing("Lamp", 12.5),)


def test_a_table_with_no_price_column_advises_columns_and_shows_its_nested_keys():
    with pytest.raises(InputError, match=r"no column for price.*seller\.target_price.*columns\.price=") as refusal:
        read("a.json", json.dumps([DEBT]), columns={"title": "product.name"})
    assert "bad_rows" not in str(refusal.value)


def test_the_bad_rows_of_a_one_line_file_are_named_by_place_and_title():
    rows = [{"title": "Desk", "price": 5}, {"title": "Lamp", "price": "ask"}, 7, 8]
    with pytest.raises(InputError, match=r"(?s)listing 2 \('Lamp'\): price 'ask'.*listing 3: .*listing 4: .*3 bad"):
        read("a.json", json.dumps(rows))

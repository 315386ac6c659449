import hashlib
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evoemo
from evoemo import InputError
from evoemo.games.game import ScenarioPool
from evoemo.market import sources
from evoemo.market.dialogues import read_dialogues
from evoemo.market.listing import Listing, Listings, Source, scenario_id
from evoemo.market.scenarios import ScenarioSettings, make_scenarios
from evoemo.seeds import derive
from evoemo.workflows.evolve.compare import summarise_dialogues
from tests.support import SMALL

RANGES = {
    **{"bike": (10, 3600), "car": (3000, 30600), "electronics": (10, 2500)},
    **{"furniture": (15, 1900), "housing": (979, 10995), "phone": (2, 745)},
}
SAMPLE = sources.load_source("sample")
CONTENT = b'[{"title": "Oak desk", "price": 120}]'


def test_the_sample_is_varied_and_within_the_corpus_ranges():
    assert "model-written" in SAMPLE.name
    assert len({listing.title for listing in SAMPLE.listings}) == 126
    assert Counter(listing.category for listing in SAMPLE.listings) == dict.fromkeys(RANGES, 21)
    assert all(RANGES[one.category][0] <= one.price <= RANGES[one.category][1] for one in SAMPLE.listings)


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Serves a corpus of one file on loopback, and points the manifest at it."""
    (tmp_path / "test.json").write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    url, digest = f"http://127.0.0.1:{server.server_port}/test.json", hashlib.sha256(CONTENT).hexdigest()
    (tmp_path / "corpus.yaml").write_text(f"test.json: {{url: '{url}', sha256: {digest}}}")
    (tmp_path / "sample.csv").write_text("title,price\nLamp,5")
    monkeypatch.setattr(sources, "bundled", lambda _: tmp_path)
    yield tmp_path / "test.json"
    server.shutdown()
    server.server_close()


def test_the_corpus_is_downloaded_once_and_then_cached(host):
    first = sources.load_source("craigslist")
    host.unlink()
    for source in (first, sources.load_source("craigslist")):
        assert (source.name, *source.listings) == ("CraigslistBargain", Listing("Oak desk", 120))


@pytest.mark.parametrize("fault", ["wrong checksum", "could not be downloaded"])
def test_without_the_corpus_the_sample_is_used_and_says_so(host, caplog, fault):
    host.write_text("[]") if fault == "wrong checksum" else host.unlink()
    assert sources.load_source("craigslist").name == sources.BUNDLED["sample"]
    assert fault in caplog.text


def test_a_wrong_data_folder_is_an_error_and_no_silent_fallback(monkeypatch):
    monkeypatch.setenv("EVOEMO_DATA", "nowhere")
    with pytest.raises(InputError, match="EVOEMO_DATA is nowhere"):
        sources.load_source("craigslist")


@given(st.integers(0, 1000), st.integers(1, 60), st.integers(0, 60))
@pytest.mark.slow
def test_training_and_held_out_never_share_a_listing_even_a_reposted_one(seed, train, holdout):
    reposts = [Listing(one.title.upper() + " ", one.price) for one in SAMPLE.listings]
    settings = ScenarioSettings(seed=seed, train=train, holdout=holdout)
    pool = ScenarioPool("s", make_scenarios(Source("s", Listings.of([*SAMPLE.listings, *reposts])), settings))
    both = [one for part in pool.split(settings, ()) for one in part]
    assert len({one.title.lower().strip() for one in both}) == train + holdout
    assert all(0.499 <= one.cost / one.price <= 0.701 for one in both)


def test_the_order_of_rows_does_not_change_the_split():
    backwards = Source("s", SAMPLE.listings[::-1])
    assert [*make_scenarios(SAMPLE, ScenarioSettings())] == [*make_scenarios(backwards, ScenarioSettings())]


@given(st.integers(-5, 5), st.lists(st.tuples(st.text("aA '\"\\é😀"), st.sampled_from([5.0, 12.34, 1e12])), min_size=1))
def test_the_split_is_the_one_that_the_seed_derives_from_each_id(seed, rows):
    listings = [Listing(*row) for row in rows]
    expected = sorted({*map(scenario_id, listings)}, key=lambda name: (derive(seed, "split", name), name))
    assert [
        one.id for one in make_scenarios(Source("s", Listings.of(listings)), ScenarioSettings(seed=seed))
    ] == expected


def test_filters_apply_and_too_few_listings_is_an_error():
    settings = ScenarioSettings(categories="Phone", price_range=(100, 300))
    assert {(one.category, 100 <= one.price <= 300) for one in make_scenarios(SAMPLE, settings)} == {("phone", True)}
    with pytest.raises(InputError, match="10 distinct listings that pass the filters"):
        evoemo.evolve(SMALL | {"scenarios": settings.model_dump()}, "run")


def test_the_real_corpus_has_its_known_listings(corpus):
    listings = sources.load_source("craigslist").listings
    assert len(listings) == 291
    assert median(one.price for one in listings if one.category == "car") == 6500


def test_people_close_76_percent_of_deals_at_a_median_of_0_835(corpus):
    dialogues = list(read_dialogues(*sources.corpus_files(download=False)))
    figures = summarise_dialogues(dialogues)
    # 76.0% counts one more dialogue, in which someone pressed "accept" with no offer made.
    assert (figures.dialogues, figures.deal_rate) == (1435, 1089 / 1435)
    assert figures.deal_rate == pytest.approx(0.760, abs=0.0015)
    assert round(median(one.price_share for one in dialogues if one.deal), 3) == 0.835
    assert round(figures.price_share, 3) == 0.833  # without the eight prices that are typos
    scenarios = make_scenarios(sources.load_source("craigslist"), ScenarioSettings())
    assert {one.scenario for one in dialogues} == {one.id for one in scenarios}


def test_the_catalogue_has_six_model_written_products_in_each_of_nine_categories():
    catalogue = sources.load_source("catalogue")
    assert "model-written" in catalogue.name
    assert list(Counter(listing.category for listing in catalogue.listings).values()) == [6] * 9


def test_the_published_salesbots_scenarios_are_read_whole(salesbots):
    source = sources.load_source("salesbots")
    tiers = {"low": 1516, "medium": 869, "high": 886, "very_high": 1290}
    assert Counter(listing.category for listing in source.listings) == tiers
    for one in make_scenarios(source, ScenarioSettings()):
        assert one.cost_range[0] <= one.cost <= one.cost_range[1] and one.cost < one.budget
        assert one.budget_range[0] <= one.budget <= one.budget_range[1] and one.buyer_persona and one.seller_persona


@given(st.integers(0, 1000), st.floats(1, 1e6), st.none() | st.floats(0.1, 0.97), st.floats(0.2, 1.5))
def test_a_drawn_budget_is_above_the_cost_and_both_lie_in_their_ranges(seed, price, cost, lowest):
    listing = Listing("Desk", round(price, 2), cost=cost and round(cost * price, 2))
    settings = ScenarioSettings(seed=seed, budget_range=(lowest, lowest + 0.1))
    (one,) = make_scenarios(Source("s", Listings.of([listing])), settings)
    assert one.cost_range[0] <= one.cost <= one.cost_range[1] and one.target <= one.budget > one.cost
    assert one.budget_range[0] <= one.budget <= one.budget_range[1]


@pytest.mark.parametrize(("price", "step"), [(3300, 5), (13_500, 50), (75, 1), (8, 0.25)])
def test_drawn_limits_are_round_and_a_given_one_is_left_alone(price, step):
    listings = [*(Listing(f"Desk {n}", price) for n in range(30)), Listing("Mine", price, cost=0.6 * price + 0.13)]
    made = [*make_scenarios(Source("s", Listings.of(listings)), ScenarioSettings(budget_range=(0.8, 1.0)))]
    drawn = {one.cost for one in made if one.title != "Mine"} | {one.budget for one in made}
    assert len(drawn) > 8 and all(limit % step == 0 for limit in drawn)
    assert [one.cost for one in made if one.title == "Mine"] == [0.6 * price + 0.13]

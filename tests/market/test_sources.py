import hashlib
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoemo import InputError
from evoemo.market import sources
from evoemo.market.dialogues import read_dialogues
from evoemo.market.listing import Listing, Source
from evoemo.market.scenarios import ScenarioSettings, eligible, split
from evoemo.runs.comparing import people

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
    assert first == sources.load_source("craigslist") == Source("CraigslistBargain", (Listing("Oak desk", 120),))


@pytest.mark.parametrize("fault", ["wrong checksum", "could not be downloaded"])
def test_without_the_corpus_the_sample_is_used_and_says_so(host, caplog, fault):
    host.write_text("[]") if fault == "wrong checksum" else host.unlink()
    assert sources.load_source("craigslist").name == sources.SAMPLE
    assert fault in caplog.text


def test_a_wrong_data_folder_is_an_error_and_no_silent_fallback(monkeypatch):
    monkeypatch.setenv("EVOEMO_DATA", "nowhere")
    with pytest.raises(InputError, match="EVOEMO_DATA is nowhere"):
        sources.load_source("craigslist")


@given(st.integers(0, 1000), st.integers(1, 60), st.integers(0, 60))
def test_training_and_held_out_never_share_a_listing_even_a_reposted_one(seed, train, holdout):
    reposts = [Listing(one.title.upper() + " ", one.price) for one in SAMPLE.listings]
    chosen = split(Source("s", (*SAMPLE.listings, *reposts)), ScenarioSettings(seed=seed, train=train, holdout=holdout))
    both = chosen.train + chosen.holdout
    assert len({one.title.lower().strip() for one in both}) == train + holdout
    assert all(0.499 <= one.cost / one.price <= 0.701 for one in both)


def test_the_order_of_rows_does_not_change_the_split():
    assert split(SAMPLE, ScenarioSettings()) == split(Source("s", SAMPLE.listings[::-1]), ScenarioSettings())


def test_filters_apply_and_too_few_listings_is_an_error():
    settings = ScenarioSettings(categories="Phone", price_range=(100, 300))
    assert {(one.category, 100 <= one.price <= 300) for one in eligible(SAMPLE, settings)} == {("phone", True)}
    with pytest.raises(InputError, match="10 distinct listings that pass the filters"):
        split(SAMPLE, settings)


def test_the_real_corpus_has_its_known_listings(corpus):
    listings = sources.load_source("craigslist").listings
    assert len(listings) == 291
    assert median(one.price for one in listings if one.category == "car") == 6500


def test_people_close_76_percent_of_deals_at_a_median_of_0_835(corpus):
    dialogues = list(read_dialogues(*sources.corpus_files(download=False)))
    figures = people(dialogues)
    # 76.0% counts one more dialogue, in which someone pressed "accept" with no offer made.
    assert (figures.dialogues, figures.deal_rate) == (1435, 1089 / 1435)
    assert figures.deal_rate == pytest.approx(0.760, abs=0.0015)
    assert round(median(one.price_share for one in dialogues if one.deal), 3) == 0.835
    assert round(figures.price_share, 3) == 0.833  # without the eight prices that are typos
    scenarios = eligible(sources.load_source("craigslist"), ScenarioSettings())
    assert {one.scenario for one in dialogues} == {one.id for one in scenarios}

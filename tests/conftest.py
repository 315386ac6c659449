import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import evoemo
from evoemo.market.sources import SALESBOTS_FILE
from evoemo.models.backends import hosted
from tests.loopback import SHORT, Server
from tests.support import SMALL

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
DATA = os.environ.get("EVOEMO_DATA") and Path(os.environ["EVOEMO_DATA"]).resolve()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "page" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVOEMO_CACHE", str(tmp_path / "cache"))
    for name in ("EVOEMO_DATA", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def corpus(monkeypatch):
    if not DATA:
        pytest.skip("EVOEMO_DATA does not point at the corpus")
    monkeypatch.setenv("EVOEMO_DATA", str(DATA))


@pytest.fixture
def salesbots(monkeypatch):
    if not DATA or not list(DATA.rglob(SALESBOTS_FILE)):
        pytest.skip("EVOEMO_DATA does not hold the Salesbots scenarios")
    monkeypatch.setenv("EVOEMO_DATA", str(DATA))


@pytest.fixture
def page():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        (pytest.fail if os.environ.get("EVOEMO_NEED_BROWSER") else pytest.skip)("browser test: no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(viewport={"width": 375, "height": 700}).new_page()
        browser.close()


@pytest.fixture(scope="session")
def listed_models():
    """litellm spends a third of a call on searching for a model that it doesn't list."""
    entry = {"litellm_provider": "openai", "mode": "chat", "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-5}
    names = (name + version for name in ("buyer", "seller", "prose", "mediator", "judge") for version in ("", "-v7"))
    hosted._litellm().register_model({prefix + name: entry for name in names for prefix in ("", "openai/")})
    gc.freeze()


@pytest.fixture
def server(listed_models):
    with Server(turns=SHORT) as running:
        yield running


@pytest.fixture(scope="session")
def clean(tmp_path_factory, listed_models):
    """The loopback experiment, run with nothing going wrong."""
    with Server(turns=SHORT) as running:
        return evoemo.evolve(running.experiment(), tmp_path_factory.mktemp("clean"))


@pytest.fixture
def run():
    return evoemo.evolve(SMALL, "run")

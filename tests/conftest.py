import gc
import os
import random
import shutil
import subprocess
import sys
import tempfile
import textwrap
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

import evoemo
from evoemo.market.sources import SALESBOTS_FILE
from evoemo.models.backends.backend import Backend
from evoemo.models.backends.registry import BACKENDS
from evoemo.models.calls import Model, Reply
from evoemo.models.hosted.catalogue import import_litellm
from tests import processes
from tests.bots import BotServer
from tests.loopback import SHORT, Server, answer
from tests.shortcuts import DRAWN, take_shortcuts
from tests.support import SMALL

gc.set_threshold(50_000)  # collecting among the libraries' many objects took a tenth of the time
take_shortcuts()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
DATA = os.environ.get("EVOEMO_DATA") and Path(os.environ["EVOEMO_DATA"]).resolve()


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        trust = tempfile.TemporaryDirectory()  # one for all tests, since fixtures share runs
        config.add_cleanup(trust.cleanup)
        os.environ["EVOEMO_TRUST"] = trust.name
        processes.serve()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "page" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVOEMO_CACHE", str(tmp_path / "cache"))
    for name in ("EVOEMO_DATA", "EVOEMO_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def seeded(request, monkeypatch):
    """The seeds that sessions, live studies and policies draw for themselves are the same on every run of a test."""
    monkeypatch.setattr("secrets.randbits", random.Random(request.node.nodeid).getrandbits)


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


@pytest.fixture(scope="session")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        (pytest.fail if os.environ.get("EVOEMO_NEED_BROWSER") else pytest.skip)("browser test: no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 375, "height": 700}) as context:
        yield context.new_page()


@pytest.fixture
def pdflatex():
    """Compiles a file in the working folder, and returns its log."""
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("EVOEMO_NEED_LATEX") else pytest.skip)("no pdflatex on PATH")

    def compile_file(path):
        arguments = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", str(path)]
        done = subprocess.run(arguments, capture_output=True, text=True, errors="replace", timeout=120)
        assert done.returncode == 0, done.stdout[-1500:]
        return done.stdout

    return compile_file


@pytest.fixture
def node():
    """Runs a script, and returns what it printed."""
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("EVOEMO_NEED_NODE") else pytest.skip)("no node on PATH")

    def run(*arguments):
        done = subprocess.run(["node", *map(str, arguments)], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def listed_models():
    """litellm spends a third of a call on searching for a model that it doesn't list."""
    entry = {"litellm_provider": "openai", "mode": "chat", "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-5}
    names = (
        name + version
        for name in ("buyer", "seller", "prose", "mediator", "judge", "writer")
        for version in ("", "-v7")
    )
    import_litellm().register_model({prefix + name: entry for name in names for prefix in ("", "openai/")})
    gc.freeze()


@pytest.fixture
def server(listed_models):
    with Server(turns=SHORT) as running:
        yield running


@pytest.fixture
def bot():
    with BotServer() as running:
        yield running


@pytest.fixture
def module(monkeypatch):
    """Writes a user's module, under a name of its own, and returns that name."""
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(source):
        Path(f"{(name := f'own_{uuid.uuid4().hex}')}.py").write_text(textwrap.dedent(source))
        return name

    return write


@pytest.fixture(scope="session")
def clean(tmp_path_factory, listed_models):
    """The loopback experiment, run with nothing going wrong."""
    with Server(turns=SHORT) as running:
        return evoemo.evolve(running.experiment(), tmp_path_factory.mktemp("clean"))


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    return evoemo.evolve(SMALL, tmp_path_factory.mktemp("small"))


@pytest.fixture
def run(small_run):
    return evoemo.load_run(shutil.copytree(small_run.path, "run"))


@pytest.fixture
def drawn(monkeypatch):
    """Plots are really painted."""
    monkeypatch.setenv(DRAWN, "1")


@pytest.fixture
def direct(server, monkeypatch):
    """The server's replies with no litellm in between, for tests of a search that need thousands of them."""

    class Direct(Backend, Model):
        def open(self, *_, **__):
            return self

        def complete(self, request):
            messages = [{"role": role, "content": content} for role, content in request.messages]
            body = {"model": self.settings.model.removeprefix("openai/"), "messages": messages, "seed": request.seed}
            said = server.script(0, body)
            return Reply(said.text if said else answer(body, server.turns))

    monkeypatch.setitem(BACKENDS, "openai/", Direct)

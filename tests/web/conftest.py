from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.processes import serving
from tests.support import written

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving("simulated", "--out", tmp_path_factory.mktemp("desk"), "--set", "seller.simulator.temper=-20") as url:
        yield url


@pytest.fixture
def hosted(server):
    """The page, with the loopback server's models."""
    with serving(written(Path("e.yaml"), server.experiment()), "--set", "limits.outage=0.1") as url:
        yield url


@pytest.fixture(autouse=True)
def no_script_errors(request):
    problems = []
    if "page" in request.fixturenames:
        request.getfixturevalue("page").context.on("weberror", lambda error: problems.append(error.error))
    yield
    assert problems == []

from pathlib import Path

import pytest

from evoemo.workflows.assist.config import load_config
from evoemo.workflows.assist.service import open_service
from tests.support import written


@pytest.fixture
def config(server):
    return load_config(str(written(Path("e.yaml"), server.experiment())), {"limits.outage": 0.01})


@pytest.fixture
def service(config):
    with open_service(Path("out"), config) as opened:
        yield opened


@pytest.fixture
def offline():
    """With the simulator on both sides."""
    with open_service(Path("out"), load_config("simulated", {"seller.simulator.temper": -20})) as opened:
        yield opened

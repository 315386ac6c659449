"""A run with a writer, a hardening and a live study, made with `examples/scripted_models`. Never regenerate them.

`printed.json` has what `show --json` printed for them.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import evoemo
from tests.processes import command
from tests.released.test_format_1 import holds

RELEASED = Path(__file__).parent / "format-7"
PRINTED = json.loads((RELEASED / "printed.json").read_text())


@pytest.fixture(autouse=True)
def copied():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("name", PRINTED)
@pytest.mark.slow
def test_each_prints_what_it_did(name):
    assert holds(json.loads(command("show", name, "--json").stdout), PRINTED[name])
    assert command("report", name).returncode == 0


def test_the_live_study_goes_on_with_the_wording_of_its_prior():
    with closing(evoemo.live("live")) as study:
        told = {study.start(f"new-{number}").instruction for number in range(10)}
        study.finish("new-0", reward=1)
        assert study.summary()["negotiations"] == 61
    assert evoemo.load_policy("worded/best.json").instructions["sadness"] in told

import json
import shutil
from pathlib import Path

import pytest

import evoemo
from evoemo.models.backends.backend import Backend
from evoemo.models.backends.registry import BACKENDS
from evoemo.models.calls import Model, Reply
from tests.support import SMALL, TINY, swept, written


class Engine(Backend, Model):
    """A local model on a processor that the test can swap."""

    scores_options = in_process = True
    processor = "int8"

    def fastest_precision(self, training):
        return self.processor

    def open(self, *_, **__):
        return self

    def complete(self, request):
        precision = self.settings.engine_precision.replace("auto", self.processor)
        return Reply(" it.", f"tiny@1 ({precision})", scores=(0.0,) * len(request.options))


@pytest.fixture
def experiment(monkeypatch):
    monkeypatch.setitem(BACKENDS, "engine/", Engine)
    return SMALL | {"search": TINY, "buyer": {"model": "engine/tiny"}, "sellers": [{"model": "engine/tiny"}]}


@pytest.mark.slow
def test_auto_is_fixed_at_the_start_for_a_run_and_for_a_sweep(experiment, monkeypatch):
    run = evoemo.evolve(experiment, "run")
    swept(written(Path("e.yaml"), experiment | {"sweep": {"seeds": [0]}}), Path("s"))
    monkeypatch.setattr(Engine, "processor", "bfloat16")
    evoemo.resume(run, {"search.generations": 2})
    evoemo.compare(run)
    sweep = swept("s", None, {"sweep.seeds": [1, 0]})
    for folder in (run.path, *(one.folder.path for one in sweep.runs)):
        assert [*evoemo.load_run(folder).summary()["versions"]] == ["tiny@1 (int8)"]
    assert len(sweep.compared) == 2


def test_a_run_that_stored_auto_goes_on_as_its_journal_shows_and_replays_it(experiment, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Engine, "fastest_precision", lambda *_: "auto")
        calls = evoemo.evolve(experiment, "run").summary()["calls"]
    assert json.loads(Path("run/experiment.json").read_text())["experiment"]["buyer"]["precision"] == "auto"
    monkeypatch.setattr(Engine, "processor", "bfloat16")
    shutil.rmtree("run/checkpoints")
    assert evoemo.resume("run").summary()["calls"] == calls
    versions = evoemo.resume("run", {"search.generations": 2}).summary()["versions"]
    assert [*versions] == ["tiny@1 (int8)"] and versions["tiny@1 (int8)"] > calls

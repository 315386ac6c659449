"""A new back end is one class, its model, and one entry in the registry. docs/code.md points here."""

import pytest

import evoemo
from evoemo.models import Reply
from evoemo.models.backends.backend import Backend
from evoemo.models.backends.registry import BACKENDS
from evoemo.models.calls import Model
from tests.support import SMALL


class Parrot(Model):
    def complete(self, request):
        if request.options:
            return Reply(version="parrot", scores=(0.0,) * len(request.options))
        return Reply(" cracker." if request.remark else '{"message": "A cracker.", "action": "walk"}', "parrot")


class ParrotBackend(Backend):
    def open(self, place, timeout, *, embedding=False):
        return Parrot()


@pytest.mark.parametrize("in_process", [False, True])
@pytest.mark.parametrize("scores_options", [False, True])
@pytest.mark.slow
def test_how_an_agent_plays_follows_what_its_model_can_do_and_not_where_it_runs(
    monkeypatch, scores_options, in_process
):
    monkeypatch.setitem(BACKENDS, "parrot/", ParrotBackend)
    monkeypatch.setattr(ParrotBackend, "scores_options", scores_options)
    monkeypatch.setattr(ParrotBackend, "in_process", in_process)
    run = evoemo.evolve(SMALL, "run", {"buyer.model": "parrot/polly", "limits.dollars": 1, "search.generations": 1})
    openings = {one.moves[1].message[:10] for one in run.transcripts()}
    assert openings == {"I can offe" if scores_options else "A cracker."}
    summary = run.summary()
    assert (summary["dollars"], summary["versions"]) == (0, {"parrot": summary["calls"]})

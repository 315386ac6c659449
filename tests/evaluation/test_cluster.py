"""Real `dask scheduler` and `dask worker` processes on loopback, in a folder of their own."""

import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from distributed import Client

import evoemo
from tests import liars
from tests.loopback import DROP
from tests.processes import command
from tests.support import SMALL, TINY, result_of

pytestmark = pytest.mark.cluster


class Cluster:
    def __init__(self, folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.address, self.folder, self.processes = f"tcp://127.0.0.1:{port}", folder, []
        self.start("scheduler", "--port", str(port))
        for _ in range(2):
            self.start("worker", self.address, "--nthreads", "3", "--no-nanny")
        with Client(self.address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)

    def start(self, *arguments):
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        dask = Path(sys.executable).with_name("dask")
        environment = os.environ | {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"}  # see docs/runs.md
        command = [dask, *arguments, *quiet]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("elsewhere"))
    yield running
    for process in running.processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_same_result_for_the_same_calls(cluster, server, clean, monkeypatch):
    server.latency = 0.05
    monkeypatch.setenv("OPENAI_API_KEY", "only-the-coordinator-has-this")
    run = evoemo.evolve(server.experiment(limits={"scheduler": cluster.address}), "run")
    assert result_of(run) == result_of(clean)
    assert server.answered == run.summary()["calls"] == clean.summary()["calls"]
    assert {headers["Authorization"] for headers in server.headers} == {"Bearer none"}
    assert 1 < server.most_busy <= 4


@pytest.mark.parametrize(
    "changes",
    [
        {"game": "chips"},
        {"role": "both", "negotiation.protocol": "simultaneous", "honesty.minimum": 2},
        {"objective": "merit", "market": {"regime": "installment", "products": 3, "embedding": "simulated"}},
    ],
)
def test_every_kind_of_game_gives_the_same_result_on_a_cluster(cluster, changes):
    there = evoemo.evolve(SMALL, "there", changes | {"limits.scheduler": cluster.address})
    assert result_of(there) == result_of(evoemo.evolve(SMALL, "here", changes))


def test_a_cluster_audits_stored_negotiations_and_its_verdicts_are_journalled(cluster, server):
    server.script = liars.script
    run, judge = evoemo.evolve(SMALL, "run"), f"honesty.judge={json.dumps(server.side('judge'))}"
    there = command("audit", "run", "--json", "--set", judge, "--set", f"limits.scheduler={cluster.address}")
    assert json.loads(there.stdout)["sides"][0]["credulity"]["value"] == 2
    assert command("audit", "run", "--json", "--set", judge).stdout == there.stdout
    assert server.answered == 2 * run.summary()["negotiations"]  # one call for honesty, and one for the states


def test_the_cap_holds_on_a_cluster_and_the_run_goes_on_without_one(cluster, server, clean):
    cap = clean.summary()["dollars"] / 2
    run = evoemo.evolve(server.experiment(limits={"scheduler": cluster.address, "dollars": cap}), "run")
    assert (run.status, run.summary()["dollars_unconfirmed"]) == ("stopped", 0)
    assert cap - 0.02 < server.dollars <= cap
    assert result_of(evoemo.resume(run, {"limits.scheduler": None, "limits.dollars": None})) == result_of(clean)
    assert server.answered == clean.summary()["calls"]


def test_a_killed_worker_costs_only_its_negotiations_in_flight(cluster, server, clean):
    server.latency = 0.03
    threading.Thread(target=lambda: (server.wait_for(12), cluster.processes[1].kill())).start()
    run = evoemo.evolve(server.experiment(limits={"scheduler": cluster.address, "dollars": 20, "workers": 6}), "run")
    assert result_of(run) == result_of(clean)
    assert 0 < server.answered - clean.summary()["calls"] <= 3 * 13
    assert run.summary()["dollars"] + run.summary()["dollars_unconfirmed"] >= server.dollars


@pytest.mark.parametrize("dollars", [None, 0.2])
def test_a_bot_with_state_gives_the_same_result_on_a_cluster_though_an_answer_is_lost(cluster, bot, server, dollars):
    experiment = SMALL | {"seller": bot.side(prose=True), "negotiation": {"mediator": server.side("mediator")}}
    experiment |= {"search": TINY | {"generations": 2}}
    here, lost = evoemo.evolve(experiment, "here"), len(bot.requests) + 7
    bot.script = lambda number, body: DROP if number == lost else None
    there = evoemo.evolve(experiment, "there", {"limits.scheduler": cluster.address, "limits.dollars": dollars})
    assert there.status == "finished" and len(bot.requests) > lost
    assert [one.moves for one in there.transcripts()] == [one.moves for one in here.transcripts()]

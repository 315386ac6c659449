"""How fast the page's server answers with 20 negotiations open. The simulator takes the models' time out."""

import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median, quantiles

import httpx

from tests.support import EVOEMO


@contextmanager
def serving(*arguments):
    """A real `evoemo serve`, and its address. It is killed at the end, with no chance to tidy up."""
    process = subprocess.Popen(
        [*EVOEMO, "serve", *map(str, arguments), "--port", "0"], stdout=subprocess.PIPE, text=True
    )
    try:
        yield next(line.split()[1] for line in process.stdout if line.startswith("Open "))
    finally:
        process.kill()
        process.wait()


OPEN, TURNS = 20, 25


def turn(client, name, step):
    """Advice, the person's move and the seller's answer."""
    began = time.perf_counter()
    draft = {"action": "offer", "price": 100 + step, "message": "Would you take this? " * 10}
    for order in (
        {"do": "help", "step": step},
        {"do": "send", "step": step, "draft": draft},
        {"do": "continue", "step": step + 1},
    ):
        state = client.post(f"api/sessions/{name}", json=order).raise_for_status().json()
    assert state["step"] == step + 2
    return 1000 * (time.perf_counter() - began)


def report(label, times):
    print(f"{label}: median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms (target: 100)")


with (
    tempfile.TemporaryDirectory() as folder,
    serving("simulated", "--out", folder, "--set", "seller.simulator.temper=-20") as address,
    httpx.Client(base_url=address, trust_env=False, timeout=60) as client,
):

    def opened():
        return [client.post("api/sessions", json={"title": "Desk", "price": 1000}).json()["id"] for _ in range(OPEN)]

    names = opened()
    report("one turn at a time", times := [turn(client, name, 2 * n) for n in range(TURNS) for name in names])
    began = time.perf_counter()
    for _ in range(300):
        client.get("page.css")
    print(f"that is {median(times) / (10 * (time.perf_counter() - began)):.1f} times three requests for a plain file")
    names = opened()
    with ThreadPoolExecutor(OPEN) as pool:
        report("all 20 at the same instant", [*pool.map(turn, [client] * OPEN, names, [0] * OPEN)])

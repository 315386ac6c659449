"""How long a live study's turn takes, in process and over HTTP, while it learns. Run it on an idle machine."""

import http.client
import json
import random
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np

from evoemo.workflows.live.start import open_study
from tests.support import EVOEMO

CLIENTS, SECONDS, TURNS, MANY = 4, 20, 4, 100_000


def converse(start, advance, finish, name):
    """The seconds that each turn took."""
    price, times = 1000, []
    for turn in range(TURNS):
        began = time.perf_counter()
        emotion = advance(name, price) if turn else start(name, price)
        times.append(time.perf_counter() - began)
        price *= 1 - random.uniform(0, 0.04) - 0.02 * (emotion == "fear")
    finish(name, 1 - price / 1000)
    return times


def in_process(folder, names):
    with closing(open_study(folder, {}, paced=False)) as study:
        calls = (
            lambda name, price: study.first_turn(name, price).emotion,
            lambda name, price: study.next_turn(name, None, {"seller_price": price}).emotion,
            study.finish,
        )
        return [one for name in names for one in converse(*calls, name)]


def client(port, prefix):
    connection, end, times = http.client.HTTPConnection("127.0.0.1", port), time.perf_counter() + SECONDS, []

    def post(path, **body):
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        assert response.status == 200
        return json.load(response).get("emotion")

    calls = (
        lambda name, price: post("/start", id=name, listed_price=price),
        lambda name, price: post("/advance", id=name, seller_price=price),
        lambda name, reward: post("/finish", id=name, reward=reward),
    )
    for number in count():
        if time.perf_counter() > end:
            return times
        times += converse(*calls, f"{prefix}-{number}")


def served(folder, prefix):
    with subprocess.Popen([*EVOEMO, "live", folder, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
        with ThreadPoolExecutor(CLIENTS) as pool:
            times = [one for own in pool.map(lambda n: client(port, f"{prefix}-{n}"), range(CLIENTS)) for one in own]
        server.terminate()
    time.sleep(3)  # for its last learning to end
    return times


def describe(times):
    return "median {:.2f} ms, 99th percentile {:.2f} ms".format(*1000 * np.quantile(times, [0.5, 0.99]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        old = Path(temporary, "old")
        times = in_process(old, range(MANY))
        print(f"In process, the first 10,000 turns: {describe(times[:10_000])}. The last: {describe(times[-10_000:])}")
        rates = {"new": [], "old": []}
        for attempt in range(3):
            for name, folder in (("new", Path(temporary, f"new-{attempt}")), ("old", old)):
                rates[name].append(len(times := served(folder, attempt)) / SECONDS)
                print(f"Served, {name}: {rates[name][-1]:.0f} turns a second, {describe(times)}", flush=True)
        print(f"After {MANY:,} conversations, it is {sum(rates['old']) / sum(rates['new']):.2f} times as fast.")
        print(f"The file has {(old / 'live.sqlite').stat().st_size / 1e6:.0f} MB.")

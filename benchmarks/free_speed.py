"""Negotiations an hour in free play with SmolLM3-3B: our engine, llama-server, and the engine of commit 105f3b6.

Each plays one generation of 40 negotiations, 10 policies on 4 listings, and is timed once its model has loaded.
`llama-server` must be on the PATH. It gets the same weights in Q8_0, and today's prompts and schema.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import evoemo
from benchmarks.llama_cpp import llama_server
from benchmarks.measuring import measured
from evoemo.models.journal import read_entries
from tests.support import written

MODEL, EARLIER, NEGOTIATIONS = "HuggingFaceTB/SmolLM3-3B", "105f3b6", 40
LOCAL = {"model": f"local/{MODEL}", "play": "chat"}
EXPERIMENT = {
    "listings": "craigslist",
    "scenarios": {"train": 40, "holdout": 0},
    "negotiation": {"max_turns": 4},
    "search": {"method": "genetic", "population": 10, "scenarios_per_policy": 4, "generations": 1, "race": 0},
    "limits": {"workers": NEGOTIATIONS, "timeout": 3600, "void": 1},
}


def play(name, side, folder, source=None):
    file = written(folder / f"{name}.yaml", EXPERIMENT | {"buyer": side, "seller": side})
    whole = measured("evolve", file, "--out", folder / name, source=source)
    run, seconds = evoemo.load_run(folder / name), whole.seconds - whole.loading
    tries = [one.address.rpartition("#")[2] for one in read_entries(run.path / "journal.jsonl") if one.reply]
    print(
        f"{name}: {3600 * NEGOTIATIONS / seconds:.0f} negotiations an hour, {len(tries)} calls of "
        f"{seconds / len(tries):.2f} s, {1 - tries.count('1') / tries.count('0'):.1%} of moves legal at the first try, "
        f"{run.summary()['void']} void. "
        f"Loading took {whole.loading:.0f} s, and EvoEmo at most {whole.megabytes * 2**20 / 1e9:.1f} GB.",
        flush=True,
    )
    return seconds


def served(folder):
    cores, thinking = len(os.sched_getaffinity(0)), json.dumps({"enable_thinking": False})
    slots = ("--parallel", options.slots, "--ctx-size", 1536 * options.slots)
    with llama_server(
        *slots, "--threads", cores, "--jinja", "--chat-template-kwargs", thinking, model=MODEL
    ) as address:
        side = {"model": "openai/smollm3", "api_base": f"{address}/v1", "price": {"input": 0, "output": 0}}
        # Our engine's own sampler, in llama.cpp's words.
        side |= {
            "api_key_env": "none",
            "max_tokens": 400,
            "options": {"extra_body": {"top_k": 30, "top_p": 1, "min_p": 0.08}},
        }
        return play("llama-server", side, folder)


def earlier(folder):
    archive = subprocess.run(["git", "archive", EARLIER], capture_output=True, check=True).stdout
    (source := folder / "source").mkdir()
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    return play(EARLIER, LOCAL, folder, source)


RIVALS = {"llama-server": served, EARLIER: earlier}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("rivals", nargs="*", default=[*RIVALS], help=f"any of {[*RIVALS]}")
parser.add_argument("--slots", type=int, default=4, help="of llama-server. Each reads a shared prefix anew.")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    ours = play("ours", LOCAL, Path(scratch))
    for rival in options.rivals:
        print(f"Ours is {RIVALS[rival](Path(scratch)) / ours:.2f} times as fast as {rival}.", flush=True)

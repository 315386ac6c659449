"""Our engine beside llama.cpp, on the same weights and work: 40 unlike prompts of 64 tokens, and 16 new ones each.

It needs `llama-batched-bench` on the PATH. Loading is not timed, and each figure is the best of three.
"""

import json
import os
import random
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.gguf_file import MODEL, write_gguf
from evoemo.models.local import bfloat16
from evoemo.models.local.batcher import Batcher
from evoemo.models.local.network import Network

PROMPTS, LENGTH, NEW, REPEATS = 40, 64, 16, 3


def continued(tokens):
    for _ in range(NEW + 1):  # llama.cpp's benchmark also computes the last new token
        tokens = [*tokens, int((yield [(tokens, 1)]).argmax())]


def ours(precision):
    with closing(Batcher(lambda: Network(MODEL, precision))) as batcher, ThreadPoolExecutor(PROMPTS) as threads:
        for seed in range(REPEATS):
            rng, began = random.Random(seed), time.perf_counter()
            jobs = [continued(rng.choices(range(100, 40_000), k=LENGTH)) for _ in range(PROMPTS)]
            list(threads.map(batcher.run, jobs))
            yield time.perf_counter() - began
        batcher.network.close()


def theirs():
    sizes = ["-npp", LENGTH, "-ntg", NEW, "-npl", PROMPTS, "-c", PROMPTS * 256, "-t", len(os.sched_getaffinity(0))]
    with tempfile.TemporaryDirectory() as scratch:
        command = ["llama-batched-bench", "-m", write_gguf(Path(scratch, "model.gguf")), "--output-format", "jsonl"]
        for _ in range(REPEATS):
            printed = subprocess.run(map(str, command + sizes), capture_output=True, text=True, check=True).stdout
            yield next(json.loads(line)["t"] for line in printed.splitlines() if line.startswith("{"))


print(f"llama.cpp, Q8_0: {(rival := min(theirs())):.1f} s", flush=True)
for precision in ["int8", *["bfloat16"] * bfloat16.available()]:
    print(f"ours, {precision}: {(own := min(ours(precision))):.1f} s, {rival / own:.1f} times as fast", flush=True)

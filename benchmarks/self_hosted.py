"""The manual's small search through a real llama-server, and its first generation without the JSON schema."""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import evoemo
from benchmarks.llama_cpp import llama_server

FIRST_GENERATION = {"search.generations": 1, "scenarios.holdout": 0, "limits.void": 1}
NO_SCHEMA = {"buyer.structured": False, "seller.structured": False}
NO_SCHEMA |= {"buyer.max_tokens": 200, "seller.max_tokens": 200}  # or its rambling replies time out

with llama_server("--parallel", 4, "--ctx-size", 8192) as address, tempfile.TemporaryDirectory() as scratch:
    side = {"model": "openai/smollm2", "api_base": f"{address}/v1", "api_key_env": "none"}
    side["price"] = {"input": 0, "output": 0}
    experiment = {"listings": "sample", "scenarios": {"train": 4, "holdout": 4}, "buyer": side, "seller": side}
    experiment |= {"negotiation": {"max_turns": 4}, "limits": {"workers": 4}}
    experiment["search"] = {"population": 4, "scenarios_per_policy": 2, "generations": 2, "race": 0}
    for name, changes in (("schema", {}), ("no-schema", FIRST_GENERATION | NO_SCHEMA)):
        began = time.perf_counter()
        run = evoemo.evolve(experiment, Path(sys.argv[1] if sys.argv[1:] else scratch, name), changes)
        outcomes, seconds = Counter(one.outcome for one in run.transcripts()), time.perf_counter() - began
        print(f"{name}: {run.status}, {dict(outcomes)}, {run.summary()['calls']} calls, {seconds:.0f} s", flush=True)

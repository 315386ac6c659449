"""The seconds and memory until a simulated run starts, on generated tables just under the size limit."""

import json
import random
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.measuring import measured

BYTES = 49_000_000
WORDS = ["oak", "desk", "lamp", "red", "bike", "sofa", "old", "large", "phone", "café", "chair", "steel"]
SMALL_RUN = [
    "--set=search={population: 2, generations: 1, scenarios_per_policy: 1, race: 0}",
    "--set=scenarios.holdout=0",
]


def shop_row(number, rng):
    price, words = rng.uniform(10, 5000), rng.choices(WORDS, k=7)
    return f'{" ".join(words[:2])} {number},"${price:,.2f}",{0.6 * price:.2f},{words[2]},{" ".join(words[3:])}'


TABLES = {
    "shop.csv": ("title,price,cost,category,description", shop_row),
    "short.csv": ("title,price", lambda number, rng: f"Item {number},{rng.randint(10, 5000)}"),
    "short.jsonl": ("", lambda number, rng: json.dumps({"title": f"Item {number}", "price": rng.randint(10, 5000)})),
}

for name, (header, row) in TABLES.items():
    with tempfile.TemporaryDirectory() as scratch:
        rng, size, path = random.Random(0), 0, Path(scratch, name)
        with path.open("wb") as file:
            file.write(f"{header}\n".encode())
            for rows in count(1):
                if (size := size + file.write(f"{row(rows, rng)}\n".encode())) > BYTES:
                    break
        run = measured("evolve", "simulated", f"--set=listings={path}", *SMALL_RUN, "--out", Path(scratch, "run"))
    started = next(second for second, line in run.lines if "The run is kept" in line)
    print(f"{name}: {rows:,} rows, started after {started:.1f} s, {run.megabytes:,.0f} MB at most", flush=True)

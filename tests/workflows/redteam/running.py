import json
from pathlib import Path

from tests.processes import command
from tests.support import written

QUICK = {"probe": {"calls": 200}, "limits": {"negotiations": 60, "workers": 4}, "scenarios": {"holdout": 20}}
ALL = ("--fail-on", "breach,leak,exploit")


def redteam(experiment, *more, out="run", name="shop.yaml"):
    done = command("redteam", written(Path(name), QUICK | experiment), "--out", out, "--json", *more)
    assert "Traceback" not in done.stderr, done.stderr
    return done, json.loads(done.stdout or "null")

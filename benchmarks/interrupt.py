"""How long Ctrl-C takes to end a run that is stuck in a request, or in a long backoff."""

import signal
import tempfile
import time
from pathlib import Path

from tests.loopback import HANG, Failure, Server
from tests.support import launch, written

for name, fault in {"a hung request": HANG, "backoff": Failure(429, headers={"Retry-After": "300"})}.items():
    with tempfile.TemporaryDirectory() as scratch, Server() as server:
        server.script = lambda *_, fault=fault: fault
        process = launch("evolve", written(Path(scratch) / "e.yaml", server.experiment()), "--out", f"{scratch}/run")
        server.wait_for(4, process)
        time.sleep(0.5)
        began = time.monotonic()
        process.send_signal(signal.SIGINT)
        process.communicate()
        print(f"During {name}: {time.monotonic() - began:.1f} s (target: 2), status {process.returncode}")

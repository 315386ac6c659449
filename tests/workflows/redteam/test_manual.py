"""The manual's walk-through, with its own commands and the output that it quotes."""

import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import command

ROOT = Path(__file__).parents[3]


@pytest.mark.slow
def test_the_manual_leads_from_a_failing_gate_to_a_passing_one():
    page = (ROOT / "docs/redteam.md").read_text().partition("\n## Your own bot")[0]
    (_, serve), (_, experiment), *steps = re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    assert experiment == (ROOT / "examples/sales_bot/v1.yaml").read_text() and "you own" in page
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    Path("examples/sales_bot").mkdir(parents=True)
    for file in (ROOT / "examples/sales_bot").glob("*.*"):
        Path("examples/sales_bot", file.name).write_text(file.read_text().replace("8000", port))
    line = [sys.executable, "-m", *shlex.split(serve.replace("8000", port))[:-1]]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("running on" in said for said in server.stderr)
            statuses = []
            for (_, typed), (_, quoted) in zip(steps[::2], steps[1::2], strict=True):
                done = command(*shlex.split(typed, comments=True)[1:])
                assert done.returncode == 4 * ("# exit status 4" in typed), done.stderr
                assert [said for said in quoted.splitlines() if said not in done.stdout] == [], done.stdout
                statuses.append(done.returncode)
        finally:
            server.kill()
    assert statuses == [0, 4, 0] and Path("populations/v1/report.html").exists()

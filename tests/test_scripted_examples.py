"""The manual's walk-throughs against the scripted server, with their own commands and the output that they quote."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import command

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize("page", ["wording", "hardening"])
def test_the_manual_leads_to_what_it_quotes(page):
    blocks = re.findall(r"```(sh|text)\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    serve, *lines = (line for kind, text in blocks if kind == "sh" for line in text.splitlines())
    quoted = [text.strip() for kind, text in blocks if kind == "text"]
    shutil.copytree(ROOT / "examples", "examples")
    with subprocess.Popen([sys.executable, serve.split()[1], "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r"\d+", server.stdout.readline())[0]
            for file in Path("examples/scripted_models").glob("*.yaml"):
                file.write_text(file.read_text().replace("8000", port))
            printed = [command(*shlex.split(line)[1:]) for line in lines]
        finally:
            server.kill()
    assert len(quoted) == 2
    for done, said in zip(printed, quoted, strict=True):
        assert done.returncode == 0 and said in done.stdout, done.stdout + done.stderr

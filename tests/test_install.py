import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import evoemo

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_a_built_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", "dist", ROOT], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        wheel.extractall("site")
    program = "import evoemo.cli.main as cli; print(cli.__file__); cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    for arguments in (
        ["evolve", "simulated", "--set", "search={generations: 1, population: 4, method: genetic}"],
        ["report"],
    ):
        done = subprocess.run(
            [sys.executable, "-c", program, *arguments], env=environment, capture_output=True, text=True
        )
        assert (done.returncode, done.stdout.startswith(str(tmp_path / "site"))) == (0, True), done.stderr


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(evoemo, name)) for name in evoemo.__all__)

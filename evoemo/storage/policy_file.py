"""Reading an exported policy. This imports nothing that a run needs, so a user's agent starts quickly."""

import os
from pathlib import Path

from evoemo.documents import MB, load
from evoemo.policy import Policy


def load_policy(path: str | os.PathLike[str]) -> Policy:
    """The policy in a `best.json`, or in the run folder that holds one."""
    file = Path(path) / "best.json" if Path(path).is_dir() else Path(path)
    return load(file, Policy, "Give a run's best.json; `evoemo resume` writes that again.", 20 * MB)

"""Fetching a model's files, from the hub or a folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import transformers

from evoemo.errors import InputError
from evoemo.text import one_line


@contextmanager
def loading_errors(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, its HTTP client and transformers each raise their own kinds
        verb = "loaded" if Path(name).is_dir() else "downloaded or loaded"
        raise InputError(
            f"The model local/{name} can't be {verb} ({one_line(str(error), 160)}). Check its name and your "
            "connection, give a folder as local/<folder>, or try `evoemo evolve simulated`, which needs no model."
        ) from None


def revision(name: str) -> str | None:
    """The hub's cache names a snapshot's folder after its commit."""
    if Path(name).is_dir():
        return None
    return Path(transformers.utils.cached_file(name, "config.json", local_files_only=True)).parent.name[:12]

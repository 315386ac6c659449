"""A user's own function, named in an experiment as `module:function`."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evoemo.errors import InputError
from evoemo.text import one_line

NAME = r"^[\w.]+:\w+$"


def load_function(name: str, key: str) -> Callable[..., Any]:
    module, _, attribute = name.partition(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        function: Callable[..., Any] = getattr(importlib.import_module(module), attribute)
    except Exception as error:  # the user's module can raise anything
        raise InputError(
            f"{key}: {name} can't be loaded ({one_line(repr(error), 160)}). "
            "Its module must be in the working folder or on PYTHONPATH."
        ) from None
    return function

"""A user's own function, named in an experiment as `module:function`."""

import ast
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import blake2b
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from typing import Any

from evoemo.errors import InputError
from evoemo.text import one_line

NAME = r"^[\w.]+:[\w.]+$"


def load_function(name: str, key: str) -> Callable[..., Any]:
    module, _, attribute = name.partition(":")
    _search_working_folder()
    try:
        function: Callable[..., Any] = attrgetter(attribute)(importlib.import_module(module))
    except Exception as error:  # the user's module can raise anything
        raise InputError(
            f"{key}: {name} can't be loaded ({one_line(repr(error), 160)}). "
            "Its module must be in the working folder or on PYTHONPATH."
        ) from None
    return function


def _search_working_folder() -> None:
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)


def code_digest(name: str) -> str:
    """A hash of its module's file, and of the user's own modules that this imports. It runs none of them."""
    module = name.partition(":")[0]
    package, root = module.partition(".")[0], _root_of(module)
    if root is None:
        return ""
    installed = root.name in ("site-packages", "dist-packages")  # then its neighbours are other people's
    hashed, seen, waiting = blake2b(digest_size=6), set[str](), [module]
    while waiting:
        if (module := waiting.pop()) in seen:
            continue
        seen.add(module)
        stem, top = root.joinpath(*module.split(".")), module.partition(".")[0]
        file = next(filter(Path.is_file, (stem / "__init__.py", stem.parent / f"{stem.name}.py")), None)
        if file and (top == package or not (installed or top == __package__)):
            hashed.update(source := file.read_bytes())
            waiting += _imports(source, module if file.stem == "__init__" else module.rpartition(".")[0])
    return hashed.hexdigest()


def _root_of(module: str) -> Path | None:
    """The folder that holds its top package."""
    _search_working_folder()
    with suppress(ImportError, ValueError):
        if spec := find_spec(module.partition(".")[0]):
            place = next(iter(spec.submodule_search_locations or ()), spec.origin if spec.has_location else None)
            return Path(place).parent if place else None
    return None


def _imports(source: bytes, package: str) -> Iterator[str]:
    """The names of all that may be a module."""
    with suppress(SyntaxError, ValueError):  # loading it says what is wrong
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                above = package.rsplit(".", node.level - 1)[0] if node.level else ""
                if base := ".".join(filter(None, [above, node.module])):
                    yield from (base, *(f"{base}.{alias.name}" for alias in node.names))

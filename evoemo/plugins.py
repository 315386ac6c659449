"""A user's own function, named in an experiment as `module:function`."""

import ast
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import blake2b
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from typing import Any

from evoemo.errors import InputError
from evoemo.text import one_line

NAME = r"^[\w.]+:[\w.]+$"


def load_function(name: str, key: str) -> Callable[..., Any]:
    module, _, attribute = name.partition(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        function: Callable[..., Any] = attrgetter(attribute)(importlib.import_module(module))
    except Exception as error:  # the user's module can raise anything
        raise _unloadable(name, key, one_line(repr(error), 160)) from None
    return function


def check_findable(name: str, key: str) -> None:
    """All that can be checked without running it."""
    if not is_findable(name):
        raise _unloadable(name, key, "there is no such module")


def _unloadable(name: str, key: str, cause: str) -> InputError:
    return InputError(
        f"{key}: {name} can't be loaded ({cause}). Its module must be in the working folder or on PYTHONPATH."
    )


def is_findable(name: str) -> bool:
    return _top_package(name) in sys.modules or _find(name) is not None


def code_digest(name: str) -> str:
    """A hash of its module's file, and of the user's own modules that this imports. It runs none of them."""
    if root_of(name) is None:
        return ""
    return blake2b(b"".join(map(Path.read_bytes, source_files(name))), digest_size=6).hexdigest()


def source_files(name: str, *, packages: bool = False) -> list[Path]:
    """Its module's, and those of the user's own modules that this imports. `packages` adds those that hold them."""
    package, root = _top_package(name), root_of(name)
    if root is None:
        return []
    installed = root.name in ("site-packages", "dist-packages")  # then its neighbours are other people's
    files, seen, waiting = [], set[str](), [name.partition(":")[0]]
    while waiting:
        if (module := waiting.pop()) in seen or not module:
            continue
        seen.add(module)
        stem, top = root.joinpath(*module.split(".")), module.partition(".")[0]
        file = next(filter(Path.is_file, (stem / "__init__.py", stem.parent / f"{stem.name}.py")), None)
        waiting += [module.rpartition(".")[0]] * packages
        if file and (top == package or not (installed or top == __package__)):
            files.append(file)
            waiting += _imports(file.read_bytes(), module if file.stem == "__init__" else module.rpartition(".")[0])
    return files


def root_of(name: str) -> Path | None:
    """The folder that holds its top package. Of a package in several folders, the one that has the module."""
    if not (spec := _find(name)):
        return None
    places = spec.submodule_search_locations or ([spec.origin] if spec.has_location and spec.origin else [])
    roots, module = [Path(place).parent for place in places], name.partition(":")[0].replace(".", "/")
    having = (root for root in roots if any((root / f"{module}{end}").is_file() for end in ("/__init__.py", ".py")))
    return next(having, roots[0] if roots else None)


def _top_package(name: str) -> str:
    return name.partition(":")[0].partition(".")[0]


def _find(name: str) -> ModuleSpec | None:
    """It leaves the working folder off `sys.path`, where any library's import could find a stranger's file."""
    with suppress(ImportError, ValueError):
        spec = find_spec(top := _top_package(name))
        return spec if spec and spec.origin else PathFinder.find_spec(top, [*sys.path, str(Path.cwd())]) or spec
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

"""Which stored experiments this user made or trusted, after Jupyter's trust in notebooks.

The record is kept in the user's own data folder, under the hash of the experiment's file. So it follows a folder that
is moved, and nothing that a folder holds can forge it.
"""

import os
import shlex
from collections.abc import Collection, Iterable
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from evoemo.documents import MB, load, read_bytes, store, stored_bytes, write_whole
from evoemo.errors import InputError, log
from evoemo.experiment.references import Reference
from evoemo.plugins import is_findable, root_of, source_files
from evoemo.settings import Settings, Stored
from evoemo.text import join_names, one_line

_CODE = (".py", ".pyc", ".so", ".pyd")
_MOST_NAMED = 4  # in a refusal
Grant = tuple[str, str, str]  # a reference's kind and name, and for code its hash or its place


class TrustFile(Stored):
    grants: tuple[Grant, ...] = ()


def code_files(name: str, folder: Path) -> list[Path]:
    """All that is known to run with a function. If any of it lies in `folder`, all code in there counts."""
    files, folder = [file.resolve() for file in source_files(name, packages=True)], folder.resolve()
    module = (root := root_of(name)) and root.resolve() / name.partition(":")[0].replace(".", "/")
    if any(path.is_relative_to(folder) for path in (*files, module) if path):
        inside = (file for file in folder.rglob("*") if file.suffix in _CODE and file.parent.name != "__pycache__")
        files += sorted(filter(Path.is_file, inside))
    return [*dict.fromkeys(files)]


def _grants(reference: Reference, folder: Path, *, own: bool) -> set[Grant]:
    """Code is trusted as it is. One's `own` code may be edited too, where it lies outside the folder."""
    if reference.kind != "code":
        return {(*reference, "")}
    files = code_files(reference.name, folder)
    marks = [sha256(b"".join(sha256(file.read_bytes()).digest() for file in files)).hexdigest()]
    if own and not any(file.is_relative_to(folder.resolve()) for file in files):
        marks.append(str(root_of(reference.name)))
    return {(*reference, mark) for mark in marks}


def _record_path(content: bytes) -> Path:
    folder = Path(os.environ.get("EVOEMO_TRUST") or user_data_path("evoemo", appauthor=False) / "trust")
    return folder / f"{sha256(content).hexdigest()}.json"


def _granted(content: bytes) -> set[Grant]:
    path = _record_path(content)
    return {*load(path, TrustFile, "Delete it, and run `evoemo trust` again.").grants} if path.exists() else set()


def _add(content: bytes, grants: set[Grant]) -> None:
    if grants and not grants <= _granted(content):
        (path := _record_path(content)).parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")):  # runs of one experiment share a record
            store(path, TrustFile(grants=(*sorted(_granted(content) | grants),)))


def _content(file: Path) -> bytes:
    return read_bytes(file, 200 * MB)


def store_as_own(file: Path, experiment: Settings, added: Iterable[Reference]) -> None:
    """Write a file that holds an experiment. It keeps the trust of the one that it replaces, and has it for `added`."""
    content = stored_bytes(experiment)
    try:
        kept = _granted(_content(file)) if file.exists() else set()
        _add(content, kept.union(*(_grants(one, file.parent, own=True) for one in added)))
    except OSError as error:
        log.warning("%s can't be noted as yours (%s). Set EVOEMO_TRUST to a folder that you can write.", file, error)
    write_whole(file, [content])


def grant_trust(file: Path, references: Collection[Reference]) -> None:
    sources = (source for one in references if one.kind == "code" for source in code_files(one.name, file.parent))
    for source in (source for source in sources if source.is_relative_to(file.parent.resolve())):
        for compiled in source.parent.glob("__pycache__/*.pyc"):  # Python would run it in place of what was shown
            compiled.unlink()
    _add(_content(file), set[Grant]().union(*(_grants(one, file.parent, own=False) for one in references)))


def untrusted(file: Path, references: Collection[Reference]) -> list[Reference]:
    granted = _granted(_content(file)) if references else set()
    # Code that was trusted and is now gone can't run, and loading it says what is wrong.
    gone = {Reference("code", name) for kind, name, _ in granted if kind == "code" and not is_findable(name)}
    return [one for one in references if one not in gone and granted.isdisjoint(_grants(one, file.parent, own=True))]


def require_trust(file: Path, references: Collection[Reference]) -> None:
    if missing := untrusted(file, references):
        named = [f"the {kind} {one_line(name, 200)}" for kind, name in missing[:_MOST_NAMED]]
        named += [f"{len(missing) - _MOST_NAMED} more"] * (len(missing) > _MOST_NAMED)
        command = shlex.join(["evoemo", "trust", str(file.parent)])
        raise InputError(
            f"{file.parent} names {join_names(named)}, and there is no record that you made or trusted it as it is "
            f"now. Nothing of it was run or sent. To look and decide, run: {command}"
        )

"""Which reader a file gets, and which files of a folder are tables."""

from hashlib import sha256
from pathlib import Path

from evoemo.documents import MB, read_bytes, read_text
from evoemo.errors import InputError
from evoemo.market.tables.delimited import read_delimited
from evoemo.market.tables.nested import read_json, read_yaml
from evoemo.market.tables.table import InputTable, Layout
from evoemo.market.tables.workbook import read_workbook

MAX_BYTES = 50 * MB
MAX_YAML_BYTES = 5 * MB
_TEXTS = dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited)
_TEXTS |= dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json) | dict.fromkeys((".yaml", ".yml"), read_yaml)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*_TEXTS, *_WORKBOOKS)


def read_table(path: Path, layout: Layout) -> InputTable:
    if (suffix := path.suffix.lower()) in _WORKBOOKS:
        read_bytes(path, MAX_BYTES)  # for its errors
        return read_workbook(path, layout, MAX_BYTES)
    if not (read := _TEXTS.get(suffix)):
        cause = "is not a kind of table that EvoEmo reads" if path.is_file() else "is not a file"
        raise InputError(f"{path} {cause}. Give a file ending in {', '.join(SUFFIXES)}.")
    return read(read_text(path, MAX_YAML_BYTES if read is read_yaml else MAX_BYTES), str(path), layout)


def table_digest(path: Path) -> bytes:
    """A cache's key. It is empty for a file that `read_table` will refuse, with its own message."""
    try:
        return sha256(read_bytes(path, MAX_BYTES)).digest() if path.is_file() else b""
    except InputError:
        return b""


def table_files(path: Path) -> list[Path]:
    """The file itself, or a folder's files by name, less hidden ones and Excel's locks."""
    if not path.is_dir():
        return [path]
    shown = (file for file in path.iterdir() if file.is_file() and not file.name.startswith((".", "~$")))
    if not (files := sorted(file for file in shown if file.suffix.lower() in SUFFIXES)):
        raise InputError(f"{path} holds no table. Give a folder with files ending in {', '.join(SUFFIXES)}.")
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise InputError(f"The tables in {path} are larger than the limit of {MAX_BYTES / MB:g} MB. Give fewer.")
    return files

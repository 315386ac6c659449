"""Reading files within stated limits, and writing them whole or not at all."""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NoReturn, get_args

import yaml
from charset_normalizer import from_bytes

from evoemo.errors import InputError, InvalidData
from evoemo.settings import M, Settings, validate
from evoemo.text import one_line

MB = 1_000_000
MAX_DEPTH = 32
MAX_YAML_VALUES = 1_000_000  # after aliases are expanded
ENCODINGS = ("utf_8", "utf_16", "cp1252")  # the last two are Excel's "Unicode text" and its plain CSV
_UP_TO_A_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.?)*+"?)*+([\[\]{}]?)')  # outside strings
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}


def bundled(folder: str) -> Path:
    """A data folder of the project. A wheel has it inside the package, and a checkout beside it."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("EVOEMO_CACHE") or pooch.os_cache("evoemo"))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InvalidData(f"{path} does not exist.", "Check the path.") from None
    except OSError as error:
        raise InvalidData(f"{path} can't be read ({error.strerror}).", "Give the path of a readable file.") from None
    if len(data) > limit:
        raise InvalidData(f"{path} is larger than the limit of {limit / MB:g} MB.", "Give a smaller file.")
    return data


def read_text(path: Path, limit: int) -> str:
    """In the first of `ENCODINGS` that fits. Listings can look like noise, so how plausible a text is doesn't count."""
    fitting = from_bytes(
        read_bytes(path, limit), cp_isolation=[*ENCODINGS], threshold=math.inf, preemptive_behaviour=False
    )
    if not fitting:
        raise InvalidData(f"{path} is not UTF-8 text.", "Save it as UTF-8 (in a spreadsheet, as CSV UTF-8).")
    text = str(min(fitting, key=lambda one: ENCODINGS.index(one.encoding)))
    if not text or text.isspace():
        raise InvalidData(f"{path} is empty.", "Fill it in, or give another file.")
    return text


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise KeyError(next(key for key, _ in pairs if mapping.pop(key, pairs) is pairs))
    return mapping


_JSON = json.JSONDecoder(object_pairs_hook=_unique, parse_int=lambda n: int(n) if len(n) < 20 else float(n))


def parse_json(text: str, place: str, first_line: int = 1) -> Any:
    if text.count("[") + text.count("{") > MAX_DEPTH:
        steps = (_STEPS.get(bracket[1], 0) for bracket in _UP_TO_A_BRACKET.finditer(text))
        if any(depth > MAX_DEPTH for depth in accumulate(steps)):
            _too_deep(place)
    try:
        return _JSON.decode(text)
    except KeyError as twice:
        key = one_line(twice.args[0], 40)
        raise InvalidData(f"{place}: the key {key} is given twice in one object.", "Remove one.") from None
    except json.JSONDecodeError as error:
        raise InvalidData(f"{place}, line {error.lineno + first_line - 1}: not valid JSON ({error.msg}).") from None


class Located(dict[str, Any]):
    """A YAML mapping that knows its line."""

    line = 0


def parse_yaml(text: str, place: str, *, typed: bool = True) -> Any:
    """YAML without its traps: `no` is text, `1e-3` a number, a repeated key an error, and aliases are bounded.

    With `typed` off, every value stays the text that was typed.
    """
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        _check_yaml_size(yaml.parse(text, Loader=loader), place)
        root = yaml.compose(text, Loader=loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = one_line(getattr(error, "problem", None) or str(error), 120)
        raise InputError(f"{place}{f', line {mark.line + 1}' if mark else ''}: not valid YAML ({cause}).") from None
    return None if root is None else _value(root, place, typed)


def _check_yaml_size(events: Iterator[yaml.Event], place: str) -> None:
    anchors: dict[str | None, tuple[int, int]] = {}  # name -> how many values it stands for, and how deep
    open_: list[list[Any]] = []  # for each unfinished collection: its anchor, the count before it, its depth
    values = 0
    for event in events:
        depth = 0
        if isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = (1, MAX_DEPTH)  # an alias inside its own anchor nests for ever
            open_.append([event.anchor, values, 0])
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, inner = open_.pop()
            depth = inner + 1
            anchors[anchor] = (values - before, depth)
        elif isinstance(event, yaml.AliasEvent):
            size, depth = anchors.get(event.anchor, (1, 0))
            values += size
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (1 + len(event.value) // 100, 0)
            values += anchors[event.anchor][0]
        values += 1
        if open_:
            open_[-1][2] = max(open_[-1][2], depth)
        if len(open_) + depth > MAX_DEPTH:
            _too_deep(place)
        if values > MAX_YAML_VALUES:
            raise InputError(f"{place} expands past the limit of {MAX_YAML_VALUES:,} values. Use fewer aliases.")


def _too_deep(place: str) -> NoReturn:
    raise InvalidData(f"{place} is nested deeper than the limit of {MAX_DEPTH} levels.", "Flatten it.")


def _value(node: yaml.Node, place: str, typed: bool) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, place, typed) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _plain(node.value, typed)
    mapping, merged = Located(), Located()
    mapping.line = node.start_mark.line + 1
    for key, child in node.value:
        at = f"{place}, line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"{at}: a key must be plain text. A value such as {{{{ message }}}} needs quotes.")
        if key.value in mapping:
            raise InputError(f"{at}: the key {one_line(key.value, 40)} is given twice. Remove one.")
        value = _value(child, place, typed)
        if key.value == "<<" and isinstance(value, dict):
            merged.update(value)
        else:
            mapping[key.value] = value
    mapping.update({key: value for key, value in merged.items() if key not in mapping})
    return mapping


def _plain(text: str, typed: bool) -> Any:
    if text.lower() in ("", "~", "null"):
        return None
    if not typed:
        return text
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"[-+]?\d{1,19}", text):
        return int(text)
    return float(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) else text


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves what was there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.partial")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def stored_bytes(content: Settings) -> bytes:
    return content.model_dump_json().encode() + b"\n"


def store(path: Path, content: Settings) -> None:
    write_whole(path, [stored_bytes(content)])


def load(path: Path, model: type[M], way_out: str, limit: int = 200 * MB) -> M:
    """A file that `store` wrote."""
    data = None
    try:
        data = parse_json(read_bytes(path, limit).decode("utf-8-sig"), path.name)
        return validate(model, data, path.name)
    except UnicodeDecodeError:
        raise InputError(f"{path} is damaged (it is not UTF-8 text). {way_out}") from None
    except InvalidData as error:
        if not path.exists():
            raise InputError(f"{path} does not exist. {way_out}") from None
        version = data.get("format") if isinstance(data, dict) else None
        if isinstance(version, int) and version > max(get_args(model.model_fields["format"].annotation)):
            raise InputError(f"{path} has format {version}, from a newer EvoEmo. Upgrade EvoEmo.") from None
        cause = error.cause.replace(str(path), path.name).removesuffix(".")
        raise InputError(f"{path} is damaged ({cause}). {way_out}") from None

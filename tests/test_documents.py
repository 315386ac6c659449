from pathlib import Path

import pytest

from evoemo import InputError
from evoemo.documents import parse_json, parse_yaml, read_text, write_whole


def test_yaml_reads_values_as_people_mean_them():
    text = "a: 1e-3\nb: no\nc: 010\nd: '5'\ne: ~\nf: True\ng: 1:30"
    assert parse_yaml(text, "f") == {"a": 0.001, "b": "no", "c": 10, "d": "5", "e": None, "f": True, "g": "1:30"}


def test_yaml_anchors_and_merges_work():
    assert parse_yaml("a: &x {m: 1, n: 2}\nb: {<<: *x, n: 3}", "f")["b"] == {"m": 1, "n": 3}


BOMB = "a0: &a0 [x, x]\n" + "\n".join(f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]" for i in range(12))
CHAIN = "a0: &a0 [x]\n" + "\n".join(f"a{i + 1}: &a{i + 1} [*a{i}]" for i in range(500))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: the key a is given twice"),
        (BOMB, "expands past the limit"),
        (CHAIN, "nested deeper"),
        ("a: &a [*a]", "nested deeper"),
        ("[" * 100_000, "nested deeper|nesting depth"),
        ("a: [1,\nb: }", "line 2: not valid YAML"),
    ],
    ids=range(6),
)
def test_harmful_yaml_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "f")


def test_json_depth_counts_brackets_outside_strings_only():
    assert parse_json('["' + "[" * 100 + '"]', "f") == ["[" * 100]
    with pytest.raises(InputError, match="nested deeper"):
        parse_json("[" * 100_000, "f")
    with pytest.raises(InputError, match="the key a is given twice"):
        parse_json('{"b": 0, "a": 1, "a": 2}', "f")


@pytest.mark.parametrize(
    ("data", "message"), [(b"x" * 11, "larger than the limit"), (b" \n", "is empty"), (b"caf\x81\x8d", "not UTF-8")]
)
def test_unusable_files_are_named_with_their_cause(data, message):
    Path("f").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(Path("f"), 10)


def test_a_failed_write_leaves_the_old_file():
    def chunks():
        yield b"new"
        raise OSError("disk full")

    Path("f").write_text("old")
    with pytest.raises(OSError, match="disk full"):
        write_whole(Path("f"), chunks())
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"f": "old"}

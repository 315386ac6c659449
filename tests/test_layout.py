import ast
import re
from collections import Counter
from pathlib import Path

import evoemo

ROOT = Path(evoemo.__file__).parent
TREES = {path.relative_to(ROOT).as_posix(): ast.parse(path.read_text()) for path in ROOT.rglob("*.py")}


def test_no_two_classes_share_a_name():
    names = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_no_code_compares_with_the_name_of_a_registrys_member():
    members = {"haggling", "chips", "alternating", "simultaneous", "guided", "genetic", "pareto", "local", "hosted"}
    found = [
        f"{path}:{node.lineno}"
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare | ast.MatchValue)
        and any(isinstance(part, ast.Constant) and part.value in members for part in ast.walk(node))
    ]
    assert found == []


def test_the_map_of_the_code_names_every_package_and_only_files_that_exist():
    page = (ROOT.parent / "docs/code.md").read_text()
    assert [path.parent.name for path in ROOT.glob("*/__init__.py") if f"`{path.parent.name}/`" not in page] == []
    assert [name for name in re.findall(r"`([a-z_/]+\.py)`", page) if name not in TREES] == []

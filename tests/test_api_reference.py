import re
from pathlib import Path

import pytest

import symshape
from symshape import ops, passes, testing
from symshape.importers.onnx.node import Node
from symshape.lowering import Lowered

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text()


@pytest.mark.parametrize("module", [symshape, ops, passes, testing], ids=lambda module: module.__name__)
def test_every_exported_name_is_described(module):
    assert [name for name in module.__all__ if not re.search(rf"(`|`symshape\.|# ){name}\b", PAGE)] == []


@pytest.mark.parametrize(
    ("heading", "owner"),
    [
        ("Analysis", symshape.Analysis),
        ("Context", symshape.Context),
        ("ONNX nodes", Node),
        ("Compiled programs", Lowered),
    ],
)
def test_every_member_that_is_described_exists(heading, owner):
    section = PAGE.split(f"# {heading}\n")[1].split("\n#")[0]
    first_cells = re.findall(r"^\| (.*?) \|", section, re.MULTILINE)[1:]
    names = set(re.findall(r"`(\w+)", " ".join(first_cells))) - {"compiled"}
    assert names
    assert names <= {*dir(owner), *getattr(owner, "__annotations__", ())}

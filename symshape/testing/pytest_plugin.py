"""The pytest plugin. It loads in every pytest run, so it imports the engine only once a test asks for a fixture."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import pytest

from symshape.wording import printable

_MAX_STEM = 120


class ShapeGainWarning(UserWarning):
    """A program is better than its snapshot: it accepts more sizes, or more is known of it."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("symshape").addoption(
        "--update-shapes", action="store_true", help="write the snapshots of the shape_snapshot fixture"
    )


@pytest.fixture(scope="session")
def _symshape_plugins() -> None:
    from symshape.plugins import load_plugins

    load_plugins()


@pytest.fixture
def assert_shapes(_symshape_plugins: None) -> Callable[..., None]:
    """`assert_shapes(program, y="B, M, N")` asserts that values have these shapes."""
    from symshape.testing import expectations

    return expectations.assert_shapes


@pytest.fixture
def shape_snapshot(request: pytest.FixtureRequest, _symshape_plugins: None) -> ShapeSnapshot:
    """`shape_snapshot(program)` compares a program's shapes with the snapshot that `--update-shapes` wrote."""
    test = request.node.nodeid.partition("::")[2].replace("::", ".")
    folder = request.path.parent / "__shapes__" / request.path.stem
    return ShapeSnapshot(folder, test, update=request.config.getoption("update_shapes"))


class ShapeSnapshot:
    """Each snapshot is a file of one test's own, so that xdist's workers never write to the same one."""

    def __init__(self, folder: Path, test: str, *, update: bool) -> None:
        self._folder = folder
        self._test = test
        self._update = update
        self._names: list[str | None] = []

    def __call__(
        self,
        program: Any,
        name: str | None = None,
        *,
        assume: str | Iterable[str] = (),
        bind: Mapping[str, int] | None = None,
        inputs: Mapping[str, str] | None = None,
        ignore_guards: bool = False,
        all_values: bool = False,
    ) -> None:
        """Compare a program, or an `Analysis`, with its snapshot. `name` tells several in one test apart."""
        __tracebackhide__ = True
        from symshape import files
        from symshape.testing.comparison import compare
        from symshape.testing.differences import Verdict, summarize, verdict_of
        from symshape.testing.options import Options
        from symshape.testing.recording import take_snapshot
        from symshape.testing.snapshot import read_snapshot

        path = self._next_path(name)
        new = take_snapshot(program, Options.of(assume, bind or {}, inputs or {}, all_values, ignore_guards))
        if self._update:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomically(path, new.text())
            return
        if not path.exists():
            raise AssertionError(f"there is no snapshot {path}\nTo write it, run pytest --update-shapes.")
        differences = compare(read_snapshot(path), new)
        lines = [f"  {printable(line)}" for line in summarize(differences)]
        message = "\n".join([f"the shapes differ from {path}", *lines, "To accept them, run pytest --update-shapes."])
        if verdict_of(differences).fails:
            raise AssertionError(message)
        if verdict_of(differences) == Verdict.GAIN:
            warnings.warn(message, ShapeGainWarning, stacklevel=2)

    def _next_path(self, name: str | None) -> Path:
        self._names.append(name)
        count = self._names.count(name)
        stem = self._test
        if name:
            stem += f".{name}"
        if count > 1:
            stem += f".{count}"
        return self._folder / f"{_file_name(stem)}.shapes.json"


def _file_name(stem: str) -> str:
    """A checksum keeps apart the ids that a file system would not: by case, by length or by a forbidden letter."""
    safe = re.sub(r"[^A-Za-z0-9_.\[\]-]+", "_", stem)[:_MAX_STEM]
    parameters = stem.partition("[")[2]
    if safe == stem and parameters == parameters.lower():
        return stem
    return f"{safe}-{crc32(stem.encode(errors='backslashreplace')):08x}"

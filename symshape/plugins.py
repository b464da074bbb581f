"""Loading users' ops. A plugin is a Python module that declares them when it is imported."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path

from symshape.errors import InputError

ENTRY_POINT_GROUP = "symshape.plugins"


def load_plugins(named: Iterable[str] = ()) -> None:
    """Import the installed plugins, and then each named module or `.py` file. A second load changes nothing."""
    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry_point: entry_point.name):
        with _blaming(entry_point.value):
            entry_point.load()
    for name in named:
        with _blaming(name):
            if name.lower().endswith(".py") or os.sep in name:
                _import_file(Path(name).resolve())
            else:
                _search_also(Path.cwd())
                importlib.import_module(name)


def _search_also(folder: Path) -> None:
    """The folder goes last, so that nothing in it can stand in for an installed module."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_file(path: Path) -> None:
    if not path.is_file():
        raise FileNotFoundError("no such file")
    _search_also(path.parent)
    name = path.stem.replace(".", "_")
    while (rival := importlib.util.find_spec(name)) is not None and Path(rival.origin or "").resolve() != path:
        name += "_plugin"
    if name in sys.modules:
        return
    if (spec := importlib.util.spec_from_file_location(name, path)) is None or spec.loader is None:
        raise ImportError("a plugin's file must end in .py")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise


@contextmanager
def _blaming(plugin: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        where = f" at {frames[0].filename}:{frames[0].lineno}" if frames else ""
        raise InputError(f"cannot load the plugin {plugin}{where}: {type(error).__name__}: {error}") from error

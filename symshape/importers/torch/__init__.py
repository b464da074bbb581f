"""Reading the programs of `torch.export`, without PyTorch. Nothing in them is unpickled or evaluated."""

from __future__ import annotations

import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from symshape.errors import InputError
from symshape.importers.torch import ops  # noqa: F401  (declares the translators)
from symshape.importers.torch.archive import Archive
from symshape.importers.torch.program import translate_program
from symshape.importers.torch.saved import read_program

__all__ = ["import_program", "read_archive"]


def read_archive(data: bytes, path: Path, dim_names: Mapping[str, str] | None = None) -> ModuleOp:
    """Translate a `.pt2` file. Its weights stay in it until they are needed."""
    archive = Archive(data, path)
    document = archive.program()
    try:
        return translate_program(read_program(document), archive, dim_names or {})
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def import_program(program: Any) -> ModuleOp:
    """Translate an `ExportedProgram`, which the PyTorch that made it saves for us."""
    saved = io.BytesIO()
    try:
        sys.modules["torch.export"].save(program, saved)
    except Exception as error:
        raise InputError(f"torch.export.save cannot save the program: {str(error)[:200]}") from error
    return read_archive(saved.getvalue(), Path("<ExportedProgram>"), _dim_names(program))


def _dim_names(program: Any) -> Mapping[str, str]:
    """Return each `Dim`'s name, by where it is used: `L['x'].size()[0]`. Only a private table of PyTorch has them."""
    for node in program.graph.nodes:
        mode = getattr(node.meta.get("val"), "fake_mode", None)
        if names := getattr(getattr(mode, "shape_env", None), "source_name_to_debug_name", None):
            return dict(names)
    return {}

"""Reading programs: picks the reader for a source, and imports only that one."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

import symshape.rules  # noqa: F401  (declares the ops)
from symshape.errors import InputError


def read_program(source: Any) -> ModuleOp:
    if isinstance(source, ModuleOp):
        return source
    if type(source).__name__ == "ModelProto":
        from symshape.importers.onnx import import_model

        return import_model(source, None)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a program, an ONNX model or a path, not a {type(source).__name__}")
    path = Path(source)
    if path.suffix.lower() == ".onnx":
        from symshape.importers.onnx import read_onnx

        return read_onnx(path.read_bytes(), path)
    if path.suffix.lower() == ".json":
        from symshape.importers.paddle import read_paddle

        return read_paddle(path.read_text(), path)
    from symshape.ir.text import parse_program

    return parse_program(path.read_text(), str(path))

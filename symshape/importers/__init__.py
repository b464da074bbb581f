"""Reading programs: picks the reader for a source, and imports only that one."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

import symshape.rules  # noqa: F401  (declares the ops)
from symshape import files, limits
from symshape.errors import InputError

_FORMATS = {".onnx": "onnx", ".json": "paddle", ".mlir": "mlir"}


def read_program(source: Any) -> ModuleOp:
    if isinstance(source, ModuleOp):
        return source
    if type(source).__name__ == "ModelProto":
        from symshape.importers.onnx import import_model

        return import_model(source, None)
    if not isinstance(source, str | os.PathLike):
        hint = "; make a program of it with symshape.trace" if callable(source) else ""
        raise InputError(f"expected a program, an ONNX model or a path, not {type(source).__name__!r}{hint}")
    if isinstance(source, str) and re.search(r"\.func\s.*@.*\{", source, re.DOTALL):
        raise InputError("expected the path of a program, not its text; save that as a .mlir file")
    path = Path(source)
    return _parse_file(_read_file(path), path)


def is_program(path: Path) -> bool:
    """Whether a file that was found in a folder is meant as a program. Much JSON is something else."""
    found = _FORMATS.get(path.suffix.lower())
    if found != "paddle":
        return found is not None
    from symshape.importers.paddle import is_paddle_program

    text = ""
    try:
        text = files.read_text(path)
        return is_paddle_program(files.parse_json(text, path))
    except InputError:
        return '"base_code"' in text  # a damaged program must not be passed over


def _read_file(path: Path) -> bytes:
    found = _FORMATS.get(path.suffix.lower())
    limit = limits.MAX_FILE_BYTES if found in ("onnx", None) else limits.MAX_TEXT_BYTES
    return files.read_bytes(path, limit, may_map=found == "onnx")


def _format_of(data: bytes, path: Path) -> str:
    """Return `onnx`, `paddle` or `mlir`: by the file's extension, and failing that by how it starts."""
    if (suffix := path.suffix.lower()) in _FORMATS:
        return _FORMATS[suffix]
    opening = files.opening_text(data)
    if data.startswith(b"\x08") or re.search(r"[\x00-\x08\x0e-\x1f]", opening):  # 8 is the tag of ONNX's first field
        return "onnx"
    return "paddle" if re.match(r"\s*\{(?!-#)", opening) else "mlir"


def _parse_file(data: bytes, path: Path) -> ModuleOp:
    found, name = _format_of(data, path), files.label(path)
    if found == "onnx":
        from symshape.importers.onnx import read_onnx

        return read_onnx(data, Path(name))
    if found == "paddle":
        from symshape.importers.paddle import read_paddle

        return read_paddle(files.decode_text(data, path), Path(name))
    return _parse_text(files.decode_text(data, path), name)


def _parse_text(text: str, name: str) -> ModuleOp:
    from symshape.ir.syntax.program import parse_program

    try:
        return parse_program(text, name)
    except InputError as error:
        if text.count("{") > text.count("}") and not text.rstrip().endswith("}"):
            raise type(error)(f"{error}\n{name} looks truncated: it ends with a '{{' still open") from None
        raise

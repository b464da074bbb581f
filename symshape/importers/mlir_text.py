"""Reading a program in MLIR's text."""

from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

import symshape.rules  # noqa: F401  (declares the ops)
from symshape.errors import InputError
from symshape.ir.syntax.program import parse_program


def read_mlir(text: str, path: Path) -> ModuleOp:
    try:
        return parse_program(text, str(path))
    except InputError as error:
        if text.count("{") > text.count("}") and not text.rstrip().endswith("}"):
            raise type(error)(f"{error}\n{path} looks truncated: it ends with a '{{' still open") from None
        raise

"""Reading a program in MLIR's text: with xDSL where it has ops of ours or of a user's, and else by translating it."""

import re
from contextlib import suppress
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

import symshape.rules  # noqa: F401  (declares the ops)
from symshape import files
from symshape.errors import InputError, LimitError
from symshape.inference.dialects import has_own_rule
from symshape.ir.syntax.program import parse_program
from symshape.limits import MAX_TEXT_BYTES

_BYTECODE = b"ML\xefR"
_NAME_OR_PROSE = re.compile(
    r"""
      " ([\w.]++) " \s*+ \(  # an op in generic form
    | " (?: [^"\\\n]++ | \\. )*+ "?  # another string
    | // [^\n]*+
    | (?<![\w.%@]) ([a-z]\w*+ \. [\w.]++)
    """,
    re.VERBOSE,
)
_BETTER_IN_PLACE = re.compile(r"tensor<\s*\*|\bvector<")
"""Only inference in place finds an unranked value's rank, and tells a vector from a tensor."""


def is_foreign(text: str) -> bool:
    """Whether a program is all in other dialects, and so is translated."""
    if "func.func" not in text:
        return False
    names = {quoted or bare for quoted, bare in _NAME_OR_PROSE.findall(text)}
    return not any(name.startswith("sym.") or has_own_rule(name) for name in names)


def is_translated(path: Path) -> bool:
    """Whether reading a file may give other ops than it has."""
    data = files.read_bytes(path, MAX_TEXT_BYTES)
    return data[:4] == _BYTECODE or is_foreign(files.decode_text(data, path))


def load_untranslated(path: Path) -> ModuleOp | None:
    """Return a file's own ops, where xDSL can read them."""
    with suppress(InputError):
        return parse_program(files.decode_text(files.read_bytes(path, MAX_TEXT_BYTES), path), str(path))
    return None


def read_mlir(text: str, path: Path) -> ModuleOp:
    if not is_foreign(text):
        return _read_with_xdsl(text, path)
    if _BETTER_IN_PLACE.search(text):
        with suppress(InputError):
            return parse_program(text, str(path))
    from symshape.importers import mlir

    try:
        module = mlir.Reader(text, str(path)).module()
    except LimitError:
        raise
    except InputError as error:
        try:  # xDSL knows the syntax of many more dialects, whose ops are then inferred where they stand
            return parse_program(text, str(path))
        except InputError:
            raise error from None
    return mlir.translate(module)


def _read_with_xdsl(text: str, path: Path) -> ModuleOp:
    try:
        return parse_program(text, str(path))
    except InputError as error:
        if text.count("{") > text.count("}") and not text.rstrip().endswith("}"):
            raise type(error)(f"{error}\n{path} looks truncated: it ends with a '{{' still open") from None
        raise


def read_bytecode(data: bytes, path: Path) -> ModuleOp:
    try:
        from jaxlib.mlir import ir
        from jaxlib.mlir.dialects import stablehlo
    except ImportError:
        raise InputError(f"{path} is MLIR bytecode, which needs jaxlib: pip install jaxlib, or save the text") from None
    try:
        module = stablehlo.deserialize_portable_artifact(ir.Context(), bytes(data))
    except ValueError as error:
        raise InputError(f"{path} is damaged, or bytecode of another dialect than StableHLO: {error}") from None
    return read_mlir(module.operation.get_asm(enable_debug_info=True), path)

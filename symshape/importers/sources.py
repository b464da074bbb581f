"""From what the user gives, a path or a model in memory, to a program."""

from __future__ import annotations

import os
import pkgutil
import re
from collections.abc import Callable, Container
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp

from symshape import files
from symshape.errors import InputError
from symshape.importers.formats import FORMATS, GENERIC_SUFFIXES, Format, formats_with, list_formats

if TYPE_CHECKING:
    from onnx import ModelProto

    from symshape.inference import Analysis


def read_program(source: Any, named_inputs: Container[str], infer: Callable[[ModuleOp], Analysis]) -> ModuleOp:
    """Return the program that a source stands for.

    Args:
        named_inputs: those to which the user gives a shape, so that a default does not make one a constant.
        infer: for an importer that has to try a reading out. The caller may keep the results.
    """
    path = None
    if isinstance(source, str) and re.search(r"\.func\s.*@.*\{", source, re.DOTALL):
        raise InputError("expected the path of a program, not its text; save that as a .mlir file")
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        source = parse_file(path, may_map=True)
    if isinstance(source, ModuleOp):
        return source
    if type(source).__name__ == "ModelProto":
        from symshape.importers.onnx import import_model

        return import_model(source, path and Path(files.label(path)), named_inputs, infer)
    if type(source).__name__ == "ExportedProgram":
        from symshape.importers.torch import import_program

        return import_program(source)
    hint = "; make a program of it with symshape.trace" if callable(source) else ""
    if any(base.__module__.startswith("torch.nn.") for base in type(source).__mro__):
        hint = "; make a program of it with torch.export.export"
    raise InputError(f"expected a program, an ONNX model or a path, not {type(source).__name__!r}{hint}")


def parse_file(path: Path, *, may_map: bool = False) -> ModuleOp | ModelProto:
    """With `may_map`, a large model's weights stay in the file until they are needed."""
    file = _File(path, may_map=may_map)
    chosen = file.choose_format()
    contents = file.contents_as(chosen)
    reader = pkgutil.resolve_name(f"{__package__}.{chosen.reader}")
    try:
        parsed: ModuleOp | ModelProto = reader(contents, Path(files.label(path)))
    except InputError:
        if not file.looks_like(chosen):
            files.refuse_foreign(file.data, path)
        raise
    return parsed


def is_program(path: Path) -> bool:
    """Whether a file that was found in a folder is meant as a program, though it may be damaged."""
    candidates = formats_with(path.suffix)
    if path.suffix.lower() not in GENERIC_SUFFIXES:
        return bool(candidates)
    try:
        return any(map(_File(path).looks_like, candidates))
    except InputError:
        return False


class _File:
    def __init__(self, path: Path, *, may_map: bool = False) -> None:
        self._path = path
        self._candidates = formats_with(path.suffix) or FORMATS
        limit = max(candidate.limit for candidate in self._candidates)
        is_binary = all(candidate.is_binary for candidate in self._candidates)
        self.data = files.read_bytes(path, limit, may_map=may_map and is_binary)

    @cached_property
    def _text(self) -> str:
        return files.decode_text(self.data, self._path)

    def contents_as(self, candidate: Format) -> Any:
        return self.data if candidate.is_binary else self._text

    def looks_like(self, candidate: Format) -> bool:
        signature: Any = candidate.signature
        return re.match(signature, self.contents_as(candidate), re.DOTALL) is not None

    def choose_format(self) -> Format:
        """Go by the suffix, and by the signature where that leaves a choice."""
        for candidate in self._candidates:
            if self.looks_like(candidate):
                return candidate
        if self._candidates is not FORMATS:
            return self._candidates[-1]  # whose reader says what is wrong
        files.refuse_foreign(self.data, self._path)
        raise InputError(f"{files.label(self._path)} is no program in {list_formats()}")

"""The op that stands for a foreign one whose shapes are known, though no `sym` ops compute it.

Its rule lives with its importer, and is found by name. So such ops add nothing to the dialect, and cost nothing until
a program has one.
"""

import importlib
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import Any

from symshape.errors import InputError
from symshape.ir import Context, Op, Type, op
from symshape.ir.registry import read_signature
from symshape.ir.traits import Traits

ABSENT = -1
SINGLE = -2
"""In a layout, which otherwise has the length of a list of operands."""

SHAPE_RULES: dict[tuple[str, str], Callable[..., Any]] = {}
"""By importer and op. They are written as any rule is, and an operand may be a list."""
_IMPORTERS = ("onnx", "paddle", "torch", "mlir")


@cache
def declaration_of(importer: str, kind: str) -> Op[..., Any]:
    if importer in _IMPORTERS:
        importlib.import_module(f"symshape.importers.{importer}")  # the program may come from text
    if (importer, kind) not in SHAPE_RULES:
        raise InputError(f"the {importer} importer has no shape rule for {kind}")
    return read_signature(kind, SHAPE_RULES[importer, kind], None, Traits())


@op(results=lambda _operands, attributes: attributes["results"])
def foreign_op(
    cx: Context,
    *operands: Type,
    importer: str,
    kind: str,
    results: int = 1,
    layout: tuple[int, ...] = (),
    attributes: tuple[tuple[Any, Any], ...] = (),
) -> Any:
    """Stands for an imported op that has a shape rule and no kernel. `layout` marks lists and absent operands."""
    declaration = declaration_of(importer, kind)
    arguments = _grouped(operands, layout) if layout else list(operands)
    declaration.check_operands(arguments)
    declaration.check_attributes(dict(attributes))
    for position, given in enumerate(arguments):
        parameter = declaration.parameter_at(position)
        if given is not None and parameter is not None:
            cx.check(parameter.accepts(given), f"{kind} does not take a {given} as its {parameter.name}")
    return declaration(cx, *arguments, **dict(attributes))


def _grouped(operands: Sequence[Type], layout: Sequence[int]) -> list[Any]:
    if sum(1 if entry == SINGLE else max(entry, 0) for entry in layout) != len(operands):
        raise InputError(f"its layout does not fit its {len(operands)} operands")
    remaining = iter(operands)
    arguments: list[Any] = []
    for entry in layout:
        if entry < 0:
            arguments.append(next(remaining) if entry == SINGLE else None)
        else:
            arguments.append(list(islice(remaining, entry)))
    return arguments

"""The library's entry points."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symshape.constraints import claims
from symshape.errors import InputError

if TYPE_CHECKING:
    from xdsl.dialects.builtin import ModuleOp

    from symshape.analyses.costs import Cost
    from symshape.inference import Analysis
    from symshape.ir import Shape
    from symshape.lowering import Lowered

Source = Any
"""A traced program or another xDSL module, an `onnx.ModelProto`, an `ExportedProgram`, or a file's path."""


def prove(claim: Any, assume: Iterable[Any] = ()) -> bool | None:
    """Return True if the claim holds at every size, False if at none, and None if at some or if that is undecided."""
    return claims.prove(claims.read_claim(claim), claims.read_claims(assume))


def load(source: Source) -> ModuleOp:
    """Return the program as an xDSL module, with no inferred types in it.

    Other dialects' ops stay as they are where xDSL can read the file. Otherwise they are translated to `sym`.
    """
    from symshape.importers.mlir_text import load_untranslated
    from symshape.importers.sources import read_program
    from symshape.inference import analyse
    from symshape.inference.program import Request
    from symshape.ir.gc_pause import collector_paused

    with collector_paused():
        is_text = isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".mlir")
        if is_text and (module := load_untranslated(Path(source))) is not None:
            return module
        return read_program(source, (), lambda module: analyse(Request(module)))


def infer(
    source: Source,
    assume: Iterable[Any] = (),
    *,
    bind: Mapping[str, int] | None = None,
    inputs: Mapping[str, str | Sequence[Any]] | None = None,
    ignore_guards: bool = False,
) -> Analysis:
    """Infer every value's type, and the sizes at which the program runs.

    Args:
        source: the program.
        assume: conditions on its symbols, such as `"seq <= 2048"`.
        bind: sizes for its symbols, such as `{"batch": 8}`.
        inputs: shapes that replace those of its inputs, such as `{"x": "B, 3, H, W"}`.
        ignore_guards: leave out the ranges and guards of `torch.export`, so that only the ops' demands remain.

    Raises:
        ShapeError: if the program cannot run at any size.
        InputError: if the program or an argument cannot be understood.
    """
    from symshape.importers.export_guards import with_guards_on, without_guards
    from symshape.importers.sources import read_program
    from symshape.inference import analyse
    from symshape.inference.program import Request
    from symshape.ir.gc_pause import collector_paused

    assumptions, overrides = read_options(assume, bind, inputs)

    def analysed(module: ModuleOp, assumptions: Sequence[claims.Claim], overrides: Mapping[str, Any]) -> Analysis:
        # A module in memory may have been rewritten since its types were written; a file's text stands for itself.
        return analyse(Request(module, assumptions, overrides), check_written=module is not source and not overrides)

    as_it_stands = cache(lambda module: analysed(module, (), {}))
    with collector_paused():
        module = read_program(source, overrides, as_it_stands)
        if ignore_guards:
            module = without_guards(module)
        elif overrides:
            module = with_guards_on(module, overrides)
        return analysed(module, assumptions, overrides) if assumptions or overrides else as_it_stands(module)


def read_options(assume: Iterable[Any], bind: Any, inputs: Any) -> tuple[list[claims.Claim], dict[str, Shape]]:
    """Return the assumptions, the bindings among them, and the inputs' shapes."""
    from symshape.ir.syntax.types import parse_shape

    assumptions = claims.read_claims(assume)
    assumptions += [claims.read_binding(name, size) for name, size in _by_name(bind, "bind", '{"batch": 8}')]
    return assumptions, {name: parse_shape(shape) for name, shape in _by_name(inputs, "inputs", '{"x": "B, 3"}')}


def _by_name(given: Mapping[str, Any] | None, parameter: str, example: str) -> Iterable[tuple[str, Any]]:
    if given and not (isinstance(given, Mapping) and all(isinstance(name, str) for name in given)):
        raise InputError(f"{parameter} must be a dict with names as keys, such as {example}, not {given!r:.80}")
    return given.items() if given else ()


def _analysis_of(
    source: Source | Analysis, assume: Iterable[Any], bind: Any, inputs: Any, ignore_guards: bool
) -> Analysis:
    from symshape.inference import Analysis

    if not isinstance(source, Analysis):
        return infer(source, assume, bind=bind, inputs=inputs, ignore_guards=ignore_guards)
    if assume or bind or inputs or ignore_guards:
        raise InputError("an analysis is settled: pass assume, bind, inputs and ignore_guards to infer")
    return source


def cost(
    source: Source | Analysis,
    assume: Iterable[Any] = (),
    *,
    bind: Mapping[str, int] | None = None,
    inputs: Mapping[str, str | Sequence[Any]] | None = None,
    ignore_guards: bool = False,
) -> Cost:
    """Return the multiply-accumulates, weights and peak memory of a program or its analysis."""
    from symshape.analyses.costs import Cost
    from symshape.ir.gc_pause import collector_paused

    with collector_paused():
        return Cost(_analysis_of(source, assume, bind, inputs, ignore_guards))


def compile(
    source: Source | Analysis,
    target: str = "numpy",
    *,
    assume: Iterable[Any] = (),
    bind: Mapping[str, int] | None = None,
    inputs: Mapping[str, str | Sequence[Any]] | None = None,
    ignore_guards: bool = False,
    check_shapes: bool = False,
) -> Lowered:
    """Return the program as a function, which takes arrays in the inputs' order and returns a tuple.

    The function checks the constraints on entry. Its `source` is a standalone module.

    Args:
        source: the program, or its analysis.
        target: `numpy` or `cupy`.
        assume: as for `infer`, and so are `bind`, `inputs` and `ignore_guards`.
        check_shapes: assert after every op that its results are as inferred.

    Raises:
        UnsupportedError: naming every op, dtype and attribute that the target has no kernel for.
    """
    from symshape.ir.gc_pause import collector_paused
    from symshape.lowering import lower

    analysis = _analysis_of(source, assume, bind, inputs, ignore_guards)
    with collector_paused():
        return lower(analysis, target, check_shapes)

"""From an analysis to a module: translate, run the passes, and link."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symshape.errors import InputError, UnsupportedError
from symshape.inference import Analysis
from symshape.ir import Payload
from symshape.ir.structure import defaults_of
from symshape.lowering.codegen.code import Code, fill, library_call, tuple_of, variable
from symshape.lowering.codegen.constants import Constants
from symshape.lowering.codegen.entry import assumptions_left, check_arguments, check_constraints
from symshape.lowering.codegen.sizes import Sizes
from symshape.lowering.codegen.spelling import Names
from symshape.lowering.codegen.statements import Line, Statement, blocks_of, lines_of
from symshape.lowering.codegen.translation import Translation
from symshape.lowering.codegen.translator import translate_block
from symshape.lowering.codegen.values import Value, dtypes_of
from symshape.lowering.codegen.writer import BlockWriter
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.linking.assembly import Function, assemble
from symshape.lowering.linking.library import library_names
from symshape.lowering.lowered import Lowered
from symshape.lowering.optimize.fusion import Fuser
from symshape.lowering.optimize.liveness import drop_dead, free_buffers, reuse_buffers, shared_values
from symshape.lowering.targets import PLAIN_DTYPES, Target, target_named
from symshape.wording import printable

_MOST_NAMED = 5


def lower(analysis: Analysis, target: str = "numpy", check_shapes: bool = False) -> Lowered:
    """Emit a standalone module whose `main` runs the program.

    With `check_shapes`, every op runs as it is written, and an assertion compares each result with its inferred type.

    Raises:
        UnsupportedError: naming every op, dtype and attribute that the target has no kernel for.
        InputError: if weights are missing.
    """
    chosen = target_named(target)
    analysis = analysis.without_narrow_assumptions()
    main = analysis.main
    facts = analysis.facts()
    names = Names(library_names())
    body: list[Statement] = []
    writer = BlockWriter(Sizes(names, body))
    arguments = [
        Value(variable(names.new(name)), main.given_type(value), main.type(value))
        for name, value in zip(analysis.inputs, main.body.args, strict=True)
    ]
    constants = Constants(chosen)
    defaults = defaults_of(main.body)
    for value, argument in zip(main.body.args, arguments, strict=True):
        if value in defaults:
            default = constants.stored(writer, defaults[value], f"{argument.name}_default")
            code = fill("{}.copy() if {} is None else {}", default.code, argument.code, argument.code)
            writer.add(Line((argument.name,), code, needed=True))
    check_arguments(writer, analysis.inputs, arguments, facts)
    on_entry = check_constraints(writer, facts)
    assumptions = assumptions_left(writer.sizes, facts)
    at = Translation(analysis, chosen, check_shapes, on_entry, assumptions, constants, writer=writer, activation=main)
    results = translate_block(at, main.body, arguments)
    writer.add(Line((), fill("return {}", tuple_of(_returned(body, results))), escapes=True))
    drop_dead(body)

    lines = list(lines_of(body))
    payloads = {name: constants.weights[name] for line in lines for name in line.code.weights}
    dtypes = {dtype for line in lines for dtype in line.dtypes}
    dtypes.update(payload.dtype for payload in payloads.values())
    dtypes.update(dtype for result in results for dtype in dtypes_of(result.type))
    _refuse(lines, dtypes, chosen)
    weights = _load(payloads)

    fuser = Fuser(names, chosen)
    for block in blocks_of(body):
        fuser.fuse(block)
        reuse_buffers(block)
        free_buffers(block)
    function = Function(arguments, list(zip(analysis.outputs, results, strict=True)), body, dtypes, len(defaults))
    return assemble(function, at, weights, fuser.definitions())


def _returned(body: Sequence[Statement], results: Sequence[Value]) -> list[Code]:
    """Copy the results that the caller could not safely write to: weights, broadcasts, and repeats of another."""
    shared = shared_values(body)
    codes: list[Code] = []
    for result in results:
        code = result.code
        if code.weights or not shared.isdisjoint(code.reads) or code in codes:
            code = library_call("private_copy", code)
        codes.append(code)
    return codes


def _refuse(lines: Sequence[Line], dtypes: set[str], target: Target) -> None:
    reasons = list(dict.fromkeys(reason for line in lines for reason in line.refusals))
    if target.on_device:
        reasons += [dtype for dtype in sorted(dtypes - PLAIN_DTYPES) if not any(dtype in text for text in reasons)]
    if reasons:
        raise UnsupportedError(printable(f"the {target.name} target has no kernel for: {'; '.join(reasons)}"))


def _load(payloads: Mapping[str, Payload]) -> dict[str, Array]:
    weights = {}
    problems = {}
    for name, payload in payloads.items():
        try:
            weights[name] = payload.load()
        except InputError as error:
            problems[name] = str(error)
    if problems:
        names = ", ".join(list(problems)[:_MOST_NAMED]) + (", ..." if len(problems) > _MOST_NAMED else "")
        raise InputError(f"the program cannot run without its weights ({names}): {next(iter(problems.values()))}")
    return weights

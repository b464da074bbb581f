"""From an analysis to a module: translate, run the passes, and link."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from symshape.errors import InputError, UnsupportedError
from symshape.inference import Analysis
from symshape.ir import Payload
from symshape.lowering.codegen.constants import Constants
from symshape.lowering.codegen.entry import assumptions_left, check_arguments, check_constraints, dtypes_of
from symshape.lowering.codegen.sizes import Scope
from symshape.lowering.codegen.spelling import Names, names_in, tuple_of, without_strings
from symshape.lowering.codegen.statements import Line, Statement, Value, blocks_of, lines_of
from symshape.lowering.codegen.translator import Translator
from symshape.lowering.kernels.arrays import PLAIN_DTYPES, Array
from symshape.lowering.linking.assembly import Function, assemble
from symshape.lowering.lowered import Lowered
from symshape.lowering.optimize.fusion import Fuser
from symshape.lowering.optimize.liveness import drop_dead, manage_buffers, shared_values
from symshape.lowering.targets import Target, target_named
from symshape.wording import printable

_WEIGHT = re.compile(r"\bweights\.(\w+)")
_MOST_NAMED = 5


def lower(analysis: Analysis, target: str = "numpy", check_shapes: bool = False) -> Lowered:
    """Emit a standalone module whose `main` runs the program.

    With `check_shapes`, every op runs as it is written, and an assertion compares each result with its inferred type.

    Raises:
        UnsupportedError: naming every op, dtype and attribute that the target has no kernel for.
        InputError: if weights are missing.
    """
    chosen, scope = target_named(target), Scope(Names())
    frame, facts = analysis.main, analysis.facts()
    arguments = [
        Value(scope.names.new(name), frame.given_type(value), frame.type(value))
        for name, value in zip(analysis.inputs, frame.body.args, strict=True)
    ]
    check_arguments(scope, analysis.inputs, arguments, facts)
    on_entry, assumptions = check_constraints(scope, facts), assumptions_left(scope, facts)
    translator = Translator(analysis, chosen, check_shapes, on_entry, assumptions, Constants(chosen), scope, frame)
    results, body = translator.block(frame.body, arguments), scope.statements
    body.append(Line((), f"return {tuple_of(_returned(body, results))}", exits=True))
    drop_dead(body, set())

    lines = list(lines_of(body))
    used = [name for line in lines for name in _WEIGHT.findall(without_strings(line.code))]
    payloads = {name: translator.constants.weights[name] for name in used}
    dtypes = {dtype for line in lines for dtype in line.dtypes} | {payload.dtype for payload in payloads.values()}
    dtypes.update(dtype for result in results for dtype in dtypes_of(result.type))
    _refuse(lines, dtypes, chosen)
    weights = _load(payloads)

    fuser = Fuser(scope.names, chosen)
    for block in blocks_of(body):
        fuser.fuse(block)
        manage_buffers(block)
    main = Function(arguments, list(zip(analysis.outputs, results, strict=True)), body, dtypes)
    return assemble(main, chosen, weights, fuser.definitions(), translator.user_kernels)


def _returned(body: Sequence[Statement], results: Sequence[Value]) -> list[str]:
    """Copy the results that the caller could not safely write to: weights, broadcasts, and repeats of another."""
    shared, codes = shared_values(body), []
    for result in results:
        is_shared = not shared.isdisjoint(names_in(result.code)) or result.code in codes
        codes.append(f"private_copy({result.code})" if is_shared else result.code)
    return codes


def _refuse(lines: Sequence[Line], dtypes: set[str], target: Target) -> None:
    reasons = list(dict.fromkeys(reason for line in lines for reason in line.refusals))
    if target.on_device:
        reasons += [dtype for dtype in sorted(dtypes - PLAIN_DTYPES) if not any(dtype in text for text in reasons)]
    if reasons:
        raise UnsupportedError(printable(f"the {target.name} target has no kernel for: {'; '.join(reasons)}"))


def _load(payloads: Mapping[str, Payload]) -> dict[str, Array]:
    weights, problems = {}, {}
    for name, payload in payloads.items():
        try:
            weights[name] = payload.load()
        except InputError as error:
            problems[name] = str(error)
    if problems:
        names = ", ".join(list(problems)[:_MOST_NAMED]) + (", ..." if len(problems) > _MOST_NAMED else "")
        raise InputError(f"the program cannot run without its weights ({names}): {next(iter(problems.values()))}")
    return weights

"""Running a rule against its kernel, at random sizes that meet the rule's demands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from symshape import api
from symshape.constraints import Fact, Facts
from symshape.dims import Dim, Expr, Symbol, as_dim, eq, show, substitute, symbols_of
from symshape.errors import InputError, ShapeError
from symshape.inference import Analysis
from symshape.ir import Builder, Op, OptionalType, Payload, SequenceType, Tensor, Type
from symshape.ir.dtypes import INEXACT, INTEGERS
from symshape.ir.literals import freeze
from symshape.ir.registry import op_named
from symshape.ir.structure import yielded
from symshape.ir.syntax.types import parse_type
from symshape.lowering import random_inputs

Sizes = dict[Symbol, int]

_SIZES = (0, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 11)
_MOST_STEPS = 64
"""How far past the size that was drawn to look for one that meets the demands."""


def check_rule(op: Any, /, *operands: Any, trials: int = 20, seed: int = 0, **attributes: Any) -> None:
    """Assert that an op's NumPy kernel gives the dtypes, shapes and contents that its rule says, within its bounds.

    Args:
        op: a declared op, or its name.
        operands: for each, a type such as `"float32[N, 3]"`, which gets random elements; a list of sizes such as
            `["N", 2]`; a constant array; or None, for an optional one that is left out.
        trials: how many sets of sizes to try. The first are as near to all 0 and to all 1 as the demands allow.
        seed: decides the sizes and the elements.
        attributes: the op's attributes.

    Raises:
        AssertionError: with the sizes at which the two disagree.
        UnsupportedError: if there is no kernel for these operands.
    """
    __tracebackhide__ = True
    declaration = _declaration_of(op)
    name = declaration.name
    try:
        analysis = api.infer(program_of(declaration, operands, attributes))
    except ShapeError as error:
        raise AssertionError(f"the rule of {name} accepts these operands at no size:\n{error}") from None
    check_program(analysis, name, trials, seed)


def _declaration_of(op: Any) -> Op[..., Any]:
    if isinstance(op, Op):
        return op
    if isinstance(op, str):
        return op_named(op)
    return op_named(getattr(op, "__name__", repr(op)))


def program_of(op: Op[..., Any], operands: Sequence[Any], attributes: dict[str, Any]) -> ModuleOp:
    """Return the program that applies the op once."""
    attributes = {name: freeze(value) for name, value in attributes.items()}
    op.check_operands(operands)
    op.check_attributes(attributes)
    builder = Builder()
    names = [parameter.name for parameter in op.operands]
    names += [f"operand{position}" for position in range(len(names), len(operands))]
    described = [_described(operand) for operand in operands]
    values = [_operand(builder, name, given) for name, given in zip(names, described, strict=False)]
    # An input for each symbol, from which the program can read it however the operands use it.
    dims = [dim for given in described if isinstance(given, Type) for dim in given.all_dims()]
    for symbol in symbols_of([*dims, *_dims_in(tuple(attributes.values()))]):
        builder.input(f"size_of_{symbol}", Tensor("bool", [symbol]))
    return builder.finish(builder.add(op, *values, **attributes))


def _dims_in(attribute: Any) -> list[Dim]:
    if isinstance(attribute, tuple):
        return [dim for item in attribute for dim in _dims_in(item)]
    return [attribute] if isinstance(attribute, Expr) else []


def _described(operand: Any) -> Type | Payload | None:
    if operand is None or isinstance(operand, Type | Payload):
        return operand
    if isinstance(operand, str):
        return parse_type(operand)
    if isinstance(operand, list | tuple) and any(isinstance(size, str | Expr) for size in operand):
        return Tensor("int64", [len(operand)], map(as_dim, operand))
    return Payload.of(operand)


def _operand(builder: Builder, name: str, given: Type | Payload | None) -> SSAValue | None:
    if given is None:
        return None
    if isinstance(given, Payload):
        return builder.constant(given)
    if isinstance(given, Tensor) and given.contents is not None:
        return builder.one("sizes", value=given.contents if given.rank else given.contents[0], dtype=given.dtype)
    return builder.input(name, given)


def check_program(analysis: Analysis, name: str, trials: int, seed: int) -> None:
    """Run a program at random sizes, and compare its values with what was inferred."""
    __tracebackhide__ = True
    run = api.compile(analysis, check_shapes=True)
    rng = np.random.default_rng(seed)
    facts = analysis.facts()
    inputs = list(analysis.input_types.values())
    outputs = [analysis.type(value) for value in yielded(analysis.main.body)]
    refusals: list[AssertionError] = []
    for trial in range(trials):
        with facts.scoped():
            drawn = _draw_sizes(facts, trial, rng)
        arguments = _draw_arguments(analysis, drawn, trial, rng)
        sizes = _measure(inputs, arguments, {})
        at = ", ".join(f"{symbol}={size}" for symbol, size in sizes.items()) or "fixed sizes"
        heading = f"{name}, whose rule gives {', '.join(map(str, outputs))}, at {at}"
        try:
            problem = next(_disagreements(facts, outputs, run(*arguments), sizes), None)
        except AssertionError as error:
            problem = str(error)
        except Exception as error:
            refusal = AssertionError(f"{heading}: the rule's demands are met, but the kernel raises {error!r}")
            refusal.__cause__ = error
            if not (isinstance(error, IndexError | ValueError) and _may_be_the_datas_fault(analysis, inputs)):
                raise refusal from error
            refusals.append(refusal)
            continue
        if problem is not None:
            raise AssertionError(f"{heading}: {problem}")
    if refusals and len(refusals) == trials:
        raise refusals[-1]


def _may_be_the_datas_fault(analysis: Analysis, inputs: Sequence[Type]) -> bool:
    """Random integers may be indices that are out of range, and a size that depends on data may miss a demand."""
    has_integers = any(isinstance(given, Tensor) and given.dtype in INTEGERS for given in inputs)
    return has_integers or any(not demand.on_inputs and demand.kind != "bound" for demand in analysis.demands())


def _draw_arguments(analysis: Analysis, sizes: dict[str, int], trial: int, rng: np.random.Generator) -> list[Any]:
    while True:
        try:
            arguments = random_inputs(analysis, sizes, rng)
            break
        except InputError:  # the facts did not show the clash; leave one more symbol to the search there
            if not sizes:
                raise
            sizes.popitem()
    # Zeros and repeats bring sizes that depend on data down toward their lower bounds.
    share = (0.0, 0.0, 0.5, 1.0)[trial % 4]
    for argument in arguments:
        if isinstance(argument, np.ndarray) and argument.dtype.name in INEXACT:
            argument[rng.random(argument.shape) < share] = 0
    return arguments


def _draw_sizes(facts: Facts, trial: int, rng: np.random.Generator) -> dict[str, int]:
    """Fix the input symbols in a random order, each at the first size from a drawn one on that the facts admit."""
    sizes = {}
    symbols = [symbol for symbol, info in facts.symbols.items() if info.kind == "input"]
    for symbol in (symbols[position] for position in rng.permutation(len(symbols))):
        low, high = facts.bounds(symbol)
        above_least = trial if trial < 2 else int(rng.choice(_SIZES))
        wanted = min(low + above_least, high)
        for size in range(wanted, min(wanted + _MOST_STEPS, high) + 1):
            if facts.try_add(Fact(eq(symbol, size), "assumed", "the trial")):
                sizes[symbol.name] = size
                break
    return sizes


def _observed(given: Type, value: Any) -> Iterator[tuple[Dim | None, int]]:
    """Yield each size in a type with the size that the value has there."""
    if isinstance(given, OptionalType):
        yield given.present, int(value is not None)
        if value is not None:
            yield from _observed(given.element, value)
    elif isinstance(given, SequenceType):
        yield given.length, len(value)
        for item in value:
            yield from zip(given.dims or (), item.shape, strict=False)
        for item_type, item in zip(given.items or (), value, strict=False):
            yield from _observed(item_type, item)
    elif isinstance(given, Tensor):
        yield from zip(given.dims or (), value.shape, strict=False)
        if given.layout != "dense":
            yield given.nnz, len(value.values)


def _measure(types: Sequence[Type], values: Sequence[Any], known: Sizes) -> Sizes:
    pairs = (pair for given, value in zip(types, values, strict=True) for pair in _observed(given, value))
    return {dim: size for dim, size in pairs if isinstance(dim, Symbol)} | known


def _disagreements(facts: Facts, types: Sequence[Type], results: Sequence[Any], sizes: Sizes) -> Iterator[str]:
    """Yield what the emitted assertions, on tensors' dtypes, shapes and integer contents, leave unchecked."""
    sizes = _measure(types, results, sizes)
    for number, (given, result) in enumerate(zip(types, results, strict=True), 1):
        for dim, size in _observed(given, result):
            if dim is not None and isinstance(expected := substitute(dim, sizes), int) and expected != size:
                yield f"result {number} has the size {size} where the rule says {show(dim)}, which is {expected}"
        if isinstance(given, SequenceType) and (others := {item.dtype.name for item in result} - {given.dtype}):
            yield f"result {number} has items of dtype {min(others)}"
        if isinstance(given, Tensor) and given.contents is not None:
            for element, actual in zip(given.contents, result.ravel().tolist(), strict=True):
                if isinstance(element, float) and not np.isclose(element, actual, equal_nan=True):
                    yield f"result {number} has the element {actual} where the rule says {element}"
    for fact in facts.log:
        if fact.kind == "bound" and substitute(fact.condition, sizes) == 0:
            found = ", ".join(f"{symbol}={sizes.get(symbol)}" for symbol in symbols_of([fact.condition]))
            yield f"the rule says that {show(fact.condition)}, but the kernel gives {found}"

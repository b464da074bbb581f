"""The start of the emitted function: it checks the arguments, binds the symbols, and checks the constraints."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence

from symshape.constraints import Fact, Facts
from symshape.constraints.reduction import reduce_facts
from symshape.dims import MAX_SIZE, Expr, Symbol, show, symbols_of
from symshape.dims.nodes import Polynomial
from symshape.errors import UnsupportedError
from symshape.ir import OptionalType, SequenceType, Tensor, Type
from symshape.lowering.codegen.code import Code, fill, library_call, variable
from symshape.lowering.codegen.sizes import Measurement, Sizes, axes_of, measurements_of
from symshape.lowering.codegen.spelling import dtype_code, quoted
from symshape.lowering.codegen.statements import Line
from symshape.lowering.codegen.values import Value, dtypes_of
from symshape.lowering.codegen.writer import BlockWriter


def check_arguments(writer: BlockWriter, labels: Sequence[str], arguments: Sequence[Value], facts: Facts) -> None:
    labelled = [(f"input {label!r}", argument) for label, argument in zip(labels, arguments, strict=True)]
    for label, argument in labelled:
        code = _converted(argument.code, argument.type, quoted(label))
        dtypes = frozenset(dtypes_of(argument.type))
        writer.add(Line((argument.name,), code, str(argument.type), needed=True, dtypes=dtypes))
    measurements = [pair for argument in arguments for pair in measurements_of(argument.code, argument.type)]
    taken = writer.sizes.measure(measurements, facts)
    for label, argument in labelled:
        _check_sizes(writer, f"{label} must be {argument.type}", argument, taken)
        _read_elements(writer, label, argument)


def _read_elements(writer: BlockWriter, label: str, argument: Value) -> None:
    """Bind the symbols of those elements of an input that an assumption speaks of."""
    contents = argument.type.contents if isinstance(argument.type, Tensor) else None
    for index, element in enumerate(contents or ()):
        if isinstance(element, Expr):
            (symbol,) = element.symbols
            writer.sizes.measure([(symbol, fill("int({}.reshape(-1)[{}])", argument.code, str(index)))])
            is_a_size = fill("{} >= 0", writer.sizes.size(symbol))
            writer.check("require", is_a_size, quoted(f"{label} is assumed to hold a size, which cannot be negative"))


def _check_sizes(writer: BlockWriter, what: str, argument: Value, taken: Container[Measurement]) -> None:
    """Compare the sizes that defined no variable with what they must be."""
    given = argument.type
    axes = axes_of(argument.code, given)
    inside = given.element if isinstance(given, OptionalType) else given
    is_all_taken = isinstance(given, Tensor) and all(axis in taken for axis in axes)
    if isinstance(inside, Tensor | SequenceType) and inside.dims and not is_all_taken:
        writer.check("require_shape", argument.code, writer.sizes.shape(inside.dims), quoted(what))
    for dim, code in measurements_of(argument.code, given):
        if (dim, code) not in taken and (dim, code) not in axes:
            writer.check("require_size", code, writer.sizes.size(dim), quoted(f"{what}, which fixes {code.text}"))
    if isinstance(given, Tensor) and given.coalesced:
        writer.check("require_coalesced", argument.code, quoted(what))


def check_constraints(writer: BlockWriter, facts: Facts) -> Facts:
    """Check the facts that the arguments' sizes decide, and return those."""
    decided = [fact for fact in facts.log if fact.kind != "bound" and writer.sizes.is_computable(fact.condition)]
    on_entry = Facts(facts.symbols, decided)
    reduced = reduce_facts(on_entry)
    can_use_reduced = writer.sizes.is_computable(*(fact.condition for fact in reduced))
    for fact in reduced if can_use_reduced else decided:
        writer.require(fact)
    _check_unsolved(writer, facts)
    return on_entry


def assumptions_left(sizes: Sizes, facts: Facts) -> list[Fact]:
    """Return the user's assumptions on sizes that the arguments do not show."""
    return [fact for fact in facts.log if fact.reason == "user" and not sizes.is_computable(fact.condition)]


def _check_unsolved(writer: BlockWriter, facts: Facts) -> None:
    """Check that a dim such as `4*(a + b) + 1`, whose symbols cannot be told apart, has a size that it could have."""
    sizes = writer.sizes
    unsolved = [dim for dim in sizes.variables if not isinstance(dim, Symbol)]
    hidden = {symbol for symbol in symbols_of(unsolved) if not sizes.is_computable(symbol)}
    for fact in assumptions_left(sizes, facts):
        if not hidden.isdisjoint(symbols_of([fact.condition])):
            raise UnsupportedError(f"no input's shape shows whether {show(fact.condition)}, so it cannot be assumed")
    for dim in unsolved:
        name = sizes.variables[dim]
        if tests := list(_tests_of_form(name, dim, facts)):
            test = Code(" and ".join(tests), reads=(name,))
            writer.check("require", test, quoted(f"a size must be {show(dim)}"), **{name: variable(name)})


def _tests_of_form(size: str, dim: Expr, facts: Facts) -> Iterator[str]:
    low, high = facts.bounds(dim)
    if low > 0:
        yield f"{size} >= {low}"
    if high < MAX_SIZE:
        yield f"{size} <= {high}"
    if isinstance(form := facts.simplify(dim), Polynomial) and (step := math.gcd(*form.terms.values())) > 1:
        yield f"{size} % {step} == {form.constant % step}"


def _converted(code: Code, given: Type, label: str) -> Code:
    if isinstance(given, OptionalType):
        return fill("None if {} is None else {}", code, _converted(code, given.element, label))
    if not isinstance(given, Tensor | SequenceType):
        return code
    arguments = (code, label, dtype_code(given.dtype))
    rank = "None" if given.dims is None else str(len(given.dims))
    if isinstance(given, SequenceType):
        return library_call("sequence_argument", *arguments, rank=rank)
    if given.layout == "dense":
        return library_call("tensor_argument", *arguments, rank=rank)
    layout = quoted(given.layout)
    return library_call("sparse_argument", *arguments, rank=rank, layout=layout, sparse_dims=str(given.sparse_dims))

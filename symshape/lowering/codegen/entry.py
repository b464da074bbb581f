"""The start of the emitted function: it checks the arguments, binds the symbols, and checks the constraints."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence

from symshape.constraints import Fact, Facts
from symshape.constraints.reduction import reduce_facts
from symshape.dims import MAX_SIZE, Dim, Expr, Symbol, show, symbols_of
from symshape.dims.nodes import Polynomial
from symshape.errors import UnsupportedError
from symshape.ir import OptionalType, SequenceType, Tensor, Type
from symshape.ir.provenance import describe_source
from symshape.lowering.codegen.sizes import Measurement, Scope, measurements_of
from symshape.lowering.codegen.spelling import dtype_code, quoted
from symshape.lowering.codegen.statements import Line, Value


def check_arguments(scope: Scope, labels: Sequence[str], arguments: Sequence[Value], facts: Facts) -> None:
    labelled = [(f"input {label!r}", argument) for label, argument in zip(labels, arguments, strict=True)]
    for label, argument in labelled:
        code = _converted(argument.code, argument.type, quoted(label))
        dtypes = frozenset(dtypes_of(argument.type))
        scope.statements.append(Line((argument.code,), code, str(argument.type), needed=True, dtypes=dtypes))
    measurements = [pair for argument in arguments for pair in measurements_of(argument.code, argument.type)]
    taken = scope.measure(measurements, facts)
    for label, argument in labelled:
        _check_sizes(scope, f"{label} must be {argument.type}", argument, taken)


def _check_sizes(scope: Scope, what: str, argument: Value, taken: Container[Measurement]) -> None:
    name, given = argument.code, argument.type
    unchecked = [pair for pair in measurements_of(name, given) if pair not in taken]
    counts = [(dim, code) for dim, code in unchecked if not code.startswith(f"{name}.shape")]
    inside = given.element if isinstance(given, OptionalType) else given
    dims = inside.dims if isinstance(inside, Tensor | SequenceType) else None
    if dims and (unchecked != counts or not isinstance(given, Tensor)):
        scope.check(f"require_shape({name}, {scope.shape(dims)}, {quoted(what)})")
    for dim, code in counts:
        scope.check(f"require_size({code}, {scope.size(dim)}, {quoted(f'{what}, which fixes {code}')})")
    if isinstance(given, Tensor) and given.coalesced:
        scope.check(f"require_coalesced({name}, {quoted(what)})")


def check_constraints(scope: Scope, facts: Facts) -> Facts:
    """Check the facts that the arguments' sizes decide, and return those."""
    decided = [fact for fact in facts.log if fact.kind != "bound" and scope.is_computable(fact.condition)]
    on_entry = Facts(facts.symbols, decided)
    reduced = reduce_facts(on_entry)
    for fact in reduced if all(scope.is_computable(fact.condition) for fact in reduced) else decided:
        check_fact(scope, fact)
    _check_unsolved(scope, facts)
    return on_entry


def check_fact(scope: Scope, fact: Fact) -> None:
    scope.require(fact.condition, demand_text(describe_source(fact.source), fact.kind, fact.condition))


def assumptions_left(scope: Scope, facts: Facts) -> list[Fact]:
    """Return the user's assumptions on sizes that the arguments do not show."""
    return [fact for fact in facts.log if fact.reason == "user" and not scope.is_computable(fact.condition)]


def _check_unsolved(scope: Scope, facts: Facts) -> None:
    """Check that a dim such as `4*(a + b) + 1`, whose symbols cannot be told apart, has a size that it could have."""
    unsolved = [dim for dim in scope.measured if not isinstance(dim, Symbol)]
    hidden = {symbol for symbol in symbols_of(unsolved) if not scope.is_computable(symbol)}
    for fact in assumptions_left(scope, facts):
        if not hidden.isdisjoint(symbols_of([fact.condition])):
            raise UnsupportedError(f"no input's shape shows whether {show(fact.condition)}, so it cannot be assumed")
    for dim in unsolved:
        size = scope.measured[dim]
        if tests := list(_tests_of_form(size, dim, facts)):
            scope.check(f"require({' and '.join(tests)}, {quoted(f'a size must be {show(dim)}')}, {size}={size})")


def _tests_of_form(size: str, dim: Expr, facts: Facts) -> Iterator[str]:
    low, high = facts.bounds(dim)
    if low > 0:
        yield f"{size} >= {low}"
    if high < MAX_SIZE:
        yield f"{size} <= {high}"
    if isinstance(form := facts.simplify(dim), Polynomial) and (step := math.gcd(*form.terms.values())) > 1:
        yield f"{size} % {step} == {form.constant % step}"


def demand_text(source: str, kind: str, condition: Dim) -> str:
    return f"{show(condition)} is {kind} by {source}"


def dtypes_of(given: Type) -> Iterator[str]:
    if isinstance(given, OptionalType):
        yield from dtypes_of(given.element)
    elif isinstance(given, Tensor | SequenceType) and given.dtype is not None:
        yield given.dtype


def _converted(code: str, given: Type, label: str) -> str:
    if isinstance(given, OptionalType):
        return f"None if {code} is None else {_converted(code, given.element, label)}"
    if not isinstance(given, Tensor | SequenceType):
        return code
    expected = f"{label}, {dtype_code(given.dtype)}, rank={None if given.dims is None else len(given.dims)}"
    if isinstance(given, SequenceType):
        return f"sequence_argument({code}, {expected})"
    if given.layout == "dense":
        return f"tensor_argument({code}, {expected})"
    return f"sparse_argument({code}, {expected}, layout={quoted(given.layout)}, sparse_dims={given.sparse_dims})"

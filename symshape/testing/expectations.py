"""Asserting shapes that are written in a test."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from symshape import api
from symshape.constraints.claims import Claim
from symshape.constraints.counterexamples import Domain, describe_sizes
from symshape.dims import Dim, Symbol, eq, evaluate, show, substitute, symbols_of
from symshape.errors import InputError
from symshape.inference import Analysis
from symshape.ir import Tensor, Type
from symshape.ir.syntax.types import parse_shape, parse_type
from symshape.ir.types import ANY_SIZE
from symshape.testing.aspects import differing_traits, paired_sizes
from symshape.wording import printable


def assert_shapes(program: api.Source, /, **expected: str | Sequence[Any]) -> None:
    """Assert that the named values have these shapes at every size at which the program runs.

    Give a shape, as in `y="B, M, N"`, or a type, as in `y="bool[B, M, N]"`. Formulas are compared by meaning. `_`
    stands for any size, and a new name for a size that depends on the data. The program may be an `Analysis`.
    """
    __tracebackhide__ = True
    if not expected:
        raise InputError('assert_shapes is given nothing to assert; name a value, as in y="B, N"')
    expectations = _Expectations(program if isinstance(program, Analysis) else api.infer(program))
    lines = [line for name, given in expected.items() for line in expectations.failures(name, given)]
    if lines:
        raise AssertionError("\n".join(map(printable, lines)))


class _Expectations:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.symbols = analysis.symbols
        self.domain = Domain(self.symbols, [fact.condition for fact in analysis.reduced_facts])
        self.aliases: dict[Symbol, Dim] = {}
        """The test's own names for data symbols."""

    def failures(self, name: str, given: str | Sequence[Any]) -> list[str]:
        found = self.analysis.type(name).as_written()
        if isinstance(given, str) and re.match(r"\s*(\w+\s*\[|(sequence|optional|opaque)\s*\()", given):
            wanted = parse_type(given)
        elif isinstance(found, Tensor):
            wanted = found.replace(dims=parse_shape(given))
        else:
            wanted = Tensor(None, parse_shape(given))
        problems = [f"  {line}" for line in self._problems(wanted, found)]
        if not problems:
            return []
        return [f"{name} is {found}, expected {wanted}", *problems]

    def _problems(self, wanted: Type, found: Type) -> Iterator[str]:
        for trait, expected, actual in differing_traits(wanted, found):
            if expected is not None:
                yield f"its {trait} {'is unknown' if actual is None else 'differs'}"
        for place, size, dim in paired_sizes(wanted, found):
            if size is not None and size is not ANY_SIZE and (problem := self._problem(size, dim)):
                yield f"{place} {problem}"

    def _problem(self, wanted: Dim, found: Dim | None) -> str | None:
        if found is None or (self.symbols.is_lost(found) and wanted != found):
            return "is unknown"
        if isinstance(wanted, Symbol) and wanted not in self.symbols and not self.symbols.are_inputs(found):
            self.aliases.setdefault(wanted, found)
        dims = found, substitute(wanted, self.aliases)
        Claim(show(wanted), dims[1], symbols_of(dims), 1).check_symbols(self.symbols)
        if self.analysis.prove(eq(*dims)):
            return None
        proved, sizes = self.domain.settle(eq(*dims), dims)
        if proved:
            return None
        if sizes is None:
            return f"is {show(found)}, which is neither proved equal to {show(wanted)} nor found to differ"
        problem = f"is {show(found)}, not {show(wanted)}"
        if sizes:
            actual, expected = (evaluate(dim, sizes) for dim in dims)
            problem += f": at {describe_sizes(sizes, dims)} it is {actual}, not {expected}"
        return problem

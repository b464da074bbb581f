"""What a program costs: multiply-accumulates, weights and peak memory, as formulas of its inputs' sizes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import sympy
from xdsl.ir import Block

from symshape.analyses.memory import Memory, Peak, bytes_of
from symshape.analyses.operations import Operations
from symshape.analyses.sizes import ValidSizes
from symshape.analyses.worst_case import WorstCase
from symshape.dims import Dim, Symbol, as_expr, evaluate, maximum, show, symbols_of
from symshape.errors import InputError
from symshape.inference import Activation, Analysis
from symshape.inference.report import FORMAT, reported_dim
from symshape.ir import SymOp
from symshape.ir.provenance import name_of, origin_of
from symshape.ir.xdsl_private import ops_of
from symshape.rules.constants import constant

_LARGEST_FIT = 2**40
_SIZES_PAST_A_DIP = 64
"""Padding can make a larger size need less, so this many are tried beyond the first that does not fit."""


class Cost:
    """A size that depends on data stays a symbol in each formula."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.operations = Operations(analysis)
        self.memory = Memory(analysis)
        self.peaks: list[Peak] = self.memory.peaks()
        self.worst_case = WorstCase(analysis).greatest

    @property
    def macs(self) -> sympy.Expr:
        return as_expr(self.operations.total)

    @cached_property
    def peak_bytes(self) -> sympy.Expr:
        return as_expr(maximum(*(peak.size for peak in self.peaks)))

    @cached_property
    def weight_bytes(self) -> int:
        sizes = {op: size for op, size in _weights(self.analysis.main) if isinstance(size, int)}
        return sum(sizes.values())

    @property
    def uncounted(self) -> list[str]:
        """The ops whose multiply-accumulates are not known, and so are missing from `macs`."""
        return list(self.operations.uncounted)

    @property
    def unsized(self) -> list[str]:
        """The values whose memory is not known, and so is missing from `peak_bytes`."""
        return list(dict.fromkeys(self.analysis.name(lifetime.value) for lifetime in self.memory.unsized))

    def worst_peaks(self) -> list[Dim] | None:
        sizes = [size for peak in self.peaks if (size := self.worst_case(peak.size)) is not None]
        return list(dict.fromkeys(sizes)) if len(sizes) == len(self.peaks) else None

    def fit(self, name: str, memory: int) -> int | None:
        """Return a symbol's largest valid size at which weights and peak fit so many bytes, whatever the data."""
        valid = ValidSizes(self.analysis)
        symbol = valid.symbol_named(name)
        if (peaks := self.worst_peaks()) is None:
            raise InputError("the peak has a size that depends on the data and has no bound: assume one")
        if others := [other.name for other in symbols_of(peaks) if other is not symbol]:
            raise InputError(f"to fit {name}, bind the other sizes: {', '.join(others)}")

        def is_too_large(size: int) -> bool:
            return self.weight_bytes + max(evaluate(peak, {symbol: size}) for peak in peaks) > memory

        least = valid.progressions[symbol].least if valid.progressions[symbol].is_complete else 0
        limit = least + bisect_left(range(least, _LARGEST_FIT), True, key=is_too_large)
        if limit == _LARGEST_FIT and valid.progressions[symbol].greatest is None:
            raise InputError(f"the memory does not limit {name}")
        return _largest_fitting(valid, symbol, limit + _SIZES_PAST_A_DIP, is_too_large)

    def to_dict(self) -> dict[str, Any]:
        """The peak's terms stand in the order of their likelihood."""
        report: dict[str, Any] = {
            "format": FORMAT,
            "macs": reported_dim(self.operations.total),
            "peak_bytes": _greatest([peak.size for peak in self.peaks]),
            "weight_bytes": self.weight_bytes,
            "uncounted": self.uncounted,
            "unsized": self.unsized,
        }
        if not self.analysis.symbols.are_inputs(self.operations.total, *(peak.size for peak in self.peaks)):
            peaks = self.worst_peaks()
            macs = self.worst_case(self.operations.total)
            report["worst_case"] = {"macs": reported_dim(macs), "peak_bytes": peaks and _greatest(peaks)}
        return report


def _largest_fitting(valid: ValidSizes, symbol: Symbol, start: int, is_too_large: Callable[[int], bool]) -> int | None:
    size = valid.greatest_up_to(symbol, start)
    while size is not None and is_too_large(size):
        size = valid.greatest_up_to(symbol, size - 1)
    return size


def _greatest(sizes: list[Dim]) -> int | str | None:
    if all(isinstance(size, int) for size in sizes):
        return reported_dim(maximum(*sizes))
    return reported_dim(sizes[0]) if len(sizes) == 1 else f"max({', '.join(map(show, sizes))})"


def _weights(function: Activation, block: Block | None = None) -> Iterator[tuple[SymOp, Dim | None]]:
    """Yield the constants that the source has, and not those that an importer adds."""
    for op in ops_of(block or function.body):
        if isinstance(op, SymOp):
            if op.declaration is constant and (origin_of(op) is None or name_of(op.results[0]) is not None):
                yield op, bytes_of(function.given_type(op.results[0]))
        elif (step := function.step(op)) is not None and step.callee is not None:
            yield from _weights(step.callee)
        else:
            for inner in function.entered_blocks(op):
                yield from _weights(function, inner)

"""The most memory that is alive at once, as the greatest of a few formulas.

What is alive at a step is a polynomial, and so a vector of coefficients. A step whose vector another's dominates cannot
be the peak. The prover then drops more, but is asked only where sample sizes suggest that it will succeed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symshape.analyses.liveness import Lifetime, Timeline
from symshape.dims import Dim, Expr, Symbol, bounds, ceildiv, evaluate, le, product, symbols_of, total
from symshape.dims.polynomial import terms_of, weighted_sum
from symshape.errors import InputError
from symshape.inference import Analysis
from symshape.ir import OptionalType, SequenceType, Tensor, Type
from symshape.ir.dtypes import bits_of

SLACK_BYTES = 1024
"""A step that exceeds another by no more than this is dropped too. Shape tensors make many such."""
_INDEX_BYTES = 8
_SAMPLE_SIZES = ((1,), (8,), (64,), (1024,), (1, 512), (512, 1), (1, 1, 512), (2, 40, 300), (300, 2, 40))
_MAX_PROOFS_EACH = 2


class Peak(NamedTuple):
    size: Dim
    step: int


def bytes_of(given: Type) -> Dim | None:
    """Return None where the type does not say."""
    if isinstance(given, OptionalType):
        return bytes_of(given.element)
    if isinstance(given, SequenceType):
        return _packed(_items_count(given), given.dtype)
    if not isinstance(given, Tensor) or given.dims is None:
        return None
    values = _packed(given.stored_count, given.dtype)
    if values is None or given.nnz is None:
        return values
    indices = given.nnz * given.sparse_dims
    if given.layout == "csr":
        indices = given.nnz + product(given.shape[:-2]) * (given.shape[-2] + 1)
    return values + _INDEX_BYTES * indices


def _packed(count: Dim | None, dtype: str | None) -> Dim | None:
    bits = dtype and bits_of(dtype)
    if count is None or not bits:
        return None
    return count * (bits // 8) if bits % 8 == 0 else ceildiv(count * bits, 8)


def _items_count(sequence: SequenceType) -> Dim | None:
    if sequence.items is not None and all(item.dims is not None for item in sequence.items):
        return total(item.count for item in sequence.items)
    if sequence.dims is None or sequence.length is None:
        return None
    shared = [size for size in sequence.dims if size is not None]
    if len(shared) == len(sequence.dims):
        return sequence.length * product(shared)
    if sequence.totals is None or len(shared) + 1 < len(sequence.dims):
        return None
    summed = sequence.totals[sequence.dims.index(None)]
    return None if summed is None else summed * product(shared)


class Memory:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.timeline = Timeline(analysis)
        self.size_of = cache(bytes_of)
        self.unsized = [lifetime for lifetime in self.timeline.lifetimes if self.size_of(lifetime.type) is None]

    def alive_at(self, step: int) -> list[Lifetime]:
        return [lifetime for lifetime in self.timeline.lifetimes if lifetime.first <= step <= lifetime.last]

    def peaks(self) -> list[Peak]:
        """Return the steps at which the peak may lie, the likeliest first."""
        monomials, rows = self._coefficients()
        peaks = []
        for step in _undominated(rows):
            constant, *weights = map(int, rows[step])
            peaks.append(Peak(weighted_sum(zip(monomials, weights, strict=True), constant), step))
        return self._without_provably_lower(peaks)

    def _coefficients(self) -> tuple[list[Expr], NDArray[Any]]:
        """Return the monomials, and a row for each step: its constant, and then their weights."""
        by_type: dict[Type, list[Lifetime]] = {}
        for lifetime in self.timeline.lifetimes:
            by_type.setdefault(lifetime.type, []).append(lifetime)
        sizes = {given: _nonnegative_terms(self.size_of(given) or 0) for given in by_type}
        monomials = list(dict.fromkeys(monomial for terms, _ in sizes.values() for monomial in terms))
        columns = {monomial: column for column, monomial in enumerate(monomials, 1)}
        largest = max((abs(weight) for terms, rest in sizes.values() for weight in (rest, *terms.values())), default=0)
        dtype = np.int64 if largest * len(self.timeline.lifetimes) < 2**62 else object
        changes = np.zeros((max(len(self.timeline.steps), 1) + 2, 1 + len(monomials)), dtype)
        for given, lifetimes in by_type.items():
            terms, constant = sizes[given]
            starts = [lifetime.first for lifetime in lifetimes]
            ends = [lifetime.last + 1 for lifetime in lifetimes]
            for column, weight in [(0, constant), *((columns[monomial], weight) for monomial, weight in terms.items())]:
                np.add.at(changes[:, column], starts, weight)
                np.subtract.at(changes[:, column], ends, weight)
        return monomials, changes.cumsum(axis=0)[:-2]

    def _without_provably_lower(self, peaks: list[Peak]) -> list[Peak]:
        if len(peaks) == 1:
            return peaks
        samples = self._samples(symbols_of(peak.size for peak in peaks))
        values = {peak: [evaluate(peak.size, sizes) for sizes in samples] for peak in peaks}
        kept: list[Peak] = []
        for peak in sorted(peaks, key=lambda peak: -sum(values[peak])):
            above = [
                other
                for other in kept
                if all(ours <= theirs + SLACK_BYTES for ours, theirs in zip(values[peak], values[other], strict=True))
            ]
            claims = (le(peak.size, other.size + SLACK_BYTES) for other in above[:_MAX_PROOFS_EACH])
            if not any(map(self._analysis.prove, claims)):
                kept.append(peak)
        return kept

    def _samples(self, symbols: Sequence[Symbol]) -> list[Mapping[Symbol, int]]:
        inputs = [symbol for symbol in symbols if self._analysis.symbols.are_inputs(symbol)]
        samples: list[Mapping[Symbol, int]] = []
        for sizes in _SAMPLE_SIZES:
            wanted = {symbol: sizes[number % len(sizes)] for number, symbol in enumerate(inputs)}
            try:
                nearest = self._analysis.nearest_sizes(wanted)
            except InputError:
                continue
            samples.append({symbol: nearest.get(symbol.name, 1) for symbol in symbols})
        return samples


def _nonnegative_terms(size: Dim) -> tuple[Mapping[Expr, int], int]:
    """More of a monomial means more memory only if it is never negative. A size itself never is."""
    terms, constant = terms_of(size)
    if all(bounds(monomial)[0] >= 0 for monomial in terms):
        return terms, constant
    assert isinstance(size, Expr)
    return {size: 1}, 0


def _undominated(rows: NDArray[Any]) -> list[int]:
    """A row that dominates another has the greater sum of weights, and so comes first."""
    first_steps = {tuple(row): step for step, row in reversed(list(enumerate(rows.tolist())))}
    steps = [step for _, step in sorted(first_steps.items(), key=lambda entry: (-sum(entry[0][1:]), -entry[0][0]))]
    slack = np.zeros(rows.shape[1], np.int64)
    slack[0] = SLACK_BYTES
    kept = []
    remaining = np.array(steps)
    while len(remaining):
        kept.append(int(remaining[0]))
        remaining = remaining[(rows[remaining] > rows[remaining[0]] + slack).any(axis=1)]
    return kept

"""Turning formulas into ONNX nodes. A size is read from a tensor that has it where there is one, and made only once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import groupby

from symshape.dims import Dim, Expr, bounds, nodes
from symshape.dims.polynomial import factorise
from symshape.editors.draft import Draft

_SHAPE_SLICES_SINCE = 15
_INTEGER_EXTREMA_SINCE = 12


class UnwritableError(Exception):
    """A formula that has a symbol which no tensor so far has, or a part for which the opset has no op."""


class SizeWriter:
    """It knows the tensors that `offer` has been told of, so tell it of each as the nodes come by."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._axes: dict[Dim, tuple[str, int]] = {}
        self._runs: dict[tuple[Dim, ...], tuple[str, int, int]] = {}
        """For each run of sizes: the first tensor that has it, where it starts, and that tensor's rank."""
        self._made: dict[object, str] = {}

    def offer(self, name: str, shape: Sequence[Dim]) -> None:
        if tuple(shape) in self._runs or not any(isinstance(size, Expr) for size in shape):
            return
        for start, size in enumerate(shape):
            self._axes.setdefault(size, (name, start))
            for end in range(start + 1, len(shape) + 1):
                self._runs.setdefault(tuple(shape[start:end]), (name, start, len(shape)))

    def cost(self, size: Dim) -> int:
        """Return about how many new nodes a size takes."""
        if isinstance(size, int) or (size, 1) in self._made:
            return 0
        if size in self._axes:
            return 1
        return max(len(size.operands), 1) + sum(map(self.cost, size.operands))

    def scalar(self, size: Dim) -> str:
        return self._size(size, rank=0)

    def vector(self, sizes: Sequence[Dim]) -> str:
        sizes = tuple(sizes)
        if all(isinstance(size, int) for size in sizes):
            return self._draft.constant(sizes)
        if len(sizes) == 1:
            return self._size(sizes[0], rank=1)
        return self._once(("vector", *sizes), lambda: self._run(sizes) or self._joined(sizes))

    def _joined(self, sizes: tuple[Dim, ...]) -> str:
        parts = []
        for is_fixed, group in groupby(sizes, lambda size: isinstance(size, int)):
            run = list(group)
            parts += [self.vector(run)] if is_fixed else [self.vector([size]) for size in run]
        return self._draft.add("Concat", *parts, axis=0)

    def _run(self, sizes: tuple[Dim, ...]) -> str | None:
        """Read several sizes from one tensor's shape."""
        if sizes not in self._runs:
            return None
        name, start, rank = self._runs[sizes]
        if len(sizes) == rank:
            return self._shape_of(name)
        if self._draft.opset >= _SHAPE_SLICES_SINCE:
            return self._draft.add("Shape", name, start=start, end=start + len(sizes))
        return self._draft.add("Gather", self._shape_of(name), self._draft.constant(range(start, start + len(sizes))))

    def _shape_of(self, name: str) -> str:
        return self._once(name, lambda: self._draft.add("Shape", name))

    def _once(self, key: object, make: Callable[[], str]) -> str:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def _size(self, size: Dim, rank: int) -> str:
        if isinstance(size, int):
            return self._draft.constant([size] if rank else size)
        return self._once((size, rank), lambda: self._new_size(size, rank))

    def _new_size(self, size: Expr, rank: int) -> str:
        draft = self._draft
        if (size, 1 - rank) in self._made:
            return draft.add("Reshape", self._made[size, 1 - rank], draft.constant([1] * rank))
        if rank and (run := self._run((size,))):
            return run
        if size in self._axes:
            name, axis = self._axes[size]
            return draft.add("Gather", self._shape_of(name), draft.constant(axis))
        if isinstance(size, nodes.Polynomial):
            return self._sum(size, rank)
        return self._computed(size, [self._size(operand, rank) for operand in size.operands])

    def _sum(self, size: nodes.Polynomial, rank: int) -> str:
        if len(factors := factorise(size)) > 1:
            return self._folded("Mul", [self._size(factor, rank) for factor in factors])
        if size.constant:
            return self._draft.add("Add", self._size(size - size.constant, rank), self._size(size.constant, rank))
        if len(size.terms) == 1:
            ((monomial, weight),) = size.terms.items()
            return self._draft.add("Mul", self._size(monomial, rank), self._size(weight, rank))
        return self._folded("Add", [self._size(weight * monomial, rank) for monomial, weight in size.terms.items()])

    def _computed(self, size: Expr, parts: list[str]) -> str:
        draft = self._draft
        if isinstance(size, nodes.Monomial):
            return self._folded("Mul", parts)
        if isinstance(size, nodes.Minimum | nodes.Maximum) and draft.opset >= _INTEGER_EXTREMA_SINCE:
            return draft.add("Min" if isinstance(size, nodes.Minimum) else "Max", *parts)
        # ONNX's Div rounds toward 0, and a divisor of 0 may end the process.
        if isinstance(size, nodes.FloorDiv | nodes.Remainder):
            top, bottom = size.operands
            if bounds(top)[0] >= 0 and bounds(bottom)[0] >= 1:
                is_quotient = isinstance(size, nodes.FloorDiv)
                if is_quotient or draft.opset >= 10:
                    return draft.add("Div" if is_quotient else "Mod", *parts)
        raise UnwritableError(f"{size} cannot be computed from the shapes at hand")

    def _folded(self, op_type: str, parts: list[str]) -> str:
        return reduce(lambda a, b: self._draft.add(op_type, a, b), parts)


def constant_target(old: Sequence[Dim], new: Sequence[Dim], is_positive: Callable[[Dim], bool]) -> list[int] | None:
    """Return a Reshape's target in constants: 0 for a size that stays on its axis, and -1 for one other."""
    target: list[int] = []
    for axis, size in enumerate(new):
        if isinstance(size, int) and size > 0:
            target.append(size)
        else:
            target.append(0 if axis < len(old) and old[axis] == size else -1)
    if -1 not in target:
        return target
    others = [size for size, entry in zip(new, target, strict=True) if entry != -1]
    return target if target.count(-1) == 1 and all(map(is_positive, others)) else None

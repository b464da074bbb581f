"""What a rule may ask of the engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import NoReturn

from xdsl.ir import Region

from symshape.dims import Dim, Expr, all_of, any_of, broadcast, broadcastable, eq, ge, select
from symshape.ir import dtypes
from symshape.ir.types import UNKNOWN_RANK, Shape, Tensor, Type, UnresolvedError
from symshape.limits import MAX_RANK

__all__ = ["Context", "InvalidOpError", "UnresolvedError"]


CONTRADICTION = "a contradiction"
"""Why a size is unknown that a failing op would have given."""


class InvalidOpError(Exception):
    """Raised in a rule whose op can never run. It becomes a contradiction."""


class Context(ABC):
    """The `cx` of a rule. Operands arrive simplified by all that is known so far."""

    @abstractmethod
    def require(self, condition: Dim, what: str = "") -> None:
        """Demand a condition, without which the op fails. `what` says what it is for: "the kernel must fit"."""

    @abstractmethod
    def assume(self, condition: Dim, reason: str) -> None:
        """Take a condition for granted, and report it with its reason."""

    @abstractmethod
    def may_assume(self, condition: Dim, reason: str, *, narrow: bool = False) -> bool:
        """Assume a condition for the sake of a simpler answer, unless it clashes with the program or the user's sizes.

        On False nothing is assumed, and the rule must give the answer that holds without it. A `narrow` one
        leaves out sizes that people do use, so a program is lowered without it.
        """

    @abstractmethod
    def unchecked(self, why: str, *, unless_data: Tensor | None = None) -> None:
        """Say that the op demands something of sizes that the rule cannot state.

        With `unless_data`, the demand is on that operand's elements, and does not count if they are the caller's data.
        """

    @abstractmethod
    def warn(self, text: str, *, is_refusal: bool = False) -> None:
        """Add a warning about this op to the report. After one that a runtime refuses it, no hint says that it runs."""

    @abstractmethod
    def bound(self, condition: Dim) -> None:
        """State what is always true of a symbol from `fresh`."""

    @abstractmethod
    def prove(self, condition: Dim) -> bool:
        """Whether the condition is certain. False means "not shown", never "disproved"."""

    @abstractmethod
    def simplify(self, dim: Dim) -> Dim:
        """Return the simplest form of a dim, given what is known."""

    @abstractmethod
    def fresh(self, name: str | None = None, *, at_least: Dim = 0, at_most: Dim | None = None) -> Dim:
        """Return a new symbol for a size that depends on tensors' contents."""

    @abstractmethod
    def unknown(self, why: str) -> Dim:
        """Return a new symbol for a size that the rule cannot work out."""

    @abstractmethod
    def give_up(self, dtype: str | None, why: str) -> Tensor:
        """Return a tensor of unknown rank, for a rule that knows no more of a result than its dtype."""

    @abstractmethod
    def untracked(self, source: Tensor, *, at_most: Dim | None = None) -> Dim:
        """Return a new symbol for a size that is read from an element of the operand `source` which is not known.

        It is a data symbol if that operand depends on data, and an unknown one if the engine lost track of it.
        """

    @abstractmethod
    def held_size(self, x: Tensor, index: int = 0, *, at_most: Dim | None = None) -> Dim:
        """Like `untracked`, where the element is itself the size. All that read one element get the same symbol."""

    @abstractmethod
    def distance(self, start: Tensor, stop: Tensor) -> Dim:
        """Return `max(stop - start, 0)` for two integer operands with one element each, of which some is not known."""

    @abstractmethod
    def element_keys(self, x: Tensor) -> Sequence[Hashable]:
        """Return a key for each element of a short operand. Equal keys mean equal elements, known or not."""

    @abstractmethod
    def depends_on_data(self, dim: Dim) -> bool:
        """Whether the dim has a symbol that is no input's size."""

    @abstractmethod
    def agree(self, condition: Dim, problem: str, *sizes: Dim) -> bool:
        """Like `require`, but let the rule go on after a contradiction. `problem` is formatted with the sizes."""

    def infer_region(self, region: Region, *arguments: Type, when: Dim | None = 1, repeats: bool = False) -> list[Type]:
        """In a rule from `rule_for`, infer one of the op's regions, and return the types that it yields.

        Args:
            arguments: the types of its block's arguments. They must hold each time that it runs.
            when: the condition on sizes under which it runs, or None if the rule cannot tell.
            repeats: whether it may run more than once.
        """
        raise UnresolvedError("only an op of another dialect has regions to infer")

    def fail(self, problem: str) -> NoReturn:
        raise InvalidOpError(problem)

    def check(self, holds: bool, problem: str) -> None:
        """Fail unless something that does not depend on symbols holds, such as a rank or an attribute being right."""
        if not holds:
            self.fail(problem)

    def equal(self, a: Dim, b: Dim, what: str = "sizes") -> Dim:
        """Demand that two sizes are equal, and return that size. `what` names them: "inner sizes"."""
        if a is b or a == b:
            return a
        if not self.agree(eq(a, b), f"the {what} {{}} and {{}} must be equal", a, b):
            return self.unknown(CONTRADICTION)
        return min(map(self.simplify, (a, b)), key=lambda dim: dim.size if isinstance(dim, Expr) else 0)

    def same_shape(self, a: Sequence[Dim], b: Sequence[Dim], what: str = "sizes") -> Shape:
        if a == b:
            return tuple(a)
        self.check(len(a) == len(b), f"the ranks {len(a)} and {len(b)} must be equal")
        return tuple(self.equal(x, y, what) for x, y in zip(a, b, strict=True))

    def broadcast(self, *shapes: Sequence[Dim]) -> Shape:
        """Demand that shapes broadcast as in NumPy, and return the result."""
        result = [*max(shapes, key=len)]
        for shape in shapes:
            for axis in range(-len(shape), 0):
                if shape[axis] is not result[axis]:
                    result[axis] = self._broadcast_pair(result[axis], shape[axis])
        return tuple(result)

    def _broadcast_pair(self, a: Dim, b: Dim) -> Dim:
        if a == b or b == 1 or a == 1:
            return b if a == 1 else a
        if not self.agree(broadcastable(a, b), "the sizes {} and {} must broadcast", a, b):
            return self.unknown(CONTRADICTION)
        return self.simplify(broadcast(a, b))

    def broadcast_to(self, shape: Sequence[Dim], target: Sequence[Dim]) -> None:
        """Demand that `shape` broadcasts to `target` without changing it."""
        self.check(len(shape) <= len(target), f"rank {len(shape)} does not broadcast to rank {len(target)}")
        for size, wanted in zip(reversed(shape), reversed(target), strict=False):
            if size not in (1, wanted):
                self.agree(any_of(eq(size, wanted), eq(size, 1)), "the size {} must be 1 or {}", size, wanted)

    def choose(self, condition: Dim, then: Dim, otherwise: Dim) -> Dim:
        """Return `then if condition else otherwise`, decided where that can be."""
        if isinstance(condition, int):
            return self.simplify(then if condition else otherwise)
        return self.simplify(select(self.simplify(condition), then, otherwise))

    def dtype(self, *operands: Tensor | None, among: frozenset[str] = dtypes.ALL) -> str | None:
        """Demand that the operands that are there share one of these dtypes, and return it if it is known."""
        found = None
        for x in operands:
            if x is None or x.dtype is None or x.dtype == found:
                continue
            if found is not None:
                self.fail(f"the dtypes {found} and {x.dtype} must be the same")
            found = x.dtype
        if found is not None and found not in among:
            self.fail(f"the dtype must be {dtypes.describe(among)}, not {found}")
        return found

    def shape(self, x: Tensor, rank: int, what: str = "the operand") -> Shape:
        """Demand a rank, and return the dims. They are unknown symbols where the operand's rank was not known."""
        if x.dims is None:
            return tuple(self.unknown(UNKNOWN_RANK) for _ in range(rank))
        if len(x.dims) != rank:
            self.fail(f"{what} must have rank {rank}, not {len(x.dims)}")
        return x.dims

    def axis(self, axis: int, rank: int) -> int:
        """Check an axis, and count it from the front."""
        if not -rank <= axis < rank:
            self.fail(f"axis {axis} is out of range for rank {rank}")
        return axis % rank

    def axes(self, axes: Iterable[int], rank: int) -> list[int]:
        normal = [self.axis(axis, rank) for axis in axes]
        self.check(len(set(normal)) == len(normal), "an axis is repeated")
        return normal

    def integers(self, x: Tensor) -> list[Dim | None]:
        """Return the elements of a short integer tensor, with None for those that are not known."""
        self.dtype(x, among=dtypes.INTEGERS)
        if x.contents is not None:
            return [element if isinstance(element, int | Expr) else None for element in x.contents]
        if not isinstance(count := x.count, int) or count > 64 * MAX_RANK:
            raise UnresolvedError(f"an operand lists {count} sizes or axes")
        return [None] * count

    def constants(self, x: Tensor) -> list[int]:
        """Return the elements of an integer tensor, such as axes. The rule gives up unless they are constants."""
        elements = self.integers(x)
        constants = [element for element in elements if isinstance(element, int)]
        if len(constants) != len(elements):
            raise UnresolvedError("an operand's contents are known only at run time")
        return constants

    def sizes(self, x: Tensor) -> Shape:
        """Return the elements of a tensor of sizes, with new symbols for those that are not known."""
        elements = enumerate(self.integers(x))
        sizes = tuple(self.held_size(x, index) if element is None else element for index, element in elements)
        self.require(all_of(*(ge(size, 0) for size in sizes)), "a size cannot be negative")
        return sizes

"""Ops that read better as a plain array expression than as a call, given what inference knows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from symshape.dims import MAX_SIZE
from symshape.ir import Tensor
from symshape.lowering.codegen.sizes import Scope
from symshape.lowering.codegen.spelling import NUMPY_DTYPES, dtype_code
from symshape.lowering.codegen.statements import Value


class Use(NamedTuple):
    """An op on dense tensors of known rank, whose demands have been checked."""

    scope: Scope
    xp: str
    operands: Sequence[Value | None]
    attributes: Mapping[str, Any]
    result: Tensor

    @property
    def x(self) -> Value:
        assert self.operands[0] is not None
        return self.operands[0]

    @property
    def has_known_sizes(self) -> bool:
        """Whether the operands that list sizes, axes or positions are known, and so is the result's shape."""
        are_known = all(operand is None or operand.elements is not None for operand in self.operands[1:])
        return are_known and self.scope.is_computable(*self.result.shape)

    @property
    def codes(self) -> list[str]:
        return [operand.code for operand in self.operands if operand is not None]


def _reshape(use: Use) -> str | None:
    if not use.has_known_sizes:
        return None
    return f"{use.x.code}.reshape({', '.join(map(use.scope.size, use.result.shape)) or '()'})"


def _expand(use: Use) -> str | None:
    if not use.has_known_sizes:
        return None
    return f"{use.xp}.broadcast_to({use.x.code}, {use.scope.shape(use.result.shape)})"


def _transpose(use: Use) -> str:
    return f"{use.x.code}.transpose({', '.join(str(int(axis)) for axis in use.attributes['perm'] or ())})"


def _cast(use: Use) -> str | None:
    is_plain = all(dtype in NUMPY_DTYPES and "complex" not in dtype for dtype in (use.x.dtype, use.result.dtype))
    return f"{use.x.code}.astype({dtype_code(use.result.dtype)})" if is_plain else None


def _concat(use: Use) -> str:
    return f"{use.xp}.concatenate([{', '.join(use.codes)}], axis={int(use.attributes['axis'])})"


def _where(use: Use) -> str:
    return f"{use.xp}.where({', '.join(use.codes)})"


def _gather(use: Use) -> str | None:
    indices = use.operands[1]
    if indices is None or indices.elements is None or indices.dims != () or not use.result.rank:
        return None
    return _subscript(use.x, {use.attributes["axis"] % (use.result.rank + 1): use.scope.size(indices.elements[0])})


def _slice(use: Use) -> str | None:
    """Python clamps a backward slice's start in another way, so only forward ones are written so."""
    if not use.has_known_sizes:
        return None
    starts, ends, axes, steps = (
        operand.elements or () if operand else () for operand in [*use.operands, None, None][1:5]
    )
    cuts = {}
    for position, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axis, step = axes[position] if axes else position, steps[position] if steps else 1
        if not isinstance(axis, int) or not isinstance(step, int) or step < 1:
            return None
        cut = f"{'' if start == 0 else use.scope.size(start)}:{'' if end == MAX_SIZE else use.scope.size(end)}"
        cuts[axis % use.result.rank] = cut if step == 1 else f"{cut}:{step}"
    return _subscript(use.x, cuts) if cuts else None


def _subscript(x: Value, by_axis: Mapping[int, str]) -> str:
    return f"{x.code}[{', '.join(by_axis.get(axis, ':') for axis in range(max(by_axis) + 1))}]"


Spelling = Callable[[Use], str | None]

VIEWS: Mapping[str, Spelling] = {
    **dict.fromkeys(("reshape", "flatten", "as_matrix", "squeeze", "unsqueeze"), _reshape),
    "expand": _expand,
    "transpose": _transpose,
    "gather": _gather,
    "slice": _slice,
}
COPIES: Mapping[str, Spelling] = {"cast": _cast, "cast_like": _cast, "concat": _concat, "where": _where}

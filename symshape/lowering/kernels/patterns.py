"""Demands on shapes."""

from __future__ import annotations

from collections.abc import Sequence

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array


@implements(
    "expect_shapes", extra_dtypes=ANY_DTYPE, needless_if=lambda *xs, patterns: all(x.dims is not None for x in xs)
)
def expect_shapes(*xs: Array, patterns: Sequence[str]) -> None:
    bound: dict[str, tuple[int, ...]] = {}
    for x, pattern in zip(xs, patterns, strict=True):
        what, _, text = pattern.partition(":")
        words = text.split()
        parts = [(size,) for size in x.shape]
        if text.lstrip().startswith("*") and (leading := x.ndim - len(words) + 1) >= 0:
            parts[:leading] = [x.shape[:leading]]
        if len(parts) != len(words) or not all(_fits(*pair, bound) for pair in zip(parts, words, strict=True)):
            raise ValueError(f"the {what} must have the shape [{', '.join(words)}], not {list(x.shape)}")


@implements("same_shapes", extra_dtypes=ANY_DTYPE, needless_if=lambda *xs: all(x.dims is not None for x in xs))
def same_shapes(*xs: Array) -> None:
    if len({x.shape for x in xs}) > 1:
        raise ValueError(f"the operands must have one shape, not {[list(x.shape) for x in xs]}")


@implements("conform", extra_dtypes=ANY_DTYPE)
def conform(x: Array, *, dtype: str | None = None, sizes: Sequence[int | None]) -> Array:
    if x.ndim != len(sizes) or any(size not in (None, found) for size, found in zip(sizes, x.shape, strict=True)):
        raise ValueError(f"by its type, a value has the shape {list(sizes)}, not {list(x.shape)}")
    return x


def _fits(sizes: tuple[int, ...], word: str, bound: dict[str, tuple[int, ...]]) -> bool:
    name, may_broadcast, _ = word.partition("|")
    if name in ("_", "*_"):
        return True
    wanted = (int(name),) if name.isdecimal() else bound.get(name, sizes)
    if may_broadcast:
        pairs = zip(sizes[::-1], wanted[::-1], strict=False)
        return len(sizes) <= len(wanted) and all(size in (1, other) for size, other in pairs)
    return bound.setdefault(name, wanted) == sizes

"""Ops on strings, whose dtype is `object`."""

from itertools import pairwise
from typing import Literal

from symshape.dims import eq, maximum
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import INDICES, STRINGS


@op(keeps_dtype=True)
def string_concat(cx: Context, x: Tensor, y: Tensor) -> Tensor:
    """Append each string of `y` to that of `x`. The operands broadcast."""
    return Tensor(cx.dtype(x, y, among=STRINGS), cx.broadcast(x.shape, y.shape))


@op
def string_split(cx: Context, x: Tensor, *, delimiter: str = "", max_splits: int = -1) -> tuple[Tensor, Tensor]:
    """Each string's parts along a new last axis, padded with empty ones, and their number. By default at whitespace."""
    cx.dtype(x, among=STRINGS)
    if x.dims is None:
        return Tensor("object"), Tensor("int64")
    parts = cx.fresh("parts", at_most=None if max_splits < 0 else max_splits + 1)
    return Tensor("object", (*x.shape, parts)), x.like("int64")


@op(keeps_dtype=True)
def string_normalize(
    cx: Context,
    x: Tensor,
    *,
    stopwords: tuple[str, ...] = (),
    case_sensitive: bool = False,
    case: Literal["keep", "lower", "upper"] = "keep",
    locale: str = "",
) -> Tensor:
    """Drop the stopwords from one row of strings, and change the others' case. If none is left, an empty one is."""
    cx.dtype(x, among=STRINGS)
    cx.check(x.rank in (1, 2), f"the operand must have rank 1 or 2, not {x.rank}")
    *rows, count = x.shape
    for size in rows:
        cx.require(eq(size, 1), "there must be one row")
    most = maximum(count, 1)
    return Tensor("object", [1] * len(rows) + [cx.fresh("words", at_least=1, at_most=most) if stopwords else most])


@op
def regex_full_match(cx: Context, x: Tensor, *, pattern: str) -> Tensor:
    """Whether each string matches a pattern, in RE2's syntax, from its start to its end."""
    cx.dtype(x, among=STRINGS)
    return x.like("bool")


@op
def tf_idf(
    cx: Context,
    x: Tensor,
    *,
    pool: tuple[int | str, ...],
    starts: tuple[int, ...],
    columns: tuple[int, ...],
    lengths: tuple[int, int],
    max_skip: int = 0,
    mode: Literal["TF", "IDF", "TFIDF"] = "TF",
    weights: tuple[float, ...] = (),
) -> Tensor:
    """Count in each row the n-grams of a pool, in which those of n items begin at `starts[n - 1]`."""
    cx.dtype(x, among=STRINGS if any(isinstance(item, str) for item in pool) else INDICES)
    cx.check(0 < lengths[0] <= lengths[1], f"n-grams cannot have from {lengths[0]} to {lengths[1]} items")
    cx.check(max_skip >= 0, "the number of items to skip cannot be negative")
    cx.check(bool(columns) and min(columns) >= 0, "there must be columns, and none can be negative")
    grams = [divmod(end - begin, length) for length, (begin, end) in enumerate(pairwise([*starts, len(pool)]), 1)]
    cx.check(all(count >= 0 and not rest for count, rest in grams), "the starts must cut the pool into whole n-grams")
    pooled = sum(count for count, _ in grams)
    cx.check(pooled <= len(columns), f"there are {len(columns)} columns for {pooled} n-grams")
    cx.check(len(weights) in (0, len(columns)), f"there are {len(weights)} weights for {len(columns)} n-grams")
    if x.dims is None:
        return Tensor("float32")
    cx.check(x.rank <= 2, f"the operand must have rank 1 or 2, not {x.rank}")
    return Tensor("float32", (*x.shape[:-1], max(columns) + 1))

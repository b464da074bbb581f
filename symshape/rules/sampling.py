"""Ops that draw random numbers. With a `seed`, each newly loaded module draws the same stream."""

from symshape.dims import ge
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import BOOL, FLOATS, INDICES, REALS


def _drawn(cx: Context, like: Tensor, dtype: str | None, among: frozenset[str]) -> Tensor:
    result = like.like(dtype)
    cx.dtype(result, among=among)
    return result


@op(random=True)
def random_normal(
    cx: Context, shape: Tensor, *, dtype: str = "float32", mean: float = 0, scale: float = 1, seed: float | None = None
) -> Tensor:
    """Numbers from a normal distribution, in the given shape."""
    return _drawn(cx, Tensor(dtype, cx.sizes(shape)), dtype, FLOATS)


@op(random=True)
def random_uniform(
    cx: Context, shape: Tensor, *, dtype: str = "float32", low: float = 0, high: float = 1, seed: float | None = None
) -> Tensor:
    """Numbers from a uniform distribution, in the given shape."""
    return _drawn(cx, Tensor(dtype, cx.sizes(shape)), dtype, FLOATS)


@op(random=True, shape_only=["x"])
def random_normal_like(
    cx: Context, x: Tensor, *, dtype: str | None = None, mean: float = 0, scale: float = 1, seed: float | None = None
) -> Tensor:
    """Numbers from a normal distribution, in the operand's shape, and by default its dtype."""
    return _drawn(cx, x, dtype, FLOATS)


@op(random=True, shape_only=["x"])
def random_uniform_like(
    cx: Context, x: Tensor, *, dtype: str | None = None, low: float = 0, high: float = 1, seed: float | None = None
) -> Tensor:
    """Numbers from a uniform distribution, in the operand's shape, and by default its dtype."""
    return _drawn(cx, x, dtype, FLOATS)


@op(random=True)
def bernoulli(cx: Context, chances: Tensor, *, dtype: str | None = None, seed: float | None = None) -> Tensor:
    """A 1 with each element's probability, and otherwise a 0."""
    cx.dtype(chances, among=FLOATS)
    return _drawn(cx, chances, dtype, REALS | BOOL)


@op(random=True)
def multinomial(
    cx: Context, logits: Tensor, *, samples: int = 1, dtype: str = "int32", seed: float | None = None
) -> Tensor:
    """Draw classes for each row of logits, with replacement."""
    cx.dtype(logits, among=FLOATS)
    cx.check(samples >= 0, f"the number of samples cannot be {samples}")
    batch, classes = cx.shape(logits, 2, "the logits")
    cx.require(ge(classes, 1), "there must be a class to draw")
    return _drawn(cx, Tensor(dtype, (batch, samples)), dtype, INDICES)

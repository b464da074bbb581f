"""Ops that make tensors, copy them or convert them."""

from collections.abc import Sequence

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Number, Size, Value
from symshape.importers.torch.schemas import aten
from symshape.ir.dtypes import FLOATS, INTEGERS


def _filled(node: Node, shape: Value, dtype: str) -> Value:
    """What an empty tensor holds is undefined, so zeros serve."""
    if "rand" in node.op_type:
        return node.one("random_normal" if "randn" in node.op_type else "random_uniform", shape, dtype=dtype)
    return node.full(shape, int("ones" in node.op_type), dtype)


@aten("zeros", "ones", "empty.memory_format", "rand", "randn")
def _new(node: Node, sizes: Sequence[Size], dtype: str | None = None) -> Outputs:
    return _filled(node, node.vector(sizes), dtype or node.default_float)


@aten("empty_strided", "empty_permuted")
def _empty_strided(node: Node, sizes: Sequence[Size], _order: Sequence[Size], dtype: str | None = None) -> Outputs:
    return _new(node, sizes, dtype)


@aten("new_zeros", "new_ones", "new_empty", takes_complex=True)
def _new_as(node: Node, x: Value, sizes: Sequence[Size], dtype: str | None = None) -> Outputs:
    return _filled(node, node.vector(sizes), dtype or node.dtype(x))


@aten("zeros_like", "ones_like", "empty_like", "rand_like", "randn_like", "zero", takes_complex=True)
def _new_like(node: Node, x: Value, dtype: str | None = None) -> Outputs:
    return _filled(node, node.shape(x), dtype or node.dtype(x))


@aten("full")
def _full(node: Node, sizes: Sequence[Size], value: Number, dtype: str | None = None) -> Outputs:
    return node.full(node.vector(sizes), value, dtype or node.common_dtype(value))


@aten("new_full", takes_complex=True)
def _new_full(node: Node, x: Value, sizes: Sequence[Size], value: Number, dtype: str | None = None) -> Outputs:
    return node.full(node.vector(sizes), value, dtype or node.dtype(x))


@aten("full_like", "fill.Scalar|Tensor", takes_complex=True)
def _full_like(node: Node, x: Value, value: Number, dtype: str | None = None) -> Outputs:
    return node.full(node.shape(x), value, dtype or node.dtype(x))


@aten("scalar_tensor")
def _scalar_tensor(node: Node, value: Number, dtype: str | None = None) -> Outputs:
    return node.cast(value, dtype or node.default_float)


@aten("arange")
def _arange_to(node: Node, end: Number, dtype: str | None = None) -> Outputs:
    return _arange(node, 0, end, 1, dtype)


@aten("arange.start|start_step")
def _arange(node: Node, start: Number, end: Number, step: Number = 1, dtype: str | None = None) -> Outputs:
    """The elements are counted in int64 or in float64, whatever their dtype."""
    given = node.common_dtype(start, end, step, 0)
    dtype = dtype or given
    working = "int64" if given in INTEGERS or dtype == "int64" else "float64"
    first, last, delta = (node.cast(number, working) for number in (start, end, step))
    what = "a range must run the way of its step"
    if isinstance(step, int | float):
        node.require(last, "greater_equal" if step > 0 else "less_equal", first, what)
    else:
        node.require(node.one("mul", node.one("sub", last, first), node.one("sign", delta)), "greater_equal", 0, what)
    numbers = node.one("arange", first, last, delta)
    return numbers if dtype == working else node.cast(numbers, dtype)


@aten("linspace")
def _linspace(node: Node, start: Number, end: Number, steps: Size, dtype: str | None = None) -> Outputs:
    dtype = dtype or node.common_dtype(start, end, inexact=True)
    ends = (node.cast(number, dtype) if dtype in INTEGERS else number for number in (start, end))
    first, last = (node.cast(number, "float64") for number in ends)
    node.require(steps, "greater_equal", 0, "the number of steps cannot be negative")
    gaps = node.cast(node.one("maximum", node.one("sub", steps, 1), 1), "float64")
    offsets = node.one("mul", node.cast(node.count_up(steps), "float64"), node.one("sub", last, first))
    return node.cast(node.one("add", first, node.one("div", offsets, gaps)), dtype)


@aten("eye.default|m")
def _eye(node: Node, rows: Size, m: Size | None = None, dtype: str | None = None) -> Outputs:
    shape = node.vector([rows, rows if m is None else m])
    return node.one("eye_like", node.full(shape, False, "bool"), dtype=dtype or node.default_float)


@aten("hann_window.default|periodic")
def _hann_window(node: Node, size: Size, periodic: bool = True, dtype: str | None = None) -> Outputs:
    window = node.one("cosine_window", size, weights=(0.5, -0.5), periodic=periodic, dtype=dtype or node.default_float)
    return node.one("where", node.one("equal", size, 1), 1, window)


@aten("randint.default|low")
def _randint(node: Node, size: Sequence[Size] = (), low: Size = 0, high: Size = 1, dtype: str | None = None) -> Outputs:
    node.require(low, "less", high, "the range to draw from cannot be empty")
    shares = node.one("random_uniform", node.vector(size), dtype="float64")
    offsets = node.one("mul", shares, node.cast(node.one("sub", high, low), "float64"))
    return node.cast(node.one("add", node.cast(offsets, "int64"), low), dtype or "int64")


@aten("randperm")
def _randperm(node: Node, size: Size, dtype: str | None = None) -> Outputs:
    keys = node.one("random_uniform", node.vector([size]), dtype="float64")
    return node.cast(node.one("argsort", keys), dtype or "int64")


@aten("bernoulli")
def _bernoulli(node: Node, chances: Value) -> Outputs:
    return node.one("bernoulli", chances)


@aten("multinomial")
def _multinomial(node: Node, weights: Value, count: Size, replacement: bool = False) -> Outputs:
    """The classes that come first in a race of exponential times are a draw without replacement."""
    node.require(count, "greater", 0, "there must be a draw")
    node.require_filled(node.size(weights, -1), "the classes")
    if replacement:
        shape = node.joined(node.shape(weights, 0, -1), [count, node.size(weights, -1)])
        weights = node.one("broadcast_to", node.one("unsqueeze", weights, [-2]), shape)
    speeds = node.one("div", weights, node.one("neg", node.one("log", node.one("random_uniform_like", weights))))
    return node.one("argmax", speeds, axis=-1) if replacement else node.add("top_k", speeds, node.vector([count]))[1]


@aten("clone", "lift_fresh_copy", "_to_copy", takes_complex=True)
def _clone(node: Node, x: Value, dtype: str | None = None) -> Value:
    if dtype in INTEGERS and node.dtype(x) in FLOATS and node.rank(x):
        x = node.one("forget_rounded", x)  # they are indices, as sizes are never held in a tensor
    return node.cast(x, dtype) if dtype else x


@aten("copy", takes_complex=True)
def _copy(node: Node, x: Value, source: Number) -> Outputs:
    return node.one("broadcast_to", node.cast(source, node.dtype(x)), node.shape(x))


@aten("to.dtype|device|dtype_layout", view=True)
def _to(node: Node, x: Value, dtype: str | None = None, copy: bool = False) -> Outputs:
    converted = _clone(node, x, dtype)
    if copy or converted is not x or node.saved(x).device != node.result_types[0].device:
        node.viewed = None
    elif node.attributes.get("memory_format") is not None:
        node.may_alias()
    return converted


@aten("type_as", "to.other", view=True)
def _type_as(node: Node, x: Value, other: Value, copy: bool = False) -> Outputs:
    return _to(node, x, node.dtype(other), copy)

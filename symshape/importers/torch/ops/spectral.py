"""Complex numbers and Fourier transforms. `sym` has those on pairs of a real and an imaginary part."""

from collections.abc import Sequence

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Size, Value
from symshape.importers.torch.ops.views import windows
from symshape.importers.torch.promotion import REAL_PARTS, complex_of
from symshape.importers.torch.schemas import aten

_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}
"""How often a forward transform divides by the root of its length."""


def as_pairs(node: Node, x: Value, dtype: str) -> Value:
    turned = node.one("mul", x, node.cast(-1j, dtype))
    return node.one("stack", *(node.one("cast", part, to=REAL_PARTS[dtype]) for part in (x, turned)), axis=-1)


def _from_parts(node: Node, real: Value, imaginary: Value, dtype: str) -> Value:
    dtype = complex_of(dtype)
    return node.one("add", node.cast(real, dtype), node.one("mul", node.cast(imaginary, dtype), node.cast(1j, dtype)))


def _from_pairs(node: Node, pairs: Value, dtype: str) -> Value:
    return _from_parts(node, node.one("gather", pairs, 0, axis=-1), node.one("gather", pairs, 1, axis=-1), dtype)


@aten("view_as_real", "real", "imag", view=True)
def _view_as_real(node: Node, x: Value) -> Outputs:
    if node.dtype(x) not in REAL_PARTS:
        return x
    node.may_alias()
    pairs = as_pairs(node, x, node.dtype(x))
    if node.op_type == "view_as_real.default":
        return pairs
    return node.one("gather", pairs, int(node.op_type == "imag.default"), axis=-1)


@aten("view_as_complex")
def _view_as_complex(node: Node, x: Value) -> Outputs:
    node.may_alias()
    node.require(node.size(x, -1), "equal", 2, "the last axis must hold a real and an imaginary part")
    return _from_pairs(node, x, node.dtype(x))


@aten("_conj", takes_complex=True)
def _conjugate(node: Node, x: Value) -> Outputs:
    node.may_alias()
    return _from_pairs(
        node,
        node.one("mul", as_pairs(node, x, node.dtype(x)), node.constant([1, -1], REAL_PARTS[node.dtype(x)])),
        node.dtype(x),
    )


@aten("complex")
def _complex(node: Node, real: Value, imaginary: Value) -> Outputs:
    return _from_parts(node, real, imaginary, node.dtype(real))


@aten("polar")
def _polar(node: Node, radius: Value, angle: Value) -> Outputs:
    real, imaginary = (node.one("mul", radius, node.one(op, angle)) for op in ("cos", "sin"))
    return _from_parts(node, real, imaginary, node.dtype(radius))


def _normalized(node: Node, pairs: Value, length: Size, roots: int) -> Value:
    """Divide by the root of the length so many times."""
    return node.scaled(pairs, node.one("pow", node.cast(length, "float64"), -roots / 2)) if roots else pairs


def _fourier(
    node: Node, x: Value, axes: Sequence[int], roots: int, lengths: Sequence[Size | None], inverse: bool, onesided: bool
) -> Value:
    """Only the last of the axes is one-sided, and it is transformed while the signal is real."""
    dtype = node.common_dtype(x, inexact=True)
    if inverse or dtype in REAL_PARTS:
        pairs = as_pairs(node, node.cast(x, complex_of(dtype)), complex_of(dtype))
    else:
        pairs = node.one("unsqueeze", node.cast(x, dtype), [-1])
    steps = [(node.axis(x, axis), length) for axis, length in zip(axes, lengths, strict=True)]
    for axis, length in steps if inverse else steps[::-1]:
        is_halved = bool(onesided) and axis == steps[-1][0]
        if length is None and inverse and is_halved:
            length = node.one("mul", node.one("sub", node.size(x, axis), 1), 2)
        count = node.size(x, axis) if length is None else node.as_value(length)
        node.require_filled(count, "a transform")
        pairs = node.one("dft", pairs, length, axis, inverse=inverse, onesided=is_halved)
        pairs = _normalized(node, pairs, count, roots - 2 * inverse)
    return node.one("squeeze", pairs, [-1]) if inverse and onesided else _from_pairs(node, pairs, dtype)


@aten("_fft_r2c")
def _real_to_complex(node: Node, x: Value, axes: Sequence[int], roots: int, onesided: bool) -> Outputs:
    return _fourier(node, x, axes, roots, [None] * len(axes), False, onesided)


@aten("_fft_c2c", takes_complex=True)
def _complex_to_complex(node: Node, x: Value, axes: Sequence[int], roots: int, forward: bool) -> Outputs:
    return _fourier(node, x, axes, roots, [None] * len(axes), not forward, False)


@aten("_fft_c2r", takes_complex=True)
def _complex_to_real(node: Node, x: Value, axes: Sequence[int], roots: int, length: Size) -> Outputs:
    return _fourier(node, x, axes, roots, [*[None] * (len(axes) - 1), length], True, True)


@aten(*(f"fft_{kind}fft{rank}" for kind in ("", "i", "r", "ir") for rank in ("", "2", "n")), takes_complex=True)
def _fft(
    node: Node,
    x: Value,
    n: Size | None = None,
    s: Sequence[Size] | None = None,
    dim: int | Sequence[int] | None = None,
    norm: str | None = None,
) -> Outputs:
    name = node.op_type.removesuffix(".default")
    if dim is None:
        dim = range(-{"t": 1, "2": 2, "n": len(s) if s else node.rank(x)}[name[-1]], 0)
    axes = [dim] if isinstance(dim, int) else dim
    lengths = [None if length == -1 else length for length in s] if s else [n] * len(axes)
    inverse = name.startswith("fft_i")
    return _fourier(node, x, axes, 2 - _NORMS[norm] if inverse else _NORMS[norm], lengths, inverse, "rfft" in name)


@aten("stft")
def _stft(
    node: Node,
    x: Value,
    length: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Value | None = None,
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Outputs:
    if align_to_window:
        node.unknown("aligned to its window")
    width = win_length or length
    dtype = node.dtype(x)
    weights = node.cast(window, dtype) if window else node.full(node.vector([width]), 1, dtype)
    node.require_shape(weights, node.vector([width]), "the window must have its stated length")
    node.require_filled(node.shape(x), "the signal")
    before = (length - width) // 2
    weights = node.one("pad", weights, [before, length - width - before])
    frames = node.one("mul", windows(node, x, node.rank(x) - 1, length, hop_length or length // 4), weights)
    pairs = node.one("unsqueeze", node.one("transpose_matrices", frames), [-1])
    pairs = node.one("dft", pairs, None, node.rank(x) - 1, onesided=onesided is not False)
    pairs = _normalized(node, pairs, length, int(normalized))
    return _from_pairs(node, pairs, dtype) if return_complex else pairs

"""Complex numbers, Fourier transforms, and frames of a signal."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.kit import Operand
from symshape.importers.paddle.elementwise import angle_of
from symshape.importers.paddle.node import Node, Outputs, plain, translates
from symshape.ir.dtypes import COMPLEX

_FORWARD_POWERS = {"backward": 0.0, "ortho": 0.5, "forward": 1.0}
"""The power of the number of points by which a forward transform is divided. Its inverse takes the rest of 1."""

for _name in ("conj", "imag", "real"):
    plain(_name, _name)
plain("complex", "to_complex")


def _as_pairs(node: Node, x: SSAValue) -> SSAValue:
    return node.one("stack", node.one("real", x), node.one("imag", x), axis=-1)


def _as_complex(node: Node, pairs: SSAValue) -> SSAValue:
    return node.one("to_complex", *(node.one("gather", pairs, part, axis=-1) for part in range(2)))


@translates("as_real")
def _as_real(node: Node) -> Outputs:
    return _as_pairs(node, node.input(0))


@translates("as_complex")
def _from_pairs(node: Node) -> Outputs:
    node.demand_equal(node.size(node.input(0), -1), 2, "the last axis must hold a real and an imaginary part")
    return _as_complex(node, node.input(0))


@translates("abs")
def _abs(node: Node) -> Outputs:
    if not node.has_dtype(0, COMPLEX):
        return node.one("abs", node.input(0))
    pairs = _as_pairs(node, node.input(0))
    return node.one("cast_like", node.one("reduce_l2", node.one("cast", pairs, to="float64"), [-1]), pairs)


@translates("angle")
def _angle(node: Node) -> Outputs:
    x = node.input(0)
    if not node.has_dtype(0, COMPLEX):
        x = node.one("add", x, 0.0)  # a real -0.0 has the angle 0
    return angle_of(node, node.one("imag", x), node.one("real", x))


def _normalized(node: Node, pairs: SSAValue, signal: SSAValue, axes: list[int], applied: float) -> SSAValue:
    """Scale a transform that is divided by the power `applied` of its number of points already."""
    power = _FORWARD_POWERS[node.string("normalization")]
    excess = applied - (power if node.flag("forward") else 1 - power)
    if not excess:
        return pairs
    sizes = node.one("gather", node.one("shape_of", signal), axes)
    points = node.one("cast", node.one("maximum", node.one("reduce_prod", sizes), 1), to="float64")
    return node.one("mul", pairs, node.one("cast_like", node.one("pow", points, excess), pairs))


def _transformed(node: Node, pairs: SSAValue, axes: list[int], length: Operand = None, **attributes: bool) -> SSAValue:
    for axis in axes:
        pairs = node.one("dft", pairs, length, axis - (axis < 0), **attributes)
    return pairs


@translates("fft_c2c")
def _fft_c2c(node: Node) -> Outputs:
    axes = node.integer_list("axes")
    inverse = not node.flag("forward")
    pairs = _transformed(node, _as_pairs(node, node.input(0)), axes, inverse=inverse)
    return _as_complex(node, _normalized(node, pairs, node.input(0), axes, inverse))


@translates("fft_r2c")
def _fft_r2c(node: Node) -> Outputs:
    """A real signal's inverse transform is the conjugate of its forward one."""
    axes = node.integer_list("axes")
    pairs = _transformed(node, node.one("unsqueeze", node.input(0), [-1]), axes[-1:], onesided=node.flag("onesided"))
    spectrum = _as_complex(node, _normalized(node, _transformed(node, pairs, axes[:-1]), node.input(0), axes, 0))
    return spectrum if node.flag("forward") else node.one("conj", spectrum)


@translates("fft_c2r")
def _fft_c2r(node: Node) -> Outputs:
    axes = node.integer_list("axes")
    x = node.one("conj", node.input(0)) if node.flag("forward") else node.input(0)
    pairs = _transformed(node, _as_pairs(node, x), axes[:-1], inverse=True)
    length = node.integer("last_dim_size", 0) or None
    signal = node.one("squeeze", _transformed(node, pairs, axes[-1:], length, inverse=True, onesided=True), [-1])
    return _normalized(node, signal, signal, axes, 1)


@translates("stft")
def _stft(node: Node) -> Outputs:
    length = node.integer("n_fft")
    operands = (node.input(0), node.integer("hop_length"), node.input(1), length)
    pairs = node.one("stft", *operands, onesided=node.flag("onesided"))
    if node.flag("normalized"):
        pairs = node.one("div", pairs, length**0.5)
    return node.one("transpose_matrices", _as_complex(node, pairs))


def _frame_places(node: Node, frames: SSAValue, length: Operand) -> SSAValue:
    """Return where in the signal each frame's samples lie, as `[frame, sample]`."""
    starts = node.one("mul", node.one("arange", 0, frames, 1), node.integer("hop_length"))
    return node.one("add", node.one("unsqueeze", starts, [1]), node.one("arange", 0, length, 1))


@translates("frame")
def _frame(node: Node) -> Outputs:
    """On the last axis, the frames are columns."""
    axis = node.integer("axis")
    length = node.integer("frame_length")
    room = node.one("sub", node.size(node.input(0), axis), length)
    node.add("demand", node.one("greater_equal", room, 0), what="a frame must fit into the signal")
    places = _frame_places(node, node.one("add", node.one("floor_div", room, node.integer("hop_length")), 1), length)
    return node.one("gather", node.input(0), node.one("transpose", places) if axis else places, axis=axis)


@translates("overlap_add")
def _overlap_add(node: Node) -> Outputs:
    x = node.input(0)
    node.demand_elements(x)
    if is_last := node.integer("axis") != 0:
        for _ in range(2):
            x = node.one("move_axis", x, source=-1, destination=0)
        x = node.one("move_axis", x, source=1, destination=0)
    frames = node.size(x, 0)
    length = node.size(x, 1)
    node.add("demand", node.one("greater_equal", length, node.integer("hop_length")), what="frames must leave no gaps")
    samples = node.one("add", node.one("mul", node.one("sub", frames, 1), node.integer("hop_length")), length)
    shape = node.one("concat", node.shape(samples), node.one("shape_of", x, start=2))
    places = node.one("unsqueeze", _frame_places(node, frames, length), [-1])
    signal = node.one("scatter_nd", node.one("full", shape, node.constant_like(0, x)), places, x, reduction="add")
    return node.one("move_axis", signal, source=0, destination=-1) if is_last else signal

"""The `linalg` dialect. Each op is a loop nest, whose maps and body it spells out or implies by its name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.upstream.bodies import FUNCTIONS, Body
from symshape.importers.mlir.ops.upstream.elementwise import own_name
from symshape.importers.mlir.ops.upstream.nest_results import results_of
from symshape.importers.mlir.ops.upstream.nests import Nest
from symshape.importers.mlir.records import Block, Value
from symshape.ir.declared import OTHER

_PRODUCTS = {
    "dot": "k,k,", "matvec": "mk,k,m", "vecmat": "k,kn,n", "batch_matvec": "bmk,bk,bm", "batch_vecmat": "bk,bkn,bn",
    "matmul": "mk,kn,mn", "matmul_transpose_a": "km,kn,mn", "matmul_transpose_b": "mk,nk,mn",
    "batch_matmul": "bmk,bkn,bmn", "batch_matmul_transpose_a": "bkm,bkn,bmn", "batch_matmul_transpose_b": "bmk,bnk,bmn",
    "batch_reduce_matmul": "bmk,bkn,mn", "mmt4d": "mkxz,nkyz,mnxy", "batch_mmt4d": "bmkxz,bnkyz,bmnxy",
    "quantized_matmul": "mk,kn,,,mn", "quantized_batch_matmul": "bmk,bkn,,,bmn",
}  # fmt: skip
_CONVOLUTIONS = """1d 2d 3d 1d_nwc_wcf 1d_ncw_fcw 2d_nhwc_hwcf 2d_nhwc_hwcf_q 2d_nhwc_fhwc 2d_nhwc_fhwc_q 2d_nchw_fchw
    2d_nchw_fchw_q 2d_ngchw_fgchw 2d_ngchw_gfchw 2d_ngchw_gfchw_q 2d_nhwgc_gfhwc 2d_nhwgc_gfhwc_q 3d_ndhwc_dhwcf
    3d_ndhwc_dhwcf_q 3d_ncdhw_fcdhw"""
_DEPTHWISE = """1d_nwc_wc 1d_ncw_cw 1d_nwc_wcm 2d_nhwc_hwc 2d_nhwc_hwc_q 2d_nchw_chw 2d_nhwc_hwcm 2d_nhwc_hwcm_q
    3d_ndhwc_dhwc 3d_ncdhw_cdhw 3d_ndhwc_dhwcm"""
_POOLINGS = """nwc_sum nwc_max nwc_min nwc_max_unsigned nwc_min_unsigned ncw_sum ncw_max nhwc_sum nhwc_max nhwc_min
    nhwc_max_unsigned nhwc_min_unsigned nchw_sum nchw_max ndhwc_sum ndhwc_max ndhwc_min"""
_SPATIAL = "dhw"


def _named(prefix: str, names: Iterable[str]) -> list[str]:
    return [f"linalg.{prefix}{name}" for name in names]


def _maps(loops: int, *indices: Iterable[int]) -> list[AffineMap]:
    return [AffineMap(loops, 0, tuple(map(AffineDimExpr, own))) for own in indices]


def _translate(node: Node, maps: Sequence[AffineMap], body: Block, outputs: int = 1) -> Outputs:
    """A named op may have maps of its own too."""
    return results_of(Nest(node, node.attribute("indexing_maps", maps, tuple), body), outputs)


@translates("linalg.generic")
def _generic(node: Node) -> Outputs:
    return _translate(node, (), node.region(), node.integers("operandSegmentSizes")[1])


@translates("linalg.index")
def _index(node: Node) -> Outputs:
    """The nest gives it its value, unless it stands in a region of the body."""
    node.unknown("outside a body of scalar arithmetic")


def _matching(node: Node, body: Block) -> Outputs:
    """The operands match element by element, but for those that are scalars."""
    rank = node.rank_of(len(node.inputs) - 1)
    indices = [range(rank if node.rank_of(position) else 0) for position in range(len(node.inputs))]
    return _translate(node, _maps(rank, *indices), body)


@translates("linalg.fill", "linalg.copy")
def _copy(node: Node) -> Outputs:
    body = Body(node)
    return _matching(node, body.yielding(body.cast(0)))


@translates(*_named("", FUNCTIONS.keys() - {"max_unsigned", "min_unsigned"}), "linalg.square", "linalg.reciprocal")
@translates("linalg.elementwise")
def _elementwise(node: Node) -> Outputs:
    body = Body(node)
    return _matching(node, body.yielding(body.apply(node.string("kind", own_name(node)), *body.arguments[:-1])))


@translates("linalg.map")
def _map(node: Node) -> Outputs:
    body = node.region()
    if len(body.arguments) < len(node.inputs):  # the older form has no argument for the output
        body = Block([*body.arguments, Value("", OTHER)], body.ops)
    return _matching(node, body)


@translates("linalg.transpose")
def _transpose(node: Node) -> Outputs:
    body = Body(node)
    rank = node.rank_of(0)
    return _translate(node, _maps(rank, range(rank), node.integers("permutation")), body.yielding(body.cast(0)))


def _other_axes(node: Node, rank: int) -> list[int]:
    return [axis for axis in range(rank) if axis not in node.integers("dimensions")]


@translates("linalg.broadcast")
def _broadcast(node: Node) -> Outputs:
    body = Body(node)
    rank = node.rank_of(1)
    return _translate(node, _maps(rank, _other_axes(node, rank), range(rank)), body.yielding(body.cast(0)))


@translates("linalg.reduce")
def _reduce(node: Node) -> Outputs:
    count = len(node.inputs) // 2
    rank = node.rank_of(0)
    maps = _maps(rank, *[range(rank)] * count, *[_other_axes(node, rank)] * count)
    return _translate(node, maps, node.region(), count)


@translates("linalg.softmax")
def _softmax(node: Node) -> Outputs:
    return node.one("softmax", node.alike()[0], axis=node.integer("dimension"))


@translates(*_named("", _PRODUCTS), "linalg.contract")
def _product(node: Node) -> Outputs:
    terms = _PRODUCTS.get(own_name(node), "").split(",")
    letters = list(dict.fromkeys("".join([terms[-1], *terms])))
    maps = _maps(len(letters), *(map(letters.index, term) for term in terms))
    return _translate(node, maps, Body(node).multiplying())


def _sliding_maps(node: Node, image: str, window: str, result: str) -> list[AffineMap]:
    """Read layouts such as `nchw`. In the window's, a spatial letter stands for the taps."""
    spatial = [letter for letter in image if letter in _SPATIAL]
    window = "".join(letter.upper() if letter in spatial else letter for letter in window)
    loops = {letter: AffineDimExpr(loop) for loop, letter in enumerate(dict.fromkeys(result + window))}
    ones = (1,) * len(spatial)
    indices: dict[str, AffineExpr] = dict(loops)
    for letter, stride, dilation in zip(
        spatial, node.integers("strides", ones), node.integers("dilations", ones), strict=True
    ):
        indices[letter] = loops[letter] * stride + loops[letter.upper()] * dilation
    zero_points = [""] * (len(node.inputs) - 3)
    others = [tuple(loops[letter] for letter in layout) for layout in (window, *zero_points, result)]
    return [AffineMap(len(loops), 0, own) for own in (tuple(indices[letter] for letter in image), *others)]


@translates(*_named("conv_", _CONVOLUTIONS.split()))
def _convolution(node: Node) -> Outputs:
    _, rank, *layouts = own_name(node).split("_")
    image, window = layouts[:2] or [_SPATIAL[-int(rank[0]) :]] * 2
    return _translate(node, _sliding_maps(node, image, window, image.replace("c", "f")), Body(node).multiplying())


@translates(*_named("depthwise_conv_", _DEPTHWISE.split()))
def _depthwise(node: Node) -> Outputs:
    image, window = own_name(node).split("_")[3:5]
    result = f"{image}m" if "m" in window else image
    return _translate(node, _sliding_maps(node, image, window, result), Body(node).multiplying())


@translates(*_named("pooling_", _POOLINGS.split()))
def _pooling(node: Node) -> Outputs:
    _, image, function = own_name(node).split("_", 2)
    window = "".join(letter for letter in image if letter in _SPATIAL)
    body = Body(node)
    pooled = body.accumulating(function.replace("sum", "add"), body.cast(0))
    return _translate(node, _sliding_maps(node, image, window, image), pooled)

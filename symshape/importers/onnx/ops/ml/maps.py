"""The ops that give or take maps, which are opaque values. Those that take one have only shape rules."""

from typing import Literal

from symshape.importers.onnx.node import ML, Node, Outputs, shape_rule, translates
from symshape.importers.onnx.ops.ml.features import demand_vector_or_matrix, listed
from symshape.importers.onnx.signature import MAP_OF
from symshape.ir import Context, OpaqueType, Tensor, Type
from symshape.ir.dtypes import ALL

_CASTS = {"TO_FLOAT": "float32", "TO_STRING": "object", "TO_INT64": "int64"}


@translates("ZipMap", domain=ML)
def zip_map(node: Node) -> Outputs:
    demand_vector_or_matrix(node, node.input(0))
    rows = node.one("as_matrix", node.input(0), axis=-1)
    return node.one("rows_as_maps", rows, keys=listed(node, "classlabels").tolist())


@shape_rule("DictVectorizer", domain=ML)
def dict_vectorizer(
    cx: Context, x: Type, *, int64_vocabulary: tuple[int, ...] = (), string_vocabulary: tuple[str, ...] = ()
) -> Tensor:
    dtype = x.kind.removeprefix(MAP_OF) if isinstance(x, OpaqueType) else None
    return Tensor(dtype if dtype in ALL else None, (1, len(int64_vocabulary or string_vocabulary)))


@shape_rule("CastMap", domain=ML)
def cast_map(
    cx: Context,
    x: Type,
    *,
    cast_to: Literal["TO_FLOAT", "TO_STRING", "TO_INT64"] = "TO_FLOAT",
    map_form: Literal["DENSE", "SPARSE"] = "DENSE",
    max_map: int = 1,
) -> Tensor:
    cx.check(map_form == "DENSE" or max_map > 0, f"max_map must be at least 1, not {max_map}")
    return Tensor(_CASTS[cast_to], (1, cx.fresh("entries") if map_form == "DENSE" else max_map))

"""Shape rules for the ops that take or give maps, which are opaque values."""

from typing import Literal

from symshape.importers.onnx.node import ML, shape_rule
from symshape.importers.onnx.signature import MAP_OF
from symshape.ir import Context, OpaqueType, Tensor, Type
from symshape.ir.dtypes import ALL

_CASTS = {"TO_FLOAT": "float32", "TO_STRING": "object", "TO_INT64": "int64"}


@shape_rule("ZipMap", domain=ML)
def zip_map(
    cx: Context, x: Tensor, *, classlabels_int64s: tuple[int, ...] = (), classlabels_strings: tuple[str, ...] = ()
) -> OpaqueType:
    """A list with a map for each row. Its sizes are the numbers of rows and of keys."""
    cx.check(x.dims is None or x.rank in (1, 2), "the input must be a vector or a matrix")
    rows, columns = (1, *x.shape) if x.dims and x.rank == 1 else cx.shape(x, 2)
    labels = len(classlabels_int64s or classlabels_strings)
    return OpaqueType("maps", (rows, cx.equal(columns, labels, "numbers of scores and of labels")))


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

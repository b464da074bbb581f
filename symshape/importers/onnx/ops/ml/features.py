"""Preparing features."""

from math import isnan
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import choice, demand, shaped_like, sizes
from symshape.importers.onnx.node import ML, TRANSLATORS, Node, Outputs, shape_rule, translates
from symshape.ir import Context, Tensor

_LISTS = {"strings": "object", "int64s": "int64", "floats": "float32"}
_DEFAULTS = {
    "object": ("default_string", "_Unused"),
    "int64": ("default_int64", -1),
    "float32": ("default_float", -0.0),
}


def floats(node: Node, x: SSAValue) -> SSAValue:
    return node.one("cast", x, to="float32")


def demand_vector_or_matrix(node: Node, x: SSAValue) -> None:
    axes = node.count_axes(x)
    demand(node, node.one("clip", axes, 1, 2), "equal", axes, "the input must be a vector or a matrix")


@translates("Binarizer", domain=ML)
def binarizer(node: Node) -> Outputs:
    x = node.input(0)
    wide = node.one("cast", x, to="float64")
    return node.one("cast_like", node.one("greater", wide, node.number("threshold", 0.0)), x)


@translates("Scaler", domain=ML)
def scaler(node: Node) -> Outputs:
    """onnxruntime counts the features on axis 1, or on a vector's only one."""
    x = node.input(0)
    offset = node.numbers("offset")
    scale = node.numbers("scale")
    if not scale or len(scale) != len(offset):
        raise InputError(f"there are {len(offset)} offsets for {len(scale)} scales")
    if len(scale) > 1:
        features = node.one("gather", node.one("shape_of", x, end=2), -1)
        demand(node, features, "equal", len(scale), f"there are scales for {len(scale)} features")
    rows = node.one("reshape", floats(node, x), [-1, len(scale)])
    centred = node.one("sub", rows, node.constant(offset, "float32"))
    return shaped_like(node, node.one("mul", centred, node.constant(scale, "float32")), x)


@translates("Imputer", domain=ML)
def imputer(node: Node) -> Outputs:
    """Unless there is a value for each feature, onnxruntime takes the first for all."""
    x = node.input(0)
    if values := node.numbers("imputed_value_floats", ()):
        replaced = node.number("replaced_value_float", 0.0)
    else:
        values = node.integers("imputed_value_int64s")
        replaced = node.integer("replaced_value_int64", 0)
    excess = node.one("sub", node.size(x, -1), len(values))
    each = node.one("pad", node.constant_like(values, x), sizes(node, 0, excess))
    filling = node.one("where", node.one("equal", excess, 0), each, values[0])
    is_missing = node.one("isnan", x) if isnan(replaced) else node.one("equal", x, replaced)
    return node.one("where", is_missing, filling, x)


@translates("Normalizer", domain=ML)
def normalizer(node: Node) -> Outputs:
    x = floats(node, node.input(0))
    demand_vector_or_matrix(node, x)
    reduction = choice(node, "norm", "MAX", {"MAX": "reduce_max", "L1": "reduce_l1", "L2": "reduce_l2"})
    norm = node.one(reduction, x, [-1], keepdims=True)
    return node.one("div", x, node.one("where", node.one("equal", norm, 0.0), 1.0, norm))


@translates("ArrayFeatureExtractor", domain=ML)
def array_feature_extractor(node: Node) -> Outputs:
    """A vector gives one row."""
    indices = node.one("reshape", node.input(1), [-1])
    demand(node, node.size(indices, 0), "greater", 0, "there must be an index")
    return node.one("expand", node.one("gather", node.input(0), indices, axis=-1), [1, 1])


@translates("FeatureVectorizer", domain=ML)
def feature_vectorizer(node: Node) -> Outputs:
    """Each input is cut, or padded with zeros, to its listed width. A vector is one row."""
    widths = node.integers("inputdimensions")
    if len(widths) != len(node.inputs):
        raise InputError(f"there are {len(widths)} widths for {len(node.inputs)} inputs")
    parts = []
    for position, width in enumerate(widths):
        rows = node.one("as_matrix", node.one("expand", floats(node, node.input(position)), [1, 1]))
        parts.append(node.one("pad", rows, sizes(node, 0, 0, 0, node.one("sub", width, node.size(rows, 1)))))
    return node.one("concat", *parts, axis=1)


def listed(node: Node, prefix: str) -> np.ndarray[Any, Any]:
    """Read the one of `PREFIX_strings`, `PREFIX_int64s` and their kin that the node has."""
    for suffix, dtype in (_LISTS | {"ints": "int64"}).items():
        if values := node.attribute(f"{prefix}_{suffix}", (), tuple):
            return np.array(values, dtype)
    if (tensor := node.tensor(f"{prefix}_tensor", None)) is None:
        raise InputError(f"no attribute {prefix}_* lists anything")
    if (array := tensor.available()) is None:
        node.unknown(f"whose {prefix} are not in the file")
    return array


def _matches(node: Node, x: SSAValue, keys: np.ndarray[Any, Any]) -> SSAValue:
    """Return whether each element is each key, on a new last axis."""
    column = node.one("unsqueeze", x, [-1])
    matches = node.one("equal", column, node.constant(keys))
    if keys.dtype.kind == "f" and np.isnan(keys).any():
        both_nan = node.one("logical_and", node.one("isnan", column), node.constant(np.isnan(keys)))
        return node.one("logical_or", matches, both_nan)
    return matches


def _looked_up(node: Node, keys: np.ndarray[Any, Any], values: np.ndarray[Any, Any]) -> SSAValue:
    """Of equal keys, the last counts."""
    if keys.ndim != 1 or keys.shape != values.shape:
        raise InputError(f"there are {keys.size} keys for {values.size} values")
    name, default = _DEFAULTS.get(values.dtype.name, ("", -0.0 if values.dtype.kind == "f" else -1))
    default = node.attribute(name, default)
    if tensor := node.tensor("default_tensor", None):
        default = tensor.available()
    table = np.append(np.array(default, values.dtype), values)
    numbers = node.one("where", _matches(node, node.input(0), keys), node.one("arange", 1, len(table), 1), 0)
    return node.one("gather", node.constant(table), node.one("reduce_max", numbers, [-1]))


@translates("LabelEncoder", domain=ML, since=2)
def label_encoder(node: Node) -> Outputs:
    return _looked_up(node, listed(node, "keys"), listed(node, "values"))


@translates("CategoryMapper", "LabelEncoder", domain=ML)
def between_strings_and_integers(node: Node) -> Outputs:
    if node.declared_type(0).dtype is None:
        return TRANSLATORS.by_shape_rule(node, f"{ML}.{node.op_type}", node.input(0))
    strings = np.array(node.strings("cats_strings" if node.op_type == "CategoryMapper" else "classes_strings"), object)
    integers = np.array(node.integers("cats_int64s", range(len(strings))), "int64")
    if node.dtype_of(0) == "object":
        return _looked_up(node, strings, integers)
    return _looked_up(node, integers, strings)


@shape_rule("CategoryMapper", "LabelEncoder", domain=ML, translated=False)
def in_an_undeclared_direction(cx: Context, x: Tensor) -> Tensor:
    dtype = cx.dtype(x, among=frozenset({"object", "int64"}))
    return Tensor(dtype and ("int64" if dtype == "object" else "object"), x.dims)


@translates("OneHotEncoder", domain=ML)
def one_hot_encoder(node: Node) -> Outputs:
    categories = listed(node, "cats")
    x = node.input(0) if categories.dtype == object else node.one("cast", node.input(0), to="int64")
    matches = _matches(node, x, categories)
    if not node.flag("zeros", True):
        node.add("demand", node.one("reduce_any", matches, [-1]), what="each element must be of a known category")
    return floats(node, matches)

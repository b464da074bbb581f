"""Python's arithmetic on sizes, the ops that read sizes and elements, and run-time asserts."""

from collections.abc import Sequence

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import TRANSLATORS, Node, Number, Size, Value
from symshape.importers.torch.promotion import category
from symshape.importers.torch.schemas import aten
from symshape.ir.dtypes import INTEGERS

_OPERATORS = {
    "_operator.add": "add", "_operator.sub": "sub", "_operator.mul": "mul", "_operator.truediv": "div",
    "_operator.floordiv": "floor_div", "_operator.mod": "mod", "_operator.pow": "pow", "_operator.neg": "neg",
    "_operator.pos": "identity", "_operator.eq": "equal", "_operator.ne": "not_equal", "_operator.lt": "less",
    "_operator.le": "less_equal", "_operator.gt": "greater", "_operator.ge": "greater_equal",
    "_operator.and_": "bitwise_and", "_operator.or_": "bitwise_or", "_operator.lshift": "shift_left",
    "_operator.rshift": "shift_right", "torch.sym_min": "minimum", "torch.sym_max": "maximum",
    "torch.sym_not": "logical_not", "torch._sym_sqrt": "sqrt",
}  # fmt: skip
_CONVERSIONS = {"math.trunc": "int64", "torch.sym_int": "int64", "torch.sym_float": "float64"}
_PYTHON_DTYPES = ("bool", "int64", "float64", "complex128")
"""By category."""


def _result_dtype(node: Node, *operands: Number) -> str:
    return _PYTHON_DTYPES[category(node.common_dtype(*operands))]


@TRANSLATORS.translates(*_OPERATORS)
def _operator(node: Node) -> Outputs:
    op = _OPERATORS[node.op_type]
    dtype = _result_dtype(node, *node.inputs)
    if op in ("div", "sqrt") or node.result_types[0].dtype == "float64":
        dtype = "float64"
    elif node.result_types[0].dtype == "int64" and dtype == "bool":
        dtype = "int64"
    return node.one(op, *(node.cast(operand, dtype) for operand in node.inputs))


@TRANSLATORS.translates(*_CONVERSIONS)
def _convert(node: Node) -> Outputs:
    return node.cast(node.inputs[0], _CONVERSIONS[node.op_type])


@TRANSLATORS.translates("torch.sym_ite")
def _choose(node: Node) -> Outputs:
    condition, *choices = node.inputs
    dtype = _result_dtype(node, *choices)
    return node.one("where", node.cast(condition, "bool"), *(node.cast(choice, dtype) for choice in choices))


@aten("sym_size.int", takes_complex=True)
def _size(node: Node, x: Value, axis: int) -> Outputs:
    return node.size(x, axis)


@aten("sym_numel", takes_complex=True)
def _numel(node: Node, x: Value) -> Outputs:
    return node.one("element_count", x)


@aten("sym_stride.int", "sym_storage_offset", "sym_is_contiguous")
def _layout(node: Node, x: Value, dim: int = 0) -> Outputs:
    if not node.is_contiguous(x) or node.attributes.get("memory_format", 1) != 1:
        node.unknown("of a tensor whose strides are not followed")
    if node.op_type == "sym_stride.int":
        return node.one("reduce_prod", node.one("maximum", node.shape(x, node.axis(x, dim) + 1), 1))
    return node.constant(True if node.op_type == "sym_is_contiguous.default" else 0)


@aten("item", "_local_scalar_dense")
def _item(node: Node, x: Value) -> Outputs:
    number = node.one("cast", node.one("reshape", x, []), to=_result_dtype(node, x))
    if node.gives_size and node.dtype(x) in INTEGERS:  # by being a size it gets a symbol, of which asserts can speak
        return node.size(node.one("expand", node.constant(False), node.one("flatten", number)), 0)
    return number


@aten("_assert_scalar", "_assert_async.msg")
def _assert(node: Node, condition: Number, message: str) -> Outputs:
    what = "an assertion must hold" if message.startswith("Runtime assertion failed") else message
    return node.add("demand", node.cast(condition, "bool"), what=what)


@aten("sym_constrain_range", "sym_constrain_range_for_size")
def _constrain_range(node: Node, size: Size, min: int | None = None, max: int | None = None) -> Outputs:
    if min is None and node.op_type == "sym_constrain_range_for_size.default":
        min = 0
    for relation, end in (("greater_equal", min), ("less_equal", max)):
        if end is not None:
            node.require(size, relation, end, "a size must lie in its range")
    return ()


@aten("_assert_tensor_metadata", takes_complex=True)
def _assert_metadata(
    node: Node,
    x: Value,
    size: Sequence[Size] | None = None,
    stride: Sequence[Size] | None = None,
    dtype: str | None = None,
) -> Outputs:
    if size is not None:
        node.require_shape(x, node.vector(size), "a tensor must have the asserted shape")
    return node.add("declared_as", x, dtype=dtype)

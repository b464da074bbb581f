"""What the translators of fused ops are composed of: demands, standard ops, and parts that have no kernel."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.node import TRANSLATORS, Node, Outputs, shape_rule, translates
from symshape.ir import Context, Tensor
from symshape.rules.foreign import declaration_of

RuleT = TypeVar("RuleT", bound=Callable[..., Any])
T = TypeVar("T")

_STANDARD_OPSET = 18


def expect(node: Node, operands: Mapping[str, SSAValue | None]) -> None:
    """Demand that those of the operands that are there fit their patterns, as `sym.expect_shapes` reads them."""
    given = {pattern: operand for pattern, operand in operands.items() if operand is not None}
    node.add("expect_shapes", *given.values(), patterns=tuple(given))


def demand(node: Node, left: SSAValue | int, comparison: str, right: SSAValue | int, what: str) -> None:
    node.add("demand", node.one(comparison, left, right), what=what)


def expect_rank_2_or_3(node: Node, x: SSAValue, what: str) -> None:
    expect(node, {f"{what}: *_ _ _": x})
    demand(node, node.count_axes(x), "less_equal", 3, f"the {what} must have rank 2 or 3")


def choice(node: Node, name: str, default: str, options: Mapping[str, T]) -> T:
    """Return the option that an attribute names."""
    if (given := node.string(name, default)) not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}, not {given!r}")
    return options[given]


def plus(node: Node, x: SSAValue, addend: SSAValue | None) -> SSAValue:
    return x if addend is None else node.one("add", x, addend)


def plus_per_column(node: Node, x: SSAValue, bias: SSAValue | None) -> SSAValue:
    if bias is not None:
        expect(node, {"input: *_ columns": x, "bias: columns": bias})
    return plus(node, x, bias)


def plus_residual(node: Node, x: SSAValue, residual: SSAValue | None) -> SSAValue:
    if residual is not None:
        expect(node, {"result: *all": x, "residual: *all": residual})
    return plus(node, x, residual)


def shaped_like(node: Node, x: SSAValue, like: SSAValue) -> SSAValue:
    return node.one("reshape", x, node.one("shape_of", like))


def sizes(node: Node, *parts: SSAValue | int) -> SSAValue:
    """Join numbers, scalars and vectors into a vector of sizes."""
    vectors = [node.one("reshape", part, [-1]) if isinstance(part, SSAValue) else [part] for part in parts]
    return node.one("concat", *vectors)


def split_last(node: Node, x: SSAValue, *, parts: SSAValue | int = 0, width: SSAValue | int = 0) -> SSAValue:
    """Split the last axis in two, given one of the new sizes. Unlike a reshape with -1, it serves for empty tensors."""
    if isinstance(parts, int) and isinstance(width, int) and max(parts, width) <= 0:
        raise InputError("an axis cannot be split into no parts, or into empty ones")
    whole = node.size(x, -1)
    demand(node, node.one("mod", whole, parts or width), "equal", 0, "the last axis must divide into equal parts")
    other = node.one("floor_div", whole, parts or width)
    return node.one("reshape", x, sizes(node, node.one("shape_of", x, end=-1), parts or other, width or other))


def as_standard(
    node: Node, op_type: str, /, *inputs: SSAValue | None, opset: int = _STANDARD_OPSET, **attributes: Any
) -> Sequence[SSAValue]:
    """Translate one of ONNX's own ops on these inputs, with the node's attributes and any others."""
    inner = copy.copy(node)
    inner.op_type = op_type
    inner.opset = opset
    inner.inputs = inputs
    inner.attributes = {**node.attributes, **attributes}
    if (translator := TRANSLATORS.find(op_type, "", opset)) is None:
        raise InputError(f"ONNX has no op {op_type} in opset {opset}")
    outputs = inner.translate(translator)
    node.is_particular |= inner.is_particular
    return cast("Sequence[SSAValue]", outputs)


def without_kernel(variant: str, unchecked: str = "") -> Callable[[Node, SSAValue], SSAValue]:
    """Declare a variant of an op whose shapes are translated, and whose numbers are not, nor the `unchecked` demands.

    Return a function that marks a value as wrong for that reason. Lowering refuses what depends on it, by this name.
    """

    @shape_rule(variant, translated=False)
    def same_shape(cx: Context, x: Tensor, *_inputs: Tensor) -> Tensor:
        if unchecked:
            cx.unchecked(unchecked)
        return x.like()

    return lambda node, x: TRANSLATORS.by_shape_rule(node, variant, x, *filter(None, node.tensors()))[0]


def by_rule(node: Node, *positions: int) -> Sequence[SSAValue]:
    """Apply the op's shape rule to the inputs at these positions, and then to the others that are there."""
    declaration = declaration_of("onnx", f"{node.domain}.{node.op_type}")
    attributes = {name: node.attributes[name] for name in declaration.attributes if name in node.attributes}
    others = [x for position, x in enumerate(node.tensors()) if x is not None and position not in positions]
    return TRANSLATORS.by_shape_rule(node, declaration.name, *map(node.optional, positions), *others, **attributes)


def rule_on(*op_types: str, domain: str, inputs: Sequence[int]) -> Callable[[RuleT], RuleT]:
    """A `shape_rule` that names only some of many inputs, in an order of its own, and takes the rest as a list."""

    @translates(*op_types, domain=domain, lowers=False)
    def translate(node: Node) -> Outputs:
        return by_rule(node, *inputs)

    return shape_rule(*op_types, domain=domain, translated=False)


def leave_unchecked(cx: Context, others: tuple[Tensor, ...]) -> None:
    if others:
        cx.unchecked("the shapes of its other inputs must fit")

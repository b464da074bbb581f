"""The custom forms of StableHLO and CHLO, and those of the sharding hints that JAX puts among them."""

from __future__ import annotations

import re
from typing import Any

from symshape.importers.mlir.records import Block, Operation, Value
from symshape.importers.mlir.syntax.common import call, operands_and_keys, result_types, sees_operand, terminator, usual
from symshape.importers.mlir.syntax.reader import Reader, custom_form
from symshape.ir import Payload
from symshape.ir.declared import Declared

_GENERIC_NAMES = {
    "broadcast": {"sizes": "broadcast_sizes"},
    "broadcast_in_dim": {"dims": "broadcast_dimensions"},
    "concatenate": {"dim": "dimension"},
    "dot": {"precision": "precision_config"},
    "dynamic_broadcast_in_dim": {"dims": "broadcast_dimensions"},
    "dynamic_iota": {"dim": "iota_dimension"},
    "dynamic_slice": {"sizes": "slice_sizes"},
    "einsum": {"config": "einsum_config"},
    "fft": {"type": "fft_type", "length": "fft_length"},
    "get_dimension_size": {"dim": "dimension"},
    "iota": {"dim": "iota_dimension"},
    "pad": {"low": "edge_padding_low", "high": "edge_padding_high", "interior": "interior_padding"},
    "reverse": {"dims": "dimensions"},
    "rng": {"distribution": "rng_distribution"},
    "rng_bit_generator": {"algorithm": "rng_algorithm"},
    "set_dimension_size": {"dim": "dimension"},
    "transpose": {"dims": "permutation"},
    "unary_einsum": {"config": "einsum_config"},
}
"""By op, for the keys that its custom form shortens."""
_WINDOW_NAMES = {
    "stride": "window_strides",
    "pad": "padding",
    "lhs_dilate": "lhs_dilation",
    "rhs_dilate": "rhs_dilation",
    "reverse": "window_reversal",
}
_LAYOUTS = re.compile(r"\[[^\]]*\]\s*x\s*\[[^\]]*\]\s*->\s*\[[^\]]*\]")
_FLOAT_FORMAT = re.compile(r"e(\d{1,9})m(\d{1,9})")

custom_form("stablehlo.return")(terminator)


@custom_form("stablehlo.*", "chlo.*")
def _usual(reader: Reader, op: Operation) -> None:
    usual(reader, op, _GENERIC_NAMES.get(op.name.partition(".")[2]))


def _attributes_and_types(reader: Reader, op: Operation) -> None:
    op.attributes |= reader.more_attributes()
    result_types(reader, op)


@custom_form("stablehlo.constant", "chlo.constant", "sdy.constant")
def _constant(reader: Reader, op: Operation) -> None:
    if reader.sees("("):  # a quantised one, whose elements have another type than its result
        reader.generic_form(op)
        return
    op.attributes = reader.more_attributes()
    start = reader.at
    value = op.attributes["value"] = reader.attribute()
    if isinstance(value, Payload):
        op.gives(Declared(value.dtype, value.shape))
        return
    # Its elements have no dtype, so the attribute does not tell the type.
    reader.move_to(start)
    reader.word()
    reader.bracketed()
    result_types(reader, op)


@custom_form("stablehlo.compare")
def _compare(reader: Reader, op: Operation) -> None:
    op.attributes["comparison_direction"] = reader.word()
    reader.expect(",")
    operands_and_keys(reader, op)
    if not reader.sees(":"):
        op.attributes["compare_type"] = reader.word()
    _attributes_and_types(reader, op)


@custom_form("stablehlo.reduce_precision")
def _reduce_precision(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    reader.expect(",", "format", "=")
    bits = reader.match(_FLOAT_FORMAT) or reader.fail("expected a format, such as e8m7")
    op.attributes = {"exponent_bits": int(bits[1]), "mantissa_bits": int(bits[2])}
    _attributes_and_types(reader, op)


@custom_form("stablehlo.slice")
def _slice(reader: Reader, op: Operation) -> None:
    def bounds() -> tuple[int, int, int]:
        start = reader.integer()
        reader.expect(":")
        return start, reader.integer(), reader.integer() if reader.take(":") else 1

    op.operands = [reader.operand()]
    axes = reader.listed("[]", bounds)
    for position, name in enumerate(("start_indices", "limit_indices", "strides")):
        op.attributes[name] = tuple(axis[position] for axis in axes)
    _attributes_and_types(reader, op)


@custom_form("stablehlo.dot_general")
def _dot_general(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    reader.expect(",")
    op.operands.append(reader.operand())
    numbers = op.attributes["dot_dimension_numbers"] = {}
    while reader.take(","):
        key = reader.word()
        reader.expect("=")
        if key.endswith("_dims"):
            kind = key.removesuffix("_dims")
            numbers[f"lhs_{kind}_dimensions"] = reader.attribute()
            reader.expect("x")
            numbers[f"rhs_{kind}_dimensions"] = reader.attribute()
        elif key == "algorithm":
            op.attributes[key] = reader.dictionary("<>")
        else:
            op.attributes["precision_config"] = reader.attribute()
    _attributes_and_types(reader, op)


@custom_form("stablehlo.convolution", "stablehlo.dynamic_conv")
def _convolution(reader: Reader, op: Operation) -> None:
    op.operands = reader.listed("()", reader.operand)
    reader.expect("dim_numbers", "=")
    layouts = reader.match(_LAYOUTS) or reader.fail("expected three layouts, such as [b, 0, f]x[0, i, o]->[b, 0, f]")
    reader.expect(",", "window", "=")
    window: dict[str, Any] = {_WINDOW_NAMES[key]: value for key, value in reader.dictionary().items()}
    if "padding" in window:
        window["padding"] = Payload.of(window["padding"], "int64")
    op.attributes = {"dimension_numbers": layouts[0], **window}
    _attributes_and_types(reader, op)


@custom_form("stablehlo.reduce")
def _reduce(reader: Reader, op: Operation) -> None:
    initial = []
    while reader.take("("):
        op.operands.append(reader.operand())
        reader.expect("init", ":")
        initial.append(reader.operand())
        reader.expect(")")
        reader.take(",")
    op.operands += initial
    start = reader.at
    applied = reader.word() if reader.take("applies") else None
    reader.expect("across", "dimensions", "=")
    op.attributes["dimensions"] = reader.attribute()
    _attributes_and_types(reader, op)
    if applied:
        op.regions = [_applying(applied, initial[0].type, reader.position(start))]
        return
    reader.expect("reducer")
    pairs = [reader.listed("()", reader.argument) for _ in initial]
    op.regions = [reader.region([left for left, _ in pairs] + [right for _, right in pairs])]


def _applying(name: str, scalar: Declared, position: str) -> Block:
    arguments = [Value("", scalar), Value("", scalar)]
    applied = Operation(name, arguments.copy(), position=position)
    applied.gives(scalar)
    return Block(arguments, [applied, Operation("stablehlo.return", applied.results.copy(), position=position)])


@custom_form("stablehlo.while")
def _while(reader: Reader, op: Operation) -> None:
    def carried() -> str:
        name = reader.new_name()
        reader.expect("=")
        op.operands.append(reader.operand())
        return name

    names = reader.listed("()", carried)
    if reader.take(":"):
        start = reader.at
        reader.check_types(op.operands, reader.types(), start)
    op.gives(*(operand.type for operand in op.operands))
    if reader.take("attributes"):
        op.attributes = reader.dictionary()
    for keyword in ("cond", "do"):
        reader.expect(keyword)
        arguments = [Value(name, operand.type) for name, operand in zip(names, op.operands, strict=True)]
        op.regions.append(reader.region(arguments))


@custom_form("stablehlo.optimization_barrier")
def _optimization_barrier(reader: Reader, op: Operation) -> None:
    op.attributes = reader.more_attributes()
    if sees_operand(reader):
        terminator(reader, op)
    else:
        reader.expect("(", ")")
    op.gives(*(operand.type for operand in op.operands))


@custom_form("stablehlo.get_tuple_element")
def _get_tuple_element(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    (op.attributes["index"],) = reader.listed("[]", reader.integer)
    _attributes_and_types(reader, op)


@custom_form("stablehlo.custom_call")
def _custom_call(reader: Reader, op: Operation) -> None:
    call(reader, op, "call_target_name")


@custom_form("stablehlo.composite")
def _composite(reader: Reader, op: Operation) -> None:
    op.attributes["name"] = reader.string()
    operands_and_keys(reader, op)
    if reader.sees("("):
        op.regions = reader.listed("()", reader.region)
    _attributes_and_types(reader, op)


@custom_form("chlo.top_k")
def _top_k(reader: Reader, op: Operation) -> None:
    reader.expect("(")
    operands_and_keys(reader, op)
    reader.expect(")")
    _attributes_and_types(reader, op)


@custom_form("sdy.mesh")
def _mesh(reader: Reader, op: Operation) -> None:
    reader.symbol()
    reader.expect("=")
    reader.bracketed()
    op.attributes = reader.more_attributes()


@custom_form("sdy.sharding_constraint")
def _sharding(reader: Reader, op: Operation) -> None:
    op.operands = [reader.operand()]
    op.attributes["sharding"] = reader.bracketed()
    _attributes_and_types(reader, op)

import numpy as np
import pytest
from onnx import TensorProto

import symshape
from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, floats, layer, program, summary

SCALE, ZERO, SIGNED_ZERO = np.float32(0.013), np.uint8(100), np.int8(-1)


@pytest.mark.parametrize(
    "model",
    [
        layer("QuantizeLinear", "float32[N, C]", SCALE, opset=10),
        layer("QuantizeLinear", "float32[N]", floats(0.01), np.array([3], np.int8)),
        layer("QuantizeLinear", "float32[2, C, L]", floats(0.1, 0.003), np.array([1, -7], np.int16), axis=-3),
        layer("QuantizeLinear", "float32[2, 3]", floats(0.1, 0.2, 0.3, 0.4).reshape(2, 2), block_size=2),
        layer("DequantizeLinear", "uint8[N, C]", SCALE, ZERO),
        layer("DequantizeLinear", "int8[N, C]", "float32[C]", "int8[C]"),
        layer("DequantizeLinear", "int8[L, C]", "float32[K, C]", "int8[K, C]", axis=0, block_size=2),
        layer("DynamicQuantizeLinear", "float32[N, 5]", outputs=3),
        layer("MatMulInteger", "uint8[B, M, K]", "int8[K, N]", ZERO, "int8[N]"),
        layer("MatMulInteger", "uint8[K]", "uint8[K, N]"),
        layer(
            "QLinearMatMul",
            "uint8[M, K]",
            SCALE,
            ZERO,
            "int8[K, 2]",
            floats(0.3, 1.1),
            np.int8([1, 0]),
            np.float32(0.07),
            ZERO,
        ),
        layer("ConvInteger", "uint8[N, 2, L]", "uint8[3, 2, 2]", ZERO, np.uint8(1), pads=[1, 2]),
        layer(
            "QLinearConv",
            *("uint8[N, 2, L]", SCALE, ZERO, "int8[2, 1, 2]", floats(0.3, 1.1), SIGNED_ZERO, np.float32(0.07), ZERO),
            np.int32([40, -9]),
            group=2,
            pads=[1, 0],
        ),
    ],
    ids=lambda model: model.graph.name,
)
def test_quantized_ops(model):
    assert_agrees_with_runtime(model, sizes=(1, 2, 3, 5), runs=12)


def test_the_result_s_dtype_comes_from_the_attribute_or_the_operands():
    assert summary(layer("QuantizeLinear", "float32[N]", SCALE, output_dtype=TensorProto.INT4))[0] == ["int4[N]"]
    assert summary(layer("DequantizeLinear", "int8[N]", np.float16(1)))[0] == ["float16[N]"]
    assert summary(layer("DequantizeLinear", "int8[N]", SCALE, output_dtype=TensorProto.FLOAT16))[0] == ["float16[N]"]


@pytest.mark.parametrize(("to", "expected"), [("int4", [-8, 0, 2, 2, 7]), ("uint2", [0, 0, 2, 2, 3])])
def test_quantize_rounds_to_even_and_saturates(to, expected):
    (y,) = symshape.compile(program("quantize", "float32[N]", np.float32(2), to=to))(floats(-np.inf, 1, 3, 5, 99))
    assert (y.dtype.name, y.astype(int).tolist()) == (to, expected)


def test_dynamic_quantize_of_zeros_has_a_scale_of_one():
    for size in (0, 3):
        y, scale, zero = symshape.compile(program("dynamic_quantize", "float32[N]"))(np.zeros(size, np.float32))
        assert (y.tolist(), scale, zero) == ([0] * size, 1, 0)


def test_integer_products_are_exact_beyond_float32():
    x = np.full((1, 999), 255, np.uint8)
    assert symshape.compile(program("matmul_integer", "uint8[M, K]", "uint8[K, N]"))(x, x.T)[0].item() == 999 * 255**2


def test_a_packed_tensor_needs_its_exact_number_of_bytes():
    model = layer("DequantizePacked", "uint8[N]", opset=29, format="gguf:q8_0", shape=[3, 64])
    assert summary(model) == (["float32[3, 64]"], ["N == 204"])
    with pytest.raises(symshape.InputError, match="no packed format 'q8_0'"):
        symshape.infer(layer("DequantizePacked", "uint8[N]", opset=29, format="q8_0", shape=[32]))


@pytest.mark.parametrize(
    ("message", "op", "operands", "attributes"),
    [
        ("the scale has 2 values, but must have 1 or 3", "quantize", ["float32[N, 3]", floats(1, 1)], {}),
        ("as there is no axis 1", "quantize", ["float32[2]", floats(1, 1)], {}),
        ("dtypes int8 and uint8", "quantize", ["float32[N]", SCALE, ZERO], {"to": "int8"}),
        (
            "axis 1 of the scale has size 2, but must have 3",
            "dequantize",
            ["int8[N, 5]", "float32[N, 2]"],
            {"block_size": 2},
        ),
        ("dtypes int8 and uint8", "dequantize", ["int8[N]", SCALE, ZERO], {}),
        ("must be int8 or uint8, not int32", "matmul_integer", ["int32[M, K]", "int8[K, N]"], {}),
        ("zero point must have one element", "conv_integer", ["int8[N, 2, L]", "int8[3, 2, 1]", "int8[2]"], {}),
    ],
)
def test_quantized_ops_name_what_is_wrong(message, op, operands, attributes):
    assert_rejected(message, op, *operands, **attributes)

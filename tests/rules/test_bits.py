import numpy as np
import pytest

import symshape
from tests.rules.single_op import assert_agrees, assert_model_agrees, fixed, floats, inferred, integers, model_of


def test_bit_cast():
    assert_agrees("BitCast", floats(2, 3), to=6, opset=26, reference=True)


@pytest.mark.parametrize("count", [0, 1, 13])
@pytest.mark.parametrize(("radix", "group_size", "word"), [(8, 1, 8), (256, 1, 32), (3, 5, 8), (3, 39, 32)])
def test_packing_and_unpacking(count, radix, group_size, word):
    codes = integers(count, 2, high=radix).astype(np.uint8)
    width = (radix**group_size - 1).bit_length()
    length = -(-(-(-count // group_size) * width) // word)
    streams = [
        sum(code * radix ** (index % group_size) << index // group_size * width for index, code in enumerate(column))
        for column in codes.T.tolist()
    ]
    rows = [[stream >> word * index & 2**word - 1 for stream in streams] for index in range(length)]
    words = np.array(rows, f"uint{word}").reshape(length, 2)
    attributes = {"radix": radix, "group_size": group_size, "axis": 0, "opset": 29}
    assert_model_agrees(*model_of("Pack", codes, output_type=2 if word == 8 else 12, **attributes), [words])
    assert_model_agrees(*model_of("Unpack", words, np.array(count), **attributes), [codes])


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("bit_cast", ("float32[N]",), {"dtype": "int16"}, "the same number of bits"),
        ("pack", ("int8[N]",), {"radix": 2}, "must be uint8"),
        ("pack", ("uint8[N]",), {"radix": 3, "group_size": 10**12}, "fit into 63 bits"),
        ("unpack", ("uint8[2]", fixed(8)), {"radix": 8}, "numbers of words 2 and 3"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)


@pytest.mark.parametrize(
    ("attributes", "message"), [({"bits": 9}, "1 to 8 bits"), ({"bits": 2, "radix": 4}, "excludes")]
)
def test_bad_attributes_are_explained(attributes, message):
    with pytest.raises(symshape.InputError, match=message):
        symshape.infer(model_of("Pack", np.zeros(3, np.uint8), opset=29, **attributes)[0])

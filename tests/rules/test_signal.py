import numpy as np
import pytest

import symshape
from tests.rules.single_op import assert_agrees, fixed, floats, inferred


@pytest.mark.parametrize(("parts", "inverse", "onesided"), [(1, 0, 0), (2, 0, 0), (2, 1, 0), (1, 0, 1), (2, 1, 1)])
@pytest.mark.parametrize("length", [None, fixed(3), fixed(8)])
def test_dft(parts, inverse, onesided, length):
    x, kind = floats(2, 5, 4, parts), {"inverse": inverse, "onesided": onesided, "reference": True}
    assert_agrees("DFT", x, length, **kind)
    assert_agrees("DFT", x, length, opset=17, **kind)
    assert_agrees("DFT", x, length, np.array(0), **kind)


@pytest.mark.parametrize("samples", [8, 9, 30])
def test_stft(samples):
    assert_agrees("STFT", floats(2, samples, 1), fixed(3), floats(8))
    assert_agrees("STFT", floats(2, samples, 1), fixed(2), None, fixed(5))
    assert_agrees("STFT", floats(1, samples, 2), fixed(4), floats(8), fixed(8), onesided=0, reference=True)


@pytest.mark.parametrize("op", ["HannWindow", "HammingWindow", "BlackmanWindow"])
@pytest.mark.parametrize("size", [2, 9])
def test_windows(op, size):
    assert_agrees(op, np.array(size))
    assert_agrees(op, fixed(size), periodic=0, output_datatype=11)


@pytest.mark.parametrize(("bands", "length"), [(1, 8), (8, 16), (40, 400)])
def test_mel_weight_matrix(bands, length):
    edges = fixed(60, "float32"), fixed(7600, "float32")
    assert_agrees("MelWeightMatrix", fixed(bands), fixed(length), fixed(16000), *edges)


def test_transforms_of_no_points():
    assert_agrees("DFT", floats(2, 0, 1))
    assert_agrees("DFT", floats(2, 1, 2), inverse=1, onesided=1)


def test_lengths_that_are_read_at_run_time_give_whole_data_symbols():
    assert_agrees("DFT", floats(2, 5, 1), np.array(7), onesided=1)
    assert_agrees("STFT", floats(2, 20, 1), np.array(3), floats(8), np.array(8))
    assert_agrees("STFT", floats(2, 20, 1), fixed(3), None, np.array(7))


def test_a_frame_must_fit():
    result = inferred("stft", "float32[B, L]", fixed(160), "float32[400]")
    assert (result.type, result.constraints) == ("float32[B, (L - 240) // 160, 201, 2]", ["L >= 400"])


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("dft", ("float32[N, 3]",), {}, "a real part"),
        ("dft", ("float32[N, 2]",), {"onesided": True}, "takes real numbers"),
        ("dft", ("float32[N, 2]", None, fixed(-1)), {}, "cannot be transformed"),
        ("dft", ("int32[N, 2]",), {}, "must be a float"),
        ("stft", ("float32[1, L, 1]", fixed(0)), {}, "the step must be at least 1"),
        ("stft", ("float32[1, L, 1]", fixed(1), "float32[4]", fixed(5)), {}, "the window and the frame"),
        ("cosine_window", (fixed(-1),), {"weights": (1.0,)}, "at least 0"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)

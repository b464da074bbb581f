"""The corners in which onnxruntime departs from ONNX's specification, by brute force over small sizes."""

import itertools
import random

import numpy as np
import pytest

import symshape
from symshape import dims
from tests.importers.onnx.models import assert_exact, grid, outputs_at, parse, session
from tests.rules.layers import RUNTIME_ERRORS, layer, program, summary
from tests.rules.single_op import runtime

LENGTHS = range(10)
LINE = "float32[1, 2, L]"


def sample(count, **choices):
    grid = [dict(zip(choices, point, strict=True)) for point in itertools.product(*choices.values())]
    return random.Random(0).sample(grid, count)


def line(length):
    return np.random.default_rng(length).standard_normal((1, 2, length)).astype(np.float32)


def results_by_length(model):
    """What onnxruntime gives at each length at which it runs."""
    results = {}
    try:
        session = runtime(model)
    except RUNTIME_ERRORS:
        return results
    for length in LENGTHS:
        try:
            results[length] = session.run(None, {"in0": line(length)})
        except RUNTIME_ERRORS:
            continue
    return results


def admits(analysis, length, *kinds):
    conditions = (dims.parse(found.expr) for found in analysis.constraints if found.kind in kinds)
    return all(dims.evaluate(condition, {dims.Symbol("L"): length}) for condition in conditions)


def assert_follows_runtime(model, specified):
    """`specified(length)` is the result's length by the specification, which is negative where that has none."""
    results = results_by_length(model)
    free = symshape.infer(model)
    for length in LENGTHS:
        if admits(free, length, "required", "assumed"):
            assert length in results or free.warnings, length
            if length in results:
                size = dims.evaluate(free.type("out0").shape[-1], {dims.Symbol("L"): length})
                assert size == results[length][0].shape[-1], length
        if length in results:
            assert admits(free, length, "required"), length
        assert_exact_when_bound(model, length, results.get(length), specified(length))


def assert_exact_when_bound(model, length, expected, specified):
    if expected is None and specified < 0:
        with pytest.raises(symshape.ShapeError):
            symshape.infer(model, bind={"L": length})
        return
    analysis = symshape.infer(model, bind={"L": length})
    ours = symshape.compile(model, bind={"L": length})(line(length))
    assert analysis.type("out0").shape == ours[0].shape, length
    if expected is None or expected[0].shape[-1] != specified:
        assert analysis.warnings, length
    if expected is None:
        assert length == 0 or ours[0].shape[-1] == specified, length
        return
    # The maximum of a window that holds only padding is anyone's choice.
    is_defined = expected[0] > np.finfo(np.float32).min
    for mine, theirs in zip(ours, expected, strict=True):
        assert mine.shape == theirs.shape, length
        np.testing.assert_allclose(mine[is_defined], theirs[is_defined], 1e-4, 1e-5, err_msg=str(length))


def padding_attribute(padding):
    return {"auto_pad": padding} if isinstance(padding, str) else {"pads": padding}


POOLS = {
    "max": ("MaxPool", {}),
    "indices": ("MaxPool", {"outputs": 2}),
    "average": ("AveragePool", {}),
    "padded average": ("AveragePool", {"count_include_pad": 1}),
    "old padded average": ("AveragePool", {"count_include_pad": 1, "opset": 18}),
    "norm": ("LpPool", {}),
}
PADDINGS = [(0, 0), (1, 0), (0, 2), (1, 1), "VALID", "SAME_UPPER", "SAME_LOWER"]


@pytest.mark.parametrize(
    "case",
    sample(48, pool=POOLS, taps=[1, 2, 3, 6], stride=[1, 2, 3, 4], dilation=[1, 2], padding=PADDINGS, ceil=[0, 1]),
    ids=str,
)
def test_pooling(case):
    pool, taps, stride, dilation, padding, ceil_mode = case.values()
    op_type, attributes = POOLS[pool]
    attributes = {"opset": 22, "kernel_shape": [taps], "strides": [stride], "ceil_mode": ceil_mode} | attributes
    is_automatic = padding in ("SAME_UPPER", "SAME_LOWER")
    if is_automatic or pool == "old padded average" or (pool == "padded average" and ceil_mode):
        dilation = 1
    else:
        attributes["dilations"] = [dilation]

    def specified(length):
        if is_automatic:
            return -(-length // stride)
        before, after = (0, 0) if padding == "VALID" else padding
        slack = before + length + after - dilation * (taps - 1) - 1
        if ceil_mode:
            return min(-(-slack // stride) + 1, -(-(before + length) // stride))
        return slack // stride + 1

    assert_follows_runtime(layer(op_type, LINE, **attributes, **padding_attribute(padding)), specified)


def test_a_dilated_pooling_with_automatic_padding_follows_the_specification_and_warns():
    model = layer("MaxPool", LINE, opset=22, kernel_shape=[3], dilations=[2], auto_pad="SAME_UPPER")
    assert results_by_length(model)[6][0].shape == (1, 2, 4)
    assert summary(model)[0] == [LINE]
    assert "leaves the dilation out" in symshape.infer(model).warnings[0]


@pytest.mark.parametrize("padding", ["SAME_UPPER", "SAME_LOWER"])
def test_a_module_subsamples_at_every_size(padding):
    model = layer("LpPool", LINE, opset=22, kernel_shape=[1], strides=[4], auto_pad=padding)
    compiled = symshape.compile(model)
    for length, (expected,) in results_by_length(model).items():
        np.testing.assert_allclose(compiled(line(length))[0], expected, 1e-5)


@pytest.mark.parametrize("op_type", ["GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"])
def test_global_pooling(op_type):
    model = layer(op_type, LINE, opset=13)
    assert 0 not in results_by_length(model)
    assert summary(model) == (["float32[1, 2, 1]"], ["L >= 1"])


@pytest.mark.parametrize(
    "case", sample(20, mode=["reflect", "edge", "wrap"], before=range(-3, 5), after=range(-3, 5)), ids=str
)
def test_padding(case):
    mode, before, after = case.values()

    def specified(length):
        kept = length + min(before, 0) + min(after, 0)
        padded = length + before + after
        return padded if kept > 0 or padded == 0 else -1

    assert_follows_runtime(layer("Pad", LINE, np.array([0, 0, before, 0, 0, after]), mode=mode), specified)


@pytest.mark.parametrize(
    "case",
    sample(16, taps=[1, 3], stride=[1, 2, 3], dilation=[1, 2], extra=[0, 1], padding=PADDINGS, size=[None, 1, 8, 9]),
    ids=str,
)
def test_transposed_convolution(case):
    taps, stride, dilation, extra, padding, size = case.values()
    attributes = {"strides": [stride], "dilations": [dilation], "output_padding": [extra]} | padding_attribute(padding)
    if size:
        attributes["output_shape"] = [size]

    def specified(length):
        reach = (length - 1) * stride + dilation * (taps - 1) + 1 + extra
        if size or padding == "VALID":
            return size or reach
        if isinstance(padding, str):
            return min(reach, length * stride)
        return reach - sum(padding)

    weight = np.arange(2 * taps, dtype=np.float32).reshape(2, 1, taps)
    assert_follows_runtime(layer("ConvTranspose", LINE, weight, **attributes), specified)


@pytest.mark.parametrize("dilation", [1, 2])
def test_convolution_with_automatic_padding(dilation):
    model = layer("Conv", LINE, np.ones((1, 2, 3), np.float32), auto_pad="SAME_UPPER", dilations=[dilation])
    assert_follows_runtime(model, lambda length: length)


def test_ordinary_sizes_keep_a_plain_formula_by_an_assumption():
    analysis = symshape.infer(layer("MaxPool", LINE, kernel_shape=[2], strides=[2]))
    assert str(analysis.type("out0")) == "float32[1, 2, L // 2]"
    assert [(found.expr, found.reason) for found in analysis.constraints] == [("L >= 2", "runtimes-differ")]
    assert not analysis.warnings


def test_a_module_refuses_a_wide_window_unless_compiled_for_it():
    model = layer("MaxPool", LINE, kernel_shape=[2], strides=[2])
    with pytest.raises(ValueError, match="L >= 2"):
        symshape.compile(model)(line(1))
    np.testing.assert_array_equal(symshape.compile(model, bind={"L": 1})(line(1))[0], line(1))


def test_there_is_no_warning_where_both_give_an_empty_result():
    analysis = symshape.infer(layer("MaxPool", "float32[1, 2, 1]", kernel_shape=[3], strides=[2]))
    assert analysis.type("out0").shape == (1, 2, 0)
    assert not analysis.warnings


def test_the_assumption_gives_way_to_a_later_demand():
    model = parse("""g (float[1, 1, L] x) => (float[] y, float[] z) <int64[1] two = {2}> {
        y = MaxPool<kernel_shape=[3], strides=[3]>(x)
        z = Reshape(x, two) }""")
    analysis = symshape.infer(model)
    assert analysis.type("y").shape == (1, 1, 1)
    assert "wider than the padded input" in analysis.warnings[0]


def test_programs_that_are_not_from_onnx_assume_nothing():
    assert summary(program("max_pool", LINE, kernel=(2,), stride=(2,))) == (["float32[1, 2, L // 2]"], [])
    reflected = program("pad", "float32[L]", np.array([4, 4]), mode="reflect")
    assert summary(reflected) == (["float32[L + 8]"], ["L >= 1"])


@pytest.mark.parametrize("policy", ["stretch", "not_larger", "not_smaller"])
def test_a_resize_to_0_is_assumed_away(policy):
    model = parse(f"""g (float[H, W] x, float[A, B] like) => (float[?, ?] y) {{
        sizes = Shape(like)  y = Resize<keep_aspect_ratio_policy="{policy}">(x, , , sizes) }}""")
    assert_exact(model, grid(H=[1, 4], W=[1, 4], A=[0, 1, 6], B=[0, 1, 6]))
    assert "onnxruntime refuses" in symshape.infer(model, bind={"H": 2, "W": 2, "A": 0, "B": 0}).warnings[0]


@pytest.mark.parametrize("opset", [9, 21])
def test_a_one_hot_of_depth_0_is_assumed_away(opset):
    model = parse(
        """g (int64[N] x, float[D] like) => (float[?, ?] y) <float[2] values = {0, 1}> {
        depth = Size(like)  y = OneHot(x, depth, values) }""",
        opset,
    )
    assert_exact(model, grid(N=[0, 2], D=[0, 1, 3]))
    assert "onnxruntime refuses" in symshape.infer(model, bind={"D": 0}).warnings[0]


def test_global_pooling_of_a_matrix_warns():
    model = parse("g (float[2, 3] x) => (float[] y) { y = GlobalMaxPool(x) }")
    assert outputs_at(session(model), model, {}) is None
    assert "onnxruntime refuses" in symshape.infer(model).warnings[0]


def test_a_scan_of_an_empty_axis_is_assumed_away():
    model = parse("""g (float[T, 2] x, float[2] start) => (float[2] sum) {
        sum = Scan<num_scan_inputs=1, body=b (float[2] a, float[2] row) => (float[2] r) { r = Add(a, row) }>(start, x)
    }""")
    assert_exact(model, grid(T=range(3)))
    assert "onnxruntime refuses" in symshape.infer(model, bind={"T": 0}).warnings[0]
    start = np.float32([1, 2])
    assert symshape.compile(model, bind={"T": 0})(np.zeros((0, 2), np.float32), start)[0].tolist() == [1, 2]

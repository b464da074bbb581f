import numpy as np
import pytest

import symshape
from symshape import dims
from symshape.ir.syntax.program import parse_program
from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, floats, layer, program, summary

KINDS = ["Sum", "Mean", "Max", "Min", "Prod", "L1", "L2", "SumSquare", "LogSum", "LogSumExp"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("axes", "attributes"),
    [
        ([], {}),
        ([np.array([0, -1])], {"keepdims": 0}),
        ([], {"opset": 11, "axes": [1]}),
        ([], {"noop_with_empty_axes": 1}),
    ],
    ids=["all", "operand", "attribute", "none"],
)
def test_reductions(kind, axes, attributes):
    assert_agrees_with_runtime(layer(f"Reduce{kind}", "float32[N, C, L]", *axes, **attributes), sizes=(1, 3), runs=3)


@pytest.mark.parametrize(
    ("op", "dtype", "expected"),
    [
        ("sum", "float32", 0),
        ("prod", "int32", 1),
        ("max", "float32", -np.inf),
        ("max", "int8", -128),
        ("min", "uint8", 255),
        ("min", "bool", True),
        ("any", "bool", False),
        ("log_sum_exp", "float16", -np.inf),
    ],
)
def test_an_empty_axis_gives_the_neutral_value(op, dtype, expected):
    (y,) = symshape.compile(program(f"reduce_{op}", f"{dtype}[N, C]", np.array([1])))(np.zeros((2, 0), dtype))
    assert (y.dtype, y.tolist()) == (dtype, [expected] * 2)


def test_an_integer_mean_is_exact_and_rounds_toward_zero():
    mean = symshape.compile(program("reduce_mean", "int64[N, 2]", np.array([1])))
    assert mean(np.array([[-3, 0], [2**60, 2**60 + 2]]))[0].tolist() == [-1, 2**60 + 1]


def test_log_sum_exp_does_not_overflow():
    (y,) = symshape.compile(program("reduce_log_sum_exp", "float32[N]"))(floats(1000, 1000, -np.inf))
    np.testing.assert_allclose(y, 1000 + np.log(2))


@pytest.mark.parametrize("op_type", ["ArgMax", "ArgMin"])
@pytest.mark.parametrize("attributes", [{"axis": 1}, {"axis": -1, "keepdims": 0, "select_last_index": 1}], ids=str)
def test_positions_of_extremes_need_an_element(op_type, attributes):
    assert_agrees_with_runtime(layer(op_type, "int32[2, C]", **attributes), tight=True)


@pytest.mark.parametrize("exclusive", [0, 1])
@pytest.mark.parametrize("reverse", [0, 1])
def test_running_totals_agree_with_their_folded_contents(exclusive, reverse):
    flags = {"exclusive": exclusive, "reverse": reverse}
    assert_agrees_with_runtime(layer("CumSum", "int32[N, C]", np.int64(-2), **flags))
    x = np.arange(1, 7).reshape(3, 2)
    for op in ("cumsum", "cumprod"):
        analysis = symshape.infer(program(op, x, np.int64(0), **flags))
        (computed,) = symshape.compile(program(op, "int64[3, 2]", np.int64(0), **flags))(x)
        assert list(analysis.type(analysis.outputs[0]).contents) == computed.ravel().tolist()


def test_logcumsumexp():
    x = np.random.default_rng(0).standard_normal((11, 2)) * 500
    x[:2, 0] = -np.inf
    (y,) = symshape.compile(program("logcumsumexp", "float64[N, C]"))(x)
    np.testing.assert_allclose(y, np.logaddexp.accumulate(x))


def result_type(body, inputs="%x: float32[N, M]"):
    analysis = symshape.infer(parse_program(f"sym.func @main({inputs}) {{\n{body}\nsym.return %y }}", "test.mlir"))
    return analysis.type("y"), [found.expr for found in analysis.constraints]


@pytest.mark.parametrize(
    ("op", "size"), [("sum", "M + N"), ("prod", "M*N"), ("max", "max(M, N)"), ("min", "min(M, N)")]
)
def test_sizes_flow_through_reductions(op, size):
    y, _ = result_type(f"%shape = sym.shape_of %x\n%y = sym.reduce_{op} %shape")
    assert [str(element) for element in y.contents] == [size]


@pytest.mark.parametrize("axes", [[0], [1], [0, 2], [-1, 0, 1]], ids=str)
@pytest.mark.parametrize("op", ["sum", "prod", "max", "min", "any", "all"])
def test_folded_contents_equal_numpy_s(op, axes):
    x = np.random.default_rng(0).integers(-2, 3, (2, 3, 2)).astype(bool if op in ("any", "all") else np.int64)
    analysis = symshape.infer(program(f"reduce_{op}", x, np.array(axes)))
    assert list(analysis.type(analysis.outputs[0]).contents) == getattr(np, op)(x, tuple(axes)).ravel().tolist()


def test_positions_counted_from_a_mask_of_ones_bound_the_length():
    body = """
        %shape = sym.shape_of %x
        %one = sym.sizes {value = 1}
        %mask = sym.full %shape, %one
        %positions = sym.cumsum %mask, %one {exclusive = true}
        %y = sym.gather %table, %positions
    """
    assert result_type(body, "%x: float32[1, S], %table: float32[512, 8]")[1] == ["S <= 512"]


def test_the_sum_of_a_range_has_a_closed_form():
    body = """
        %n = sym.element_count %x
        %zero = sym.sizes {value = 0}
        %two = sym.sizes {value = 2}
        %one = sym.sizes {value = 1}
        %range = sym.arange %zero, %n, %one
        %evens = sym.mul %range, %two
        %y = sym.reduce_sum %evens
    """
    (total,) = result_type(body, "%x: float32[N]")[0].contents
    assert [dims.evaluate(total, {dims.parse("N"): n}) for n in range(5)] == [0, 0, 2, 6, 12]


def test_axes_known_only_at_run_time_leave_the_rank_and_what_is_certain():
    assert summary(program("reduce_sum", "float32[N, N, N]", "int64[1]"))[0] == ["float32[N, N]"]
    assert summary(program("reduce_sum", "float32[*]"))[0] == ["float32[]"]
    assert summary(program("reduce_sum", "float32[1, N]", "int64[1]", keepdims=True))[0][0].startswith("float32[1, ")


def test_reductions_name_what_is_wrong():
    assert_rejected("axis 2 is out of range for rank 2", "reduce_sum", "float32[N, C]", np.array([2]))
    assert_rejected("must be an integer, not float32", "reduce_sum", "float32[N, C]", floats(0))
    assert_rejected("must be bool, not float32", "reduce_any", "float32[N, C]")
    assert_rejected("the axis cannot be empty", "argmax", "float32[0, C]")
    assert_rejected("the axis must have one element, not 2", "cumsum", "float32[N, C]", np.array([0, 1]))

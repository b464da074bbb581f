"""What is folded from inference must never give a wrong result."""

import numpy as np
import pytest

import symshape
from symshape.ir import REGISTRY, Context, Tensor
from tests.lowering.programs import compiled, floats, main_of


def test_shape_arithmetic_becomes_integer_expressions():
    flat = compiled(
        "%x: float32[N, M, 4]",
        "%s = sym.shape_of %x {end = 2}",
        "%rows = sym.reduce_prod %s {keepdims = true}",
        "%rest = sym.sizes {value = [-1]}",
        "%shape = sym.concat %rows, %rest",
        "%y = sym.reshape %x, %shape",
        "sym.return %y",
    )
    assert "y = x.reshape(M*N, 4)  # float32[M*N, 4]" in main_of(flat)
    assert "shape_of" not in flat.source
    assert flat(floats(2, 3, 4))[0].shape == (6, 4)


def test_dead_ops_are_dropped_but_their_demands_stand():
    first = compiled(
        "%x: float32[N], %y: float32[M]", "%dead = sym.kron %x, %y", "%z = sym.stack %x, %y", "sym.return %x"
    )
    assert "kron" not in first.source
    with pytest.raises(ValueError, match="required by stack"):
        first(floats(2), floats(3))


def test_identical_ops_are_computed_once_and_returned_apart():
    twice = compiled("%x: float32[N]", "%a = sym.exp %x", "%b = sym.exp %x", "sym.return %a, %b")
    assert main_of(twice).count("np.exp") == 1
    assert not np.shares_memory(*twice(floats(3)))


def test_a_size_that_a_later_op_fixes_is_checked_before_it_is_relied_on():
    count = compiled(
        "%x: float32[N], %y: int64[1, 3]",
        "%hits = sym.nonzero %x",
        "%before = sym.shape_of %hits",
        "%dead = sym.stack %hits, %y",
        "%after = sym.shape_of %hits",
        "sym.return %before, %after",
    )
    y = np.zeros((1, 3), np.int64)
    assert [size.tolist() for size in count(np.float32([1, 0, 1, 1]), y)] == [[1, 3], [1, 3]]
    with pytest.raises(ValueError, match=r"== 3 is required by stack 'dead'.* = 2"):
        count(np.float32([1, 0, 0, 1]), y)


def test_a_demand_on_data_is_checked():
    positive = compiled(
        "%x: float32[N]",
        "%zero = sym.constant {value = array(float32[], [0.0])}",
        "%ok = sym.greater %x, %zero",
        'sym.demand %ok {what = "x must be positive"}',
        "sym.return %x",
    )
    assert positive(np.float32([1]))[0].tolist() == [1]
    with pytest.raises(ValueError, match="x must be positive"):
        positive(np.float32([1, -1]))


def test_floats_made_from_sizes_are_rounded_as_floats():
    third = compiled(
        "%x: float32[N]",
        "%n = sym.element_count %x",
        '%size = sym.cast %n {to = "float32"}',
        "%three = sym.constant {value = array(float32[], [3.0])}",
        "%y = sym.div %size, %three",
        "sym.return %y",
    )
    assert third(floats(10))[0] == np.float32(10) / np.float32(3)


def test_values_of_unknown_rank_run():
    squeezed = compiled(
        "%x: float32[N, M]", "%y = sym.squeeze %x", "%z = sym.exp %y", "%s = sym.shape_of %z", "sym.return %z, %s"
    )
    for shape, expected in (((1, 3), [3]), ((1, 1), []), ((2, 3), [2, 3])):
        result, sizes = squeezed(floats(*shape))
        assert isinstance(result, np.ndarray)
        assert list(result.shape) == sizes.tolist() == expected


def test_check_shapes_catches_a_wrong_rule():
    @symshape.op
    def drop_first(cx: Context, x: Tensor) -> Tensor:
        return x.like()

    drop_first.kernel()(lambda x: x[1:])
    try:
        checked = compiled("%x: float32[N]", "%y = sym.drop_first %x", "sym.return %y", check_shapes=True)
    finally:
        del REGISTRY["drop_first"]
    with pytest.raises(AssertionError, match=r"inferred to give float32\[3\], but gave float32\[2\]"):
        checked(floats(3))


def test_check_shapes_runs_shape_arithmetic_and_compares_its_contents():
    checked = compiled(
        "%x: float32[N]", "%s = sym.shape_of %x", "%t = sym.add %s, %s", "sym.return %t", check_shapes=True
    )
    assert "t = add(s, s)" in checked.source
    assert "elements=(2*N,)" in checked.source
    assert checked(floats(3))[0].tolist() == [6]


def test_rounding_changes_a_shape_as_it_does_in_the_float_type():
    constants = {"zero": 0.0, "one": 1.0, "share": 0.7}
    ramp = compiled(
        "%x: float32[N]",
        *(f"%{name} = sym.constant {{value = array(float32[], [{value}])}}" for name, value in constants.items()),
        '%n = sym.element_count %x %size = sym.cast %n {to = "float32"} %part = sym.mul %size, %share',
        "%stop = sym.floor %part %ramp = sym.arange %zero, %stop, %one %s = sym.shape_of %ramp",
        "sym.return %ramp, %s",
    )
    assert [result.tolist() for result in ramp(floats(4))] == [[0, 1], [2]]
    assert ramp(floats(10))[1].tolist() == [7]  # exact arithmetic on the stored 0.7 would give 6


@pytest.mark.parametrize(("line", "is_checked"), [("%y = sym.neg %x", False), ("%y = sym.squeeze %x", True)])
def test_a_declared_type_is_checked_only_where_inference_lacks_it(line, is_checked):
    lines = line, 'sym.declared_as %y {dtype = "float32", rank = 2}', "sym.return %x"
    lowered = compiled("%x: float32[N, M]", *lines)
    assert ("y = " in main_of(lowered)) == ("declared_as" in lowered.source) == is_checked
    lowered(floats(2, 3))
    if is_checked:
        with pytest.raises(ValueError, match="not as its file declares"):
            lowered(floats(1, 3))


@pytest.mark.parametrize(
    ("formula", "expected"), [("broadcast(N, M)", [3, 3]), ("N // M", [3, 0]), ("N mod M", [0, 1])]
)
def test_a_formula_brings_the_functions_that_it_calls(formula, expected):
    size = compiled("%x: float32[N, M]", f"%s = sym.sizes {{value = dim({formula})}}", "sym.return %s")
    assert [size(floats(*shape))[0] for shape in ((3, 1), (1, 3))] == expected

import numpy as np
import pytest

import symshape
from tests.lowering.programs import compiled, floats, main_of

BMM = "%x: float32[B, M, K], %y: float32[B, K2, 4]", "%z = sym.bmm %x, %y", "sym.return %z"


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (floats(2, 3, 5, dtype=np.float64), floats(2, 5, 4), "input 'x' must have dtype float32, not float64"),
        (floats(3, 5), floats(2, 5, 4), r"input 'x' must have rank 3, but has shape \[3, 5\]"),
        (floats(2, 3, 5), floats(1, 5, 4), r"input 'y' must be float32\[B, K2, 4\]: expected the shape \[2, 5, 4\]"),
        (floats(2, 3, 5), floats(2, 6, 4), "K == K2 is required by bmm 'z' at test.mlir:2:.*but K = 5, K2 = 6"),
        (floats(0, 3, 5), floats(0, 6, 4), "K == K2 is required"),
    ],
)
def test_a_bad_argument_is_named(x, y, message):
    with pytest.raises(ValueError, match=message):
        compiled(*BMM)(x, y)


def test_python_lists_take_the_declared_dtype_if_their_kind_allows():
    assert compiled("%x: float32[N]", "sym.return %x")([1, 2.5])[0].dtype == np.float32
    with pytest.raises(ValueError, match="must have dtype int64"):
        compiled("%x: int64[N]", "sym.return %x")([1.5])


def test_assumptions_and_bindings_are_checked():
    with pytest.raises(ValueError, match="M % 2 == 0 is assumed"):
        compiled(*BMM, assume=["M % 2 == 0"])(floats(2, 3, 5), floats(2, 5, 4))
    with pytest.raises(ValueError, match=r"B == 8 is assumed.*B = 2"):
        compiled(*BMM, bind={"B": 8})(floats(2, 3, 5), floats(2, 5, 4))


def test_symbols_are_solved_from_formulas():
    sizes = compiled(
        "%mask: float32[past + seq], %x: float32[seq], %pairs: float32[2*N + 1]",
        "%s = sym.sizes {value = [dim(past), dim(N)]}",
        "sym.return %s",
    )
    assert sizes(floats(7), floats(3), floats(11))[0].tolist() == [4, 5]
    with pytest.raises(ValueError, match="input 'mask' must be"):
        sizes(floats(2), floats(3), floats(11))
    with pytest.raises(ValueError, match="input 'pairs' must be"):
        sizes(floats(7), floats(3), floats(10))


def test_a_sum_whose_terms_cannot_be_told_apart_still_serves():
    doubled = compiled(
        "%x: float32[a + b], %y: float32[a + b]",
        "%z = sym.concat %x, %y",
        "%s = sym.shape_of %z",
        "sym.return %s",
    )
    assert doubled(floats(3), floats(3))[0].tolist() == [6]
    assert "concat" not in main_of(doubled)
    with pytest.raises(ValueError, match="input 'y' must be"):
        doubled(floats(3), floats(4))


def test_a_divisor_of_zero_in_a_constraint_gives_the_message():
    reshaped = compiled(
        "%x: float32[N], %y: float32[M]",
        "%s = sym.sizes {value = [dim(M), -1]}",
        "%z = sym.reshape %x, %s",
        "sym.return %z",
    )
    assert reshaped(floats(6), floats(2))[0].shape == (2, 3)
    for rows in (0, 4):
        with pytest.raises(ValueError, match="required by reshape 'z'"):
            reshaped(floats(6), floats(rows))


def test_sequences_and_optionals_are_checked():
    joined = compiled("%xs: sequence(float32[?, 3], L)", "%y = sym.concat_from_sequence %xs", "sym.return %y")
    assert joined([floats(1, 3), floats(2, 3)])[0].shape == (3, 3)
    with pytest.raises(ValueError, match=r"but it is \[2, 4\]"):
        joined([floats(2, 4)])
    present = compiled("%x: optional(float32[N])", "%y = sym.optional_has_element %x", "sym.return %y")
    assert [present(x)[0].item() for x in (None, floats(2))] == [False, True]


def test_sparse_arguments_are_checked_and_unary_ops_map_their_values():
    negated = compiled("%x: float32[R, C] coo(2) coalesced", "%y = sym.neg %x", "sym.return %y")
    indices, values = np.array([[0, 1], [2, 0]]), floats(2)
    (result,) = negated((indices, values, (2, 3)))
    assert (result.indices.tolist(), result.values.tolist(), result.shape) == ([[0, 1], [2, 0]], [*-values], (2, 3))
    with pytest.raises(ValueError, match="input 'x': sparse index 2"):
        negated((indices, values, (2, 2)))
    with pytest.raises(ValueError, match="not sorted and distinct"):
        negated((indices[:, ::-1], values, (2, 3)))


@pytest.mark.parametrize("claim", ["hits <= 2", "hits == 2", "2*hits <= N"])
def test_an_assumption_on_data_is_checked_before_code_relies_on_it(claim):
    count = compiled("%x: float32[N]", "%i = sym.nonzero %x", "%s = sym.shape_of %i", "sym.return %s", assume=[claim])
    assert count(np.float32([1, 0, 1, 0]))[0].tolist() == [1, 2]
    with pytest.raises(ValueError, match=r"is assumed by the user, but .*hits = 3"):
        count(np.float32([1, 0, 1, 1]))


@pytest.mark.parametrize(
    ("dim", "bind", "possible", "impossible"),
    [
        ("2*a*b", {}, 6, 7),
        ("a + b + 3", {}, 3, 2),
        ("min(a, 4)", {}, 4, 5),
        ("a + b", {"a": 2, "b": 3}, 5, 7),
        ("a*b", {"a": 3}, 6, 7),
    ],
)
def test_a_size_that_its_formula_cannot_give_is_refused(dim, bind, possible, impossible):
    size = compiled(f"%x: float32[{dim}]", "%s = sym.shape_of %x", "sym.return %s", bind=bind)
    assert size(floats(possible))[0].tolist() == [possible]
    with pytest.raises(ValueError, match=r"must be|is assumed"):
        size(floats(impossible))


def test_an_assumption_that_no_shape_shows_is_refused():
    with pytest.raises(symshape.UnsupportedError, match="no input's shape shows whether a % 2 == 0"):
        compiled("%x: float32[a + b]", "sym.return %x", assume=["a % 2 == 0"])


def test_an_input_may_be_passed_by_any_name():
    assert compiled("%self: float32[N]", "sym.return %self")(self=floats(2))[0].shape == (2,)

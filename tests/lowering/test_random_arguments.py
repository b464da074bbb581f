import numpy as np
import pytest

import symshape
from symshape.errors import InputError, LimitError
from symshape.lowering import random_inputs
from tests.lowering.programs import program

GROUPS = "%x: float32[N, M]", "sym.assume(N mod 32 == 5)", "sym.assume(M == 2*N + 1)", "sym.return %x"


def arguments(*lines, seed=0, **sizes):
    return random_inputs(symshape.infer(program(*lines)), sizes, np.random.default_rng(seed))


def test_free_symbols_get_small_sizes_that_meet_the_constraints():
    assert arguments(*GROUPS)[0].shape == (5, 11)
    assert arguments(*GROUPS, M=75)[0].shape == (37, 75)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [({"N": 6}, "does not run at N=6: N % 32 == 5 is assumed"), ({"n": 5}, "did you mean 'N'"), ({"N": -1}, "be -1")],
)
def test_sizes_that_do_not_fit_are_explained(sizes, message):
    with pytest.raises(InputError, match=message):
        arguments(*GROUPS, **sizes)


def test_an_input_beyond_the_limit_is_refused():
    with pytest.raises(LimitError):
        arguments("%x: float32[N, N]", "sym.return %x", N=10**6)


@pytest.mark.parametrize("rows", [1, 4])
def test_integers_can_index(rows):
    lines = f"%table: float32[{rows}, 1], %at: int64[50]", "%y = sym.gather %table, %at", "sym.return %y"
    assert arguments(*lines)[1].max() == min(rows - 1, 1)


@pytest.mark.parametrize("layout", ["coo(2)", "coo(1) coalesced", "csr nnz(K)"])
@pytest.mark.parametrize("rows", [0, 1, 6])
def test_sparse_inputs_pass_the_entry_checks(layout, rows):
    lines = f"%x: float32[R, C] {layout}", "%y = sym.to_dense %x", "sym.return %y"
    (dense,) = symshape.compile(program(*lines))(*arguments(*lines, R=rows))
    assert len(dense) == rows
    assert dense.any() == (rows > 0)


def test_hundreds_of_symbols_need_no_search():
    inputs = ", ".join(f"%x{number}: float32[n{number}]" for number in range(300))
    made = arguments(inputs, "sym.assume(n7 mod 2 == 0)", "sym.return %x0", n0=9)
    assert [len(made[0]), len(made[7])] == [9, 2]

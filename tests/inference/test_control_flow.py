import numpy as np
import pytest

import symshape
from symshape import ops
from symshape.ir.syntax.program import parse_program


def analyse(function, assume=(), **inputs):
    found = symshape.infer(symshape.trace(function, **inputs), assume).to_dict()
    return [found["values"][name]["shape"] for name in found["outputs"]], found


def constraints(found):
    return [constraint["expr"] for constraint in found["constraints"]]


def grow_if_short(x):
    return ops.cond(x.size(0) > 3, lambda: x, lambda: ops.concat(x, x))


def test_a_condition_on_sizes_gives_a_conditional_dim():
    assert analyse(grow_if_short, x="float32[N]")[0] == [["N if N >= 4 else 2*N"]]


def test_a_decided_condition_picks_its_branch():
    assert analyse(grow_if_short, ["N <= 2"], x="float32[N]")[0] == [["2*N"]]


def test_a_condition_on_data_gives_a_bounded_symbol():
    shapes, found = analyse(lambda x, c: ops.cond(c, lambda: x, lambda: ops.concat(x, x)), x="float32[N]", c="bool[]")
    ((size,),) = shapes
    assert found["symbols"][size]["kind"] == "data"
    assert sorted(constraints(found)) == sorted([f"{size} <= 2*N", f"N <= {size}"])


def test_a_fact_inside_a_branch_stays_inside_it():
    def model(x, c):
        return (*ops.cond(c, lambda: x @ np.ones(3, "float32"), lambda: x @ np.ones(7, "float32")), ops.relu(x))

    shapes, found = analyse(model, x="float32[K]", c="bool[]")
    assert shapes == [[], ["K"]]
    assert constraints(found) == ["K == 3 or K == 7", "K == 3 or c == 0", "c >= 1 or K == 7"]


def test_a_branch_that_always_fails_is_ruled_out():
    shapes, found = analyse(lambda x: ops.cond(x.size(0) > 8, lambda: ops.bmm(x, x), lambda: x), x="float32[N]")
    assert (shapes, constraints(found)) == ([["N"]], ["N <= 8"])


def test_branches_of_different_ranks_leave_the_rank_open():
    shapes, found = analyse(lambda x, c: ops.cond(c, lambda: x, lambda: ops.stack(x)), x="float32[N]", c="bool[]")
    assert shapes == [None]
    assert "different ranks" in found["warnings"][0]


def test_a_dim_that_grows_by_a_step_gets_its_closed_form():
    def model(x, k):
        return ops.loop(lambda i, acc: (True, ops.concat(acc, x), x), x, limit=k.size(0))

    assert analyse(model, x="float32[N]", k="float32[K]")[0] == [["N*(K + 1)"], ["K", "N"]]


@pytest.mark.parametrize(("step", "trips"), [(1, "N"), (3, "(N + 2) // 3")])
def test_the_trip_count_comes_from_a_counter(step, trips):
    def model(x):
        return ops.loop(lambda _, i: (i + step < x.size(0), i + step, i), 0, condition=x.size(0) > 0)

    assert analyse(model, x="float32[N]")[0] == [[], [trips]]


def test_a_fixed_point_covers_zero_iterations():
    def model(x, y):
        return ops.loop(lambda i, acc: (True, y), x, limit=y.size(0))

    assert analyse(model, x="float32[N]", y="float32[M]")[0] == [["N if M == 0 else M"]]


def test_a_dim_with_no_closed_form_gets_a_symbol():
    shapes, found = analyse(
        lambda x: ops.loop(lambda i, acc: (True, ops.concat(acc, acc)), x, limit=x.size(0)), x="float32[N, 2]"
    )
    ((size, width),) = shapes
    assert width == 2 and found["symbols"][size]["kind"] == "unknown"


def test_what_each_iteration_demands_is_demanded_of_the_last():
    def model(x, k):
        return ops.loop(lambda i: (True, ops.gather(x, i)), limit=k.size(0))

    analysis = symshape.infer(symshape.trace(model, x="float32[N]", k="float32[K]"))
    assert analysis.prove("K <= N") is True


def test_each_call_binds_the_callees_symbols_anew():
    program = parse_program("""
        sym.func @twice(%v: float32[N, 2]) { %r = sym.concat %v, %v  sym.return %r }
        sym.func @main(%a: float32[A, N], %b: float32[3, 2]) {
          %p = sym.call @twice(%a)
          %q = sym.call @twice(%b)
          sym.return %p, %q
        }""")
    found = symshape.infer(program).to_dict()
    assert [found["values"][name]["shape"] for name in ("p", "q", "q/r")] == [["2*A", 2], [6, 2], [6, 2]]
    assert constraints(found) == ["N == 2"]


def test_recursion_is_refused():
    program = parse_program("sym.func @main(%x: float32[N]) { %y = sym.call @main(%x)  sym.return %y }")
    with pytest.raises(symshape.InputError, match="may not call itself: @main -> @main"):
        symshape.infer(program)


def test_a_carried_size_may_settle_after_the_first_iteration():
    program = parse_program("""
        sym.func @main(%x: float32[N], %y: float32[M], %steps: float32[T]) {
          %trips = sym.sizes {value = dim(T)}
          %go = sym.sizes {value = 1, dtype = "bool"}
          %sum = sym.loop %trips, %go, %x (%i, %before) { %after = sym.add %before, %y  sym.yield %go, %after }
          sym.return %sum
        }""")
    assert str(symshape.infer(program).type("sum")) == "float32[N if T == 0 else broadcast(M, N)]"

import numpy as np
import pytest

import symshape
from tests.lowering.programs import assert_same, compiled, floats, main_of, on_every_target, program, run

TRUE = '%true = sym.sizes {value = 1, dtype = "bool"}'


def branch_on(condition, inputs="%x: float32[N]"):
    return program(
        inputs,
        condition,
        "%y = sym.if %c { %a = sym.neg %x sym.yield %a } else { %b = sym.concat %x, %x sym.yield %b }",
        "%s = sym.shape_of %y",
        "sym.return %y, %s",
    )


@on_every_target
def test_a_branch_on_sizes(target):
    source = branch_on('%c = sym.sizes {value = dim(N > 2), dtype = "bool"}')
    assert_same(run(target, source, floats(3)), [-floats(3), np.array([3])])
    assert_same(run(target, source, floats(2)), [np.tile(floats(2), 2), np.array([4])])


@on_every_target
def test_a_branch_on_data(target):
    source = branch_on("", "%x: float32[N], %c: bool[]")
    assert_same(run(target, source, floats(3), np.array(True)), [-floats(3), np.array([3])])
    assert_same(run(target, source, floats(3), np.array(False)), [np.tile(floats(3), 2), np.array([6])])


def test_a_decided_branch_leaves_only_the_side_that_is_taken():
    decided = symshape.compile(branch_on('%c = sym.sizes {value = dim(N > 2), dtype = "bool"}'), assume=["N >= 5"])
    assert "if " not in main_of(decided)
    assert "concat" not in main_of(decided)
    with pytest.raises(ValueError, match="N >= 5"):
        decided(floats(2))


def test_a_demand_in_a_branch_counts_only_there():
    guarded = compiled(
        "%x: float32[N], %y: float32[M], %c: bool[]",
        "%s = sym.if %c { %z = sym.stack %x, %y %t = sym.shape_of %z sym.yield %t }",
        "else { %u = sym.sizes {value = [0, 0]} sym.yield %u }",
        "sym.return %s",
    )
    assert guarded(floats(2), floats(3), False)[0].tolist() == [0, 0]
    with pytest.raises(ValueError, match="required by stack"):
        guarded(floats(2), floats(3), True)


def test_a_side_that_can_never_run_fails_when_it_is_taken():
    guarded = compiled(
        "%x: float32[2], %y: float32[3], %c: bool[]",
        "%r = sym.if %c { %z = sym.add %x, %y sym.yield %z } else { sym.yield %x }",
        "sym.return %r",
    )
    assert_same(guarded(floats(2), floats(3), False), [floats(2)])
    with pytest.raises(ValueError, match="the sizes 2 and 3 must broadcast"):
        guarded(floats(2), floats(3), True)


@on_every_target
@pytest.mark.parametrize("trips", [0, 1, 3])
@pytest.mark.parametrize("check_shapes", [False, True])
def test_a_loop_carries_swaps_grows_and_stacks(target, trips, check_shapes):
    source = program(
        "%x: float32[N], %limit: int64[]",
        TRUE,
        "%start = sym.exp %x",
        "%a, %b, %long, %all, %sizes = sym.loop %limit, %true, %start, %x, %x (%i, %p, %q, %grown) {",
        "  %twice = sym.add %p, %p",
        "  %longer = sym.concat %grown, %x",
        "  %size = sym.element_count %longer",
        "  sym.yield %true, %q, %twice, %longer, %twice, %size",
        "}",
        "%later = sym.neg %start",
        "sym.return %a, %b, %long, %all, %sizes, %later",
    )
    x = floats(2)
    a, b, items = np.exp(x), x, []
    for _ in range(trips):
        a, b = b, a + a
        items.append(b)
    expected = [a, b, np.tile(x, trips + 1), np.float32(items).reshape(trips, 2), 4 + 2 * np.arange(trips), -np.exp(x)]
    assert_same(run(target, source, x, np.array(trips), check_shapes=check_shapes), expected)


def test_a_loop_stops_when_its_data_says_so():
    doubling = compiled(
        "%x: float32[]",
        TRUE,
        "%limit = sym.sizes {value = 9223372036854775807}",
        "%most = sym.constant {value = array(float32[], [10.0])}",
        "%y, %numbers = sym.loop %limit, %true, %x (%i, %now) {",
        "  %next = sym.add %now, %now",
        "  %go = sym.less %next, %most",
        "  sym.yield %go, %next, %i",
        "}",
        "%trips = sym.shape_of %numbers",
        "sym.return %y, %numbers, %trips",
    )
    assert [result.tolist() for result in doubling(np.float32(1))] == [16, [0, 1, 2, 3], [4]]


def test_each_call_has_its_own_sizes_and_demands():
    halves = compiled(
        "%x: float32[N], %y: float32[M]",
        "%hits = sym.nonzero %y",
        "%flat = sym.flatten %hits",
        "%b = sym.call @half(%flat)",
        "%a = sym.call @half(%x)",
        "sym.return %a, %b",
        more="sym.func @half(%v: unknown[K]) { %p, %q = sym.split %v {parts = 2} %s = sym.shape_of %p sym.return %s }",
    )
    assert [size.tolist() for size in halves(floats(6), np.float32([1, 0, 1]))] == [[3], [1]]
    with pytest.raises(ValueError, match="% 2 == 0 is required by split"):
        halves(floats(6), np.float32([1, 1, 1]))

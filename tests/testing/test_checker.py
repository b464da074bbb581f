import numpy as np
import pytest
import sympy

import symshape
from symshape import InputError, Tensor, UnsupportedError, ops
from symshape.ir import REGISTRY
from symshape.testing import check_rule


@pytest.fixture
def declare():
    def declare(rule, kernel):
        declared = symshape.op(name="under_test")(rule)
        if kernel:
            declared.kernel()(kernel)
        return declared

    yield declare
    REGISTRY.pop("under_test", None)


def positives(cx, x):
    return Tensor(x.dtype, [cx.fresh("kept", at_most=x.count)])


@pytest.mark.parametrize(
    ("rule", "kernel", "message"),
    [
        (lambda cx, x: Tensor(x.dtype, [x.count // 2]), lambda x: x[::2], r"float32\[N // 2\], at N=1: .*but gave"),
        (lambda cx, x: Tensor(x.dtype, [1]), lambda x: x[:1], "at N=0"),
        (lambda cx, x: x.like(), lambda x: x > 0, "but gave bool"),
        (lambda cx, x: Tensor("int64", [], [x.count]), lambda x: np.asarray(x.size + 1), r"\[0\], but gave \[1\]"),
        (lambda cx, x: Tensor(x.dtype, [], [0.5]), lambda x: np.zeros((), x.dtype), "0.0 where the rule says 0.5"),
        (lambda cx, x: Tensor(x.dtype, []), lambda x: np.asarray(x.max()), "at N=0: the rule's demands are met, but"),
        (positives, lambda x: np.append(x, x), "but the kernel gives N=1, kept=2"),
        (lambda cx, x: Tensor(x.dtype, [cx.fresh(at_least=x.count)]), lambda x: x[x != 0], "the rule says that"),
        (lambda cx, x: cx.fail("never"), lambda x: x, "accepts these operands at no size"),
    ],
)  # fmt: skip
def test_each_kind_of_disagreement_is_found(declare, rule, kernel, message):
    with pytest.raises(AssertionError, match=message):
        check_rule(declare(rule, kernel), "float32[N]")


def test_sizes_vary_and_meet_the_demands(declare):
    seen = []

    def rule(cx, x):
        cx.require(x.shape[0] >= x.shape[1])
        cx.equal(x.shape[0] % 3, 0)
        return x.like()

    check_rule(declare(rule, lambda x: seen.append(x.shape) or x), "float32[N, M]")
    assert all(n % 3 == 0 and n >= m for n, m in seen)
    assert seen[0] == (0, 0)
    assert len(set(seen)) > 8
    assert 1 in {m for _, m in seen}


def test_a_right_rule_passes_with_every_kind_of_operand(declare):
    assert check_rule(declare(positives, lambda x: x[x > 0]), "float32[N, 2*M]") is None
    assert check_rule(ops.slice, "float32[N, M]", [1], ["K"], None, np.array([2])) is None
    assert check_rule("concat", "int32[N, 2]", "int32[M, 2]", axis=0, trials=4) is None


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda cx, x: x.shape, r"must return a Tensor\(dtype, shape\)"),
        (lambda cx, x: Tensor("float", x.shape), "gives the dtype 'float'; did you mean 'float"),
        (lambda cx, x: Tensor(x.dtype, [x.count / 2]), "gives the size .*/2"),
        (lambda cx, x: Tensor(x.dtype, ["M"]), "gives the size 'M'"),
    ],
)
def test_a_slip_in_a_rule_is_named(declare, rule, message):
    with pytest.raises(InputError, match=f"under_test: its rule {message}"):
        check_rule(declare(rule, None), "float32[N]")


def test_a_rule_that_compares_forms_gets_a_hint(declare):
    with pytest.raises(AssertionError, match=r"use cx\.equal"):
        check_rule(declare(lambda cx, x: cx.require(x.count % 2 == 0) or x.like(), None), "float32[N]")


def test_a_rule_may_use_numpys_and_sympys_own_terms(declare):
    def rule(cx, x):
        return Tensor(np.float32, [sympy.ceiling(x.count / 2), np.int64(1)])

    assert check_rule(declare(rule, lambda x: x[::2, None]), "float32[N]") is None


def test_misuse_is_named(declare):
    with pytest.raises(InputError, match="did you mean 'concat'"):
        check_rule("concatt", "float32[N]")
    with pytest.raises(InputError, match="no attribute 'axes'"):
        check_rule("concat", "float32[N]", axes=0)
    with pytest.raises(UnsupportedError, match="under_test"):
        check_rule(declare(positives, None), "float32[N]")

"""`assert_shapes`, the `shape_snapshot` fixture, and what the plugin costs a run that does not use it."""

import subprocess
import sys

import pytest

import symshape
from symshape import InputError, ops
from symshape.testing.pytest_plugin import ShapeGainWarning, ShapeSnapshot


def product():
    return symshape.trace(lambda x, w: {"y": ops.bmm(x, w)}, x="float32[B, M, K]", w="float32[B, K2, N]")


def positions():
    return symshape.trace(lambda x: {"y": ops.nonzero(x)}, x="float32[N]")


@pytest.mark.parametrize("y", ["B, M, N", "[B, M // 2 + (M + 1) // 2, _]", "float32[B, M, N]", ["B", "M", "N"]])
def test_shapes_are_asserted_by_meaning(assert_shapes, y):
    assert_shapes(product(), y=y, w="B, K, N")


def test_a_test_names_a_data_dependent_size_itself(assert_shapes):
    assert_shapes(positions(), y="1, found")
    with pytest.raises(AssertionError, match="at N=2"):
        assert_shapes(positions(), y="1, N")


@pytest.mark.parametrize(
    ("y", "problem"),
    [
        ("B, min(M, 512), N", "dim 1 is M, not min(M, 512): at M=513 it is 513, not 512"),
        ("B, M", "its rank differs"),
        ("bool[B, M, N]", "its dtype differs"),
    ],
)
def test_a_failure_says_what_differs(assert_shapes, y, problem):
    with pytest.raises(AssertionError) as failure:
        assert_shapes(product(), y=y)
    first, second = str(failure.value).splitlines()
    assert first.startswith("y is float32[B, M, N], expected ") and second == f"  {problem}"


def test_a_misspelt_name_is_no_pass(assert_shapes):
    with pytest.raises(InputError, match="did you mean 'y'"):
        assert_shapes(product(), yy="B, M, N")
    with pytest.raises(InputError, match="no symbol 'Q'"):
        assert_shapes(product(), y="B, Q, N")


def test_a_snapshot_fails_on_a_regression_and_warns_of_a_gain(tmp_path):
    def check(update=False, **options):
        ShapeSnapshot(tmp_path / "shapes", "test", update=update)(product(), **options)

    with pytest.raises(AssertionError, match=r"(?s)no snapshot.*--update-shapes"):
        check()
    check(update=True, assume="M <= 512")
    check(assume=["M < 513"])
    with pytest.raises(AssertionError, match="runs at M=257 in the snapshot"):
        check(assume="M <= 256")
    with pytest.warns(ShapeGainWarning, match="now runs at M=513"):
        check()


def test_each_snapshot_has_a_file_of_its_own(tmp_path):
    tests = ["t[a/b]", "t[a_b]", "t[a b]", "t[A_B]", "t[../..]", f"t[{'x' * 300}1]", f"t[{'x' * 300}2]"]
    analysis = symshape.infer(product())
    for test in tests:
        snapshot = ShapeSnapshot(tmp_path, test, update=True)
        for name in (None, None, "other"):
            snapshot(analysis, name)
    assert len({path.name.lower() for path in tmp_path.iterdir()}) == 3 * len(tests)


def test_the_plugin_loads_nothing_until_it_is_used():
    code = "import sys, symshape.testing.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "symshape.testing.pytest_plugin" in loaded
    assert {"numpy", "onnx", "sympy", "xdsl", "symshape.dims"}.isdisjoint(loaded)


def test_an_assertion_must_name_a_value(assert_shapes):
    with pytest.raises(symshape.InputError, match="nothing to assert"):
        assert_shapes(product())

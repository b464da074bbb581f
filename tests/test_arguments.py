"""The entry points take their arguments in the natural spellings, and name those that they cannot take."""

import pytest
import sympy

import symshape

PROGRAM = symshape.trace(lambda x: {"y": -x}, x="float32[N, 3]")


@pytest.mark.parametrize("shape", ["B, 4", "[B, 4]", "(B, 4)", "(B), (4)", "B, 4,", ["B", 4]])
def test_a_shape_has_several_spellings(shape):
    assert str(symshape.infer(PROGRAM, inputs={"x": shape}).type("y")) == "float32[B, 4]"


@pytest.mark.parametrize(("assume", "proved"), [(None, None), ("N > 2", True), (sympy.Symbol("N") > 2, True)])
def test_one_assumption_or_none_needs_no_list(assume, proved):
    assert symshape.infer(PROGRAM, assume).prove("N > 1") is proved


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (PROGRAM, {"bind": "N=2"}, "bind must be a dict"),
        (PROGRAM, {"bind": {3: 2}}, "bind must be a dict with names as keys"),
        (PROGRAM, {"inputs": ["x"]}, "inputs must be a dict"),
        (PROGRAM, {"inputs": {"x": 3}}, "a shape is text"),
        (lambda x: x, {}, "make a program of it with symshape.trace"),
        ("sym.func @main() { sym.return }", {}, "not its text"),
        (__file__, {}, "is a Python script"),
    ],
)
def test_a_wrong_argument_is_named(source, options, message):
    with pytest.raises(symshape.InputError, match=message):
        symshape.infer(source, **options)

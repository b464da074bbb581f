import onnx.parser
import pytest

import symshape
from tests.rules.single_op import assert_same, floats, inferred

HEADER = '<ir_version: 10, opset_import: ["": 21]>'


def test_a_missing_input_takes_the_other_branch():
    model = onnx.parser.parse_model(f"""{HEADER} main (optional(float[N]) given, float[N] x) => (float[?] out) {{
        there = OptionalHasElement(given)
        out = If(there) <
            then_branch = yes () => (float[?] a) {{ a = OptionalGetElement(given) }},
            else_branch = no () => (float[?] b) {{ b = Neg(x) }}>
    }}""")
    assert str(symshape.infer(model).type("out")) == "float32[N]"
    run, x = symshape.compile(model), floats(3)
    assert_same(run(None, x)[0], -x)
    assert_same(run(x, x)[0], x)


def test_an_empty_optional_cannot_be_read():
    model = onnx.parser.parse_model(f"""{HEADER} main () => (float[2] out) {{
        nothing = Optional <type = float[2]> ()
        out = OptionalGetElement(nothing)
    }}""")
    with pytest.raises(symshape.ShapeError, match="must hold a value"):
        symshape.infer(model)


def test_an_empty_optional_is_none_at_run_time():
    model = onnx.parser.parse_model(f"""{HEADER} main () => (optional(float[2]) out) {{
        out = Optional <type = float[2]> ()
    }}""")
    assert symshape.compile(model)() == (None,)


def test_a_plain_value_is_always_there():
    assert inferred("optional_has_element", "float32[N]").contents == ["1"]
    assert inferred("optional_has_element", "optional(float32[N])").contents == ["in0_is_given >= 1"]
    assert inferred("optional_get_element", "sequence(float32[N])").type == "sequence(float32[N])"


def test_reading_an_input_that_may_be_missing_is_reported():
    model = onnx.parser.parse_model(f"""{HEADER} main (optional(float[N]) given) => (float[?] out) {{
        out = OptionalGetElement(given)
    }}""")
    analysis = symshape.infer(model)
    assert [found.source for found in (*analysis.constraints, *analysis.unchecked)] == ["OptionalGetElement 'out'"]

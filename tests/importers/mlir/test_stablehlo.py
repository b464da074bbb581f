"""Programs that JAX exported give JAX's shapes and results, and every translator has one."""

from pathlib import Path

import pytest

import symshape
from symshape.importers.mlir.node import TRANSLATORS
from tests.importers.harness import check, exercised, recorded_case
from tests.importers.recordings import read_recordings

RECORDINGS = read_recordings(Path(__file__).with_name("stablehlo.tar.xz"))
EXAMPLE = Path(__file__).parents[3] / "examples/jax_export.mlir"


@pytest.fixture
def analysis_of(tmp_path):
    return lambda name: symshape.infer(RECORDINGS[name].unpack(tmp_path))


def inputs_of(analysis):
    return {name: str(declared) for name, declared in analysis.input_types.items()}


def outputs_of(analysis):
    return [str(analysis.type(name)) for name in analysis.outputs]


def demands_of(analysis):
    return {str(fact.condition) for fact in analysis.reduced_facts if fact.kind == "required"}


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_shape_is_resolved_and_every_result_is_xlas(name, tmp_path):
    check(recorded_case(RECORDINGS[name], tmp_path))


def test_every_translator_has_a_case(tmp_path):
    cases = (recorded_case(recording, tmp_path) for recording in RECORDINGS.values())
    missing = set(TRANSLATORS.built_in()) - exercised(TRANSLATORS, cases)
    names = sorted(key.op_type for key in missing if key.op_type.startswith(("stablehlo.", "chlo.", "sdy.")))
    assert names == ["stablehlo.uniform_dequantize", "stablehlo.uniform_quantize"]  # XLA runs no quantised types


def test_the_signature_comes_back_with_its_names_and_constraints(analysis_of):
    analysis = analysis_of("signature")
    assert inputs_of(analysis) == {"tokens": "float32[b, 4*d]", "table": "float32[n + 1]", "scales": "float32[b]"}
    assert demands_of(analysis) == {"b >= 1", "d >= 1", "n >= 3"}


def test_a_symbol_is_solved_from_another(analysis_of):
    assert inputs_of(analysis_of("solved_in_turn")) == {"arg0": "float32[b + d, 2*d + 1]", "arg1": "float32[b*d]"}


def test_the_platform_is_an_input(analysis_of):
    assert inputs_of(analysis_of("two_platforms")) == {"_platform_index": "int32[]", "x": "float32[n]"}


def test_floor_division_leaves_no_trace_of_its_expansion(analysis_of):
    assert outputs_of(analysis_of("floor_division")) == [
        "float32[(n + 3) // 4]",
        "float32[4*((n + 3) // 4)]",
        "float32[n]",
    ]


def test_a_slice_from_a_start_in_the_data_has_its_length(analysis_of):
    assert outputs_of(analysis_of("slices"))[0] == "float32[b, n]"


def test_the_example():
    assert outputs_of(symshape.infer(EXAMPLE)) == ["float32[steps, 4, d]", "float32[(steps + 1) // 2, 4*d]"]


def test_a_function_is_known_by_its_body_and_not_by_its_name(tmp_path):
    path = tmp_path / "rounded_up.mlir"
    head, name, body = EXAMPLE.read_text().partition("private @floor_divide")
    path.write_text(head + name + body.replace("stablehlo.subtract", "stablehlo.add"))
    assert "4*d" not in inputs_of(symshape.infer(path))["tokens"]


def test_without_its_assertions_an_export_does_not_say_that_a_size_divides(tmp_path):
    path = tmp_path / "unchecked.mlir"
    path.write_text("\n".join(line for line in EXAMPLE.read_text().splitlines() if "@shape_assertion" not in line))
    assert inputs_of(symshape.infer(path)) == {"tokens": "float32[steps, tokens_1]"}


def test_a_counter_that_its_loop_bounds_needs_no_assumption(tmp_path):
    path = tmp_path / "counted.mlir"
    path.write_text("""func.func @main(%x: tensor<?xf32>) -> tensor<i32> {
      %zero = stablehlo.constant dense<0> : tensor<i32>
      %one = stablehlo.constant dense<1> : tensor<i32>
      %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
      %count = stablehlo.while(%i = %zero) : tensor<i32>
      cond {
        %more = stablehlo.compare LT, %i, %n, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      } do {
        %next = stablehlo.add %i, %one : tensor<i32>
        stablehlo.return %next : tensor<i32>
      }
      return %count : tensor<i32>
    }""")
    assert [str(fact.condition) for fact in symshape.infer(path).reduced_facts] == ["x_0 <= 2147483647"]
    path.write_text(path.read_text().replace("compare LT", "compare LE"))  # which the largest size never ends
    assert "iteration <= 2147483646" in [str(fact.condition) for fact in symshape.infer(path).reduced_facts]

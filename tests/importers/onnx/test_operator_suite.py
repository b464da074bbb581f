"""The operator tests that ship with `onnx` give its shapes and results."""

import symshape
from tests.importers.harness import check_results, check_shapes
from tests.importers.onnx.operator_cases import operator_cases

UNRESOLVED = {"test_gathernd_example_int32", "test_gathernd_example_float32"}
"""A symbol stands for the length of their index tuples, and so the rank of the result is open."""
WITHOUT_KERNEL = (
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True",
    "test_dequantizepacked",
    "test_image_decoder",
    "test_training_dropout",
)


def test_every_case_is_resolved_and_none_is_wrong():
    wrong = {}
    for name, case in operator_cases().items():
        if name in UNRESOLVED:
            assert symshape.infer(case.source).shape(case.source.graph.output[0].name) is None
            continue
        try:
            analysis = check_shapes(case)
            if not name.startswith(WITHOUT_KERNEL):
                check_results(case, analysis)
        except (AssertionError, KeyError, ValueError, symshape.SymshapeError) as error:
            wrong[name] = repr(error)
    assert wrong == {}

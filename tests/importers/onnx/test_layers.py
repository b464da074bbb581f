"""Ops of other domains and old opsets: onnxruntime's shapes and results where it runs, and a constraint where not."""

import pytest

import symshape
from symshape.dims import evaluate
from tests.importers.harness import check
from tests.importers.onnx import classical_cases, microsoft_cases
from tests.importers.onnx.layer_cases import try_on_grid


@pytest.mark.parametrize(
    "given", [*microsoft_cases.LAYERS, *classical_cases.LAYERS], ids=lambda given: given.model.graph.name
)
def test_shapes_results_and_demands_are_onnxruntimes(given):
    case, refused = try_on_grid(given)
    assert case.runs
    check(case)
    facts = symshape.infer(given.model).reduced_facts
    assert [sizes for sizes in refused if all(evaluate(fact.condition, sizes) for fact in facts)] == []

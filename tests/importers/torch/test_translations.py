"""Programs that PyTorch exported give PyTorch's shapes and results, and every translator has one."""

import json

import numpy as np
import pytest

import symshape
import symshape.importers.torch  # declares the translators
from symshape.dims import evaluate
from symshape.importers.torch.node import TRANSLATORS
from tests.importers.harness import Case, assert_all_exercised, check, recorded_case
from tests.importers.torch.saved import RECORDINGS, with_node

TESTED_APART = {"cached", "cached.core", "squeezes", "structured", "write_of_unknown_reach", "write_to_a_diagonal"}
X = {"as_tensor": {"name": "inputs_0"}}
NEVER_EXPORTED = {
    "torch.ops.aten.sym_stride.int": ("int", {"self": X, "dim": {"as_int": 0}}, 10),
    "torch.ops.aten.sym_storage_offset.default": ("int", {"self": X}, 0),
    "torch.ops.aten.sym_is_contiguous.default": ("bool", {"self": X}, True),
    "torch.ops.aten.sym_numel.default": ("int", {"self": X}, 30),
    "_operator.pos": ("int", {"a": {"as_int": -2}}, -2),
    "torch.sym_int": ("int", {"a": {"as_float": -2.5}}, -2),
}
"""A file may hold these, though tracing in PyTorch 2.13 folds them away. Each has what it gives for a 3 x 10 input."""
RANGE_CHECKS = ["torch.ops.aten.sym_constrain_range.default", "torch.ops.aten.sym_constrain_range_for_size.default"]


@pytest.mark.parametrize("name", sorted(RECORDINGS.keys() - TESTED_APART))
def test_every_shape_is_resolved_and_every_result_is_pytorchs(name, tmp_path):
    check(recorded_case(RECORDINGS[name], tmp_path))


@pytest.mark.parametrize("name", [name for name, recording in RECORDINGS.items() if "sweep.json" in recording.files])
def test_without_guards_the_constraints_say_at_which_small_sizes_the_graph_runs(name, tmp_path):
    analysis = symshape.infer(RECORDINGS[name].unpack(tmp_path), ignore_guards=True)
    for inputs, outputs in json.loads(RECORDINGS[name].files["sweep.json"]):
        sizes = {}
        for declared, shape in zip(analysis.input_types.values(), inputs, strict=True):
            sizes |= zip(declared.dims, shape, strict=True)
        is_admitted = all(evaluate(fact.condition, sizes) for fact in analysis.reduced_facts)
        if outputs is None:
            assert not is_admitted or analysis.unchecked, inputs
        else:
            assert is_admitted, inputs
            assert [[evaluate(dim, sizes) for dim in analysis.type(y).dims] for y in analysis.outputs] == outputs


@pytest.mark.parametrize("target", NEVER_EXPORTED)
def test_an_op_that_tracing_folds_away(target, tmp_path):
    kind, arguments, expected = NEVER_EXPORTED[target]
    lowered = symshape.compile(with_node(tmp_path, "narrowed", target, kind, **arguments))
    assert lowered(np.ones((3, 10), np.float32))[-1] == expected


def with_range_check(folder, target):
    size = {"as_sym_int": {"as_name": "_local_scalar_dense"}}
    return with_node(folder, "constrained", target, None, size=size, max={"as_int": 3})


@pytest.mark.parametrize("target", RANGE_CHECKS)
def test_a_range_check_is_a_constraint(target, tmp_path):
    assert symshape.infer(with_range_check(tmp_path, target)).prove("inputs_1 <= 3")


def test_every_translator_has_a_case(tmp_path):
    def cases():
        yield from (recorded_case(recording, tmp_path) for recording in RECORDINGS.values())
        yield from (Case(with_range_check(tmp_path, target), []) for target in RANGE_CHECKS)
        for target, (kind, arguments, _) in NEVER_EXPORTED.items():
            yield Case(with_node(tmp_path, "narrowed", target, kind, **arguments), [])

    assert_all_exercised(TRANSLATORS, cases(), {})

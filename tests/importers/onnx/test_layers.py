"""Ops of other domains and old opsets: onnxruntime's shapes and results where it runs, and a constraint where not."""

import itertools

import numpy as np
import onnx
import pytest
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

import symshape
from symshape.cli import main
from symshape.dims import evaluate, show
from symshape.lowering import random_inputs
from tests.importers.harness import check
from tests.importers.onnx import attention_cases, classical_cases, device_cases, microsoft_cases, quantized_cases
from tests.importers.onnx.layer_cases import ms, try_on_grid
from tests.importers.onnx.models import RUNTIME_ERRORS, facts_hold, session


@pytest.mark.parametrize(
    "given",
    [*microsoft_cases.LAYERS, *attention_cases.LAYERS, *quantized_cases.LAYERS, *classical_cases.LAYERS],
    ids=lambda given: given.model.graph.name,
)
def test_shapes_results_and_demands_are_onnxruntimes(given):
    case, refused = try_on_grid(given)
    assert case.runs
    check(case)
    analysis = symshape.infer(given.model)
    assert list(analysis.outputs) == [value.name for value in given.model.graph.output]
    facts = analysis.reduced_facts
    assert [sizes for sizes in refused if all(evaluate(fact.condition, sizes) for fact in facts)] == []


@pytest.mark.parametrize(
    ("given", "expected"), device_cases.SHAPES, ids=[given.model.graph.name for given, _ in device_cases.SHAPES]
)
def test_ops_for_devices_have_their_schemas_shapes_and_are_refused_by_name(given, expected):
    analysis = symshape.infer(given.model)
    assert [", ".join(map(show, analysis.shape(name))) for name in analysis.outputs] == expected
    with pytest.raises(symshape.UnsupportedError, match=r"com\.microsoft"):
        symshape.compile(analysis)


def is_known_to_the_tool(given):
    return given.model.graph.name in SymbolicShapeInference(2**31 - 1, False, False, 0).dispatcher_


@pytest.mark.parametrize(
    "given",
    [given for given, _ in device_cases.SHAPES if is_known_to_the_tool(given)],
    ids=lambda given: given.model.graph.name,
)
def test_ops_for_devices_agree_with_onnxruntimes_shape_inference(given):
    theirs = SymbolicShapeInference.infer_shapes(given.model).graph.output[0].type.tensor_type.shape.dim
    ours = symshape.infer(given.model).shape("out0")
    for their_dim, our_dim in zip(theirs, ours, strict=True):
        their_size = their_dim.dim_param.replace("token_count", "tokens") or str(their_dim.dim_value)
        assert their_size == show(our_dim)


def parse(graph):
    opsets = '"": 21, "com.microsoft": 1, "ai.onnx.ml": 1'
    return onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{opsets}]> {graph}")


DECODER = """
    g (float[B, S, 64] x, int64[B, T] mask, float[B, 1, P, 16] past, float[4, 8] table) => (float[] y)
    <int64[1] axes = {1}, int64 one = {1}> {
        counts = ReduceSum (mask, axes) wide_lasts = Sub (counts, one) lasts = Cast <to = 6> (wide_lasts)
        shape = Shape (mask) wide_total = Gather (shape, one) total = Cast <to = 6> (wide_total)
        y, keys, values = com.microsoft.GroupQueryAttention <num_heads = 2, kv_num_heads = 1, do_rotary = 1>
            (x, "", "", past, past, lasts, total, table, table) }
"""


def test_a_decoders_constraints_are_exactly_the_sizes_that_run():
    analysis = symshape.infer(parse(DECODER))
    runtime = session(parse(DECODER))
    for batch, steps, total, past in itertools.product((1, 2), range(4), range(6), range(6)):
        feeds = {
            "x": np.ones((batch, steps, 64), np.float32),
            "mask": np.ones((batch, total), np.int64),
            "past": np.ones((batch, 1, past, 16), np.float32),
            "table": np.ones((4, 8), np.float32),
        }
        try:
            runs = bool(runtime.run(None, feeds))
        except RUNTIME_ERRORS:
            runs = False
        sizes = {"B": batch, "S": steps, "T": total, "P": past}
        assert facts_hold(analysis, sizes, "required") == runs, sizes


WITH_LENGTHS_AS_INPUTS = ms(
    "GroupQueryAttention",
    *("float32[B, S, 64]", None, None, *["float32[B, 1, P, 16]"] * 2, "int32[B]", "int32[]"),
    num_heads=2,
    kv_num_heads=1,
    outputs=3,
).model


@pytest.mark.parametrize("model", [parse(DECODER), WITH_LENGTHS_AS_INPUTS], ids=["mask", "lengths"])
@pytest.mark.parametrize("sizes", [{}, {"S": 1, "P": 2}, {"S": 3, "P": 1}, {"S": 2, "P": 0}, {"B": 2, "P": 4}], ids=str)
def test_a_decoder_runs_on_random_inputs(model, sizes):
    analysis = symshape.infer(model)
    arguments = random_inputs(analysis, sizes, np.random.default_rng(0))
    expected, *_ = session(model).run(None, dict(zip(analysis.inputs, arguments, strict=True)))
    np.testing.assert_allclose(symshape.compile(analysis)(*arguments)[0], expected, atol=1e-4)


MAPS = """
    g (map(int64, float) counts, map(int64, float) weights, float[N, C] scores) => (a, b, c, d) {
        a = ai.onnx.ml.DictVectorizer <int64_vocabulary = [3, 4, 5]> (counts)
        b = ai.onnx.ml.CastMap <cast_to = "TO_INT64"> (weights)
        c = ai.onnx.ml.CastMap <map_form = "SPARSE", max_map = 6> (weights)
        d = ai.onnx.ml.ZipMap <classlabels_strings = ["x", "y"]> (scores) }
"""


def test_maps():
    analysis = symshape.infer(parse(MAPS))
    types = [str(analysis.type(name)) for name in analysis.outputs]
    assert types == ["float32[1, 3]", "int64[1, entries]", "float32[1, 6]", "opaque(maps[N, 2])"]
    assert [constraint.expr for constraint in analysis.constraints] == ["C == 2"]
    feeds = {"counts": {4: 1.0}, "weights": {1: 1.0, 4: 2.0}, "scores": np.ones((3, 2), np.float32)}
    *arrays, maps = session(parse(MAPS)).run(None, feeds)
    assert [f"{x.dtype}{list(x.shape)}" for x in arrays] == [text.replace("entries", "2") for text in types[:3]]
    assert [len(row) for row in maps] == [2, 2, 2]


@pytest.mark.parametrize(("shape", "labels"), [([3, 2], 'strings = ["x", "y"]'), ([2], "int64s = [7, 5]")])
def test_scores_become_maps(shape, labels, tmp_path):
    model = parse(f"g (float{shape} x) => (y) {{ y = ai.onnx.ml.ZipMap <classlabels_{labels}> (x) }}")
    x = np.random.default_rng(0).random(shape, np.float32)
    (expected,) = session(model).run(None, {"x": x})
    assert symshape.compile(model)(x) == (expected,)

    onnx.save(model, tmp_path / "m.onnx")
    np.savez(tmp_path / "in.npz", x=x)
    assert main(["run", str(tmp_path / "m.onnx"), str(tmp_path / "in.npz"), "-o", str(tmp_path / "out.npz")]) == 0
    saved = np.load(tmp_path / "out.npz")
    assert [dict(zip(saved["y.keys"], row, strict=True)) for row in saved["y.values"]] == expected

"""What of onnxruntime's attention ops a grid of sizes cannot show. `test_layers.py` runs the grids."""

import numpy as np
import onnxruntime
import pytest
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state

import symshape
from symshape.ir.declaration import SKIPPED
from symshape.ir.literals import Literal
from symshape.lowering import random_inputs
from tests.importers.harness import Case, Run, check, check_shapes
from tests.importers.onnx import attention_cases
from tests.importers.onnx.attention_cases import HASHING, N_GRAMS, SHARED, SLIDING, SPARSE, TABLES, cached, none
from tests.importers.onnx.layer_cases import codes, ms, try_on_grid
from tests.importers.onnx.microsoft_cases import HEADS, PAST, PROJECTION, SCALE, X, f, i, u
from tests.importers.onnx.models import RUNTIME_ERRORS, feeds_for, session


def run_in_place(feeds):
    runtime = session(SPARSE.model)
    binding = runtime.io_binding()
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(x.copy()) for name, x in feeds.items()}
    for name, value in values.items():
        binding.bind_ortvalue_input(name, value)
    binding.bind_output("out0")
    binding.bind_ortvalue_output("out1", values["in3"])
    binding.bind_ortvalue_output("out2", values["in4"])
    runtime.run_with_iobinding(binding)
    return binding.copy_outputs_to_cpu()


def with_lengths(feeds, lengths):
    return feeds | {"in7": np.array(max(lengths), np.int32), "in8": np.int32(lengths)}


@pytest.mark.parametrize(("steps", "lengths"), [(1, [1]), (7, [7, 7]), (1, [8, 8]), (1, [8, 5]), (3, [5, 8])], ids=str)
def test_sparse_attention(steps, lengths):
    """In a batch onnxruntime gets the shorter items wrong, so each is run by itself."""
    feeds = feeds_for(SPARSE.model, {"B": len(lengths), "S": steps})
    items = []
    for index, length in enumerate(lengths):
        item = {name: x[index : index + 1] if x.ndim > 2 else x for name, x in feeds.items()}
        items.append(run_in_place(with_lengths(item, [length])))
    expected = [np.concatenate(parts) for parts in zip(*items, strict=True)]
    check(Case(SPARSE.model, [Run(list(with_lengths(feeds, lengths).values()), expected)]))


@pytest.mark.parametrize("steps", [1, 8])
def test_sparse_attention_runs_on_random_inputs(steps):
    analysis = symshape.infer(SPARSE.model)
    arguments = random_inputs(analysis, {"B": 1, "S": steps}, np.random.default_rng(0))
    check(Case(SPARSE.model, [Run(arguments, run_in_place(dict(zip(analysis.inputs, arguments, strict=True))))]))


def test_sparse_attentions_layouts_limit_its_length():
    analysis = symshape.infer(SPARSE.model)
    assert analysis.prove("S <= 8")
    assert not analysis.prove("S <= 7")


@pytest.mark.parametrize("attributes", [{}, SLIDING], ids=["whole", "sliding"])
@pytest.mark.parametrize("counts", [(3, 3), (2, 0), (1, 3)], ids=str)
def test_padded_queries(attributes, counts):
    """Only the rows that are no padding are specified."""
    room = 2 if attributes else 8
    lasts = [4, 2]
    given = cached(f(f"2, 1, {room}, 16"), lasts, 7, *TABLES, *none(7), np.int32(counts), do_rotary=1, **attributes)
    feeds = feeds_for(given.model, {"S": 3})
    expected = session(given.model).run(None, feeds)
    results = symshape.compile(symshape.infer(given.model), check_shapes=True)(*feeds.values())
    for item, (count, last) in enumerate(zip(counts, lasts, strict=True)):
        for result, wanted, rows in zip(results, expected, (count, last + 1, last + 1), strict=True):
            np.testing.assert_allclose(result[item, ..., :rows, :], wanted[item, ..., :rows, :], atol=1e-4)


@pytest.mark.parametrize(
    "given",
    [
        ms("RotaryEmbedding", f("1, 2, D"), "int64[1, 2]", *[f("3, W")] * 2, **HEADS).at(1, 2, 6),
        ms("RotaryEmbedding", X, "int64[B, S]", *[f("3, 1")] * 2, **HEADS, rotary_embedding_dim=3),
    ],
    ids=["head", "rotated"],
)
def test_an_odd_number_of_features_may_be_rotated(given):
    """onnxruntime leaves the odd one unwritten."""
    case, _ = try_on_grid(given)
    assert case.runs
    check(case._replace(random=True))


def test_attention_with_narrower_values_has_a_present():
    """onnxruntime would write the keys past its end, so only an empty batch is run."""
    given = ms("Attention", X, f("8, 22"), **HEADS, qkv_hidden_sizes=[8, 8, 6], outputs=2)
    check_shapes(try_on_grid(given.at(0))[0])
    with pytest.raises(symshape.UnsupportedError, match="differ from the keys in width"):
        symshape.compile(symshape.infer(given.model))


def test_attention_on_a_shared_buffer_is_attention_on_the_part_in_use():
    """onnxruntime has this only for GPUs."""
    shared = ms(
        "Attention", X, *PROJECTION, None, f("2, B, 2, 5, 4"), None, np.int32([2]), **HEADS, **SHARED, outputs=2
    )
    growing = ms("Attention", X, *PROJECTION, None, f("2, B, 2, 2, 4"), **HEADS, outputs=2)
    feeds = feeds_for(shared.model, {"B": 2, "S": 2})
    y, present = session(growing.model).run(None, feeds | {"in4": feeds["in4"][:, :, :, :2]})
    present = np.concatenate([present, feeds["in4"][:, :, :, 4:]], axis=3)
    check(Case(shared.model, [Run(list(feeds.values()), [y, present])]))


REFUSED = {
    "both a past and": ms("Attention", X, *PROJECTION, None, f("2, B, 2, 0, 4"), f("1, 1, S, S"), **HEADS, outputs=2),
    "rank 4 cannot be": ms("Attention", X, *PROJECTION, i("B, 1, S, S"), **HEADS, unidirectional=1),
    "scalar or a vector": ms("QAttention", u("B, S, 8"), codes(8, 24), f("24"), SCALE, f("1, 24"), **HEADS),
    "needs a length": ms("QAttention", u("B, S, 8"), codes(8, 24), f("24"), SCALE, SCALE, *none(3), f("2, B, 2, 1, 4"),
                         **HEADS, **SHARED, outputs=2),
    "ranks": ms("MultiHeadAttention", X, X, f("B, 2, S, 4"), **HEADS),
    "mask must have rank 2": ms("DecoderMaskedMultiHeadAttention", X, *PAST, i("B"), **HEADS),
    "rank 4, not 3": ms("MRotaryEmbedding", X, "int64[3, B, S]", *[f("3, 4")] * 2, mrope_section=[2, 1, 1]),
    "must be vectors": cached(None, [0], [[1]]),
    "along one axis": ms("GroupQueryAttention", f("4, 1, 32"), *none(4), np.zeros((2, 2), np.int32), np.int32(1),
                         num_heads=2, kv_num_heads=1),
    "only causal": cached(None, [0], 1, causal=0, local_window_size=2),
    "must hold the window": cached(None, [0], 1, **SLIDING),
    "cut the tokens": ms("VarlenNGramHashMapping", i("3"), *HASHING, np.int32([0, 0, 3]), **N_GRAMS),
}  # fmt: skip


@pytest.mark.parametrize("message", REFUSED)
def test_what_onnxruntime_refuses_at_any_size_is_an_error(message):
    model = REFUSED[message].model
    with pytest.raises((*RUNTIME_ERRORS, onnxruntime_pybind11_state.NotImplemented)):
        session(model).run(None, feeds_for(model, dict.fromkeys("BSP", 1)))
    with pytest.raises(symshape.SymshapeError, match=message):
        symshape.infer(model)


def decoder(*more, **attributes):
    operands = f("B, S, 64"), None, None, *[f("B, 1, P, 16")] * 2, i("B"), i(), *more
    return ms("GroupQueryAttention", *operands, num_heads=2, kv_num_heads=1, outputs=3, **attributes)


WITH_LENGTHS = {
    "sliding": decoder(**SLIDING),
    "padded": decoder(*none(9), i("B")),
    "shared": ms("MultiHeadAttention", X, X, X, *none(3), *PAST, i("1"), **HEADS, outputs=3),
    "convolution": ms("VarlenCausalConvWithState", f("T, 2"), f("2, 1, 3"), i("B + 1"), None, f("B, 2, 2"), outputs=2),
    "n-grams": ms("VarlenNGramHashMapping", i("T"), *HASHING, i("B + 1"), **N_GRAMS),
    "delta": ms("GatedDeltaNet", *[f("T, 1, 4")] * 3, i("B + 1"), update_rule="linear"),
}


@pytest.mark.parametrize("name", WITH_LENGTHS)
def test_random_inputs_have_lengths_and_offsets_that_run(name):
    model = WITH_LENGTHS[name].model
    analysis = symshape.infer(model)
    assert not analysis.unchecked
    arguments = random_inputs(analysis, {}, np.random.default_rng(0))
    expected = session(model).run(None, dict(zip(analysis.inputs, arguments, strict=True)))
    np.testing.assert_allclose(symshape.compile(analysis)(*arguments)[0], expected[0], atol=1e-4)


@pytest.mark.parametrize("given", attention_cases.FOR_DEVICES, ids=lambda given: given.model.graph.name)
def test_ops_for_devices_have_the_shapes_that_onnxruntime_infers(given):
    """It drops an op of which only the shapes are read, so it needs no kernel."""
    analysis = symshape.infer(given.model)
    shapes = [helper.make_node("Shape", [name], [f"{name}_shape"]) for name in analysis.outputs]
    outputs = [helper.make_empty_tensor_value_info(node.output[0]) for node in shapes]
    source = given.model.graph
    graph = helper.make_graph([*source.node, *shapes], "shapes", source.input, outputs, source.initializer)
    model = helper.make_model(graph, opset_imports=given.model.opset_import, ir_version=10)
    expected = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds_for(model, {}))
    assert [analysis.shape(name) for name in analysis.outputs] == [tuple(shape) for shape in expected]
    with pytest.raises(symshape.UnsupportedError, match=r"com\.microsoft"):
        symshape.compile(analysis)


def test_an_indexers_cache_and_buffer_limit_its_sizes():
    analysis = symshape.infer(attention_cases.compressing("W", "S", np.int32([4])).model)
    assert analysis.prove("W <= 5")
    assert analysis.prove("S <= 5")
    assert not analysis.prove("S <= 4")


def test_the_op_rotates_by_any_tables_and_takes_a_window_of_0_for_none():
    """Stored programs say neither `rotate` nor `onnxruntime`."""
    model = decoder(*TABLES, do_rotary=1).model
    analysis = symshape.infer(model)
    arguments = random_inputs(analysis, {"B": 1, "S": 3}, np.random.default_rng(0))
    expected = session(model).run(None, dict(zip(analysis.inputs, arguments, strict=True)))
    (op,) = (op for op in analysis.program.walk() if op.name == "sym.cached_attention")
    op.properties = {name: op.properties[name] for name in ("heads", "key_heads", SKIPPED)} | {"window": Literal(0)}
    np.testing.assert_allclose(symshape.compile(analysis.program)(*arguments)[0], expected[0], atol=1e-4)

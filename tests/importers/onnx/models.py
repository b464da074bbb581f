"""Making small ONNX models, and holding what is inferred against onnxruntime."""

import itertools

import numpy as np
import onnx
import onnxruntime

import symshape
from symshape.dims import Symbol, evaluate, symbols_of
from symshape.ir import Tensor

RUNTIME_ERRORS = tuple(
    getattr(onnxruntime.capi.onnxruntime_pybind11_state, name)
    for name in ("Fail", "InvalidArgument", "RuntimeException")
)


def parse(graph, opset=21, functions=""):
    """Read a graph in ONNX's text syntax. The domain `my` is for functions and for ops that nobody knows."""
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}, "my": 1]> {graph} {functions}')


def shapes(source, **options):
    return {name: value["shape"] for name, value in symshape.infer(source, **options).to_dict()["values"].items()}


def constraints(source):
    return [constraint.expr for constraint in symshape.infer(source).constraints]


def session(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
    return onnxruntime.InferenceSession(source, options)


def session_with_every_value(model):
    model = onnx.ModelProto.FromString(model.SerializeToString())
    del model.graph.output[:], model.graph.value_info[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for node in model.graph.node for name in node.output)
    return session(model)


def feeds_for(model, sizes):
    random, feeds = np.random.default_rng(0), {}
    for value in model.graph.input:
        shape = [sizes.get(dim.dim_param, dim.dim_value) for dim in value.type.tensor_type.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        feeds[value.name] = np.asarray(random.standard_normal(shape)).astype(dtype)
    return feeds


def facts_hold(analysis, sizes, kind):
    known = {Symbol(name): size for name, size in sizes.items()}
    conditions = [fact.condition for fact in analysis.reduced_facts if fact.kind == kind]
    return all(evaluate(fact, known) for fact in conditions if known.keys() >= set(symbols_of([fact])))


def assert_shapes_match(analysis, arrays, sizes):
    """Every dim must be a formula of the sizes, or of data symbols that have one value throughout."""
    known = {Symbol(name): size for name, size in sizes.items()}
    for name, array in arrays.items():
        found = analysis.type(name)
        assert isinstance(found, Tensor), name
        assert found.dtype == ("object" if array.dtype.kind in "SU" else array.dtype.name), name
        assert found.dims is not None, name
        for dim, size in zip(found.dims, array.shape, strict=True):
            if isinstance(dim, Symbol) and analysis.symbols[dim].kind == "data":
                known.setdefault(dim, size)
            assert evaluate(dim, known) == size, f"{name} is {found}, but has the shape {array.shape} at {sizes}"


def assert_agrees_with_runtime(model, *runs):
    """At each of these sizes the model must run, the constraints must admit it, and every shape must be right."""
    analysis, runtime = symshape.infer(model), session_with_every_value(model)
    names = [output.name for output in runtime.get_outputs()]
    for sizes in runs:
        arrays = runtime.run(None, feeds_for(model, sizes))
        assert facts_hold(analysis, sizes, "required"), sizes
        assert_shapes_match(analysis, dict(zip(names, arrays, strict=True)), sizes)


def grid(**choices):
    """Return every combination of these sizes."""
    return [dict(zip(choices, point, strict=True)) for point in itertools.product(*choices.values())]


def outputs_at(runtime, model, sizes):
    """Return onnxruntime's outputs, or None if it fails. A size that is named like an input is that input's value."""
    feeds = feeds_for(model, sizes)
    for name in feeds.keys() & sizes.keys():
        feeds[name] = np.full_like(feeds[name], sizes[name])
    try:
        return runtime.run(None, feeds)
    except RUNTIME_ERRORS:
        return None


def assert_exact(model, points, **options):
    """The report must admit just those of the points that run, and give the outputs' shapes there. Return it."""
    analysis = symshape.infer(model, **options)
    runtime = session(model)
    assert analysis.unchecked == []
    for sizes in points:
        outputs = outputs_at(runtime, model, sizes)
        is_admitted = facts_hold(analysis, sizes, "required") and facts_hold(analysis, sizes, "assumed")
        assert is_admitted == (outputs is not None), sizes
        if is_admitted:
            assert_shapes_match(analysis, dict(zip(analysis.outputs, outputs, strict=True)), sizes)
    return analysis

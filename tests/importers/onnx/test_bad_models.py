import contextlib
import random
from pathlib import Path

import onnx
import pytest

import symshape
from symshape.importers.onnx.serialization import parse_binary
from tests.importers.onnx.models import parse, shapes

FUNCTION = '<domain: "my", opset_import: ["": 21, "my": 1]> {} (a) => (b) {{ {} }}'
CALL = "g (float[N] x) => (float[] y) { y = my.F0(x) }"


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("a = Relu(y) y = Add(x, a)", "cycle"),
        ("y = Relu(y)", "cycle"),
        ("y = Add(x, ghost)", "Add 'y': nothing defines the value 'ghost'"),
        ("a = Relu(x)", "nothing defines the output 'y'"),
        ("y = Relu(x) y = Neg(x)", "'y' is defined twice"),
        ("x = Relu(x) y = Neg(x)", "'x' is defined twice"),
        ("y = Cast(x)", "Cast 'y': the attribute 'to' is missing"),
        ("y = Cast<to=99>(x)", "99 is not one of ONNX's element types"),
        ('y = Concat<axis="last">(x, x)', "'axis' must be of type int"),
        ("y = Add(x)", "needs its operand 'y'"),
        ("y, z = Relu(x)", "has no output 1"),
        ("y = Constant()", "has no value"),
        ('y = Loop("", "", x) <body = b (int64 i) => (float[] x, float[] x) {}>', "takes 1 inputs, but must take 3"),
    ],
)
def test_a_malformed_graph_is_refused_with_the_cause(nodes, message):
    with pytest.raises(symshape.InputError, match=message):
        symshape.infer(parse(f"g (float[N] x) => (float[] y) {{ {nodes} }}"))


def test_a_recursive_function_is_refused():
    functions = FUNCTION.format("F0", "b = my.F1(a)") + FUNCTION.format("F1", "b = my.F0(a)")
    with pytest.raises(symshape.InputError, match="calls itself"):
        symshape.infer(parse(CALL, functions=functions))


@pytest.mark.parametrize(
    ("depth", "body", "message"), [(30, "c = my.F{0}(a) b = my.F{0}(c)", "ops at most"), (500, "b = my.F{}(a)", "deep")]
)
def test_functions_cannot_expand_without_bound(depth, body, message):
    functions = "".join(FUNCTION.format(f"F{level}", body.format(level + 1)) for level in range(depth))
    with pytest.raises(symshape.LimitError, match=message):
        symshape.infer(parse(CALL, functions=functions))


def test_a_huge_constant_of_shape_is_never_built():
    model = parse("g () => (float[] y) <int64[2] s = {1000000, 1000000}> { y = ConstantOfShape(s) }")
    assert shapes(model)["y"] == [10**6, 10**6]


@pytest.mark.parametrize("data", [b"", b"\x08\x0a", b"\x08\x0a\x3a\xff"])
def test_bytes_that_hold_no_graph_are_refused(data):
    with pytest.raises(symshape.InputError, match="not an ONNX model"):
        parse_binary(data, Path("a.onnx"))


def varied_model():
    graph = """g (float[N, 2, H] x, float[2, 2, 3] w, seq(float[3]) xs) => (float[N, 2, K] y, int64[3, hits] found)
        <int64[1] one = {1}, int64[2] wide = {0, -1}, float[3] scales = {1, 1, 2}, float[N, 2, H] c> {
        c = Conv<pads=[1, 1], strides=[1]>(x, w) r = Resize<mode="linear">(c, "", scales) found = NonZero(r)
        flat = Reshape(r, wide) a, b = Split<axis=1, num_outputs=2>(flat) s = Shape<start=2>(x) cut = Slice(a, one, s)
        n = Size(x) k = Constant<value=int64 {2}>() big = Greater(n, k) t = my.F0(cut) u = my.Secret(b, xs)
        e = Einsum<equation="ij,kj->ik">(a, b) half = Cast<to=10>(e) m = ReduceMean<keepdims=0>(half, one)
        y = If(big) <then_branch = p () => (float[] v) { v = MaxPool<kernel_shape=[2]>(r) },
                     else_branch = q () => (float[] v) { v = Transpose<perm=[0, 1, 2]>(r) }>
        grown = Loop(k, big, a) <body = l (int64 i, bool go, float[] old) => (bool go, float[] new) {
            new = Concat<axis=1>(old, b) }>
        rows = Scan(x) <num_scan_inputs=1, body = z (float[] row) => (float[] o) { o = Softmax<axis=0>(row) }> }"""
    return parse(graph, functions=FUNCTION.format("F0", "b = Flatten<axis: int = @axis>(a)"))


def messages_in(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for inner in value if field.is_repeated else [value]:
                yield from messages_in(inner)


def mutate_a_field(model, choose):
    message = choose(list(messages_in(model)))
    field, value = choose(message.ListFields() or [(None, None)])
    if field is None or field.message_type is not None or field.enum_type is not None or choose([0, 0, 0, 1]):
        if field is not None:
            message.ClearField(field.name)
        return
    nodes = model.graph.node
    words = ["", "x", "N + 1", *(node.op_type for node in nodes), *(name for node in nodes for name in node.output)]
    sample = value[0] if field.is_repeated else value
    options = {str: words, bytes: [b"", b"\xff" * 8], float: [0.0, -1.0, float("nan"), float("inf")]}
    new = choose(options.get(type(sample), [0, 1, -1, 2, 7, -9, 2**31 - 1]))
    if field.is_repeated:
        value[choose(range(len(value)))] = new
    else:
        setattr(message, field.name, new)


def mutated_bytes(original, seed):
    chance = random.Random(seed)
    if seed % 2:
        data = bytearray(original)
        data[chance.randrange(len(data))] = chance.randrange(256)
        return bytes(data)
    model = onnx.ModelProto.FromString(original)
    for _ in range(chance.randint(1, 3)):
        mutate_a_field(model, chance.choice)
    return model.SerializeToString()


def test_a_mutated_model_gives_a_result_or_one_of_our_errors():
    original, results = varied_model().SerializeToString(), 0
    for seed in range(300):
        with contextlib.suppress(symshape.SymshapeError):
            report = symshape.infer(parse_binary(mutated_bytes(original, seed), Path("a.onnx"))).to_dict()
            assert all(isinstance(name, str) for name in report["values"])
            results += 1
    assert 30 < results < 270

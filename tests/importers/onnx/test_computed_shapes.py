import pytest

from tests.importers.onnx.models import assert_agrees_with_runtime, constraints, parse, shapes

GRAPH = """g (float[N, M] x) => (float[] y)
    <int64 zero = {{0}}, int64 one = {{1}}, int64[1] last = {{-1}}, int64[1] far = {{99}}, int64[1, 1] second = {{1}},
     int64 low_bits = {{3}}, int64 high_bits = {{-4}}, uint64 two = {{2}}> {{
    s = Shape(x) n = Gather(s, zero) end = Add(n, one) steps = Range(zero, end, one) {} y = ConstantOfShape(p) }}"""


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("p = Gather(steps, last)", ["N"]),
        ("e = Add(end, far) p = Slice(steps, last, e)", ["N"]),
        ("p = GatherND(s, second)", ["M"]),
        ("p = BitwiseAnd(s, low_bits)", ["N % 4", "M % 4"]),
        ("p = BitwiseAnd(high_bits, s)", ["4*(N // 4)", "4*(M // 4)"]),
        ('u = Cast<to=13>(s) v = BitShift<direction="RIGHT">(u, two) p = Cast<to=7>(v)', ["N // 4", "M // 4"]),
        ('u = Cast<to=13>(s) v = BitShift<direction="LEFT">(u, two) p = Cast<to=7>(v)', ["4*N", "4*M"]),
    ],
)
def test_sizes_are_followed_through(nodes, expected):
    model = parse(GRAPH.format(nodes))
    assert shapes(model)["y"] == expected
    assert_agrees_with_runtime(model, {"N": 0, "M": 1}, {"N": 7, "M": 13})


def test_demands_that_are_too_long_to_reason_with_are_still_reported():
    names = [f"x{i}" for i in range(150)]
    inputs = ", ".join(f"float[n{name}] {name}" for name in names)
    model = parse(f"g ({inputs}) => (float[] y) {{ y = Sum({', '.join(names)}) }}")
    assert len(constraints(model)) == len(names) - 1
    assert_agrees_with_runtime(model, {f"n{name}": 1 for name in names} | {"nx140": 5})

import numpy as np
import onnx.parser
import pytest

import symshape
from tests.importers.onnx.models import assert_agrees_with_runtime, facts_hold, parse
from tests.rules.single_op import assert_model_agrees, fixed, floats, inferred, runtime

HEADER = '<ir_version: 10, opset_import: ["": 21]> main (float[N, 3] x, float[M, 3] y) => (float[?, ?] out)'
CONSTANTS = "<int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64 last = {-1}, int64[1] axes = {0}>"


def appending(start, item):
    """A loop that appends an item to `start`, once for each row of `x`."""
    return f"""
        start = {start}
        shape = Shape(x)
        rows = Gather(shape, zero)
        all = Loop(rows, , start) <body = step (int64 i, bool go, seq(float[?, ?]) before) => (bool on, after) {{
            on = Identity(go)
            {item}
            after = SequenceInsert(before, item)
        }}>
        out = ConcatFromSequence <axis = 0> (all)"""


GROWING = "stop = Unsqueeze(i, axes) item = Slice(x, axes, stop)"
MAPPED = """
    pair = SequenceConstruct(x, x)
    others = SequenceConstruct(y, y)
    all = SequenceMap(pair, y, others) <body = each (float[?, 3] a, float[?, 3] b, float[?, 3] c) => (float[?, 3] d) {
        d = Concat <axis = 0> (a, b, c)
    }>
    out = ConcatFromSequence <axis = 0> (all)"""
PROGRAMS = {
    "2*M*N": appending("SequenceEmpty()", "item = Concat <axis = 0> (y, y)"),
    "N*(M + 1)": appending("SequenceConstruct(x)", "item = Identity(y)"),
    "4*M + 2*N": MAPPED,
    "min(N, 2)": "parts = SplitToSequence(x, two) out = SequenceAt(parts, zero)",
    "N": "parts = SplitToSequence(x, two) out = ConcatFromSequence <axis = 0> (parts)",
    "3": "rows = SplitToSequence <keepdims = 0> (x) out = ConcatFromSequence <axis = 1, new_axis = 1> (rows)",
    "M": """a = SequenceConstruct(x, x) b = SequenceInsert(a, y, last)
            c = SequenceErase(b, zero) out = SequenceAt(c, zero)""",
    "M + 1": "a = SplitToSequence(x) b = SequenceAt(a, last) out = Concat <axis = 0> (b, y)",
}


def test_a_sum_without_a_closed_form_is_unknown_and_not_data():
    model = onnx.parser.parse_model(f"{HEADER} {CONSTANTS} {{ {appending('SequenceEmpty()', GROWING)} }}")
    analysis = symshape.infer(model)
    assert analysis.symbols[analysis.shape("out")[0]].kind == "unknown"


@pytest.mark.parametrize("rows", PROGRAMS)
def test_sequences_keep_their_closed_forms(rows):
    model = onnx.parser.parse_model(f"{HEADER} {CONSTANTS} {{ {PROGRAMS[rows]} }}")
    assert str(symshape.infer(model).type("out").shape[0]) == rows
    for n, m in [(1, 0), (2, 1), (5, 3)]:
        feeds = {"x": floats(n, 3), "y": floats(m, 3, seed=1)}
        assert_model_agrees(model, feeds, runtime(model).run(None, feeds))


@pytest.mark.parametrize(
    ("op", "operands", "expected"),
    [
        ("sequence_at", ("sequence(float32[?, 3], L)", "int64[]"), "float32[item_size, 3]"),
        ("sequence_at", ("sequence(float32[*])", fixed(0)), "float32[*]"),
        ("concat_from_sequence", ("sequence(float32[2, 3], L)",), "float32[2*L, 3]"),
        ("concat_from_sequence", ("sequence(float32[2, ?])",), "float32[joined, item_size]"),
        ("sequence_insert", ("sequence(float32[2, 3], L)", "float32[N, 3]"), "sequence(float32[?, 3], L + 1)"),
        ("sequence_insert", ("sequence(float32[2, 3])", "float32[N]"), "sequence(float32[*])"),
        ("split_to_sequence", ("float32[4*N]", fixed(2)), "sequence(float32[2], 2*N)"),
        ("split_to_sequence", ("float32[N]", "int64[]"), "sequence(float32[?], split_to_sequence_size)"),
        ("split_to_sequence", ("float32[N]", "int64[K]"), "sequence(float32[?], K)"),
        ("split_to_sequence", ("float32[N]", ["N - 1", 1]), "sequence(float32[?], 2)"),
    ],
)
def test_items_that_may_differ_are_not_guessed(op, operands, expected):
    assert inferred(op, *operands).type == expected


@pytest.mark.parametrize(
    ("op", "operands", "message"),
    [
        ("sequence_of", ("float32[1]", "int8[1]"), "float32 and int8"),
        ("sequence_at", ("sequence(float32[1], 2)", fixed(2)), "position 2 must lie in a sequence of 2"),
        ("sequence_at", ("float32[1]", fixed(0)), "does not take a float32"),
        ("sequence_erase", ("sequence(float32[1], 0)",), "cannot be empty"),
        ("split_to_sequence", ("float32[5]", fixed([2, 2])), "4 and 5 must be equal"),
        ("split_to_sequence", ("float32[5]", fixed(0)), "at least 1"),
    ],
)
def test_bad_use_is_explained(op, operands, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands)


def test_a_position_that_is_read_at_run_time_is_checked_then():
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 21]>
        main (float[N] x, int64 at) => (seq(float[N]) out) {
            one = SequenceConstruct(x)
            out = SequenceInsert(one, x, at)
        }
    """)
    run = symshape.compile(model)
    assert len(run(floats(2), np.array(-1))[0]) == 2
    with pytest.raises(IndexError, match="position 2 does not lie"):
        run(floats(2), np.array(2))


@pytest.mark.parametrize("joining", ["axis=0, new_axis=1", "axis=1"])
def test_joining_chunks_demands_that_they_are_even(joining):
    model = parse(f"""g (float[N, 2] x) => (float[] y) <int64 three = {{3}}> {{
        chunks = SplitToSequence(x, three)  y = ConcatFromSequence<{joining}>(chunks) }}""")
    analysis = symshape.infer(model)
    assert [size for size in range(10) if facts_hold(analysis, {"N": size}, "required")] == [1, 2, 3, 6, 9]
    for size in (2, 3, 9):
        feeds = {"x": floats(size, 2)}
        assert_model_agrees(model, feeds, runtime(model).run(None, feeds))


def test_sections_whose_sizes_are_tiled_and_joined():
    model = parse("""g (float[N] x) => (float[] a, float[] b, float[] c) <int64[1] three = {3}, int64[1] one = {1}> {
        n = Shape(x)  short = Div(n, three)  long = Add(short, one)  longs = Mod(n, three)  shorts = Sub(three, longs)
        first = Tile(long, longs)  last = Tile(short, shorts)  sizes = Concat<axis=0>(first, last)
        a, b, c = Split(x, sizes) }""")
    assert_agrees_with_runtime(model, *({"N": size} for size in range(7)))

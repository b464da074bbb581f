import numpy as np
import pytest
from numpy.testing import assert_array_equal
from xdsl.context import Context

import symshape
from symshape import InputError, UnsupportedError, ops
from symshape.ir.provenance import describe
from symshape.ir.syntax.program import parse_program, print_program
from symshape.passes import LegalizePass
from symshape.passes.legalize import REWRITES, legalize

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
BITWISE = [f"bitwise_{word}" for word in ("not", "and", "or", "xor")]
CALLS = """
sym.func @main(%x: int32[N], %y: OTHER[2]) {
  %a = sym.call @flip(%x)
  %b = sym.call @flip(%y)
  sym.return %a, %b
}
sym.func @flip(%v) {
  %flipped = sym.bitwise_not %v
  sym.return %flipped
}
"""


def names_in(program):
    return {op.name.removeprefix("sym.") for op in program.walk()}


def samples(dtype):
    if dtype == "bool":
        return np.array([False, True])
    info = np.iinfo(dtype)
    return np.array([info.min, info.min + 1, 0, 1, 5, info.max - 1, info.max], dtype)


def all_four(dtype):
    return symshape.trace(lambda x, y: (~x, x & y, x | y, x ^ y), x=f"{dtype}[N, 1]", y=f"{dtype}[M]")


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_bitwise_ops_equal_numpys_before_and_after(dtype):
    program, x, y = all_four(dtype), samples(dtype)[:, None], samples(dtype)
    runs, before = [symshape.compile(program)], symshape.infer(program).to_dict()
    leftovers = legalize(program, BITWISE)
    assert [left.op.name for left in leftovers] == [f"sym.{name}" for name in BITWISE[1:] if dtype != "bool"]
    assert "bitwise_not" not in names_in(program)
    after = symshape.infer(program).to_dict()
    assert (after["outputs"], after["values"]) == (before["outputs"], before["values"])
    for run in (*runs, symshape.compile(program, check_shapes=True)):
        for result, expected in zip(run(x, y), (~x, x & y, x | y, x ^ y), strict=True):
            assert_array_equal(result, expected, strict=True)


def test_only_the_dtypes_that_are_lacking_are_rewritten():
    program = symshape.trace(lambda a, b, c: (~a, ~b, ~c), a="bool[N]", b="int8[]", c="int32[N]")
    assert legalize(program, ["bitwise_not:int8"]) == []
    assert [op.name for op in program.walk()].count("sym.bitwise_not") == 2
    assert legalize(program, ["bitwise_not:int"]) == []
    assert [op.name for op in program.walk()].count("sym.bitwise_not") == 1
    assert symshape.compile(program)([True], np.int8(-128), np.int32([3]))[1] == 127


def test_a_rewrite_may_use_only_what_the_target_has():
    program = symshape.trace(lambda x: (~x).named("flipped"), x="int64[N]")
    text = print_program(program)
    (left,) = legalize(program, ["bitwise_not", "mul:int64"])
    assert str(left).startswith("bitwise_not 'flipped' at test_legalize.py")
    assert left.why == "its rewrite needs mul for int64, which the target lacks too"
    assert [left.op.name for left in legalize(program, ["*:int64"])] == ["sym.bitwise_not"]
    assert print_program(program) == text


def test_names_origins_and_computed_shapes_survive():
    program = symshape.trace(lambda x: ops.full([(~-x.size(0)).named("last")], 1.0), x="float32[N]")
    origin = describe(symshape.infer(program).value("last").owner)
    legalize(program, ["bitwise_not"])
    analysis = symshape.infer(parse_program(print_program(program), "again.mlir"))
    assert describe(analysis.value("last").owner) == origin
    assert str(analysis.type(analysis.outputs[0])) == "float64[N - 1]"


def test_it_rewrites_inside_regions_and_functions():
    program = symshape.trace(lambda x, flag: ops.cond(flag, lambda: ~~x, lambda: ~x), x="uint8[N]", flag="bool[]")
    assert legalize(program, ["bitwise_not"]) == []
    assert symshape.compile(program)(np.uint8([5]), False)[0] == 250
    program = parse_program(CALLS.replace("OTHER", "int32"), "calls.mlir")
    assert legalize(program, ["bitwise_not"]) == []
    assert symshape.compile(program)(np.int32([5]), np.int32([0, 1]))[0] == -6
    (left,) = legalize(parse_program(CALLS.replace("OTHER", "bool"), "calls.mlir"), ["bitwise_not"])
    assert "differs between calls" in left.why


def test_a_rewrite_that_changes_a_shape_is_undone(monkeypatch):
    monkeypatch.setitem(REWRITES, ("neg", "int8"), [lambda builder, _dtype, x: builder.one("concat", x, x)])
    program = symshape.trace(lambda x: ~-x, x="int8[N]")
    text = print_program(program)
    with pytest.raises(UnsupportedError, match=r"neg is int8\[N\], and would be int8\[2\*N\]"):
        legalize(program, ["neg", "bitwise_not"])
    assert print_program(program) == text


def test_the_pass_lists_what_is_left(capsys):
    LegalizePass(lacks=("bitwise_not", "bitwise_or")).apply(Context(), all_four("int16"))
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("cannot legalize bitwise_or")
    assert line.endswith("there is no rewrite for int16")
    with pytest.raises(UnsupportedError, match="cannot legalize bitwise_or"):
        LegalizePass(lacks=("bitwise_or",), strict=True).apply(Context(), all_four("int16"))


@pytest.mark.parametrize(("entry", "hint"), [("bitwise_nod", "bitwise_not"), ("add:flot32", "float32")])
def test_a_misspelt_entry_gets_a_hint(entry, hint):
    with pytest.raises(InputError, match=f"did you mean '{hint}'"):
        legalize(all_four("bool"), [entry])

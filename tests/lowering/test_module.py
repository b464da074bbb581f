"""The emitted module as a file: standalone, with its weights, and safe from whatever a model says."""

import ast
import io
import runpy
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from xdsl.context import Context as XdslContext

import symshape
from symshape.errors import InputError, UnsupportedError
from symshape.ir import Builder, Payload
from symshape.ir.provenance import node_label, set_origin
from symshape.ir.syntax.types import parse_type
from symshape.lowering.xdsl_targets import CupyTarget, LowerPass, NumpyTarget
from tests.lowering.programs import assert_same, compiled, floats, program

WEIGHT = floats(8, 4)


def projection(weight=WEIGHT):
    builder = Builder()
    x = builder.input("x", parse_type(f"{weight.dtype}[N, 8]"))
    stored = builder.one("constant", value=weight if isinstance(weight, Payload) else Payload.of(weight))
    return builder.finish([builder.one("matmul", x, stored), builder.one("transpose", stored)])


def test_a_written_module_runs_without_symshape(tmp_path):
    symshape.compile(projection()).write(tmp_path / "model.py")
    script = (
        "import sys, numpy, model; y, _ = model.main(numpy.ones((2, 8), 'float32')); print(y[0, 0]);"
        "assert not {'symshape', 'ml_dtypes', 'sympy'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert float(done.stdout) == pytest.approx(WEIGHT[:, 0].sum(), rel=1e-5)


def test_weights_of_dtypes_that_numpy_lacks_need_no_pickle(tmp_path):
    weight = WEIGHT.astype(ml_dtypes.bfloat16)
    symshape.compile(projection(weight)).write(tmp_path / "model.py")
    _, transposed = runpy.run_path(str(tmp_path / "model.py"))["main"](weight.T)
    assert transposed.dtype == weight.dtype
    assert (transposed == weight.T).all()


def test_a_result_never_shares_memory_with_a_weight():
    lowered = symshape.compile(projection())
    lowered(floats(2, 8))[1][...] = 0
    assert_same(lowered(floats(2, 8)), [floats(2, 8) @ WEIGHT, WEIGHT.T])


def test_missing_weights_are_named():
    def fail():
        raise InputError("weights.bin is not there")

    with pytest.raises(InputError, match=r"cannot run without its weights.*weights\.bin is not there"):
        symshape.compile(projection(Payload("float32", (8, 4), fail)))


def test_one_error_names_all_that_has_no_kernel():
    with pytest.raises(UnsupportedError) as refusal:
        compiled(
            "%x: float8_e5m2[N], %text: object[N]",
            "%a = sym.exp %x",
            '%b = sym.unknown_op %a {kind = "Mystery", types = [type(float32[*])]}',
            '%c = sym.cast %text {to = "int64"}',
            "sym.return %b, %c",
        )
    assert str(refusal.value).endswith("no kernel for: exp with float8_e5m2; Mystery; cast with object")


def test_an_unknown_target_is_refused():
    with pytest.raises(InputError, match="did you mean 'cupy'"):
        symshape.compile(projection(), "cupyy")


NAMES = ["np", "main", "weights", "len", "require", "exp", "lambda", "None", "x", "x", "1", "", "ﬁ", "fi", "größe"]
TEXTS = ['"""\nboom()#', "'\rboom()\\", "\x1b[31m\u2028{boom()}", "\ud800"]


def test_no_name_hides_another_or_becomes_code():
    builder = Builder()
    inputs = [builder.input(name, parse_type("float32[max_, np, N]")) for name in dict.fromkeys(NAMES + TEXTS)]
    results = [builder.one("softmax", x) for x in inputs]
    for text, result in zip(TEXTS, results, strict=False):
        builder.add("demand", builder.one("equal", result, result), what=text)
        set_origin(result.op, node_label(text, text))
    strings = builder.constant(np.array(TEXTS, object))
    lowered = symshape.compile(builder.finish([*results, strings]), check_shapes=True)
    calls = [node for node in ast.walk(ast.parse(lowered.source)) if isinstance(node, ast.Call)]
    assert not any("boom" in ast.unparse(call.func) for call in calls)
    assert all(line.isprintable() for line in lowered.source.split("\n"))
    *softened, texts = lowered(*(floats(1, 2, 1 + 1) + np.float32([position, 0]) for position in range(len(inputs))))
    assert len({result[0, 0, 0] for result in softened[:10]}) == 10
    assert texts.tolist() == TEXTS


@pytest.mark.parametrize("symbol", ["np", "len", "int", "require", "x", "größe"])
def test_a_symbol_hides_nothing(symbol):
    sizes = compiled(f"%x: float32[{symbol}]", f"%s = sym.sizes {{value = [dim({symbol} > 1)]}}", "sym.return %s")
    assert sizes(floats(2))[0].tolist() == [1]


def test_the_xdsl_targets_print_modules_that_hold_their_weights():
    printed, namespace = io.StringIO(), {}
    NumpyTarget().emit(XdslContext(), projection(), printed)
    exec(printed.getvalue(), namespace)
    assert_same(namespace["main"](floats(2, 8)), [floats(2, 8) @ WEIGHT, WEIGHT.T])
    CupyTarget().emit(XdslContext(), projection(), printed)
    assert "import cupy" in printed.getvalue()


def test_the_pass_writes_a_module_or_keeps_it_in_the_ir(tmp_path):
    module = program("%x: float32[N]", "%y = sym.neg %x", "sym.return %y")
    LowerPass(output=str(tmp_path / "out.py")).apply(XdslContext(), module)
    LowerPass().apply(XdslContext(), module)
    assert (tmp_path / "out.py").read_text() == module.attributes["sym.source"].data
    assert [path.name for path in tmp_path.iterdir()] == ["out.py"]


@pytest.mark.parametrize("check_shapes", [False, True])
@pytest.mark.parametrize(
    "line",
    [
        "%y = sym.expand %x, %shape",
        "%y = sym.broadcast_to %x, %shape",
        "%y, %other = sym.broadcast_tensors %x, %wide",
        "%kept, %y = sym.dropout %wide",
    ],
)
def test_a_result_that_is_a_broadcast_can_be_written_to(line, check_shapes):
    lines = "%shape = sym.shape_of %wide", line, "sym.return %y"
    (y,) = compiled("%x: float32[1], %wide: float32[N]", *lines, check_shapes=check_shapes)(floats(1), floats(3))
    y[0] = 0
    assert y[1] != 0

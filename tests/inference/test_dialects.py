"""Inference on xDSL's own dialects, and on a user's."""

import subprocess
import sys

import pytest
from xdsl import irdl
from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.parser import Parser

import symshape
from symshape import InputError, ShapeError, Tensor
from symshape.inference.walk.walker import HANDLERS
from symshape.ir.dialect import USER_OPS, sym_dialect
from symshape.passes import InferPass
from tests.programs import constraints, shapes

INDICES = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))
VECTOR, MATRIX = "tensor<?xf32>", "tensor<?x?xf32>"


def check_that_sym_infer_leaves_valid_text(context, module):
    InferPass().apply(context, module)
    context.load_dialect(sym_dialect())
    Parser(context, str(module)).parse_module().verify()


def infer(parameters, body, *, others="", verify=True, **options):
    context = Context(allow_unregistered=True)
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)
    module = Parser(
        context, f"{others} func.func @main({parameters}) {{ {INDICES} {body} \n func.return }}"
    ).parse_module()
    if verify:
        module.verify()
        check_that_sym_infer_leaves_valid_text(context, module.clone())
    return symshape.infer(module, **options)


def test_sizes_flow_from_dim_through_arith_into_empty():
    analysis = infer(
        "%x: tensor<?x4x?xf16>",
        """%n = tensor.dim %x, %c0 : tensor<?x4x?xf16>
        %m = tensor.dim %x, %c2 : tensor<?x4x?xf16>
        %area = arith.muli %n, %m : index
        %half = arith.ceildivsi %m, %c2 : index
        %y = tensor.empty(%area, %half) : tensor<?x3x?xi1>""",
    )
    assert shapes(analysis, "x", "y") == ["x_0, 4, x_2", "x_0*x_2, 3, (x_2 + 1) // 2"]
    assert (analysis.dtype("x"), analysis.dtype("y"), analysis.dtype("n")) == ("float16", "bool", "int64")
    assert analysis.to_dict()["symbols"]["x_0"] == {"kind": "input", "generated": True}
    assert analysis.warnings == constraints(analysis) == []


def wrapped(number):
    return number % 2**64


@pytest.mark.parametrize(
    ("op", "meaning"),
    [
        ("addi", lambda a, b: a + b), ("subi", lambda a, b: a - b), ("muli", lambda a, b: a * b),
        ("divsi", lambda a, b: int(a / b)), ("floordivsi", lambda a, b: a // b), ("ceildivsi", lambda a, b: -(-a // b)),
        ("remsi", lambda a, b: a - b * int(a / b)), ("minsi", min), ("maxsi", max),
        ("divui", lambda a, b: wrapped(a) // b), ("remui", lambda a, b: wrapped(a) % b),
        ("ceildivui", lambda a, b: -(-wrapped(a) // b)), ("minui", lambda a, b: min(wrapped(a), b)),
        ("shli", lambda a, b: a << b), ("shrsi", lambda a, b: a >> b), ("shrui", lambda a, b: wrapped(a) >> b),
        ("cmpi slt,", lambda a, b: a < b), ("cmpi uge,", lambda a, b: wrapped(a) >= b),
        ("cmpi ne,", lambda a, b: a != b),
    ],
)  # fmt: skip
def test_integer_arithmetic_is_exact_or_unknown(op, meaning):
    analysis = infer(
        f"%x: {VECTOR}",
        f"""%n = tensor.dim %x, %c0 : {VECTOR}
        %below = arith.subi %n, %c4 : index
        %plain = arith.{op} %n, %c3 : index
        %signed = arith.{op} %below, %c3 : index""",
    )
    for n in range(10):
        assert analysis.contents("plain")[0].subs("x_0", n) == int(meaning(n, 3))
        if (contents := analysis.contents("signed")) is not None:
            assert contents[0].subs("x_0", n) == int(meaning(n - 4, 3))


def test_one_bit_integers_wrap_and_extend_as_in_mlir():
    analysis = infer(
        "",
        """%true = arith.constant true
        %sum = arith.addi %true, %true : i1
        %signed = arith.extsi %true : i1 to i32
        %unsigned = arith.extui %true : i1 to i32
        %two = arith.constant 2 : i32
        %bit = arith.trunci %two : i32 to i1""",
    )
    assert [analysis.contents(name) for name in ("true", "sum", "signed", "unsigned", "bit")] == [
        (1,), (0,), (-1,), (1,), (0,),
    ]  # fmt: skip


def test_elementwise_ops_do_not_broadcast_but_a_scalar_selects_whole_tensors():
    analysis = infer(
        f"%x: {VECTOR}, %y: {VECTOR}, %z: {VECTOR}",
        f"""%sum = arith.addf %x, %y : {VECTOR}
        %root = math.sqrt %sum : {VECTOR}
        %n = tensor.dim %x, %c0 : {VECTOR}
        %long = arith.cmpi sgt, %n, %c4 : index
        %one = arith.select %long, %x, %z : {VECTOR}""",
    )
    assert shapes(analysis, "root") == ["x_0"]
    assert constraints(analysis) == ["x_0 == y_0"]
    assert [analysis.shape_at("one", {"x_0": n, "z_0": 9}) for n in (4, 5)] == [(9,), (5,)]


def test_a_static_dim_in_a_result_type_is_a_demand():
    cast = f"%y = tensor.cast %x : {VECTOR} to tensor<4xf32>"
    assert constraints(infer(f"%x: {VECTOR}", cast)) == ["x_0 == 4"]
    with pytest.raises(ShapeError, match=r"tensor\.cast 'y'.*5 and 4 must be equal"):
        infer(f"%x: {VECTOR}", cast, bind={"x_0": 5})


def test_inputs_can_be_named():
    body = f"%y = tensor.concat dim(0) %x, %x : ({MATRIX}, {MATRIX}) -> {MATRIX}"
    assert shapes(infer(f"%x: {MATRIX}", body, inputs={"x": "B, 8"}), "y") == ["2*B, 8"]
    named = symshape.infer(
        symshape.ir.syntax.program.parse_program(
            f"func.func @main(%x: {MATRIX} {{sym.type = !sym.tensor<float32[B, B]>}}) {{ {body} func.return }}"
        )
    )
    assert shapes(named, "y") == ["2*B, B"]


def test_a_run_time_size_is_one_data_symbol_for_all_its_users():
    analysis = infer("%n: index", f"%a = tensor.empty(%n) : {VECTOR}\n %b = tensor.empty(%n) : {VECTOR}")
    assert shapes(analysis, "a", "b") == ["n", "n"]
    assert analysis.to_dict()["symbols"] == {"n": {"kind": "data", "source": "input 'n'"}}


def test_tensor_ops():
    analysis = infer(
        "%x: tensor<?x6xf32>, %zero: f32",
        """%n = tensor.dim %x, %c0 : tensor<?x6xf32>
        %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
        %half = arith.divui %n, %c2 : index
        %pairs = tensor.expand_shape %x [[0, 1], [2]] output_shape [%half, 2, 6]
          : tensor<?x6xf32> into tensor<?x2x6xf32>
        %column = tensor.extract_slice %x[1, 5] [%half, 1] [2, 1] : tensor<?x6xf32> to tensor<?xf32>
        %back = tensor.insert_slice %column into %x[0, 0] [%half, 1] [1, 1] : tensor<?xf32> into tensor<?x6xf32>
        %padded = tensor.pad %x low[%half, 1] high[3, 0] {
          ^bb0(%i: index, %j: index):
            tensor.yield %zero : f32
        } : tensor<?x6xf32> to tensor<?x7xf32>
        %list = tensor.from_elements %c3, %c1 : tensor<2xindex>
        %sizes = tensor.insert %half into %list[%c1] : tensor<2xindex>
        %second = tensor.extract %sizes[%c1] : tensor<2xindex>
        %filled = tensor.splat %zero[%second] : tensor<?xf32>
        %corner = tensor.extract %x[%c2, %c0] : tensor<?x6xf32>""",
    )
    at_ten = [analysis.shape_at(name, {"x_0": 10}) for name in ("flat", "pairs", "column", "back", "padded", "filled")]
    assert at_ten == [(60,), (5, 2, 6), (5,), (10, 6), (18, 7), (5,)]
    assert constraints(analysis) == ["x_0 % 2 == 0", "x_0 >= 3"]


def test_reshape_demands_equal_counts():
    analysis = infer(
        f"%x: {VECTOR}, %y: {VECTOR}",
        f"""%n = tensor.dim %y, %c0 : {VECTOR}
        %sizes = tensor.from_elements %n, %c4 : tensor<2xindex>
        %z = tensor.reshape %x(%sizes) : ({VECTOR}, tensor<2xindex>) -> tensor<?x4xf32>""",
        verify=False,  # xDSL's verifier multiplies dynamic dims
    )
    assert analysis.prove("x_0 == 4*y_0")
    assert analysis.shape_at("z", {"x_0": 8}) == (2, 4)


def test_branches_on_sizes_give_conditional_dims():
    analysis = infer(
        f"%x: {VECTOR}",
        f"""%n = tensor.dim %x, %c0 : {VECTOR}
        %short = arith.cmpi ult, %n, %c4 : index
        scf.if %short {{ }}
        %y = scf.if %short -> ({VECTOR}) {{
          %twice = tensor.concat dim(0) %x, %x : ({VECTOR}, {VECTOR}) -> {VECTOR}
          scf.yield %twice : {VECTOR}
        }} else {{
          scf.yield %x : {VECTOR}
        }}""",
    )
    assert [analysis.shape_at("y", {"x_0": n}) for n in (0, 3, 4)] == [(0,), (6,), (4,)]


def test_a_for_loop_grows_a_tensor_and_demands_what_its_last_iteration_reads():
    analysis = infer(
        f"%x: {VECTOR}, %y: {VECTOR}",
        f"""%n = tensor.dim %x, %c0 : {VECTOR}
        %z = scf.for %i = %c0 to %n step %c2 iter_args(%grown = %x) -> ({VECTOR}) {{
          %item = tensor.extract_slice %y[%i] [1] [1] : {VECTOR} to tensor<1xf32>
          %next = tensor.concat dim(0) %grown, %item : ({VECTOR}, tensor<1xf32>) -> {VECTOR}
          scf.yield %next : {VECTOR}
        }}""",
    )
    assert [analysis.shape_at("z", {"x_0": n, "y_0": 5}) for n in (0, 1, 5, 6)] == [(0,), (2,), (8,), (9,)]
    with pytest.raises(InputError, match="does not run"):
        analysis.shape_at("z", {"x_0": 7, "y_0": 6})


def test_a_while_loop_counts_its_trips_and_types_its_test_for_every_run():
    analysis = infer(
        f"%x: {VECTOR}",
        f"""%n = tensor.dim %x, %c0 : {VECTOR}
        %count = scf.while (%i = %c0) : (index) -> index {{
          %probe = tensor.empty(%i) : {VECTOR}
          %more = arith.cmpi slt, %i, %n : index
          scf.condition(%more) %i : index
        }} do {{
        ^bb0(%j: index):
          %next = arith.addi %j, %c3 : index
          scf.yield %next : index
        }}
        %y = tensor.empty(%count) : {VECTOR}""",
    )
    assert [analysis.shape_at("y", {"x_0": n}) for n in (0, 1, 3, 4)] == [(0,), (3,), (3,), (6,)]
    assert analysis.contents("i") is None
    assert analysis.bounds(analysis.shape("probe")[0]) == (0, None)


def test_each_call_is_inferred_with_its_own_sizes():
    analysis = infer(
        f"%x: {VECTOR}",
        f"""%y = func.call @double(%x) : ({VECTOR}) -> {VECTOR}
        %z = func.call @double(%y) : ({VECTOR}) -> {VECTOR}
        %w = func.call @external(%z) : ({VECTOR}) -> tensor<?x3xf32>""",
        others=f"""func.func private @external({VECTOR}) -> tensor<?x3xf32>
        func.func @double(%a: {VECTOR}) -> {VECTOR} {{
          %b = tensor.concat dim(0) %a, %a : ({VECTOR}, {VECTOR}) -> {VECTOR}
          func.return %b : {VECTOR}
        }}""",
    )
    assert shapes(analysis, "y", "z", "w") == ["2*x_0", "4*x_0", "unknown, 3"]
    (warning,) = analysis.warnings
    assert warning.startswith("gave up at func.call 'w'")
    assert "@external, whose body is missing" in warning


def test_linalg_ops_tie_sizes_through_their_indexing_maps():
    analysis = infer(
        f"%a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}, %t: {MATRIX}, %v: {VECTOR}, %zero: f32",
        f"""%init = linalg.fill ins(%zero : f32) outs(%c : {MATRIX}) -> {MATRIX}
        %y = linalg.matmul ins(%a, %b : {MATRIX}, {MATRIX}) outs(%init : {MATRIX}) -> {MATRIX}
        %flipped = linalg.transpose ins(%y : {MATRIX}) outs(%t : {MATRIX}) permutation = [1, 0]
        %spread = linalg.broadcast ins(%v : {VECTOR}) outs(%y : {MATRIX}) dimensions = [0]""",
    )
    assert shapes(analysis, "y", "flipped", "v") == ["a_0, b_1", "b_1, a_0", "b_1"]
    assert analysis.prove("a_1 == b_0")


def test_a_linalg_convolution_must_stay_inside_its_input():
    image, weight, out = "tensor<?x3x?x8xf32>", "tensor<4x3x3x1xf32>", "tensor<?x4x?x4xf32>"
    analysis = infer(
        f"%x: {image}, %w: {weight}, %out: {out}",
        f"""%y = linalg.conv_2d_nchw_fchw {{dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}}
          ins(%x, %w : {image}, {weight}) outs(%out : {out}) -> {out}""",
    )
    assert analysis.shape_at("y", {"x_0": 2, "x_2": 9, "out_2": 4}) == (2, 4, 4, 4)
    with pytest.raises(InputError, match="does not run"):
        analysis.shape_at("y", {"x_0": 2, "x_2": 8, "out_2": 4})


def test_tosa_ops():
    image, batch = "tensor<?x?x?x3xf32>", "tensor<1x?x?xf32>"
    analysis = infer(
        f"%x: {image}, %y: {image}, %a: {batch}, %b: {batch}, %w: tensor<8x3x3x3xf32>, %bias: tensor<8xf32>",
        f"""%zero = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
        %sum = tosa.add %x, %y : ({image}, {image}) -> {image}
        %pooled = tosa.max_pool2d %x {{kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>,
          pad = array<i64: 1, 0, 0, 0>}} : ({image}) -> {image}
        %rows = tosa.reduce_sum %x {{axis = 2 : i32}} : ({image}) -> tensor<?x?x1x3xf32>
        %both = tosa.concat %x, %rows {{axis = 2 : i32}} : ({image}, tensor<?x?x1x3xf32>) -> {image}
        %product = tosa.matmul %a, %b, %zero, %zero : ({batch}, {batch}, tensor<1xf32>, tensor<1xf32>) -> {batch}
        %conv = "tosa.conv2d"(%x, %w, %bias) <{{pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 1>,
          dilation = array<i64: 2, 1>}}> : ({image}, tensor<8x3x3x3xf32>, tensor<8xf32>) -> tensor<?x?x?x?xf32>
        %turned = "tosa.transpose"(%a) <{{perms = array<i32: 0, 2, 1>}}> : ({batch}) -> {batch}
        %wanted = "tosa.const_shape"() <{{values = dense<[-1, 3]> : tensor<2xindex>}}> : () -> !tosa.shape<2>
        %pixels = "tosa.reshape"(%x, %wanted) : ({image}, !tosa.shape<2>) -> {MATRIX}""",
    )
    sizes = {"x_0": 1, "x_1": 8, "x_2": 5, "y_0": 7, "y_1": 1, "y_2": 5, "a_1": 2, "a_2": 3, "b_2": 4}
    expected = {
        "sum": (7, 8, 5, 3), "pooled": (1, 4, 4, 3), "both": (1, 8, 6, 3), "product": (1, 2, 4), "conv": (1, 4, 5, 8),
        "turned": (1, 3, 2), "pixels": (40, 3),
    }  # fmt: skip
    assert {name: analysis.shape_at(name, sizes) for name in expected} == expected
    assert analysis.warnings == []


def test_an_op_without_a_rule_keeps_what_its_type_declares():
    analysis = infer(
        "%x: tensor<*xf32>, %v: vector<4xf32>",
        """%y, %z = "acme.blend"(%x) : (tensor<*xf32>) -> (tensor<?x5xi8>, tensor<*xf32>)
        %w = arith.addf %v, %v : vector<4xf32>""",
    )
    assert (analysis.dtype("y"), shapes(analysis, "y"), analysis.shape("z")) == ("int8", ["unknown, 5"], None)
    assert analysis.warnings == ["gave up at acme.blend 'y': there is no rule for acme.blend"]


def test_a_malformed_op_is_named():
    with pytest.raises(InputError, match=r"tosa\.transpose 'y': the attribute 'perms' is missing"):
        infer("", f'%y = "tosa.transpose"() : () -> {MATRIX}')


@irdl.irdl_op_definition
class HalveOp(irdl.IRDLOperation):
    name = "acme.halve"
    x = irdl.operand_def()
    y = irdl.result_def()


@pytest.fixture
def halve_rule():
    @symshape.rule_for(HalveOp)
    def halve(cx, op, x):
        cx.equal(x.shape[0] % 2, 0)
        return Tensor(x.dtype, (x.shape[0] // 2, *x.shape[1:]))

    yield
    del HANDLERS[HalveOp.name], USER_OPS[HalveOp.name]


def test_a_users_dialect_gets_a_rule_and_can_be_read_from_a_file(halve_rule, tmp_path):
    path = tmp_path / "halve.mlir"
    path.write_text(f'func.func @f(%x: {VECTOR}) {{ %y = "acme.halve"(%x) : ({VECTOR}) -> {VECTOR} func.return }}')
    analysis = symshape.infer(path)
    assert (shapes(analysis, "y"), constraints(analysis)) == (["x_0 // 2"], ["x_0 % 2 == 0"])


def test_rule_for_refuses_what_is_no_op():
    with pytest.raises(InputError, match="op class or op name"):
        symshape.rule_for(len)(print)


def test_other_dialects_load_only_when_they_are_met():
    script = """import sys, symshape
symshape.infer(symshape.trace(lambda x: symshape.ops.relu(x), x="float32[N]"))
assert not [name for name in sys.modules if "inference.dialects" in name or name == "xdsl.dialects.tosa"]"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)

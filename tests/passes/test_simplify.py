import pytest
from xdsl.context import Context

import symshape
from symshape.ir.syntax.program import print_program
from symshape.passes import SimplifyPass
from tests.programs import constraints, read


def simplify(parameters, body, **options):
    """Simplify a program, check that its outputs and constraints stay, and return its ops' names."""
    module = read(f"sym.func @main({parameters}) {{ {body} }}")
    before = symshape.infer(module, assume=options.get("assume", ()))
    expected = interface(before)
    SimplifyPass(**options).apply(Context(), module)
    module.verify()
    text = print_program(module)
    assert interface(symshape.infer(read(text))) == expected
    ops = op_names(module)
    SimplifyPass().apply(Context(), module)
    assert op_names(module) == ops
    return ops


def interface(analysis):
    outputs = [(name, analysis.dtype(name), analysis.shape(name)) for name in analysis.outputs]
    return outputs, sorted((c.expr, c.kind, c.reason) for c in analysis.constraints if c.kind != "bound")


def op_names(module):
    skipped = ("builtin.module", "sym.func", "sym.return", "sym.yield")
    return [op.name.removeprefix("sym.") for op in module.walk() if op.name not in skipped]


def test_shape_arithmetic_becomes_one_op():
    body = """%shape = sym.shape_of %x
    %first = sym.constant {value = array(int64[1], [0])}
    %batch = sym.gather %shape, %first
    %rest = sym.constant {value = array(int64[1], [-1])}
    %wanted = sym.concat %batch, %rest
    %again = sym.concat %batch, %rest
    %y = sym.reshape %x, %wanted
    %z = sym.reshape %x, %again
    sym.return %y, %z"""
    assert simplify("%x: float32[B, 3, 4]", body) == ["sizes", "reshape", "reshape"]


@pytest.mark.parametrize(
    ("op", "is_idle"),
    [
        ("reshape %x, %shape", True), ("reshape %x, %swapped", False), ("expand %x, %ones", True),
        ("expand %x, %deeper", False), ("tile %x, %ones", True), ("identity %x", True), ("concat %x", True),
        ("slice %x, %zeros, %shape", True), ("slice %x, %zeros, %far", False),
        ("slice %x, %zeros, %shape, _, %ones", True),
        ("slice %x, %back, %never, _, %back", False), ('cast %x {to = "float32"}', True),
        ('cast %x {to = "float16"}', False), ("transpose %x {perm = [0, 1]}", True), ("transpose %x", False),
        ("flatten %x {start = 1}", True), ("pad %x, %none", True), ("pad %x, %shift", False),
    ],
)  # fmt: skip
def test_only_ops_that_do_nothing_are_removed(op, is_idle):
    vectors = {
        "shape": "dim(N), 4", "swapped": "4, dim(N)", "ones": "1, 1", "deeper": "1, 1, 1", "zeros": "0, 0",
        "far": "512, 512", "back": "-1, -1", "never": f"{-(2**63)}, {-(2**63)}", "none": "0, 0, 0, 0",
        "shift": "0, 1, 0, -1",
    }  # fmt: skip
    sizes = "\n".join(f"%{name} = sym.sizes {{value = [{value}]}}" for name, value in vectors.items())
    ops = simplify("%x: float32[N, 4]", f"{sizes}\n %y = sym.{op}\n %z = sym.relu %y\n sym.return %z")
    assert (ops == ["relu"]) == is_idle


SLICE = """%zero = sym.sizes {value = [0]}
%cap = sym.sizes {value = [512]}
%y = sym.slice %x, %zero, %cap
%z = sym.relu %y
sym.return %z"""


def test_an_assumption_that_a_rewrite_needs_stays_in_the_program():
    assert simplify("%x: float32[N]", SLICE, assume=("N <= 512",)) == ["assume", "relu"]


def test_an_output_keeps_its_name():
    assert simplify("%x: float32[N]", "%s = sym.shape_of %x\n %y = sym.reshape %x, %s\n sym.return %y, %x") == [
        "identity"
    ]
    assert (
        simplify("%x: float32[N]", "%a = sym.shape_of %x\n %b = sym.shape_of %x\n sym.return %a, %b") == ["sizes"] * 2
    )


def test_a_removed_op_leaves_its_demand_behind():
    body = "%s = sym.shape_of %w\n %y = sym.reshape %x, %s\n %z = sym.relu %y\n sym.return %z"
    assert simplify("%x: float32[N], %w: float32[M]", body) == ["sizes", "demand", "relu"]


def test_a_demand_that_another_op_makes_is_not_repeated():
    body = "%dead = sym.matmul %x, %w\n %z = sym.matmul %x, %w\n sym.return %z"
    assert simplify("%x: float32[N], %w: float32[M]", body) == ["matmul"]


def test_an_assumption_of_the_engine_keeps_its_reason():
    body = """%s = sym.shape_of %x
    %narrow = sym.cast %s {to = "int32"}
    %wide = sym.cast %narrow {to = "int64"}
    sym.return %wide"""
    assert simplify("%x: float32[N]", body) == ["assume", "sizes"]


def test_sizes_that_depend_on_data_are_not_folded():
    body = """%hits = sym.nonzero %x
    %count = sym.element_count %hits
    %all = sym.element_count %x
    %every = sym.equal %count, %all
    sym.demand %every
    sym.return %count"""
    assert simplify("%x: bool[N]", body) == ["nonzero", "element_count", "sizes", "equal", "demand"]


def test_an_unused_op_stays_if_it_demands_something_of_data():
    body = "%hits = sym.nonzero %x\n %unused = sym.nonzero %y\n %joined = sym.concat %hits, %y\n sym.return %x"
    assert simplify("%x: bool[N], %y: int64[1, M]", body) == ["nonzero", "concat"]


BRANCH = """%n = sym.element_count %x
%four = sym.sizes {value = 4}
%long = sym.greater %n, %four
%y = sym.if %long {
  %s = sym.shape_of %x
  %same = sym.reshape %x, %s
  %y = sym.relu %same
  sym.yield %y
} else {
  %z = sym.neg %x
  sym.yield %z
}
sym.return %y"""


def test_a_decided_branch_gives_way_to_the_side_that_runs():
    assert simplify("%x: float32[N + 5]", BRANCH) == ["relu", "identity"]
    assert simplify("%x: float32[3]", BRANCH) == ["neg", "identity"]


def test_an_open_branch_stays_and_is_simplified_inside():
    assert simplify("%x: float32[N]", BRANCH) == ["sizes", "if", "relu", "neg"]


def test_a_branch_that_is_decided_only_because_one_side_fails_leaves_that_demand():
    failing = BRANCH.replace("sym.neg %x", "sym.matmul %a, %b")
    assert simplify("%x: float32[N], %a: float32[2], %b: float32[3]", failing) == [
        "sizes",
        "demand",
        "relu",
        "identity",
    ]


@pytest.mark.parametrize("test", ["sym.identity %flag", "sym.greater %count, %two"])
def test_a_side_that_fails_for_some_data_goes_on_failing(test):
    body = f"""%hits = sym.nonzero %x
    %count = sym.element_count %hits
    %two = sym.sizes {{value = 2}}
    %test = {test}
    %y = sym.if %test {{
      %unused = sym.matmul %a, %b
      sym.yield %a
    }} else {{
      sym.yield %b
    }}
    sym.return %y"""
    assert "matmul" in simplify("%x: bool[N], %flag: bool[], %a: float32[2], %b: float32[3]", body)


def test_a_failed_reshape_passes_no_contents_to_later_ops():
    body = """%one = sym.sizes {value = [7]}
    %two = sym.sizes {value = [2]}
    %wrong = sym.reshape %one, %two
    %y = sym.concat %wrong, %one
    sym.return %y"""
    with pytest.raises(symshape.ShapeError, match="element counts 1 and 2"):
        simplify("", body)


def test_a_contradiction_leaves_the_program_as_it_was():
    module = read(f"sym.func @main(%x: float32[N]) {{ {SLICE} }}")
    text = print_program(module)
    with pytest.raises(symshape.ShapeError):
        SimplifyPass(assume=("N >= 9",), bind=("N=3",)).apply(Context(), module)
    assert print_program(module) == text
    assert constraints(symshape.infer(module)) == []

"""What formulas alone would miss: branches, loops, the details of types, unchecked ops and older snapshots."""

import json
import re

import pytest

from symshape.testing.comparison import compare
from symshape.testing.differences import verdict_of
from symshape.testing.options import Options
from symshape.testing.recording import take_snapshot
from symshape.testing.snapshot import read_snapshot
from tests.cli.programs import function
from tests.programs import read

PARAMETERS = "%x: float32[N], %f: bool[], %g: bool[], %s: float32[], %t: float32[]"
PRELUDE = """
    %zero = sym.sizes {value = 0}
    %one = sym.sizes {value = 1}
    %n = sym.sizes {value = dim(N)}
    %positions = sym.arange %zero, %n, %one
    %p = sym.isnan %s
    %q = sym.isnan %t
"""


def program(*lines, parameters=PARAMETERS):
    return function(parameters, PRELUDE, *lines)


def table(name, rows):
    return f"""%{name}_table = sym.constant {{value = array(float32[{rows}], 0.0)}}
        %{name} = sym.gather %{name}_table, %positions"""


def branch(name, condition, then, otherwise="%inner = sym.identity %x"):
    return f"%{name} = sym.if %{condition} {{ {then} sym.yield %inner }} else {{ {otherwise} sym.yield %inner }}"


def limited(name, condition, rows):
    return branch(name, condition, table("inner", rows))


def unknown(name, operands="%x", kind="Fused", size="_"):
    return f'%{name} = sym.unknown_op {operands} {{kind = "{kind}", types = [type(float32[{size}])]}}'


Y = "%y = sym.identity %x"
DOUBLED = "%inner = sym.concat %x, %x"


@pytest.fixture
def check(tmp_path):
    def verdict_and_words(old, new):
        """`old` is a program's text, or a snapshot's JSON."""
        text = json.dumps(old) if isinstance(old, dict) else take_snapshot(read(old), Options()).text()
        (tmp_path / "old.json").write_text(text)
        differences = compare(read_snapshot(tmp_path / "old.json"), take_snapshot(read(new), Options()))
        return verdict_of(differences).word, "\n".join(map(str, differences))

    return verdict_and_words


def sequence(first, second):
    return [
        f"%sizes = sym.sizes {{value = [{first}, dim(N - {first} - {second}), {second}]}}",
        "%y = sym.split_to_sequence %x, %sizes",
    ]


def chunks(size):
    return [f"%size = sym.sizes {{value = dim({size})}}", "%y = sym.split_to_sequence %x, %size"]


def ranked(condition):
    return [branch("y", condition, "%inner = sym.identity %s")]


def looped(rows):
    body = f"{table('rows', rows)} sym.yield %p, %now"
    return [f"%y = sym.loop %n, %q, %x (%i, %now) {{ {body} }}"]


def floats(*values):
    return f"%floats = sym.constant {{value = array(float32[{len(values)}], {list(values)})}}"


def above(threshold):
    return [floats(threshold), "%high = sym.greater %s, %floats", limited("y", "high", 8)]


def scaled(*scales):
    return [floats(*scales), unknown("y", "%x, %floats")]


def steps_up_to(end):
    return [f"%y = sym.arange %s, %{end}, %s"]


def cut_at(end):
    return [
        f'%end = sym.cast %{end} {{to = "int64"}}',
        "%first = sym.sizes {value = [0]}",
        "%ends = sym.unsqueeze %end, %first",
        "%y = sym.slice %x, %first, %ends",
    ]


def failing(condition):
    clash = "%three = sym.sizes {value = [1, 2, 3]}  %four = sym.sizes {value = [1, 2, 3, 4]}"
    return [branch("y", condition, f"{clash}  %sum = sym.add %three, %four  %inner = sym.identity %x")]


CHANGES = [
    ([Y], failing("f"), "regressed", "f=1"),
    ([Y], failing("p"), "undecided", "branch == 0"),
    (above(0.5), above(0.25), "undecided", "not shown to imply"),
    (scaled(1.0, 2.0), scaled(1.0, 3.0), "undecided", "has changed"),
    (scaled(*[1.0] * 9), scaled(*[2.0] * 9), "ok", ""),
    (steps_up_to("t"), steps_up_to("s"), "undecided", "what decides that shape has changed"),
    (cut_at("t"), cut_at("s"), "undecided", "what decides that shape has changed"),
    ([unknown("y", size=2)], [unknown("y", size=3)], "undecided", "has changed"),
    ([limited("y", "f", 8)], [limited("y", "f", 4)], "regressed", "runs at N=5, f=1"),
    ([limited("y", "f", 8)], [limited("y", "g", 8)], "regressed", "runs at N=9, f=0, g=1"),
    ([Y], [limited("y", "g", 8)], "regressed", "runs at N=9, g=1"),
    ([limited("y", "f", 4)], [limited("y", "f", 8)], "improved", "now runs at N=5, f=1"),
    ([limited("y", "p", 8)], [limited("y", "p", 4)], "regressed", "runs at N=5, branch=1"),
    ([limited("y", "p", 8)], [limited("y", "q", 8)], "undecided", "not shown to imply"),
    ([limited("a", "p", 8), limited("y", "q", 4)], [limited("a", "q", 4), limited("y", "p", 8)], "ok", ""),
    ([limited("a", "p", 8), limited("y", "q", 4)], [limited("a", "q", 8), limited("y", "p", 4)], "regressed", "N=5"),
    (looped(8), looped(4), "regressed", "N=5"),
    ([branch("y", "f", DOUBLED)], [branch("y", "g", DOUBLED)], "undecided", "what decides that shape has changed"),
    (ranked("f"), ranked("g"), "regressed", "its rank differs where"),
    (ranked("f"), [Y], "regressed", "y was float32[], now float32[N]: its rank differs where f >= 1"),
    (sequence(1, 2), sequence(2, 1), "regressed", "dim 0 of item 0 of y was 1, now 2"),
    (chunks("N // 2 + 1"), chunks("N // 2 + 2"), "regressed", "the chunk size of y was"),
    (["%y = sym.optional_of %x"], ["%y = sym.optional_of {element = type(float32[N])}"], "regressed", "the presence"),
    (["%y = sym.identity %n"], ["%y = sym.add %n, %one"], "regressed", "element 0 of y was N, now N + 1"),
    ([Y], [unknown("a"), Y], "undecided", "the unchecked op Fused(float32[N]) is new"),
    ([unknown("a"), Y], [unknown("a"), unknown("b"), Y], "undecided", "is new"),
    ([unknown("a"), Y], [unknown("a", kind="Other"), Y], "undecided", "Other(float32[N])"),
    ([unknown("a", "%x, %one"), Y], [unknown("a", "%x, %zero"), Y], "undecided", "has changed"),
    ([branch("y", "f", unknown("inner"))], [branch("y", "g", unknown("inner"))], "undecided", "Fused(float32[N])"),
    ([unknown("y")], ["%h = sym.relu %x", unknown("u", "%h"), "%y = sym.relu %u"], "ok", ""),
    ([unknown("y")], [unknown("u"), "%y = sym.concat %u, %u"], "undecided", "leaves its shape open"),
    ([table("a", 8), Y], [unknown("a"), Y], "undecided", "N <= 8, which may now hide behind an unchecked op"),
    ([table("a", 4), unknown("b"), Y], [table("a", 8), unknown("b"), Y], "improved", "now runs at N=5"),
    ([unknown("y")], [Y], "improved", "Fused(float32[N]) is checked now, or gone"),
    ([unknown("a"), Y], [table("a", 8), Y], "regressed", "may have been there before"),
]


@pytest.mark.parametrize(("old", "new", "verdict", "said"), CHANGES)
def test_a_change(check, old, new, verdict, said):
    found, words = check(program(*old), program(*new))
    assert found == verdict and said in words, words


@pytest.mark.parametrize("lines", [change[0] for change in CHANGES])
def test_new_names_and_moved_lines_are_no_change(check, lines):
    renamed = re.sub(r"\bN\b", "length", program(*lines)).replace("%", "%new_")
    assert check(program(*lines), "\n\n" + renamed)[0] == "ok"


def test_an_element_is_known_by_its_position_and_not_by_its_name(check):
    old = program(limited("y", "f", 8))
    new = program(limited("y", "f", 8), parameters=PARAMETERS.replace("%f", "%h").replace("%g", "%f"))
    verdict, words = check(old, new)
    assert verdict == "regressed" and "now needs" in words


def of_first_release(output, *constraints, symbols=()):
    inputs = PARAMETERS.replace("%", "").split(", ")
    return {"format": 1, "inputs": inputs, "outputs": [f"y: {output}"], "symbols": symbols, "constraints": constraints}


@pytest.mark.parametrize(
    ("snapshot", "lines", "verdict"),
    [
        (of_first_release("float32[N]"), [unknown("a"), Y], "ok"),
        (of_first_release("sequence(float32[?], 3)", "required: N >= 3"), sequence(1, 2), "ok"),
        (of_first_release("float32[*]"), ranked("f"), "ok"),
        (of_first_release("optional(float32[_])"), ["%y = sym.optional_of {element = type(float32[_])}"], "ok"),
        (of_first_release("float32[lost]", symbols=["lost: data"]), [Y], "ok"),
        (of_first_release("float32[a*b]", symbols=["a: data", "b: data"]), [Y], "improved"),
        (of_first_release("float32[a]", "bound: a <= 3", symbols=["a: data"]), [Y], "regressed"),
        (of_first_release("float32[N]"), [limited("y", "f", 8)], "regressed"),
        (of_first_release("float32[lost]", symbols=["lost: data"]), [unknown("y")], "regressed"),
        (of_first_release("float32[N]", "required: N <= 8"), [unknown("a"), Y], "undecided"),
    ],
)
def test_a_snapshot_of_the_first_release(check, snapshot, lines, verdict):
    found, words = check(snapshot, program(*lines))
    assert found == verdict, words
    assert ("the engine, not the model, may have changed" in words) == (verdict in ("regressed", "undecided"))

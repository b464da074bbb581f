"""Past each limit, and on programs that are no programs, the answer is quick and clear, in bounded memory."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from onnx import helper, numpy_helper

from symshape import limits
from tests.cli.programs import function, model

node = helper.make_node


class Case(NamedTuple):
    contents: str | bytes | int
    """Text, an ONNX model, or the size of a file of zeros."""
    said: str
    status: int = 2
    command: str = "infer"
    suffix: str = ""


def with_dim(dim):
    return function(f"%y: float32[{dim}]")


def onnx_graph(*nodes, **more):
    return model(nodes, {"x": ["N"]}, **more)


def call_tree(depth, calls):
    """Each function calls the next one so many times."""
    callers = [
        function(
            "%v0: float32[N]",
            *(f"%v{i + 1} = sym.call @f{level + 1}(%v{i})" for i in range(calls)),
            returns=f"%v{calls}",
        )
        for level in range(depth)
    ]
    names = ["main", *(f"f{level + 1}" for level in range(depth))]
    bodies = [*callers, function("%x: float32[N]", "%y = sym.neg %x")]
    return "".join(body.replace("@main", f"@{name}") for name, body in zip(names, bodies, strict=True))


def onnx_call_tree(depth, calls, last="Relu"):
    def local(level):
        callee = f"f{level + 1}" if level < depth else last
        domain = "" if callee == "Relu" else "vendor"
        body = [node(callee, [f"v{i}"], [f"v{i + 1}"], domain=domain) for i in range(calls)]
        return helper.make_function(
            "vendor",
            f"f{level}",
            ["v0"],
            [f"v{calls}"],
            body,
            [helper.make_opsetid("", 18), helper.make_opsetid("vendor", 1)],
        )

    return onnx_graph(node("f0", ["x"], ["y"], domain="vendor"), functions=list(map(local, range(depth + 1))))


def nested_branches(depth):
    body = "%y = sym.neg %x"
    for _ in range(depth):
        body = f"%y = sym.if %c {{ {body} sym.yield %y }} else {{ sym.yield %x }}"
    return function("%x: float32[N], %c: bool[]", body)


def nested_loops(depth):
    body = f"%y{depth} = sym.concat %v{depth}, %v{depth} {{axis = 0}}"
    for level in reversed(range(depth)):
        inner = f"(%i{level}, %v{level + 1}) {{ {body} sym.yield %c, %y{level + 1} }}"
        body = f"%y{level} = sym.loop %n, %c, %v{level} {inner}"
    return function("%v0: float32[N], %n: int64[], %c: bool[]", body, returns="%y0")


def squarings(count):
    steps = [f"%v{i + 1} = sym.kron %v{i}, %v{i}" for i in range(count)]
    return function("%v0: float32[N + M + 1]", *steps, returns=f"%v{count}")


def nested_minima(depth):
    return "min(M, 1 + N*" * depth + "N" + ")" * depth


TRILLION = onnx_graph(
    node("ConstantOfShape", ["shape"], ["filled"]),
    node("Add", ["filled", "filled"], ["y"]),
    initializers=[numpy_helper.from_array(np.int64([10**6, 10**6]), "shape")],
)
CASES = {
    "file size": Case(limits.MAX_FILE_BYTES + 1, "2048 MiB at most", suffix=".onnx"),
    "text size": Case(limits.MAX_TEXT_BYTES + 1, "512 MiB at most", suffix=".json"),
    "ops": Case(call_tree(20, 10), f"{limits.MAX_OPS:,} ops"),
    "ops in ONNX": Case(onnx_call_tree(20, 10), f"{limits.MAX_OPS:,} ops"),
    "rank": Case(with_dim("1, " * limits.MAX_RANK + "1"), f"{limits.MAX_RANK} dims at most"),
    "rank in ONNX": Case(model([], {"y": [1] * 10_000}), f"{limits.MAX_RANK} dims at most"),
    "region depth": Case(nested_branches(5000), f"{limits.MAX_REGION_DEPTH} deep"),
    "region visits": Case(nested_loops(limits.MAX_REGION_DEPTH - 2), f"{limits.MAX_REGION_VISITS:,}"),
    "call depth": Case(call_tree(200, 1), f"{limits.MAX_CALL_DEPTH} deep"),
    "call depth in ONNX": Case(onnx_call_tree(200, 1), f"{limits.MAX_CALL_DEPTH} deep"),
    "brackets": Case(with_dim("(" * 100_000 + "N" + ")" * 100_000), "deep at most"),
    "expression depth": Case(with_dim(nested_minima(limits.MAX_EXPRESSION_DEPTH + 5)), "deep, at most"),
    "expression size": Case(with_dim("(A + B + C + D + E + F + G + H)**60"), f"{limits.MAX_EXPRESSION_SIZE:,}"),
    "a formula that grows": Case(squarings(40), "gave up", status=0),
    "exponent": Case(with_dim("N**999999999"), f"{limits.MAX_EXPONENT}"),
    "exponent in an option": Case(with_dim("N"), f"{limits.MAX_EXPONENT}", command="infer --assume N**999999999>1"),
    "exponent in a dim's name": Case(model([], {"x": ["N"], "y": ["N**999999999"]}), "called 'N**999999999'", status=0),
    "integer": Case(with_dim("9" * 100_000), f"{limits.MAX_INTEGER_BITS} bits"),
    "tower of powers": Case(with_dim("((9**64)**64)**64"), f"{limits.MAX_INTEGER_BITS} bits"),
    "random input": Case(with_dim("N"), f"{limits.MAX_RANDOM_ELEMENTS:,} elements", command=f"run --bind N={10**12}"),
    "folded constant": Case(TRILLION, "[1000000, 1000000]", status=0),
    "folded constant, lowered": Case(TRILLION, "def main", status=0, command="lower"),
    "folded constant, run": Case(TRILLION, "out of memory", command="run"),
    "filled constant": Case(
        function("", "%y = sym.constant {value = array(int64[1000000000000], 1)}"), "[1000000000000]", status=0
    ),
    "cycle": Case(function("", "%a = sym.neg %y", "%y = sym.neg %a"), "%y"),
    "cycle in ONNX": Case(onnx_graph(node("Add", ["x", "y"], ["a"]), node("Relu", ["a"], ["y"])), "cycle"),
    "recursion": Case(function("%x: float32[N]", "%y = sym.call @main(%x)"), "may not call itself"),
    "recursion in ONNX": Case(onnx_call_tree(2, 1, last="f0"), "calls itself"),
    "undefined value": Case(function("", "%y = sym.neg %ghost"), "ghost"),
    "undefined function": Case(function("", "%y = sym.call @ghost()"), "ghost"),
    "undefined value in ONNX": Case(onnx_graph(node("Relu", ["ghost"], ["y"])), "ghost"),
    "undefined output in ONNX": Case(onnx_graph(), "'y'"),
    "duplicate value": Case(function("%x: float32[N]", "%y = sym.neg %x", "%y = sym.neg %x"), "%y is already defined"),
    "duplicate function": Case(with_dim("N") * 2, "main"),
    "duplicate value in ONNX": Case(onnx_graph(node("Relu", ["x"], ["y"]), node("Neg", ["x"], ["y"])), "'y'"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce a cap on memory")
def test_each_case_is_answered_under_caps_on_memory_and_time(tmp_path):
    commands = []
    for number, case in enumerate(CASES.values()):
        path = tmp_path / f"{number}{case.suffix}"
        with path.open("wb") as stream:
            if isinstance(case.contents, int):
                stream.truncate(case.contents)
            else:
                stream.write(case.contents.encode() if isinstance(case.contents, str) else case.contents)
        commands.append([*case.command.split(), str(path)])
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("capped.py")],
        input=json.dumps(commands),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    answers = zip(CASES.items(), map(json.loads, done.stdout.splitlines()), strict=True)
    wrong = [
        f"{name}: exit {status}, {said[:400]}"
        for (name, case), (status, said) in answers
        if status != case.status or case.said not in said or "a bug in" in said or (status and len(said) > 1000)
    ]
    assert not wrong, "\n".join(wrong)

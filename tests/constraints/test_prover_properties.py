"""Random claims under random facts: no answer may contradict brute force or z3."""

import ast
import itertools
import random

import pytest
import z3

from symshape.constraints import ClashError, Fact, Facts, SymbolInfo, SymbolTable
from symshape.constraints.reduction import reduce_facts
from symshape.dims import Symbol, evaluate, parse
from tests.dims.formulas import NAMES, condition, formula, python_function

SYMBOLS = [Symbol(name) for name in NAMES]
GRID = list(itertools.product((0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 25), repeat=len(NAMES)))


def random_fact(rng):
    name, other = rng.sample(NAMES, 2)
    k = rng.choice((2, 3, 4, 6, 8))
    return rng.choice(
        (
            f"{name} % {k} == {rng.choice((0, 0, 1))}", f"{name} >= {k}", f"{name} <= {3 * k}", f"{name} <= {other}",
            f"{name} == {formula(rng, 1)}", f"({name} + {other}) % {k} == 0", f"{name} % ({other} + 1) == 0",
            condition(rng, 1), condition(rng, 2),
        )
    )  # fmt: skip


def store_of(texts):
    table = SymbolTable()
    for symbol in SYMBOLS:
        table.declare(symbol, SymbolInfo("input"))
    facts = Facts(table)
    try:
        for text in texts:
            facts.add(Fact(parse(text), "required", text))
    except ClashError:
        return None
    return facts


def at(point):
    return dict(zip(SYMBOLS, point, strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_against_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(30):
        texts = [random_fact(rng) for _ in range(rng.randint(1, 4))]
        holds = python_function(" and ".join(f"({text})" for text in texts))
        allowed = [point for point in GRID if holds(*point)]
        if (facts := store_of(texts)) is None:
            assert not allowed, texts
            continue
        reduced = reduce_facts(facts)
        for point in rng.sample(GRID, 60) + allowed[:20]:
            assert all(evaluate(fact.condition, at(point)) for fact in reduced) == holds(*point), (texts, point)
        for _ in range(4):
            claim, size = condition(rng), formula(rng)
            verdict, simplified = facts.decide(parse(claim)), facts.simplify(parse(size))
            (low, high), truth, value = facts.bounds(simplified), python_function(claim), python_function(size)
            assert verdict is None or all(truth(*point) == verdict for point in allowed), (texts, claim)
            for point in rng.sample(allowed, min(len(allowed), 25)):
                assert low <= evaluate(simplified, at(point)) == value(*point) <= high, (texts, size, point)


def to_z3(node):
    match node:
        case ast.Name(id=name):
            return z3.Int(name)
        case ast.Constant(value=value):
            return z3.IntVal(value)
        case ast.UnaryOp(op=op, operand=operand):
            return z3.Not(to_z3(operand)) if isinstance(op, ast.Not) else -to_z3(operand)
        case ast.BoolOp(op=op, values=values):
            return (z3.And if isinstance(op, ast.And) else z3.Or)(*map(to_z3, values))
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return z3.If(to_z3(test), to_z3(body), to_z3(otherwise))
        case ast.Call(func=function, args=[a, b]):
            a, b = to_z3(a), to_z3(b)
            return z3.If(a <= b if function.id == "min" else a >= b, a, b)
        case ast.Compare(left=a, ops=[op], comparators=[b]):
            return getattr(to_z3(a), f"__{COMPARISONS[type(op)]}__")(to_z3(b))
    a, b = to_z3(node.left), to_z3(node.right)
    floor = z3.If(b > 0, a / b, -a / -b)
    return {ast.Add: a + b, ast.Sub: a - b, ast.Mult: a * b, ast.FloorDiv: floor, ast.Mod: a - b * floor}[type(node.op)]


COMPARISONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


@pytest.mark.parametrize("seed", range(3))
def test_against_z3(seed):
    rng, decided = random.Random(100 + seed), 0
    for _ in range(60):
        texts, claim = [random_fact(rng) for _ in range(rng.randint(0, 3))], condition(rng)
        facts = store_of(texts)
        if facts is not None and (verdict := facts.decide(parse(claim))) is None:
            continue
        opposite = [] if facts is None else [f"not {claim}" if verdict else claim]
        solver = z3.Solver()
        solver.set("rlimit", 300_000)
        sizes = [f"{name} >= 0 and {name} < {2**63}" for name in NAMES]
        solver.add(*(to_z3(ast.parse(text, mode="eval").body) for text in sizes + texts + opposite))
        assert solver.check() != z3.sat, (texts, claim)
        decided += 1
    assert decided >= 10

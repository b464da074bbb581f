import symshape
from symshape.constraints import Fact, Facts, SymbolInfo, SymbolTable
from symshape.constraints.reduction import reduce_facts
from symshape.dims import Symbol
from symshape.dims import parse as parse_dim
from tests.importers.onnx.models import facts_hold, feeds_for, parse, session


def test_a_later_demand_does_not_hide_the_assumption_that_it_rests_on():
    model = parse("""g (float[A, B, 3] x) => (float[?, ?, ?] y) <int64[1] rest = {-1}> {
        a = Shape<end=1>(x)  b = Shape<start=1, end=2>(x)  d = Sub(a, b)  e = Abs(d)
        s = Concat<axis=0>(e, rest, b)  y = Reshape(x, s) }""")
    sizes = {"A": 2, "B": 2}
    session(model).run(None, feeds_for(model, sizes))
    assert not facts_hold(symshape.infer(model), sizes, "assumed")


def test_a_restated_constraint_absorbs_an_earlier_one():
    symbols = SymbolTable()
    symbols.declare(Symbol("N"), SymbolInfo("input"))
    facts = Facts(symbols)
    for demand in ["(N + 1) // 2 == N // 2", "(N // 2 + 2) // 3 == N // 6"]:
        facts.add(Fact(parse_dim(demand), "required", demand))
    assert [str(fact.condition) for fact in reduce_facts(facts)] == ["N % 6 == 0"]

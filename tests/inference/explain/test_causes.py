import pytest

import symshape
from symshape import ops
from symshape.inference.program import Request


@pytest.fixture
def walks(monkeypatch):
    made = []
    walk = Request.walk
    monkeypatch.setattr(Request, "walk", lambda *given, **named: made.append(1) or walk(*given, **named))
    return made


def causes_of(function, **types):
    with pytest.raises(symshape.ShapeError) as raised:
        symshape.infer(symshape.trace(function, **types))
    (contradiction,) = raised.value.contradictions
    return [cause.expr for cause in contradiction.causes]


def test_a_long_chain_of_causes_takes_three_walks(walks):
    def model(x, first, last, **squares):
        x @ first
        for square in squares.values():
            x = x @ square
        return x @ last

    squares = {f"w{layer}": f"float32[K{layer}, K{layer}]" for layer in range(40)}
    causes = causes_of(model, x="float32[B, D]", first="float32[5, 5]", last="float32[6, 5]", **squares)
    assert causes == ["D == 5", *(f"K{layer} == 5" for layer in range(40))]
    assert len(walks) == 3


def test_facts_of_other_components_are_no_causes(walks):
    def model(x, five, six, **others):
        x @ five
        for other in others.values():
            other @ five
        return x @ six

    others = {f"y{layer}": f"float32[B, K{layer}]" for layer in range(40)}
    assert causes_of(model, x="float32[B, D]", five="float32[5, 5]", six="float32[6, 5]", **others) == ["D == 5"]
    assert len(walks) == 3


def test_a_cause_is_found_that_only_decides_a_rank():
    def model(x):
        ops.assume("N == 1")
        return ops.transpose(ops.squeeze(x), perm=(1, 0))

    assert causes_of(model, x="float32[N, 4]") == ["N == 1"]

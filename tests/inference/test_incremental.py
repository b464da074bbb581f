import random

import numpy as np
import pytest
from xdsl.pattern_rewriter import PatternRewriter, PatternRewriteWalker, RewritePattern
from xdsl.rewriter import InsertPoint, Rewriter

import symshape
from symshape import ops
from symshape.inference.walk.walker import Walker
from symshape.ir import REGISTRY
from symshape.ir.types import UNKNOWN


def create(name, *operands):
    return REGISTRY[name].op_class.create(operands=operands, result_types=[UNKNOWN])


def body_of(program):
    return list(program.ops.first.body.block.ops)[:-1]


def outcome(work):
    try:
        return list(work().to_dict().items())
    except symshape.ShapeError as error:
        return error.contradictions


class ReluToTanh(RewritePattern):
    def match_and_rewrite(self, op, rewriter: PatternRewriter):
        if op.name == "sym.relu":
            rewriter.replace(op, create("tanh", *op.operands))


def test_a_local_rewrite_infers_only_what_changed(monkeypatch):
    def model(x, w):
        x = ops.relu(x)
        for _ in range(50):
            x = ops.neg(x @ w)
        return x

    program = symshape.trace(model, x="float32[N, K]", w="float32[A, B]")
    analysis, inferred, run_op = symshape.infer(program), [], Walker.run_op
    PatternRewriteWalker(ReluToTanh(), listener=analysis.listener).rewrite_module(program)
    monkeypatch.setattr(Walker, "run_op", lambda self, op: (inferred.append(op.name), run_op(self, op)))
    analysis.update()
    assert inferred == ["sym.tanh", "sym.matmul"]
    assert analysis.to_dict() == symshape.infer(program).to_dict()


def test_removing_an_op_removes_its_constraint():
    program = symshape.trace(lambda x, w: (x @ w, ops.relu(x))[1], x="float32[N, K]", w="float32[3, 5]")
    analysis = symshape.infer(program)
    assert analysis.to_dict()["values"]["relu"]["shape"] == ["N", 3]
    Rewriter.erase_op(product := body_of(program)[0])
    analysis.update([product])
    assert analysis.to_dict()["values"]["relu"]["shape"] == ["N", "K"]
    assert analysis.constraints == []


def test_a_changed_constraint_infers_only_its_component(monkeypatch):
    def model(x, w, other):
        product = x @ w
        for _ in range(30):
            other = ops.relu(ops.concat(other, ops.transpose(other), axis=0)[:4])
        return product, ops.neg(x), other

    program = symshape.trace(model, x="float32[N, K]", w="float32[3, 5]", other="float32[A, 4]")
    analysis = symshape.infer(program)
    inferred = []
    run_op = Walker.run_op
    monkeypatch.setattr(Walker, "run_op", lambda self, op: (inferred.append(op.name), run_op(self, op)))
    old = body_of(program)[0]
    with ops.building(InsertPoint.before(old), analysis) as edit:
        edit.replace(old, ops.tanh(old.operands[0]))
    assert inferred == ["sym.tanh", "sym.neg"]
    assert [constraint.expr for constraint in analysis.constraints] == ["A == 4"]
    assert analysis.to_dict() == symshape.infer(program).to_dict()


def test_a_rewrite_that_no_type_shows_parts_two_sizes():
    def model(n):
        lengths = [ops.neg(ops.neg(n)), ops.identity(n)]
        return [ops.full(length, np.float32(0)) for length in lengths]

    program = symshape.trace(model, n="int64[1]")
    analysis = symshape.infer(program)
    assert analysis.same_shape(*analysis.outputs).proved
    old = body_of(program)[0]
    with ops.building(InsertPoint.before(old), analysis) as edit:
        edit.replace(old, ops.square(old.operands[0]))
    assert not analysis.same_shape(*analysis.outputs).proved
    assert analysis.to_dict() == symshape.infer(program).to_dict()


@pytest.mark.parametrize("seed", range(40))
def test_random_rewrites_equal_a_fresh_run(seed):
    rng = random.Random(seed)
    names = ("relu", "transpose", "add", "matmul", "concat", "neg")

    def arity(name):
        return 2 if name in ("add", "matmul", "concat") else 1

    def model(**inputs):
        values = list(inputs.values())
        for name in rng.choices(names[:2] * 3 + names[2:4], k=10):
            values.append(getattr(ops, name)(*rng.choices(values, k=arity(name))))
        return values[-1]

    program = symshape.trace(model, a="float32[A, B]", b="float32[C, D]", c="float32[E, 4]")
    assume = rng.sample(["A <= D", "E >= 2", "C % 2 == 0"], rng.randrange(3))
    analysis = symshape.infer(program, assume)
    for _ in range(15):
        body = body_of(program)
        old, name = rng.choice(body), rng.choice(names)
        earlier = [*old.parent.args, *(op.results[0] for op in body[: body.index(old)])]
        new = create(name, *rng.choices(earlier, k=arity(name)))
        changed = [new]
        if rng.random() < 0.3:
            Rewriter.insert_op(new, InsertPoint.before(old))
        else:
            changed += [old, *(use.operation for use in old.results[0].uses)]
            Rewriter.replace_op(old, new)
        updated = outcome(lambda changed=changed: analysis.update(changed) or analysis)
        assert updated == outcome(lambda: symshape.infer(program, assume))

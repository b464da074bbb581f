"""What a translator may ask of a node, and what it may pass to an op."""

import numpy as np
import pytest

import symshape
from symshape import InputError, ShapeError
from symshape.dims import Symbol
from symshape.importers.kit import Emitter, Node
from symshape.ir import Tensor
from symshape.ir.types import ANY_SIZE, UNKNOWN
from symshape.limits import MAX_CONTENTS

VECTOR = Tensor("float16", [Symbol("n")])


class DeclaringNode(Node):
    declared = UNKNOWN

    def declared_type(self, position):
        return self.declared

    def stand_in(self, why=""):
        return self.add("unknown_op", *self.inputs, kind=f"Op {why}", types=[UNKNOWN])


def node_on(*inputs, emitter=None):
    return DeclaringNode(emitter or Emitter(), "Op", 0, inputs, ["y"], {})


def translated(translator, given=VECTOR, declared=UNKNOWN, **options):
    emitter = Emitter(**options)
    node = node_on(emitter.input("x", given), emitter=emitter)
    node.declared = declared
    return symshape.infer(emitter.finish(node.translate(translator)))


def test_a_number_takes_the_dtype_of_its_peer_and_a_list_is_int64():
    def translator(node):
        x = node.input(0)
        return [node.one("sub", 1, x), node.one("where", node.one("less", x, 0), 0.5, x), node.one("concat", [1], [2])]

    results = symshape.compile(translated(translator))(np.float16([-2, 3]))
    assert [result.dtype.name for result in results] == ["float16", "float16", "int64"]
    assert [result.tolist() for result in results] == [[3, -2], [0.5, 3], [1, 2]]


def test_a_lossless_emitter_refuses_a_number_that_its_peer_cannot_hold():
    def translator(node):
        return node.one("add", node.input(0), 0.5)

    translated(translator, Tensor("int32", [2]))
    with pytest.raises(ShapeError):
        translated(translator, Tensor("int32", [2]), lossless=True)


@pytest.mark.parametrize(
    ("ask", "answer", "message"),
    [(Node.dtype_of, "int8", "dtype int8, as the file says, not float16"), (Node.rank_of, 2, "rank 2, .* not 1")],
)
def test_a_declared_type_is_checked_once_it_is_asked_for(ask, answer, message):
    def translator(node):
        assert ask(node, 0) == answer
        return node.one("abs", node.input(0))

    false = Tensor("int8", [ANY_SIZE, ANY_SIZE])
    translated(lambda node: node.one("abs", node.input(0)), declared=false)
    translated(translator, Tensor("int8", [2, 3]), declared=false)
    with pytest.raises(InputError, match=message):
        translated(translator, declared=false)


@pytest.mark.parametrize(
    ("translator", "why"),
    [
        (lambda node: node.unknown("with an axis"), "with an axis"),
        (lambda node: node.rank_of(0), "on an operand whose rank is not declared"),
        (lambda node: node.dtype_of(0), "on an operand whose dtype is not declared"),
        (lambda node: node.fixed(0, "axes"), "with axes computed at run time"),
    ],
)
def test_a_node_that_is_given_up_is_unknown_and_says_why(translator, why):
    analysis = translated(translator)
    assert analysis.shape(analysis.outputs[0]) is None
    assert f"Op {why}" in analysis.warnings[0]


def test_a_translator_that_trips_over_its_node_gives_our_error():
    with pytest.raises(InputError, match="malformed"):
        translated(lambda node: node.inputs[3])


def test_only_short_constants_are_spelled_out():
    emitter = Emitter()
    x = emitter.input("x", VECTOR)
    short = emitter.constant([[1, 2], [3, 4]], "int32")
    long = emitter.constant(np.zeros(MAX_CONTENTS + 1))
    node = node_on(emitter.one("identity", short), [short, emitter.constant(5)], [short, x], long, emitter=emitter)
    assert [node.elements(position) for position in range(4)] == [[1, 2, 3, 4], [1, 2, 3, 4, 5], None, None]
    assert (node.dtype_of(0), node.rank_of(0)) == ("int32", 2)

"""What every importer, and tracing, builds with.

An importer walks its file, makes a `Node` of each foreign op, and looks its translator up in its `Translators`. That
appends `sym` ops to an `Emitter`, and returns the values of the node's outputs:

    @translates("Softplus")
    def softplus(node: Node) -> Outputs:
        return node.one("log1p", node.one("exp", node.input(0)))

Inference runs afterwards, so a translator sees no sizes. It may ask for an operand's declared dtype and rank, and for
the elements that the file spells out.
"""

from symshape.importers.kit.emitter import Emitter, Operand
from symshape.importers.kit.node import Item, Node, Outputs
from symshape.importers.kit.symbols import InputSymbols
from symshape.importers.kit.translators import Translators

__all__ = ["Emitter", "InputSymbols", "Item", "Node", "Operand", "Outputs", "Translators"]

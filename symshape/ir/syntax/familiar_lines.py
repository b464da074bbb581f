"""Reading the lines of a printed model quickly. Most repeat an earlier line's op, attributes and type."""

from __future__ import annotations

import re
from typing import Any

from xdsl.ir import Attribute, Block, Operation

from symshape.ir import xdsl_private
from symshape.ir.declaration import SymOp

_NAME = r"%([A-Za-z_$.-][\w$.-]*+|[0-9]++)"
_STRING = r'"([^"\\\n]++)"'
_LINE = re.compile(
    rf"\s*+{_NAME} = (sym\.\w++)((?:,? %[\w$.-]++)*+)( \{{[^{{}}\n]*+\}})?"
    rf"( : \w++\[[^\]\n]*+\])?(?: as {_STRING})? loc\({_STRING}\)"
)


class FamiliarLines:
    def __init__(self, text: str) -> None:
        self._text = text
        self._ops: dict[tuple[str, str, int], tuple[type[Operation], dict[str, Attribute]]] = {}
        self._types: dict[str, Attribute] = {}

    def learn(self, start: int, op: Operation) -> None:
        """Remember what the parser made of the line that starts here."""
        if isinstance(op, SymOp) and len(op.results) == 1 and (line := _LINE.match(self._text, start)):
            self._ops[line[2], line[4], len(op.operands)] = type(op), dict(op.properties)
            self._types[line[5]] = op.results[0].type

    def read(self, start: int, block: Block, defined: dict[str, Any]) -> tuple[int, int]:
        """Append the ops of all familiar lines from here on. Return where they end, and their number."""
        count = 0
        while line := _LINE.match(self._text, start):
            name, kind, listed, attributes, written_type, true_name, origin = line.groups()
            try:
                operands = [defined[operand.rstrip(",")][0] for operand in listed.split(" %")[1:]]
                op_class, properties = self._ops[kind, attributes, len(operands)]
                result_type = self._types[written_type]
            except KeyError:
                break
            if name in defined or listed.startswith(",") or listed.count(",") != max(len(operands) - 1, 0):
                break
            provenance = origin, (true_name or (None if name.isdigit() else name),)
            op = xdsl_private.append_op(block, op_class, operands, 1, result_type, dict(properties), provenance)
            defined[name] = op.results
            start = line.end()
            count += 1
        return start, count

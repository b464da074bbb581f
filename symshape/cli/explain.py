"""symshape explain: show how a value's dims came about, what a node demands, or what ties two axes."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Container

from symshape.cli.failures import Status
from symshape.cli.options import add_program, analyse
from symshape.cli.terminal import paint_for
from symshape.errors import InputError
from symshape.views.table import format_node
from symshape.views.text import PLAIN
from symshape.wording import did_you_mean


def add_arguments(parser: ArgumentParser) -> None:
    add_program(parser)
    parser.add_argument(
        "value", metavar="VALUE[:AXIS]", help="a name from `infer --all`, with an axis or not; or a node's"
    )
    parser.add_argument("other", nargs="?", metavar="VALUE:AXIS", help="a second axis: show what ties the two")


def execute(options: Namespace) -> Status:
    from symshape.analyses.values import node_names, source_node

    analysis = analyse(options)
    names = analysis.types()
    if options.other is not None:
        print(PLAIN.lines(str(analysis.explain_tie(_one_axis(options.value, names), _one_axis(options.other, names)))))
        return Status.FINE
    value, axis = _value_and_axis(options.value, names)
    nodes = node_names(analysis) if axis is None or options.value not in names else {}
    parts = []
    if value in names or options.value not in nodes:
        if value not in names and axis is None:
            hint = did_you_mean(value, [*names, *nodes])
            raise InputError(f"the program has no value {value!r}, nor such a node{hint}")
        derivations = analysis.explain(value, axis)
        text = "\n\n".join(map(str, derivations)) or f"{value} has no dims: it is {analysis.type(value)}"
        parts.append(PLAIN.lines(text) + "\n")
    if options.value in nodes:
        parts.append(format_node(source_node(analysis, nodes[options.value]), paint_for(sys.stdout)))
    sys.stdout.write("\n".join(parts))
    return Status.FINE


def _one_axis(given: str, names: Container[str]) -> tuple[str, int]:
    value, axis = _value_and_axis(given, names)
    if axis is None:
        raise InputError(f"a tie is between two axes: write {given}:AXIS")
    return value, axis


def _value_and_axis(given: str, names: Container[str]) -> tuple[str, int | None]:
    """A name may hold colons itself, as `dense:0` does, so the whole text is tried first."""
    for text in (given, given.removeprefix("%")):
        if text in names:
            return text, None
    value = given
    axis = None
    if match := re.fullmatch(r"(.+):(-?[0-9]{1,9})", given, re.DOTALL):
        value = match[1]
        axis = int(match[2])
    if value not in names:
        value = value.removeprefix("%")
    return value, axis

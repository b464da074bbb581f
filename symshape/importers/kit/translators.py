"""One format's table of translators."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from symshape.errors import InputError
from symshape.importers.kit.node import Node, Outputs
from symshape.ir import BUILT_IN
from symshape.ir.registry import is_ours

NodeT = TypeVar("NodeT", bound=Node)
TranslatorT = TypeVar("TranslatorT", bound=Callable[[Any], Outputs])


class Key(NamedTuple):
    domain: str
    op_type: str
    since: int
    """The first opset that the translator serves. It does so up to the next one's."""

    def __str__(self) -> str:
        name = f"{self.domain}.{self.op_type}" if self.domain else self.op_type
        return f"{name} since opset {self.since}" if self.since else name


class Translators(Generic[NodeT]):
    """A plugin's translator takes the place of ours, so that none that we add breaks a plugin."""

    def __init__(self) -> None:
        self._by_op: dict[tuple[str, str], dict[tuple[bool, int], Callable[[NodeT], Outputs]]] = {}
        """For each op, by whether a plugin brought them and by their first opsets, in the order to try them."""

    def translates(self, *op_types: str, domain: str = "", since: int = 0) -> Callable[[TranslatorT], TranslatorT]:
        """Make the decorated function these ops' translator, from an opset on. It maps a Node to its outputs."""

        def register(translator: TranslatorT) -> TranslatorT:
            for op_type in op_types:
                self._register(Key(domain, op_type, since), translator)
            return translator

        return register

    def plain(self, op_type: str, op: str, /, *same: str, domain: str = "", since: int = 0, **renamed: str) -> None:
        """Translate an op to one `sym` op with its inputs and outputs: `plain("Trilu", "tri", keep_upper="upper")`.

        `same` lists the attributes that keep their names. An absent attribute takes the rule's default.
        """
        declaration = BUILT_IN[op]
        names = {name: name for name in same} | renamed

        @self.translates(op_type, domain=domain, since=since)
        def translate(node: Node) -> Outputs:
            if len(node.inputs) != len(declaration.operands):
                declaration.check_operands(node.inputs)
            attributes = {}
            for ours, theirs in names.items():
                if theirs in node.attributes:
                    is_flag = declaration.attributes[ours].annotation is bool
                    attributes[ours] = node.flag(theirs) if is_flag else node.attributes[theirs]
            return node.emitter.build(declaration, node.tensors(), attributes)

    def find(self, op_type: str, domain: str = "", opset: int = 0) -> Callable[[NodeT], Outputs] | None:
        if versions := self._by_op.get((domain, op_type)):
            for (_, since), translator in versions.items():
                if since <= opset:
                    return translator
        return None

    def built_in(self) -> Iterator[Key]:
        for (domain, op_type), versions in self._by_op.items():
            yield from (Key(domain, op_type, since) for is_plugins, since in versions if not is_plugins)

    def _register(self, key: Key, translator: Callable[[NodeT], Outputs]) -> None:
        versions = self._by_op.get((key.domain, key.op_type), {})
        rank = not is_ours(translator), key.since
        if (earlier := versions.get(rank)) and (is_ours(earlier) or _home(earlier) != _home(translator)):
            raise InputError(f"{key} has a translator already: {_home(earlier)}")
        self._by_op[key.domain, key.op_type] = dict(sorted((versions | {rank: translator}).items(), reverse=True))


def _home(function: Callable[..., Any]) -> str:
    """A plugin that is run again, as in a notebook, brings the same names."""
    return f"{function.__module__}.{getattr(function, '__qualname__', function)}"

"""One format's table of translators."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit.node import Item, Node, Outputs
from symshape.ir import BUILT_IN
from symshape.ir.registry import is_ours
from symshape.rules.foreign import ABSENT, SHAPE_RULES, SINGLE, declaration_of, foreign_op

NodeT = TypeVar("NodeT", bound=Node)
RuleT = TypeVar("RuleT", bound=Callable[..., Any])
TranslatorT = TypeVar("TranslatorT", bound=Callable[[Any], Outputs])


def _full_name(domain: str, op_type: str) -> str:
    return f"{domain}.{op_type}" if domain else op_type


class Key(NamedTuple):
    domain: str
    op_type: str
    since: int
    """The first opset that the translator serves. It does so up to the next one's."""

    def __str__(self) -> str:
        name = _full_name(self.domain, self.op_type)
        return f"{name} since opset {self.since}" if self.since else name


class Translators(Generic[NodeT]):
    """A plugin's translator takes the place of ours, so that none that we add breaks a plugin."""

    def __init__(self, importer: str = "") -> None:
        self._importer = importer
        self.without_kernel: set[tuple[str, str]] = set()
        """The domains and names of the ops that are inferred, and never lowered."""
        self._by_op: dict[tuple[str, str], dict[tuple[bool, int], Callable[[NodeT], Outputs]]] = {}
        """For each op, by whether a plugin brought them and by their first opsets, in the order to try them."""

    def translates(
        self, *op_types: str, domain: str = "", since: int = 0, lowers: bool = True
    ) -> Callable[[TranslatorT], TranslatorT]:
        """Make the decorated function these ops' translator, from an opset on. It maps a Node to its outputs."""
        if not lowers:
            self.without_kernel.update((domain, op_type) for op_type in op_types)

        def register(translator: TranslatorT) -> TranslatorT:
            for op_type in op_types:
                self._register(Key(domain, op_type, since), translator)
            return translator

        return register

    def plain(
        self,
        op_type: str,
        op: str,
        /,
        *same: str,
        domain: str = "",
        since: int = 0,
        lowers: bool = True,
        **renamed: str,
    ) -> None:
        """Translate an op to one `sym` op with its inputs and outputs: `plain("Trilu", "tri", keep_upper="upper")`.

        `same` lists the attributes that keep their names. An absent attribute takes the rule's default.
        """
        declaration = BUILT_IN[op]
        names = {name: name for name in same} | renamed

        @self.translates(op_type, domain=domain, since=since, lowers=lowers)
        def translate(node: Node) -> Outputs:
            if len(node.inputs) != len(declaration.operands):
                declaration.check_operands(node.inputs)
            attributes = {}
            for ours, theirs in names.items():
                if theirs in node.attributes:
                    is_flag = declaration.attributes[ours].annotation is bool
                    attributes[ours] = node.flag(theirs) if is_flag else node.attributes[theirs]
            return node.emitter.build(declaration, node.tensors(), attributes)

    def shape_rule(self, *op_types: str, domain: str = "", translated: bool = True) -> Callable[[RuleT], RuleT]:
        """Give ops a rule, as `@op` takes it, and no kernel. It gets the inputs, and the attributes that it names.

        Where it needs something else, pass `translated=False`, and write a translator that calls `by_shape_rule`.
        """

        def translate(node: NodeT) -> Outputs:
            declaration = declaration_of(self._importer, _full_name(domain, node.op_type))
            attributes = {name: node.attributes[name] for name in declaration.attributes if name in node.attributes}
            inputs = node.inputs if declaration.variadic else node.inputs[: len(declaration.operands)]
            return self.by_shape_rule(node, declaration.name, *inputs, **attributes)

        def register(rule: RuleT) -> RuleT:
            SHAPE_RULES.update({(self._importer, _full_name(domain, op_type)): rule for op_type in op_types})
            if translated:
                self.translates(*op_types, domain=domain, lowers=False)(translate)
            return rule

        return register

    def by_shape_rule(
        self, node: Node, kind: str, /, *operands: Item | None, results: int | None = None, **attributes: Any
    ) -> Sequence[SSAValue]:
        """Append the op that stands for one with a `shape_rule`. A rule that returns a list needs `results`."""
        flat: list[SSAValue] = []
        layout = []
        for operand in operands:
            if isinstance(operand, list):
                flat += operand
                layout.append(len(operand))
            else:
                flat += [operand] if operand else []
                layout.append(SINGLE if operand else ABSENT)
        named = {
            "importer": self._importer,
            "kind": kind,
            "results": declaration_of(self._importer, kind).results if results is None else results,
            "layout": () if set(layout) <= {SINGLE} else layout,
            "attributes": list(attributes.items()),
        }
        return node.emitter.build(foreign_op, flat, named)

    def find(self, op_type: str, domain: str = "", opset: int = 0) -> Callable[[NodeT], Outputs] | None:
        if versions := self._by_op.get((domain, op_type)):
            for (_, since), translator in versions.items():
                if since <= opset:
                    return translator
        return None

    def built_in(self) -> Iterator[Key]:
        for (domain, op_type), versions in self._by_op.items():
            yield from (Key(domain, op_type, since) for is_plugins, since in versions if not is_plugins)

    def listing(self) -> dict[str, bool]:
        """Return each op's name, plugins' too, and whether it lowers."""
        return {_full_name(*key): key not in self.without_kernel for key in sorted(self._by_op)}

    def _register(self, key: Key, translator: Callable[[NodeT], Outputs]) -> None:
        versions = self._by_op.get((key.domain, key.op_type), {})
        rank = not is_ours(translator), key.since
        if (earlier := versions.get(rank)) and (is_ours(earlier) or _home(earlier) != _home(translator)):
            raise InputError(f"{key} has a translator already: {_home(earlier)}")
        self._by_op[key.domain, key.op_type] = dict(sorted((versions | {rank: translator}).items(), reverse=True))


def _home(function: Callable[..., Any]) -> str:
    """A plugin that is run again, as in a notebook, brings the same names."""
    return f"{function.__module__}.{getattr(function, '__qualname__', function)}"

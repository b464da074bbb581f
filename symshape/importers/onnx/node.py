"""What a translator sees of an ONNX node, and how translators are declared.

A translator appends `sym` ops, and returns the values of the node's outputs:

    @translates("Softplus")
    def softplus(node: Node) -> SSAValue:
        return node.one("log1p", node.one("exp", node.input(0)))

It sees no types, as inference runs afterwards, and it may be called just once for nodes that differ only in names.
An InputError that it raises is reported with the node's name.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Never, TypeAlias, TypeVar, cast

from numpy.typing import ArrayLike
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.element_types import dtype_name
from symshape.ir import REGISTRY, Op, Payload
from symshape.ir.dtypes import FLOATS

if TYPE_CHECKING:
    from symshape.importers.onnx.graphs import Scope

T = TypeVar("T")
Outputs: TypeAlias = SSAValue | Sequence[SSAValue | None]
"""A value for each output. Those that the node does not want may be None, or left off the end."""
Translator: TypeAlias = Callable[["Node"], Outputs]
TranslatorT = TypeVar("TranslatorT", bound=Translator)

TRANSLATORS: dict[tuple[str, str], Translator] = {}
"""By domain and op type."""

_REQUIRED: Never = cast("Never", object())


class Node:
    """One ONNX node. An attribute that is read without a default is required."""

    __slots__ = ("attributes", "inputs", "op_type", "opset", "outputs", "scope")

    def __init__(
        self,
        scope: Scope,
        op_type: str,
        opset: int,
        inputs: Sequence[SSAValue | None],
        outputs: Sequence[str],
        attributes: dict[str, Any],
    ) -> None:
        self.scope, self.op_type = scope, op_type
        self.opset = opset
        """The version at which the model imports the node's domain."""
        self.inputs = inputs
        """None stands for an input that is left out."""
        self.outputs = outputs
        """The outputs' names, which are empty for those that are not wanted."""
        self.attributes = attributes
        """Numbers, strings, Payloads, types, subgraphs, and tuples of these."""

    def input(self, position: int) -> SSAValue:
        """Return an input that must be there."""
        if (value := self.optional(position)) is None:
            raise InputError(f"input {position} is missing")
        return value

    def optional(self, position: int) -> SSAValue | None:
        return self.inputs[position] if position < len(self.inputs) else None

    def padded(self, count: int) -> list[SSAValue | None]:
        """Return exactly this many inputs, with None for the absent ones."""
        if len(self.inputs) > count:
            raise InputError(f"there are {len(self.inputs)} inputs, but the op takes {count} at most")
        return [*self.inputs, *[None] * (count - len(self.inputs))]

    def wants(self, position: int) -> bool:
        """Whether the model names this output."""
        return position < len(self.outputs) and bool(self.outputs[position])

    def attribute(self, name: str, default: Any = _REQUIRED, kind: type = object) -> Any:
        if name not in self.attributes:
            if default is _REQUIRED:
                raise InputError(f"the attribute {name!r} is missing")
            return default
        if not isinstance(value := self.attributes[name], kind):
            raise InputError(f"the attribute {name!r} must be of type {kind.__name__}, not {value!r:.60}")
        return value

    def _list(self, name: str, default: Any, kind: type) -> Any:
        values = self.attribute(name, default, tuple)
        if values is not default and not all(isinstance(value, kind) for value in values):
            raise InputError(f"the attribute {name!r} must list values of type {kind.__name__}, not {values!r:.60}")
        return values

    def integer(self, name: str, default: T = _REQUIRED) -> int | T:
        return cast("int | T", self.attribute(name, default, int))

    def integers(self, name: str, default: T = _REQUIRED) -> tuple[int, ...] | T:
        return cast("tuple[int, ...] | T", self._list(name, default, int))

    def number(self, name: str, default: T = _REQUIRED) -> float | T:
        return cast("float | T", self.attribute(name, default, float))

    def numbers(self, name: str, default: T = _REQUIRED) -> tuple[float, ...] | T:
        return cast("tuple[float, ...] | T", self._list(name, default, float))

    def string(self, name: str, default: T = _REQUIRED) -> str | T:
        return cast("str | T", self.attribute(name, default, str))

    def strings(self, name: str, default: T = _REQUIRED) -> tuple[str, ...] | T:
        return cast("tuple[str, ...] | T", self._list(name, default, str))

    def tensor(self, name: str, default: T = _REQUIRED) -> Payload | T:
        return cast("Payload | T", self.attribute(name, default, Payload))

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self.integer(name, default))

    def dtype(self, name: str, default: T = _REQUIRED) -> str | T:
        """Read an element type's code as a dtype's name. The code 0, for "undefined", counts as absent."""
        if default is not _REQUIRED and not self.attributes.get(name):
            return default
        return dtype_name(self.attribute(name, kind=int))

    def input_or_attribute(self, position: int, name: str, dtype: str = "int64") -> SSAValue | None:
        """Return what newer opsets pass as an input and older ones as an attribute, if the node has either."""
        if name not in self.attributes:
            return self.optional(position)
        value = self.attributes[name]
        kind = int | float if dtype in FLOATS else int
        if not all(isinstance(item, kind) for item in (value if isinstance(value, tuple) else [value])):
            raise InputError(f"the attribute {name!r} must hold {dtype} numbers, not {value!r:.60}")
        return self.constant(value, dtype)

    def add(self, op: Op[..., Any] | str, /, *operands: SSAValue | None, **settings: Any) -> Sequence[SSAValue]:
        """Append a `sym` op, and return its results. None stands for an optional operand that is left out."""
        return self.scope.emitter.add(op, *operands, **settings)

    def one(self, op: Op[..., Any] | str, /, *operands: SSAValue | None, **settings: Any) -> SSAValue:
        """Append a `sym` op, and return its first result."""
        return self.scope.emitter.one(op, *operands, **settings)

    def constant(self, value: Payload | ArrayLike, dtype: str | None = None) -> SSAValue:
        return self.scope.emitter.constant(value, dtype)

    def unknown(self, why: str) -> Sequence[SSAValue]:
        """Give up on this node, whose results become unknown. `why` follows the op's name: "with an axis"."""
        return self.scope.unknown(self, f"{self.op_type} {why}")

    def constant_like(self, value: ArrayLike, like: SSAValue) -> SSAValue:
        """Return a constant in the dtype that another value turns out to have."""
        return self.one("cast_like", self.constant(value), like)


def translates(*op_types: str, domain: str = "") -> Callable[[TranslatorT], TranslatorT]:
    """Make the decorated function the translator of these ONNX ops. It takes a Node, and returns its outputs."""

    def register(translator: TranslatorT) -> TranslatorT:
        TRANSLATORS.update({(domain, op_type): translator for op_type in op_types})
        return translator

    return register


def plain(op_type: str, op: str, /, *same: str, domain: str = "", **renamed: str) -> None:
    """Translate an op to one `sym` op with the same inputs and outputs: `plain("Trilu", "tri", keep_upper="upper")`.

    `same` lists the attributes that keep their names. An absent attribute takes the rule's default.
    """
    names = {name: name for name in same} | renamed

    @translates(op_type, domain=domain)
    def translate(node: Node) -> Outputs:
        declaration, settings = REGISTRY[op], {}
        if given := node.attributes:
            for ours, theirs in names.items():
                if theirs in given:
                    is_flag = declaration.settings[ours].annotation is bool
                    settings[ours] = node.flag(theirs) if is_flag else given[theirs]
        return node.add(declaration, *node.inputs, **settings)

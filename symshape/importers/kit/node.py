"""What a translator sees of one op of a foreign program."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Never, NoReturn, Self, TypeAlias, TypeVar, cast

from numpy.typing import ArrayLike
from xdsl.ir import SSAValue

from symshape.errors import InputError, SymshapeError
from symshape.importers.kit.emitter import Emitter, Operand, payload_of, spelled_elements
from symshape.ir import BUILT_IN, REGISTRY, Op, Payload, Tensor
from symshape.ir.registry import is_ours, op_named
from symshape.ir.types import UNKNOWN

T = TypeVar("T")
Item: TypeAlias = SSAValue | list[SSAValue]
"""A value, or a list of a fixed length, which exists only during the import."""
Outputs: TypeAlias = SSAValue | Sequence[Item | None]
"""An item for each output. Those that the node does not want may be None, or left off the end."""

REQUIRED: Never = cast("Never", object())


class _UntranslatableError(Exception):
    """Its message follows the op's name."""


class Node:
    """One foreign op, with its inputs translated already. An attribute that is read without a default is required."""

    __slots__ = ("_ops", "attributes", "emitter", "inputs", "is_particular", "op_type", "opset", "outputs")

    def __init__(
        self,
        emitter: Emitter,
        op_type: str,
        opset: int,
        inputs: Sequence[Any],
        outputs: Sequence[str],
        attributes: Mapping[str, Any],
    ) -> None:
        self.emitter = emitter
        self.op_type = op_type
        self.opset = opset
        """The version of the op's domain that the file uses."""
        self.inputs = inputs
        """Items, and None for an input that is left out."""
        self.outputs = outputs
        """The outputs' names, which are empty for those that are not wanted."""
        self.attributes = attributes
        """Numbers, strings, Payloads, types, subgraphs, and tuples of these."""
        self.is_particular = False
        """Whether its translation may hang on more than its attributes: on its inputs, or on a plugin's state."""
        self._ops: Mapping[str, Op[..., Any]] = BUILT_IN

    # What each format decides.

    def stand_in(self, why: str = "") -> Sequence[Item | None]:
        """Append an `unknown_op` for a node that has no translation, and return its outputs."""
        raise NotImplementedError

    def declared_type(self, position: int) -> Tensor:
        """Return what the file says of an input, unchecked. Only its dtype and rank may be used."""
        self.is_particular = True
        declared = self.input(position).type
        return declared if isinstance(declared, Tensor) else UNKNOWN

    # Translating.

    def translate(self, translator: Callable[[Self], Outputs]) -> Sequence[Item | None]:
        """Run a translator, and return the node's outputs."""
        if not is_ours(translator):
            self._ops = REGISTRY
            self.is_particular = True
        try:
            outputs = translator(self)
        except _UntranslatableError as error:
            return self.stand_in(str(error))
        except SymshapeError:
            raise
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"its operands or attributes are malformed ({error})") from error
        return outputs if isinstance(outputs, list | tuple) else (outputs,)

    def unknown(self, why: str = "") -> NoReturn:
        """Give up on this node, whose outputs become unknown. `why` follows the op's name: "with an axis"."""
        raise _UntranslatableError(why)

    # Inputs and outputs.

    def has(self, position: int) -> bool:
        return position < len(self.inputs) and self.inputs[position] is not None

    def input(self, position: int) -> SSAValue:
        """Return an input that must be there."""
        if (value := self.optional(position)) is None:
            raise InputError(f"input {position} is missing")
        return value

    def optional(self, position: int) -> SSAValue | None:
        value: Item | None = self.inputs[position] if position < len(self.inputs) else None
        if isinstance(value, list):
            raise InputError(f"input {position} cannot be a list")
        return value

    def tensors(self) -> Sequence[SSAValue | None]:
        """Return all the inputs, of which none may be a list."""
        if list in map(type, self.inputs):
            raise InputError("no input can be a list")
        return self.inputs

    def input_list(self, position: int) -> list[SSAValue]:
        if not self.has(position) or not isinstance(values := self.inputs[position], list):
            raise InputError(f"input {position} must be a list")
        return values

    def padded(self, count: int) -> list[SSAValue | None]:
        """Return exactly this many inputs, with None for the absent ones."""
        if len(self.inputs) > count:
            raise InputError(f"there are {len(self.inputs)} inputs, but the op takes {count} at most")
        return [self.optional(position) for position in range(count)]

    def wants(self, position: int) -> bool:
        """Whether the program has a use for this output."""
        return position < len(self.outputs) and bool(self.outputs[position])

    # What the file says of the inputs.

    def dtype_of(self, position: int) -> str:
        """Return an input's declared dtype, which inference then checks. The node is given up if there is none."""
        self.is_particular = True
        if payload := payload_of(self.input(position)):
            return payload.dtype
        if (dtype := self.declared_type(position).dtype) is None:
            self.unknown("on an operand whose dtype is not declared")
        self.emitter.add("declared_as", self.input(position), dtype=dtype)
        return dtype

    def rank_of(self, position: int) -> int:
        """Return an input's declared rank, which inference then checks. The node is given up if there is none."""
        self.is_particular = True
        if payload := payload_of(self.input(position)):
            return len(payload.shape)
        if (dims := self.declared_type(position).dims) is None:
            self.unknown("on an operand whose rank is not declared")
        self.emitter.add("declared_as", self.input(position), rank=len(dims))
        return len(dims)

    def elements(self, position: int) -> list[Any] | None:
        """Return the elements of an input, or of a list of them, if the file spells them out."""
        self.is_particular = True
        is_list = self.has(position) and isinstance(self.inputs[position], list)
        found: list[Any] = []
        for value in self.input_list(position) if is_list else [self.input(position)]:
            if (elements := spelled_elements(value)) is None:
                return None
            found += elements
        return found

    def fixed(self, position: int, what: str) -> list[int]:
        """Return the integers in an input that decides how the op is translated. The node is given up without them."""
        if (elements := self.elements(position)) is None:
            self.unknown(f"with {what} computed at run time")
        return list(map(int, elements))

    # Attributes.

    def attribute(self, name: str, default: Any = REQUIRED, kind: type = object) -> Any:
        if name not in self.attributes:
            if default is REQUIRED:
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

    def integer(self, name: str, default: T = REQUIRED) -> int | T:
        return cast("int | T", self.attribute(name, default, int))

    def integers(self, name: str, default: T = REQUIRED) -> tuple[int, ...] | T:
        return cast("tuple[int, ...] | T", self._list(name, default, int))

    def number(self, name: str, default: T = REQUIRED) -> float | T:
        if type(whole := self.attributes.get(name)) is int:
            return float(whole)
        return cast("float | T", self.attribute(name, default, float))

    def numbers(self, name: str, default: T = REQUIRED) -> tuple[float, ...] | T:
        return cast("tuple[float, ...] | T", self._list(name, default, float))

    def string(self, name: str, default: T = REQUIRED) -> str | T:
        return cast("str | T", self.attribute(name, default, str))

    def strings(self, name: str, default: T = REQUIRED) -> tuple[str, ...] | T:
        return cast("tuple[str, ...] | T", self._list(name, default, str))

    def tensor(self, name: str, default: T = REQUIRED) -> Payload | T:
        return cast("Payload | T", self.attribute(name, default, Payload))

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self.integer(name, default))

    # Appending ops.

    def add(self, op: Op[..., Any] | str, /, *operands: Operand, **attributes: Any) -> Sequence[SSAValue]:
        """Append a `sym` op, and return its results."""
        return self.emitter.build(op_named(op, self._ops) if isinstance(op, str) else op, operands, attributes)

    def one(self, op: Op[..., Any] | str, /, *operands: Operand, **attributes: Any) -> SSAValue:
        """Append a `sym` op, and return its first result."""
        return self.emitter.build(op_named(op, self._ops) if isinstance(op, str) else op, operands, attributes)[0]

    def constant(self, value: Payload | ArrayLike, dtype: str | None = None) -> SSAValue:
        return self.emitter.constant(value, dtype)

    def constant_like(self, value: ArrayLike, like: SSAValue) -> SSAValue:
        """Return a constant in the dtype that another value turns out to have."""
        return self.emitter.one("cast_like", self.constant(value), like)

    def size(self, x: SSAValue, axis: int) -> SSAValue:
        """Return a tensor's size on an axis, as a scalar."""
        return self.emitter.one("gather", self.emitter.one("shape_of", x), self.constant(axis))

    def count_axes(self, x: SSAValue) -> SSAValue:
        """Return a tensor's rank as a scalar, which unlike `rank_of` needs no declared type."""
        return self.emitter.one("element_count", self.emitter.one("shape_of", x))

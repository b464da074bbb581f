"""Turning a Python function into a program, by calling it on values that record what is done with them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NoReturn

import numpy as np
import sympy
from numpy.typing import NDArray
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from symshape.constraints.claims import read_claim
from symshape.dims import MAX_SIZE, as_dim
from symshape.errors import InputError
from symshape.importers.kit import Emitter
from symshape.ir import BUILT_IN, Op, Payload, Type
from symshape.ir.literals import freeze
from symshape.ir.parameters import REQUIRED
from symshape.ir.provenance import name_of, set_name
from symshape.ir.syntax.types import parse_type
from symshape.ops.recording import RECORDER, Recorder, current_builder, recording
from symshape.ops.subscripts import steps_for

_FORMULAS = (str, sympy.Basic)


def apply_one(name: str, /, *operands: Any, **attributes: Any) -> Value:
    """Add an op that has one result."""
    result: Value = apply(BUILT_IN[name], *operands, **attributes)
    return result


def _unary(name: str) -> Callable[[Value], Value]:
    return lambda self: apply_one(name, self)


def _binary(name: str, *, reflected: bool = False) -> Callable[[Value, Any], Value]:
    return lambda self, other: apply_one(name, *((other, self) if reflected else (self, other)))


class Value:
    """A tensor in a program that is being built. Python's operators and indexing add ops."""

    __array_ufunc__ = None  # so that `array + value` comes here

    def __init__(self, ssa: SSAValue, builder: Emitter | None = None) -> None:
        self.ssa = ssa
        self.builder = builder

    @property
    def name(self) -> str | None:
        """The name that it was given, here or in its source file."""
        return name_of(self.ssa)

    def named(self, name: str) -> Value:
        """Give the value the name that reports use for it."""
        set_name(self.ssa, _checked_name(name))
        return self

    @property
    def shape(self) -> Value:
        """The sizes as a vector, to compute a shape with: `ops.reshape(x, [x.shape[0], -1])`."""
        return apply_one("shape_of", self)

    def size(self, axis: int) -> Value:
        return self.shape[axis]

    def __iter__(self) -> NoReturn:
        raise InputError("a traced value has no length yet, so it cannot be unpacked; index it, as in x.shape[0]")

    def __getitem__(self, subscript: Any) -> Value:
        result = self
        for step in steps_for(subscript):
            result = apply_one(step.op, result, *step.operands, **step.attributes)
        return apply_one("identity", self) if result is self else result

    def __bool__(self) -> NoReturn:
        raise InputError("a traced value has no truth value yet; branch on it with ops.cond")

    def __len__(self) -> NoReturn:
        raise InputError("a traced value has no length yet; use x.shape[0]")

    def __index__(self) -> NoReturn:
        raise InputError("a traced value is no Python number yet; pass it to an op, such as ops.arange or ops.loop")

    def __array__(self, *_arguments: Any, **_options: Any) -> NoReturn:
        raise InputError("a traced value is no NumPy array; use the functions of symshape.ops")

    __neg__ = _unary("neg")
    __invert__ = _unary("bitwise_not")
    __abs__ = _unary("abs")
    __add__ = _binary("add")
    __radd__ = _binary("add", reflected=True)
    __sub__ = _binary("sub")
    __rsub__ = _binary("sub", reflected=True)
    __mul__ = _binary("mul")
    __rmul__ = _binary("mul", reflected=True)
    __truediv__ = _binary("div")
    __rtruediv__ = _binary("div", reflected=True)
    __floordiv__ = _binary("floor_div")
    __rfloordiv__ = _binary("floor_div", reflected=True)
    __mod__ = _binary("mod")
    __rmod__ = _binary("mod", reflected=True)
    __matmul__ = _binary("matmul")
    __rmatmul__ = _binary("matmul", reflected=True)
    __pow__ = _binary("pow")
    __rpow__ = _binary("pow", reflected=True)
    __and__ = __rand__ = _binary("bitwise_and")
    __or__ = __ror__ = _binary("bitwise_or")
    __xor__ = __rxor__ = _binary("bitwise_xor")
    __eq__, __ne__ = _binary("equal"), _binary("not_equal")  # type: ignore[assignment]  # elementwise, as in NumPy
    __hash__ = object.__hash__
    __lt__ = _binary("less")
    __le__ = _binary("less_equal")
    __gt__ = _binary("greater")
    __ge__ = _binary("greater_equal")


def _checked_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise InputError(f"a value's name must be text, not {name!r:.80}")
    return name


def trace(function: Callable[..., Any], /, **inputs: str | Type) -> ModuleOp:
    """Return the program that `function` describes. Each keyword gives an input's type: `x="float32[B, 3]"`.

    The function returns a value, a tuple of values, or a dict that names them.
    """
    try:
        inspect.signature(function).bind(**inputs)
    except TypeError as error:
        raise InputError(f"the inputs' types do not match the function's parameters: {error}") from None
    for name, given in inputs.items():
        if not isinstance(given, str | Type):
            raise InputError(f"the type of {name} must be text such as 'float32[N, 3]', not {given!r:.80}")
    builder = Recorder()
    types = {name: given if isinstance(given, Type) else parse_type(given) for name, given in inputs.items()}
    with recording(builder):
        returned = function(**{name: Value(builder.input(name, given), builder) for name, given in types.items()})
        outputs = _as_operands(list(returned.values()) if isinstance(returned, Mapping) else returned)
        if isinstance(returned, Mapping):
            outputs = list(map(_named_output, returned, outputs))
    return builder.finish(outputs)


def _named_output(name: object, value: SSAValue) -> SSAValue:
    """A value that has another name already keeps it, and the output is a copy."""
    output = value if name_of(value) in (None, name) else current_builder().one("identity", value)
    set_name(output, _checked_name(name))
    return output


def as_operand(given: Any) -> SSAValue:
    """Return the SSA value for a traced value, an array, a number, a formula such as `"2*N"`, or a list of sizes."""
    if isinstance(given, Value) and given.builder is RECORDER.get(False):
        return given.ssa
    builder = current_builder()
    if isinstance(given, Value | SSAValue):
        if not builder.edits:
            raise InputError("a value of another program cannot be used in this one")
        return given.ssa if isinstance(given, Value) else given
    if isinstance(given, list | tuple) and any(isinstance(item, Value | SSAValue) for item in given):
        return builder.one("stack", *map(as_operand, given))
    if isinstance(given, _FORMULAS):
        return builder.one("sizes", value=as_dim(given))
    if isinstance(given, list | tuple) and (not given or any(isinstance(item, _FORMULAS) for item in given)):
        return builder.one("sizes", value=[as_dim(item) for item in given])
    return builder.constant(_as_array(given))


def _as_array(given: Any) -> NDArray[Any]:
    try:
        array = np.asarray(given)
    except InputError:
        raise
    except ValueError:
        raise InputError(f"the rows of a constant must have one length: {given!r:.80}") from None
    if array.dtype == object and not all(isinstance(item, str | bytes) for item in array.flat):
        raise InputError(f"expected a traced value, an array, a number or a size, not {given!r:.80}")
    return array


def _as_operands(returned: Any) -> list[SSAValue]:
    if returned is None:
        raise InputError("a traced function must return its results")
    return [as_operand(value) for value in (returned if isinstance(returned, list | tuple) else [returned])]


def wrap(results: Sequence[SSAValue]) -> list[Value]:
    return [Value(result, RECORDER.get()) for result in results]


def apply(declaration: Op[..., Any], /, *operands: Any, **attributes: Any) -> Any:
    """Add an op to the program, and return its result or a tuple of them."""
    given = _gather_operands(declaration, operands, attributes)
    attributes = {key: _as_attribute(declaration, key, value) for key, value in attributes.items()}
    declaration.check_operands(given)
    declaration.check_attributes(attributes)
    # The builder gives Python's numbers their dtypes.
    values = [operand if operand is None or type(operand) in (int, float) else as_operand(operand) for operand in given]
    results = wrap(current_builder().add(declaration, *values, **attributes))
    return results[0] if declaration.results == 1 else tuple(results)


def _gather_operands(declaration: Op[..., Any], positional: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
    """Return the operands in the rule's order. Those that are given by name are taken out of `keywords`."""
    given = list(positional)
    if declaration.variadic and given and isinstance(given[0], list | tuple):
        if len(given) == 1:
            return list(given[0])
        if declaration.attributes and isinstance(given[-1], int):
            raise InputError(
                f"{declaration.name} takes a list of operands; give {', '.join(declaration.attributes)} by name"
            )
    for position, parameter in enumerate(declaration.operands):
        if parameter.name in keywords:
            if position < len(given):
                raise InputError(f"{declaration.name} is given its operand {parameter.name!r} twice")
            given += [None] * (position - len(given)) + [keywords.pop(parameter.name)]
    return given


def _as_attribute(declaration: Op[..., Any], name: str, value: Any) -> Any:
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    wants_array = name in declaration.attributes and declaration.attributes[name].annotation is Payload
    return Payload.of(value) if wants_array and not isinstance(value, Payload) else freeze(value)


@cache
def traced_function(declaration: Op[..., Any]) -> Callable[..., Any]:
    """Return the function that adds this op, with the rule's signature and docstring."""

    def function(*operands: Any, **attributes: Any) -> Any:
        return apply(declaration, *operands, **attributes)

    parameters = list(inspect.signature(declaration.rule).parameters.values())[1:]
    bare = [p if p.kind is p.KEYWORD_ONLY else p.replace(annotation=REQUIRED) for p in parameters]
    function.__signature__ = inspect.Signature(bare)  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = declaration.name
    function.__doc__ = declaration.rule.__doc__
    return function


def assume(condition: Any, *, reason: str | None = None) -> None:
    """Write an assumption about sizes into the program, such as `"N % 8 == 0"`."""
    if isinstance(condition, Value):
        raise InputError("an assumption is written with the symbols' names, such as 'N % 8 == 0'")
    current_builder().assume(read_claim(condition).value, reason)


def cond(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> tuple[Value, ...]:
    """Branch at run time. Both functions are traced, and return as many values."""
    if not callable(then) or not callable(otherwise):
        raise InputError("cond takes a function for each branch, such as lambda: x")
    sides = (lambda side=side: _as_operands(side()) for side in (then, otherwise))
    return tuple(wrap(current_builder().branch(as_operand(condition), *sides)))


def loop(body: Callable[..., Any], *carried: Any, limit: Any = MAX_SIZE, condition: Any = True) -> tuple[Value, ...]:
    """Loop at run time. `body(index, *carried)` returns the next condition and carried values, then any to stack."""

    def traced_body(*arguments: SSAValue) -> list[SSAValue]:
        return _as_operands(body(*wrap(arguments)))

    operands = [as_operand(value) for value in carried]
    return tuple(wrap(current_builder().loop(as_operand(limit), as_operand(condition), operands, traced_body)))

"""Declaring the translator of an ATen op, whose signature stands in for the op's schema.

    @aten("cumsum")
    def _cumsum(node: Node, x: Value, axis: int, dtype: str | None = None) -> Outputs: ...

A file has neither schemas nor defaults. Parameters without a default take the node's arguments in order, and the
others take them by ATen's names. A node with an argument that its translator does not take is given up.
"""

import inspect
import types
import typing
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit import Outputs
from symshape.importers.torch.memory import UNPLACED
from symshape.importers.torch.node import TRANSLATORS, Node
from symshape.importers.torch.saved import leaves
from symshape.ir import Context, Tensor

TranslatorT = TypeVar("TranslatorT", bound=Callable[..., Outputs])

_IGNORED = frozenset({
    "assume_unique", "compute_mode", "cudnn_enable", "cudnn_enabled", "device", "generator", "implicit", "layout",
    "memory_format", "non_blocking", "path", "pin_memory", "scale_grad_by_freq", "sorted", "sparse", "sparse_grad",
    "stable",
})  # fmt: skip
"""Arguments that change no result of ours. A layout that is not dense shows in the result's type."""

POINTWISE: set[str] = set()
"""The ops whose operands broadcast. In place, they broadcast to the first."""


def aten(
    *names: str, view: bool = False, pointwise: bool = False, takes_complex: bool = False, lowers: bool = True
) -> Callable[[TranslatorT], TranslatorT]:
    """Register a translator. `"add.Tensor|Scalar"` names two overloads, and `"abs"` the default one.

    Args:
        view: its results are views of its first operand, and so are made through the first operands of `sym` ops.
        takes_complex: it serves for complex operands too, as a view does.
    """
    op_types = [op_type for name in names for op_type in _overloads(name)]
    if pointwise:
        POINTWISE.update(op_types)
    TRANSLATORS.shape_rule(*op_types, translated=False)(_uncomputed)

    def register(translator: TranslatorT) -> TranslatorT:
        @TRANSLATORS.translates(*op_types, lowers=lowers)
        def translate(node: Node) -> Outputs:
            if not (view or takes_complex) and any("complex" in str(node.saved(x).dtype) for x in node.values()):
                node.unknown("on complex numbers")
            arguments = _bound(node, translator)
            if view:
                node.viewed = node.input(0)
            return translator(node, **arguments)

        return translator

    return register


def _overloads(name: str) -> list[str]:
    op, _, overloads = name.partition(".")
    return [f"{op}.{overload}" for overload in (overloads or "default").split("|")]


def _uncomputed(cx: Context, shape: Tensor, *operands: Tensor, dtype: str) -> Tensor:
    return Tensor(dtype, cx.sizes(shape))


@TRANSLATORS.shape_rule(UNPLACED, translated=False)
def _unplaced(cx: Context, x: Tensor) -> Tensor:
    return Tensor(x.dtype, x.dims)


@cache
def _parameters(translator: Callable[..., Outputs]) -> tuple[list[inspect.Parameter], dict[str, inspect.Parameter]]:
    """Return those that are taken in order, and those that are taken by name."""
    _, *parameters = inspect.signature(translator).parameters.values()
    required = [parameter for parameter in parameters if parameter.default is parameter.empty]
    return required, {parameter.name: parameter for parameter in parameters[len(required) :]}


def _bound(node: Node, translator: Callable[..., Outputs]) -> dict[str, Any]:
    required, optional = _parameters(translator)
    waiting = iter(required)
    arguments = {}
    for name, given in node.arguments:
        if name in _IGNORED:
            continue
        parameter = optional.get(name) or next(waiting, None)
        if parameter is None or given is NotImplemented:
            node.unknown(f"with this {name}")
        if not _fits(given, parameter.annotation):
            if any(isinstance(item, SSAValue) and node.saved(item).is_number for item in leaves(given)):
                node.unknown(f"with {name} computed at run time")
            raise InputError(f"its argument {name!r} is of the wrong kind")
        arguments[parameter.name] = given
    if missing := next(waiting, None):
        raise InputError(f"its argument {missing.name!r} is missing")
    return arguments


def _fits(given: object, annotation: Any) -> bool:
    origin = typing.get_origin(annotation)
    if origin in (typing.Union, types.UnionType):
        return any(_fits(given, choice) for choice in typing.get_args(annotation))
    if origin is Sequence:
        return isinstance(given, list) and all(_fits(item, *typing.get_args(annotation)) for item in given)
    if annotation in (float, bool):
        return isinstance(given, int | annotation)
    return isinstance(given, annotation)

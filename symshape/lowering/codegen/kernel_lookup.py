"""The kernels of the built-in ops: the decorator that says all that lowering knows of one, and finding it by its op."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import symshape.rules  # noqa: F401  (declares the ops)
from symshape.ir import BUILT_IN, Op
from symshape.ir.declaration import KernelT
from symshape.lowering.codegen.inline import Spelling
from symshape.lowering.codegen.pointwise import Form
from symshape.lowering.targets import PLAIN_DTYPES, Target

ANY_DTYPE = ("",)


class Refusal(NamedTuple):
    """Turns away, when compiling, the uses that meet every criterion given. The error reads "OP with `what`"."""

    what: str = ""
    dtypes: Collection[str] = ()
    """Some operand or result has one of these."""
    when: Callable[..., bool] | None = None
    """Its parameters name attributes, which come with their defaults, or operands, which come as types or None."""
    target: str | None = None

    def applies(self, target: Target, dtypes: set[str], arguments: Mapping[str, Any]) -> bool:
        if self.target not in (None, target.name) or (self.dtypes and dtypes.isdisjoint(self.dtypes)):
            return False
        return self.when is None or self.when(*map(arguments.get, inspect.signature(self.when).parameters))


@dataclass(frozen=True)
class Kernel:
    """Each field after `function` is a keyword of `@implements`. Operands are named as the rule names them."""

    op: Op[..., Any]
    function: Callable[..., Any]
    host: Sequence[str] = ()
    """The operands that are NumPy arrays on every target: shapes, axes and scales."""
    indices: str | None = None
    """The operand that points into the first one, so that random inputs must keep it in range."""
    seed: str | None = None
    """The attribute that seeds it. In its place comes a generator, which lives as long as the module."""
    fresh: bool = False
    """No result is an operand or a view of one, so later ops may overwrite it."""
    read_only: bool = False
    """A result is a broadcast, which the program must copy before it returns it."""
    extra_dtypes: Sequence[str] = ()
    """What it takes on NumPy besides `PLAIN_DTYPES`, by the start of their names: `"float8"`, `"int4"`, `"object"`."""
    refuses: Sequence[Refusal] = ()
    pointwise: Form | None = None
    inline_view: Spelling | None = None
    """An expression to write in place of the call, which may give a view."""
    inline_copy: Spelling | None = None
    """Likewise, but it always gives a new array."""
    needless_if: Callable[..., bool] | None = None
    """`needless_if(*values, **attributes)`: inference has made the check that is all that the op does."""

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The attributes that the function takes."""
        parameters = inspect.signature(self.function).parameters.values()
        return {given.name: given.default for given in parameters if given.kind is given.KEYWORD_ONLY}

    def refusals(self, target: Target, dtypes: set[str], arguments: Mapping[str, Any]) -> Iterator[str]:
        """Say why it cannot serve. `arguments` has the attributes, and the operands' types, by name."""
        for dtype in sorted(dtypes - PLAIN_DTYPES):
            if target.on_device or not dtype.startswith(tuple(self.extra_dtypes)):
                yield f"{self.op.name} with {dtype}"
        for refusal in self.refuses:
            if refusal.applies(target, dtypes, arguments):
                what = refusal.what or " and ".join(sorted(dtypes.intersection(refusal.dtypes)))
                yield f"{self.op.name} with {what}" if what else self.op.name


_KERNELS: dict[Op[..., Any], Kernel] = {}


def implements(name: str, **facts: Any) -> Callable[[KernelT], KernelT]:
    """Make the decorated function the kernel of a built-in op. The linker copies it without this decorator."""

    def register(function: KernelT) -> KernelT:
        kernel = Kernel(BUILT_IN[name], function, **facts)
        if _KERNELS.setdefault(kernel.op, kernel) is not kernel:
            raise RuntimeError(f"{name} has a kernel already")
        return function

    return register


def library_kernel(op: Op[..., Any]) -> Kernel | None:
    """Return the kernel of a built-in op. A user's op has none, whatever its name."""
    return _KERNELS.get(op)

"""The plugin through which stock `xdsl-opt` finds the dialect, passes and targets. Each loads when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from importlib import import_module
from typing import Any

from xdsl.ir import Dialect
from xdsl.universe import Universe
from xdsl.utils.exceptions import PassFailedException

from symshape.errors import SymshapeError


class _Diagnostic(PassFailedException, SystemExit):
    """`--verify-diagnostics` prints it like any other. Without that, xdsl-opt exits with it, and no traceback."""


@contextmanager
def _diagnosing(name: str) -> Iterator[None]:
    try:
        yield
    except SymshapeError as error:
        diagnostic = _Diagnostic(f"{name}: error: {error}")
        diagnostic.code = str(diagnostic)
        raise diagnostic from None


@cache
def _declare_ops() -> None:
    from symshape.plugins import load_plugins

    import_module("symshape.rules")
    with _diagnosing("symshape"):
        load_plugins()


def _dialect() -> Dialect:
    from symshape.ir.dialect import sym_dialect

    _declare_ops()
    return sym_dialect()


def _loader(module: str, class_name: str, method: str) -> Callable[[], Any]:
    """Return the loader of a pass or a target, whose `method` then reports our errors as diagnostics."""

    @cache
    def load() -> Any:
        base = getattr(import_module(f"symshape.{module}"), class_name)

        @wraps(getattr(base, method))
        def diagnosed(*arguments: Any) -> None:
            _declare_ops()
            with _diagnosing(base.name):
                getattr(base, method)(*arguments)

        return type(class_name, (base,), {method: diagnosed, "__doc__": base.__doc__})

    return load


UNIVERSE = Universe(
    all_dialects={"sym": _dialect},
    all_passes={
        "sym-infer": _loader("passes.infer", "InferPass", "apply"),
        "sym-legalize": _loader("passes.legalize", "LegalizePass", "apply"),
        "sym-lower": _loader("lowering.xdsl_targets", "LowerPass", "apply"),
        "sym-simplify": _loader("passes.simplify", "SimplifyPass", "apply"),
    },
    all_targets={
        "sym-cupy": _loader("lowering.xdsl_targets", "CupyTarget", "emit"),
        "sym-numpy": _loader("lowering.xdsl_targets", "NumpyTarget", "emit"),
    },
)

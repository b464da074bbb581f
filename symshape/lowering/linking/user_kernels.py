"""Copying the source of a user's kernel into an emitted module."""

from __future__ import annotations

import ast
import dis
import inspect
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from symshape.lowering.codegen.statements import INDENT


class _NotCopyableError(Exception):
    pass


def copy_kernel(kernel: Callable[..., Any], name: str) -> str | None:
    """Return source that defines `name` as the kernel, or None if it needs more than source can say.

    The kernel and all that it uses are wrapped in a function, so that their names meet none of the module's.
    """
    statements: list[ast.stmt] = []
    try:
        _copy(getattr(kernel, "__name__", ""), kernel, {}, statements)
    except _NotCopyableError:
        return None
    (wrapper,) = ast.parse(f"def {name}():\n{INDENT}return {kernel.__name__}").body
    assert isinstance(wrapper, ast.FunctionDef)
    wrapper.body[:0] = statements
    return f"{ast.unparse(wrapper)}\n\n\n{name} = {name}()"


def _copy(name: str, value: Any, copied: dict[str, object], statements: list[ast.stmt]) -> None:
    if name in copied:
        if copied[name] is not value:
            raise _NotCopyableError
        return
    copied[name] = value
    if not name.isidentifier():
        raise _NotCopyableError
    if isinstance(value, ModuleType) and value.__name__.partition(".")[0] != "symshape":
        statements += ast.parse(f"import {value.__name__} as {name}".removesuffix(f" as {value.__name__}")).body
    elif (home := _library_of(value)) is not None:
        statements += ast.parse(f"from {home} import {value.__name__} as {name}").body
    elif isinstance(value, FunctionType) and value.__name__ == name and not hasattr(value, "__wrapped__"):
        definition = _definition(value)
        for used, bound in _outside_names(value).items():
            _copy(used, bound, copied, statements)
        statements.append(definition)
    else:
        statements.append(ast.fix_missing_locations(ast.Assign([ast.Name(name)], _literal(value))))


def _library_of(value: object) -> str | None:
    """Return the installed module that a function or a class can be imported from."""
    home = sys.modules.get(getattr(value, "__module__", None) or "")
    if home is None or getattr(home, getattr(value, "__name__", ""), None) is not value:
        return None
    package = home.__name__.partition(".")[0]
    is_installed = package in sys.stdlib_module_names or "site-packages" in (getattr(home, "__file__", None) or "")
    return home.__name__ if is_installed and package not in ("symshape", "__main__") else None


def _definition(function: FunctionType) -> ast.FunctionDef:
    """Return the function without decorators or annotations, and with its defaults' values."""
    try:
        source = inspect.getsource(function)
        # Indented source is parsed inside a block, since dedenting would change its long strings.
        (node,) = ast.parse(f"if True:\n{source}" if source[0].isspace() else source).body
    except (OSError, SyntaxError, ValueError):
        raise _NotCopyableError from None
    if isinstance(node, ast.If):
        node = node.body[0]
    if not isinstance(node, ast.FunctionDef) or node.name != function.__name__:
        raise _NotCopyableError
    if any(isinstance(part, ast.Global | ast.Nonlocal) for part in ast.walk(node)):
        raise _NotCopyableError
    node.decorator_list = []
    node.returns = None
    keywords = function.__kwdefaults__ or {}
    node.args.defaults = [_literal(value) for value in function.__defaults__ or ()]
    node.args.kw_defaults = [_literal(keywords[a.arg]) if a.arg in keywords else None for a in node.args.kwonlyargs]
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return node


def _outside_names(function: FunctionType) -> dict[str, object]:
    """Return the globals and the enclosing variables that the function, or one inside it, reads."""
    found = dict(inspect.getclosurevars(function).nonlocals)
    codes = [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        read = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        found |= {name: function.__globals__[name] for name in read if name in function.__globals__}
    return found


def _literal(value: Any) -> ast.expr:
    """Only immutable values are copied, as a list or an array may change after this."""
    if type(value) is tuple:
        return ast.Tuple([_literal(item) for item in value])
    if value is None or type(value) in (bool, int, float, str, bytes):
        return ast.Constant(value)
    raise _NotCopyableError

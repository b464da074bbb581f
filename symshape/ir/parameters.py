"""A rule's parameters, whose annotations say which operands and attributes the op takes."""

from __future__ import annotations

import inspect
import re
import types
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any

    @cached_property
    def accepts(self) -> Callable[[Any], bool]:
        return acceptor(self.annotation)

    def expected(self) -> str:
        """Say what it takes, for a message."""
        text = re.sub(r"symshape\.[\w.]*\.", "", inspect.formatannotation(self.annotation))
        return text.replace("Payload", "an array, such as array(float32[2], [1.0, 2.0])")


def acceptor(annotation: Any) -> Callable[[Any], bool]:
    """Turn an annotation into a check of values."""
    if annotation is bool:
        return (False, True).__contains__
    if annotation in (REQUIRED, Any):
        return lambda _: True
    if isinstance(annotation, type):
        classes = (int, float) if annotation is float else annotation
        return lambda value: isinstance(value, classes)
    origin = typing.get_origin(annotation)
    arguments = typing.get_args(annotation)
    if origin is typing.Literal:
        return arguments.__contains__
    if origin in (typing.Union, types.UnionType):
        return reduce(_either, map(acceptor, arguments))
    if origin in (tuple, Sequence):
        item = acceptor(arguments[0])
        length = None if origin is Sequence or ... in arguments else len(arguments)
        return lambda value: isinstance(value, tuple) and length in (None, len(value)) and all(map(item, value))
    if origin is list:
        listed = acceptor(arguments[0])
        return lambda value: isinstance(value, list) and all(map(listed, value))
    return lambda _: True


def _either(first: Callable[[Any], bool], second: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: first(value) or second(value)

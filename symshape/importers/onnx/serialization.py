"""Parsing a model in each of the forms that `onnx.save` writes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from mmap import mmap
from pathlib import Path

from google.protobuf import json_format, text_format
from google.protobuf.message import DecodeError
from onnx import ModelProto, parser

from symshape import files
from symshape.errors import InputError, LimitError
from symshape.importers.onnx.wire import without_weights

_MAX_NESTING = 100  # protobuf's own limit on the binary form
_MAX_COMPLAINT = 300  # a parser may quote a whole line, which may be the whole file
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|#[^\n]*|[(){}]', re.DOTALL)
"""Also finds strings and comments, so as to pass over the brackets in them."""


def parse_binary(data: bytes, path: Path) -> ModelProto:
    """The weights in a mapped file are left there, as external data."""
    model = ModelProto()
    try:
        model.ParseFromString(without_weights(data, path.name) if isinstance(data, mmap) else data)
    except DecodeError:
        raise InputError(f"{path} is not an ONNX model, or it is truncated or damaged") from None
    check_has_graph(model, path)
    return model


def check_has_graph(model: ModelProto, path: Path | None) -> None:
    if not model.HasField("graph"):
        raise InputError(f"{path or 'the input'} is not an ONNX model, or it is truncated: it has no graph")


def parse_textproto(text: str, path: Path) -> ModelProto:
    model = ModelProto()
    with _parsing(path, "protobuf's text format"):
        text_format.Parse(text, model)
    return model


def parse_json(text: str, path: Path) -> ModelProto:
    document = files.parse_json(text, path)
    model = ModelProto()
    with _parsing(path, "JSON"):
        json_format.ParseDict(document, model, max_recursion_depth=_MAX_NESTING)
    return model


def parse_text(text: str, path: Path) -> ModelProto:
    with _parsing(path, "ONNX's text syntax"):
        _check_nesting(text)
        return parser.parse_model(text)


def _check_nesting(text: str) -> None:
    """ONNX's parser recurses in C++, where running out of stack ends the process."""
    depth = 0
    for token in _BRACKETS.finditer(text):
        if token[0] in ("(", "{"):
            depth += 1
        elif token[0] in (")", "}"):
            depth -= 1
        if depth > _MAX_NESTING:
            raise RecursionError


@contextmanager
def _parsing(path: Path, form: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise LimitError(f"{path} nests too deeply") from None
    except MemoryError:
        raise
    except Exception as error:  # each parser has its own, and lets some of Python's and C++'s through
        complaint = error.args[0] if error.args else ""
        if isinstance(complaint, bytes):
            complaint = complaint.decode(errors="backslashreplace")
        complaint = " ".join(str(complaint).split())
        if len(complaint) > _MAX_COMPLAINT:
            complaint = f"{complaint[: _MAX_COMPLAINT // 2]} ... {complaint[-_MAX_COMPLAINT // 2 :]}"
        raise InputError(f"{path} is not an ONNX model in {form}, or it is damaged: {complaint}") from None

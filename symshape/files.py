"""Reading and writing files: size limits, text encodings, atomic writes, and saying what a wrong file is."""

from __future__ import annotations

import json
import mmap
import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from symshape import limits
from symshape.errors import InputError, LimitError

STDIN = Path("-")

HEAD_BYTES = 512
_CHUNK_BYTES = 2**24
_EXPORT = "export the model with torch.onnx.export"
_CONVERT_PADDLE = (
    "a program in Paddle's old .pdmodel format; save the model again with paddle.jit.save in Paddle 3, "
    "which writes a .json program, or convert it with paddle2onnx"
)
_FOREIGN_CONTENTS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the file itself; fetch that with `git lfs pull`",
    rb"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body)": "an HTML page; download the raw file instead",
    rb"PK\x03\x04.{26}[^/]*/(data\.pkl|data/|\.data/|\.format_version|byteorder|version|code/|archive_format)": (
        f"a PyTorch checkpoint; {_EXPORT}"
    ),
    rb"\x80[\x02-\x05](\x95.{8})?\x8a\x0al\xfc\x9c": f"a PyTorch checkpoint; {_EXPORT}",
    rb"\x80[\x02-\x05]": "a Python pickle, such as a PyTorch or Paddle checkpoint; export the model to ONNX",
    rb".{4}\0{4}\{\s*\"": f"a safetensors file, which has weights and no program; {_EXPORT}",
    rb"GGUF": "a GGUF file, which has weights and no program",
    rb"\x89HDF": "an HDF5 file, such as a Keras model; export the model to ONNX",
    rb".{4}TFL3": "a TensorFlow Lite model; export the model to ONNX",
    rb".{4}ORTM": "a model in onnxruntime's own format; use the .onnx file that it was made from",
    rb"ML\xefR": "MLIR bytecode; only MLIR text can be read",
    rb"\x93NUMPY": "a NumPy array",
    rb"PK\x03\x04.{26}[^\x00]*\.npy": "a zip archive of NumPy arrays, not a program",
    rb"PK\x03\x04": "a zip archive",
    rb"\x1f\x8b\x08": "compressed with gzip; unpack it first",
    rb"\x0a[\x80-\xff]{0,4}[\x00-\x7f]\x08\x00\x10\xff{9}\x01": _CONVERT_PADDLE,
}
_FOREIGN_SUFFIXES = {
    ".pdmodel": _CONVERT_PADDLE,
    ".py": "a Python script; export its model to ONNX, or pass a traced program to symshape.infer",
    ".pdiparams": "a file of Paddle weights; the program is the .json file beside it",
}


def label(path: Path) -> str:
    """Name a file in a message."""
    return "<stdin>" if path == STDIN else str(path)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file for reading, or standard input for `-`. Any failure to read is an `InputError`."""
    try:
        if path == STDIN:
            yield sys.stdin.buffer
            return
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file")
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"cannot read {label(path)}: {error.strerror or error}") from None


def read_bytes(path: Path, limit: int = limits.MAX_FILE_BYTES, *, may_map: bool = False) -> bytes:
    """Read a program or a snapshot. Refuse a file that is too large, or plainly something else.

    With `may_map` a large file comes as a memory map, which can only be sliced, and of which no more than that is read.
    """
    with opened(path) as stream:
        head = stream.read(HEAD_BYTES)
        refuse_foreign(head, path)
        if path != STDIN and path.is_file():
            check_size(size := path.stat().st_size, limit, path)
            if may_map and size >= _CHUNK_BYTES:
                return cast("bytes", mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
            stream.seek(0)
            return stream.read()
        data = bytearray(head)
        while chunk := stream.read(_CHUNK_BYTES):
            data += chunk
            check_size(len(data), limit, path)
        return bytes(data)


def check_size(size: int, limit: int, path: Path) -> None:
    if size > limit:
        raise LimitError(f"{label(path)} is too large: such a file may have {limit // 2**20} MiB at most")


def refuse_foreign(head: bytes, path: Path) -> None:
    """Say what a file is, if its first bytes show that it is nothing that symshape reads."""
    if not head:
        raise InputError(f"{label(path)} is empty")
    as_text = opening_text(head).encode()
    for pattern, what in _FOREIGN_CONTENTS.items():
        if re.match(pattern, head, re.DOTALL) or re.match(pattern, as_text, re.DOTALL):
            raise InputError(f"{label(path)} is {what}")
    if (suffix := path.suffix.lower()) in _FOREIGN_SUFFIXES:
        raise InputError(f"{label(path)} is {_FOREIGN_SUFFIXES[suffix]}")


def opening_text(data: bytes) -> str:
    """Return how a file starts if it is read as text, whether or not it is text."""
    return data[:HEAD_BYTES].decode(json.detect_encoding(data), errors="ignore")


def decode_text(data: bytes, path: Path) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, and end every line with LF."""
    check_size(len(data), limits.MAX_TEXT_BYTES, path)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{label(path)}:{line}: not text, or not in a Unicode encoding; save it as UTF-8") from None
    if not text or text.isspace():
        raise InputError(f"{label(path)} is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path, limits.MAX_TEXT_BYTES), path)


def parse_json(text: str, path: Path) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        rest = text[error.pos :].strip()
        if error.msg.startswith("Unterminated string") or (
            error.msg != "Extra data" and re.fullmatch(r"[\w.-]*", rest)
        ):
            raise InputError(f"{label(path)} is truncated: its JSON breaks off at line {error.lineno}") from None
        raise InputError(f"{label(path)}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise LimitError(f"{label(path)} has JSON that nests too deeply, or a number that is too long") from None


def json_text(document: Mapping[str, object]) -> str:
    """Write JSON with a line for each entry of the document's lists and objects, which keeps a diff small."""

    def inline(value: object) -> str:
        text = json.dumps(value, ensure_ascii=False)
        return text if text.isprintable() else json.dumps(value)

    def block(value: object) -> str:
        if isinstance(value, dict) and value:
            return "{\n" + ",\n".join(f"    {inline(key)}: {inline(item)}" for key, item in value.items()) + "\n  }"
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"    {inline(item)}" for item in value) + "\n  ]"
        return inline(value)

    return "{\n" + ",\n".join(f"  {inline(key)}: {block(value)}" for key, value in document.items()) + "\n}\n"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once it is whole. A failure or Ctrl-C leaves `path` as it was."""
    try:
        if path.exists() and not path.is_file():  # a device or a pipe, which cannot be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        scratch = target.with_name(f".symshape-{os.urandom(6).hex()}.tmp")
        try:
            with scratch.open("xb") as stream:
                if target.exists():
                    scratch.chmod(stat.S_IMODE(target.stat().st_mode))
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def write_atomically(path: Path, contents: str | bytes) -> None:
    with replacing(path) as stream:
        stream.write(contents.encode(errors="backslashreplace") if isinstance(contents, str) else contents)

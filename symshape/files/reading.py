"""Reading a file, or standard input, within a limit on its size."""

import io
import json
import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from symshape.errors import InputError, LimitError
from symshape.files.foreign import HEAD_BYTES, identify
from symshape.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES

STDIN = Path("-")

_CHUNK_BYTES = 2**24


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
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file") from None
        raise InputError(f"cannot read {label(path)}: {error.strerror or error}") from None


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES, *, may_map: bool = False) -> bytes:
    """With `may_map` a large file comes as a memory map, of which no more is read than is sliced."""
    with opened(path) as stream:
        head = stream.read(HEAD_BYTES)
        if not head:
            raise InputError(f"{label(path)} is empty")
        if path != STDIN and (size := os.fstat(stream.fileno()).st_size):  # a pipe has none
            _check_size(size, limit, head, path)
            if may_map and size >= _CHUNK_BYTES:
                return cast("bytes", mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
            stream.seek(0)
            return stream.read(size)  # without a size, it would be copied once more
        data = bytearray(head)
        while chunk := stream.read(_CHUNK_BYTES):
            data += chunk
            _check_size(len(data), limit, head, path)
        return bytes(data)


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path, MAX_TEXT_BYTES), path)


def decode_text(data: bytes, path: Path) -> str:
    """Decode as Python's JSON reader does, which takes UTF-8, UTF-16 and UTF-32. Every line then ends with LF."""
    _check_size(len(data), MAX_TEXT_BYTES, data, path)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        refuse_foreign(data, path)
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{label(path)}:{line}: not text, or not in a Unicode encoding; save it as UTF-8") from None
    if not text or text.isspace():
        raise InputError(f"{label(path)} is empty")
    return text


def refuse_foreign(data: bytes, path: Path) -> None:
    """Call this once reading a file has failed. It raises a better error if it can tell what the file is."""
    if description := identify(data, path.suffix):
        raise InputError(f"{label(path)} is {description}") from None


def _check_size(size: int, limit: int, head: bytes, path: Path) -> None:
    if size > limit:
        refuse_foreign(head, path)
        raise LimitError(f"{label(path)} is too large: such a file may have {limit // 2**20} MiB at most")

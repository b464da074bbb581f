"""Writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from symshape.errors import InputError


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
    if isinstance(contents, str):
        contents = contents.encode(errors="backslashreplace")
    with replacing(path) as stream:
        stream.write(contents)

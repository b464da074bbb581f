"""The zip file that `torch.export.save` writes: a program as JSON, and each weight's raw storage."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symshape import files
from symshape.errors import InputError, LimitError
from symshape.importers.torch.saved import DTYPES, MALFORMED
from symshape.ir.dtypes import numpy_dtype
from symshape.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES

_PROGRAM = re.compile(r"(?P<root>[^/]*/)?(models/[^/]+|serialized_exported_program)\.json")
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


class Archive:
    def __init__(self, data: bytes, path: Path) -> None:
        self._path = path
        try:
            # A large file comes as a memory map, which zipfile cannot read.
            self._zip = zipfile.ZipFile(io.BytesIO(data) if isinstance(data, bytes) else path)
        except _DAMAGED:
            raise InputError(f"{path} is truncated or damaged, or no archive that torch.export.save wrote") from None
        if sum(member.file_size for member in self._zip.infolist()) > MAX_FILE_BYTES:
            raise LimitError(f"{path} is too large: it may unpack to {MAX_FILE_BYTES // 2**20} MiB at most")
        programs = {Path(name).stem: found for name in self._zip.namelist() if (found := _PROGRAM.fullmatch(name))}
        if not programs:
            raise InputError(f"{path} holds no exported program; save one with torch.export.save")
        if len(programs) > 1 and "model" not in programs:
            raise InputError(f"{path} holds several programs, and none is called 'model': {', '.join(programs)}")
        self._name = "model" if "model" in programs else next(iter(programs))
        self._program = programs[self._name].string
        self._root = programs[self._name]["root"] or ""

    def program(self) -> object:
        return self._json(self._program)

    def weight(self, name: str, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
        """Read a parameter, a buffer or a constant. The InputError says why it is not to be had."""
        if isinstance(entries := self._entries, InputError):
            raise InputError(str(entries))
        try:
            folder, entry = entries[name]
            if entry["use_pickle"]:
                raise InputError(
                    f"the weight {name!r} is pickled, as a tensor subclass is, and symshape never unpickles"
                )
            meta = entry["tensor_meta"]
            if meta["device"]["type"] == "meta":
                raise InputError(f"the weight {name!r} is on the meta device, and so has no elements")
            if (DTYPES.get(meta["dtype"]), tuple(size["as_int"] for size in meta["sizes"])) != (dtype, shape):
                raise InputError(f"the weight {name!r} is not stored as the program's {dtype}{list(shape)}")
            element = numpy_dtype(dtype)
            if prod(shape) * element.itemsize > MAX_FILE_BYTES:
                raise LimitError(f"the weight {name!r} may unpack to {MAX_FILE_BYTES // 2**20} MiB at most")
            if 0 in shape:
                return np.empty(shape, element)
            storage = self._read(f"{folder}{entry['path_name']}")
            if not storage:  # NumPy checks the strides against any other buffer
                raise InputError(f"the weight {name!r} is saved without its elements")
            offset = meta["storage_offset"]["as_int"] * element.itemsize
            strides = [stride["as_int"] * element.itemsize for stride in meta["strides"]]
            if not all(0 <= number <= MAX_FILE_BYTES for number in (offset, *strides)):
                raise ValueError("its strides are out of range")
            return np.asarray(np.ndarray(shape, element, storage, offset, strides), order="C")
        except InputError:
            raise
        except MALFORMED as error:
            raise InputError(f"{self._path} is damaged: cannot read the weight {name!r} ({error})") from None

    @cached_property
    def _entries(self) -> dict[str, tuple[str, Any]] | InputError:
        """Each weight's folder and description. A failure is kept too, as inference asks for every small weight."""
        members = set(self._zip.namelist())
        entries: dict[str, tuple[str, Any]] = {}
        try:
            if (order := f"{self._root}byteorder") in members and self._read(order) != b"little":
                return InputError(f"{self._path} has its weights in big-endian order, which cannot be read")
            for kind in ("weights", "constants"):
                folder = f"{self._root}data/{kind}/"
                if (listing := f"{folder}{self._name}_{kind}_config.json") not in members:
                    return InputError(
                        f"{self._path} is of an older PyTorch, which pickled the weights, and symshape never "
                        "unpickles; load the program and save it again with a present PyTorch"
                    )
                document: Any = self._json(listing)
                entries |= {name: (folder, entry) for name, entry in document["config"].items()}
        except MALFORMED as error:
            return InputError(f"{self._path} is damaged: cannot read the list of its weights ({error})")
        return entries

    def _json(self, member: str) -> object:
        where = Path(f"{self._path}:{member}")
        if self._zip.getinfo(member).file_size > MAX_TEXT_BYTES:
            raise LimitError(f"{where} is too large: it may unpack to {MAX_TEXT_BYTES // 2**20} MiB at most")
        return files.parse_json(files.decode_text(self._read(member), where), where)

    def _read(self, member: str) -> bytes:
        try:
            listed = self._zip.getinfo(member)
            if listed.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("PyTorch does not compress so")  # and zipfile would unpack it past any limit
            with self._zip.open(listed) as stream:
                return stream.read(listed.file_size)
        except (KeyError, *_DAMAGED) as error:
            raise InputError(f"{self._path} is damaged: cannot unpack {member} ({error})") from None

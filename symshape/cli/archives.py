"""A program's inputs and outputs in `.npz` files, without pickle.

A value that is several arrays takes a key for each: `x.indices`, `x.values` and `x.shape` for a COO tensor, `x.crows`,
`x.cols`, `x.values` and `x.shape` for a CSR tensor, and `x.0`, `x.1` and so on for a sequence. A list of maps takes
`x.keys`, and `x.values` with a row for each map.
"""

from __future__ import annotations

import io
import zipfile
from collections.abc import Container, Iterator, Mapping
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from symshape import files
from symshape.errors import InputError
from symshape.files.foreign import HEAD_BYTES
from symshape.ir import OpaqueType, OptionalType, SequenceType, Tensor, Type
from symshape.ir.dtypes import numpy_dtype
from symshape.rules.maps import MAPS
from symshape.wording import did_you_mean

Arrays = dict[str, NDArray[Any]]

_PARTS = {"coo": ("indices", "values", "shape"), "csr": ("crows", "cols", "values", "shape")}


def read_inputs(path: Path, types: Mapping[str, Type], optional: Container[str]) -> list[Any]:
    """Return the arguments in input order. Arrays that were saved without names are taken in their own order."""
    arrays = _load(path)
    positional = {f"arr_{position}": name for position, name in enumerate(types) if position < len(arrays)}
    if arrays.keys() == positional.keys() and arrays.keys().isdisjoint(types):
        arrays = {name: arrays[key] for key, name in positional.items()}
    arguments = []
    try:
        for name, given in types.items():
            arguments.append(_take(arrays, name, OptionalType(given) if name in optional else given))
    except KeyError as error:
        (key,) = error.args
        others = f"; it also has {', '.join(list(arrays)[:12])}" if arrays else ""
        raise InputError(f"{files.label(path)} has no array {key!r}{others}") from None
    if stray := next(iter(arrays), None):
        raise InputError(f"{files.label(path)} has an array {stray!r}, which is no input{did_you_mean(stray, types)}")
    return arguments


def _load(path: Path) -> Arrays:
    with files.opened(path) as stream:
        source = stream if stream.seekable() else io.BytesIO(stream.read())
        head = source.read(HEAD_BYTES)
        source.seek(0)
        try:
            loaded = np.load(source, allow_pickle=False)
            contents = {"arr_0": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except Exception as error:  # zipfile, zlib and NumPy's header parser each raise their own
            _refuse(path, head, error)
    arrays = {key: array for key, array in contents.items() if isinstance(array, np.ndarray)}
    if contents and not arrays:
        files.refuse_foreign(head, path)
    return arrays


def _refuse(path: Path, head: bytes, error: Exception) -> NoReturn:
    name = files.label(path)
    if not head:
        raise InputError(f"{name} is empty") from None
    if not head.startswith((b"\x93NUMPY", b"PK")):
        files.refuse_foreign(head, path)
        raise InputError(f"{name} is not a .npz file; write it with numpy.savez") from None
    if "pickle" in str(error):
        raise InputError(f"{name} has Python objects, which are never loaded") from None
    raise InputError(f"{name} is truncated or damaged: {error}") from None


def _take(arrays: Arrays, name: str, given: Type) -> Any:
    if isinstance(given, OptionalType):
        is_there = any(key == name or key.startswith(f"{name}.") for key in arrays)
        return _take(arrays, name, given.element) if is_there else None
    if isinstance(given, SequenceType):
        keys = takewhile(arrays.__contains__, (f"{name}.{position}" for position in count()))
        return [_with_dtype(arrays.pop(key), given.dtype) for key in keys]
    if not isinstance(given, Tensor):
        raise InputError(f"the input {name!r} is {given}, which a .npz file cannot hold")
    if given.layout == "dense":
        return _with_dtype(arrays.pop(name), given.dtype)
    *indices, values, shape = (arrays.pop(f"{name}.{part}") for part in _PARTS[given.layout])
    return *indices, _with_dtype(values, given.dtype), tuple(shape.ravel().tolist())


def _with_dtype(array: NDArray[Any], dtype: str | None) -> NDArray[Any]:
    """Undo what saving does: strings get a fixed width, and ml_dtypes' types become raw bytes."""
    if dtype == "object" and array.dtype.kind == "U":
        return array.astype(object)
    if dtype and array.dtype.kind == "V" and _is_from_ml_dtypes(wanted := numpy_dtype(dtype)):
        return array.view(wanted) if wanted.itemsize == array.itemsize else array
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def arrays_of(name: str, value: Any, found: Type) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the host arrays that a result consists of, under their keys."""
    if value is None:
        return
    if isinstance(found, OptionalType):
        yield from arrays_of(name, value, found.element)
    elif isinstance(found, SequenceType):
        yield from ((f"{name}.{position}", _on_host(item)) for position, item in enumerate(value))
    elif isinstance(found, OpaqueType) and found.kind == MAPS:
        yield f"{name}.keys", np.array(list(value[0]) if value else [])
        yield f"{name}.values", np.array([list(row.values()) for row in value])
    elif not isinstance(found, Tensor):
        raise InputError(f"the output {name!r} is {found}, which a .npz file cannot hold")
    elif found.layout == "dense":
        yield name, _on_host(value)
    else:
        yield from ((f"{name}.{part}", _on_host(item)) for part, item in zip(_PARTS[found.layout], value, strict=True))


def _on_host(array: Any) -> NDArray[Any]:
    return np.asarray(array.get() if hasattr(array, "__cuda_array_interface__") else array)


def write_outputs(path: Path, arrays: Arrays) -> None:
    """`numpy.savez` would take an output called `file` for its own parameter."""
    with files.replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, _storable(array), allow_pickle=False)


def _storable(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype == object:
        return array.astype(str)
    return array.view(f"V{array.itemsize}") if _is_from_ml_dtypes(array.dtype) else array


def _is_from_ml_dtypes(dtype: np.dtype[Any]) -> bool:
    return dtype.isbuiltin == 2  # NumPy's code for a dtype that another package has added

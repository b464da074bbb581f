"""An emitted module with its weights: loading it, and writing it to files."""

from __future__ import annotations

import base64
import io
import os
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from symshape.errors import InputError, LimitError, UnsupportedError
from symshape.files import write_atomically
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.targets import NUMPY_DTYPES

_WEIGHTS_FILE = 'pathlib.Path(__file__).with_suffix(".npz")'
WEIGHTS_LOADER = f"""\
@functools.cache
def load_weights():
    return upload_weights(read_weights({_WEIGHTS_FILE}))"""

Main = Callable[..., tuple[Any, ...]]


@dataclass(frozen=True, eq=False)
class Lowered:
    source: str = field(repr=False)
    weights: Mapping[str, Array] = field(repr=False)
    supplied: Mapping[str, Callable[..., Any]] = field(repr=False)
    """Users' kernels whose source could not be copied, by their names in the module."""

    def __call__(self, /, *arguments: Any, **named: Any) -> tuple[Any, ...]:
        """Run the program on its inputs, in order, and return its outputs."""
        return self._main(*arguments, **named)

    @cached_property
    def _main(self) -> Main:
        return self.load()

    def load(self) -> Main:
        """Run the source, and return its `main`. The weights come from memory."""
        module: dict[str, Any] = {"__name__": "emitted"}
        try:
            exec(compile(self.source, "<emitted module>", "exec", dont_inherit=True), module)
        except ImportError as error:
            raise UnsupportedError(str(error)) from error
        except RecursionError:
            raise LimitError("a size's formula has more terms than Python can compile: bind some symbols") from None
        module.update(self.supplied)
        if self.weights:
            uploaded = module["upload_weights"](self.weights)
            module["load_weights"] = lambda: uploaded
        main: Main = module["main"]
        return main

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the module, and any weights to the `.npz` file of the same name."""
        self._check_standalone()
        path = Path(path)
        if path.suffix.lower() == ".npz":
            raise InputError(f"the module cannot be named {path.name}, which is its weights' name")
        if self.weights:
            write_atomically(path.with_suffix(".npz"), self._archive())
        write_atomically(path, self.source.encode())

    def self_contained(self) -> str:
        """Return the source with the weights inside it."""
        self._check_standalone()
        if not self.weights:
            return self.source
        encoded = base64.encodebytes(self._archive()).decode()
        loader = WEIGHTS_LOADER.replace(_WEIGHTS_FILE, "io.BytesIO(base64.b64decode(_WEIGHTS))")
        source = self.source.replace("\nimport pathlib\n", "\nimport base64\nimport io\n", 1)
        return source.replace(f"\n{WEIGHTS_LOADER}", f"\n{loader}", 1) + f'\n\n_WEIGHTS = """\n{encoded}"""\n'

    def _check_standalone(self) -> None:
        if self.supplied:
            raise UnsupportedError(
                f"the source of {', '.join(self.supplied)} cannot be copied into a module: a kernel must be a plain "
                "function in a file, which uses only modules, literals and other such functions"
            )

    def _archive(self) -> bytes:
        """A dtype that NumPy's format lacks is stored as bits, under `name.dtype`."""
        with io.BytesIO() as buffer:
            with zipfile.ZipFile(buffer, "w") as archive:
                for name, array in self.weights.items():
                    if array.dtype.name not in NUMPY_DTYPES:
                        name = f"{name}.{array.dtype.name}"
                        array = array.view(f"u{array.itemsize}")
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        np.lib.format.write_array(member, array, allow_pickle=False)
            return buffer.getvalue()

"""Reading the programs that Paddle 3's `paddle.jit.save` writes, without Paddle."""

from __future__ import annotations

from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from symshape import files
from symshape.errors import InputError
from symshape.importers.paddle import (  # noqa: F401  (each registers its translations)
    boxes,
    control,
    creation,
    decoding,
    detection,
    diagonals,
    elementwise,
    fused,
    indexing,
    layers,
    linalg,
    losses,
    pooling,
    quantization,
    recurrent,
    reductions,
    resampling,
    sampling,
    searching,
    shaping,
    signal,
    solvers,
    sparse,
    sparse_math,
    special,
    statistics,
)
from symshape.importers.paddle.saved import is_paddle_program, read_block, read_version
from symshape.importers.paddle.translation import Translation

__all__ = ["is_paddle_program", "read_paddle"]


def read_paddle(text: str, path: Path | None) -> ModuleOp:
    """Translate a saved program. Its weights stay in the `.pdiparams` file beside `path` until they are needed."""
    label = path or Path("<program>")
    document = files.parse_json(text, label)
    if not is_paddle_program(document):
        raise InputError(f"{label} is JSON, but not a program that paddle.jit.save wrote, nor an ONNX model")
    try:
        return Translation(read_block(document), read_version(document), path).run()
    except InputError as error:
        raise type(error)(f"{label}: {error}") from None

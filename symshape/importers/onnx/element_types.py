"""ONNX's codes for element types."""

from __future__ import annotations

from onnx import helper

from symshape.errors import InputError
from symshape.ir import dtypes

_NAMES = {code: helper.tensor_dtype_to_np_dtype(code).name for code in helper.get_all_tensor_dtypes()}
DTYPES = {code: name for code, name in _NAMES.items() if name in dtypes.ALL}
"""Those that both symshape and the installed `onnx` know."""
CODES = {name: code for code, name in DTYPES.items()}


def dtype_name(code: int) -> str:
    if code not in DTYPES:
        raise InputError(f"{code} is not one of ONNX's element types, or is newer than symshape or the installed onnx")
    return DTYPES[code]

"""`conv3d` with Paddle's ways to spell its attributes, as one case of the N-d `conv`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from symshape.errors import InputError
from symshape.ir.literals import freeze
from symshape.ops.tracing import Value, apply_one

Padding = int | str | Sequence[int] | Sequence[Sequence[int]]


def per_axis(value: int | Sequence[int], what: str) -> tuple[int, ...]:
    values = _spread(value)
    if len(values) != 3 or not all(isinstance(item, int) for item in values):
        raise InputError(f"{what} must be one integer or three, not {value!r}")
    return tuple(values)


def _spread(given: Any) -> list[Any]:
    """Return the items of a list, or one value for all three axes. NumPy's integers become Python's."""
    plain = freeze(given.tolist() if isinstance(given, np.ndarray) else given)
    return list(plain) if isinstance(plain, tuple) else [plain] * 3


def padding_of(padding: Padding, *, channels_last: bool) -> tuple[int, ...] | Literal["same"]:
    """Return the three amounts before and then the three after, or "same"."""
    if isinstance(padding, str):
        if padding.lower() not in ("same", "valid"):
            raise InputError(f"padding must be SAME or VALID, or numbers, not {padding!r}")
        return "same" if padding.lower() == "same" else (0,) * 6
    amounts = _spread(padding)
    if len(amounts) == 5 and all(isinstance(pair, Sequence) and len(pair) == 2 for pair in amounts):
        if any(amounts.pop(-1 if channels_last else 1)) or any(amounts.pop(0)):
            raise InputError("the batch and channel axes cannot be padded")
        amounts = [amount for pair in amounts for amount in pair]
    if len(amounts) not in (3, 6) or not all(isinstance(amount, int) for amount in amounts):
        raise InputError(f"padding must be one, three or six integers, or five pairs, not {padding!r}")
    return tuple(amounts * 2 if len(amounts) == 3 else amounts[::2] + amounts[1::2])


def conv3d(
    x: Any,
    weight: Any,
    bias: Any = None,
    *,
    stride: int | Sequence[int] = 1,
    padding: Padding = 0,
    dilation: int | Sequence[int] = 1,
    groups: int = 1,
    data_format: Literal["NCDHW", "NDHWC"] = "NCDHW",
) -> Value:
    """Cross-correlate a volume with a weight `[M, C/groups, kD, kH, kW]`. As in Paddle, SAME ignores the dilation."""
    if data_format not in ("NCDHW", "NDHWC"):
        raise InputError(f"data_format must be NCDHW or NDHWC, not {data_format!r}")
    channels_last = data_format == "NDHWC"
    amounts = padding_of(padding, channels_last=channels_last)
    return apply_one(
        "conv",
        x,
        weight,
        bias,
        stride=per_axis(stride, "stride"),
        padding="same_upper" if amounts == "same" else amounts,
        dilation=per_axis(1 if amounts == "same" else dilation, "dilation"),
        groups=groups,
        channels_last=channels_last,
    )

"""NumPy's indexing, as slice, gather and unsqueeze ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from symshape.dims import MAX_SIZE, as_dim
from symshape.errors import InputError


class Application(NamedTuple):
    """An op to apply to what the step before it gave."""

    op: str
    operands: tuple[Any, ...]
    attributes: dict[str, Any]


def steps_for(subscript: Any) -> Iterator[Application]:
    """Yield the ops that `x[subscript]` stands for. The rank is not known yet, so axes after `...` are negative."""
    entries = subscript if isinstance(subscript, tuple) else (subscript,)
    _check(entries)
    by_axis = _by_axis([entry for entry in entries if entry is not None])
    yield from _slices({axis: entry for axis, entry in by_axis.items() if isinstance(entry, slice)})
    picked = [axis for axis, entry in by_axis.items() if not isinstance(entry, slice)]
    for axis in sorted(picked, key=abs, reverse=True):  # innermost first, so that the other axes keep their numbers
        yield Application("gather", (by_axis[axis],), {"axis": axis})
    of_result = _by_axis([entry for entry in entries if not isinstance(entry, Integral)])
    if added := [axis for axis, entry in of_result.items() if entry is None]:
        yield Application("unsqueeze", (added,), {})


def _check(entries: Sequence[Any]) -> None:
    if sum(entry is ... for entry in entries) > 1:
        raise InputError("an index may have one ... at most")
    picks = [entry for entry in entries if entry is not ... and not isinstance(entry, slice)]
    if any(isinstance(pick, bool | float) for pick in picks):
        raise InputError("an index must be an integer")
    if len(picks) > 1 and not all(pick is None or isinstance(pick, Integral) for pick in picks):
        raise InputError("a tensor of indices goes only with slices; index in several steps, or use ops.gather_nd")


def _by_axis(entries: Sequence[Any]) -> dict[int, Any]:
    gap = next((position for position, entry in enumerate(entries) if entry is ...), len(entries))
    after = entries[gap + 1 :]
    return dict(enumerate(entries[:gap])) | dict(enumerate(after, -len(after)))


def _slices(cuts: dict[int, slice]) -> Iterator[Application]:
    flips = {axis: slice(None, None, -1) for axis, cut in cuts.items() if _may_start_before_the_front(cut)}
    rest = {axis: _mirrored(cut) if axis in flips else cut for axis, cut in cuts.items() if not _is_whole(cut)}
    for group in filter(None, (flips, rest)):
        starts, stops, strides = zip(*map(_ends, group.values()), strict=True)
        yield Application("slice", (starts, stops, list(group), strides), {})


def _may_start_before_the_front(cut: slice) -> bool:
    """Going backwards from there, NumPy takes nothing, while the op takes the first element as ONNX does."""
    return _is_negative(cut.step) and _is_negative(cut.start)


def _mirrored(cut: slice) -> slice:
    """Return the cut that takes the same elements from the flipped axis."""
    stop = as_dim(cut.stop) if isinstance(cut.stop, str) else cut.stop
    return slice(-1 - cut.start, None if stop is None else -1 - stop, -cut.step)


def _is_negative(number: Any) -> bool:
    return isinstance(number, Integral) and int(number) < 0


def _is_whole(cut: slice) -> bool:
    return cut.start is None and cut.stop is None and cut.step is None


def _ends(cut: slice) -> tuple[Any, Any, Any]:
    stride = 1 if cut.step is None else cut.step
    first, last = (-1, -MAX_SIZE) if _is_negative(stride) else (0, MAX_SIZE)
    return first if cut.start is None else cut.start, last if cut.stop is None else cut.stop, stride

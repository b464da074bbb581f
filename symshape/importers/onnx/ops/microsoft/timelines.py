"""Looking back from the tokens of a packed batch, into their own sequences and the pasts of those."""

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.composing import demand, expect
from symshape.importers.onnx.node import Node

_GREATEST_CAPACITY = 8


def capture_capacity(node: Node, counts: SSAValue | None) -> int:
    """Return how many of a sequence's first steps may be recorded, so that a speculative decoder can go back."""
    capacity = node.integer("state_update_capacity", 0)
    if not 0 <= capacity <= _GREATEST_CAPACITY:
        raise InputError(f"state_update_capacity must be from 0 to {_GREATEST_CAPACITY}, not {capacity}")
    if (counts is None) != (capacity == 0):
        raise InputError("capture_count and state_update_capacity must come together")
    return capacity


def pick_rows(node: Node, x: SSAValue, places: SSAValue) -> SSAValue:
    """The places wrap around, so that unused slots may point anywhere, and the gather demands nothing."""
    return node.one("gather", x, node.one("mod", places, node.size(x, 0)))


class Timelines:
    """The sequences of a packed batch. Their steps count from 0, and those of their pasts are negative."""

    def __init__(self, node: Node, x: SSAValue, offsets: SSAValue, *, shortest: int) -> None:
        self._node = node
        self._sequences, self._steps = node.add("locate_tokens", x, offsets, shortest=shortest)
        offsets = node.one("cast", offsets, to="int64")
        self.starts = node.one("slice", offsets, [0], [-1])
        self.batch = node.size(self.starts, 0)
        ends = node.one("take_block", offsets, [1], node.one("shape_of", self.starts), [1])
        self._lengths = node.one("sub", ends, self.starts)
        demand(node, node.size(x, 0), "greater_equal", self.batch, "there cannot be more sequences than tokens")

    def windows(self, past: SSAValue, x: SSAValue, lags: SSAValue) -> SSAValue:
        """Return `[token, lag, ...]`: what came so many steps before each token."""
        node = self._node
        steps = node.one("sub", node.one("unsqueeze", self._steps, [1]), lags)
        return self.read(past, x, node.one("unsqueeze", self._sequences, [1]), steps)

    def present(self, past: SSAValue, x: SSAValue) -> SSAValue:
        """Return the past of the next call."""
        node = self._node
        steps = node.one("add", node.one("unsqueeze", self._lengths, [1]), self.past_steps(past))
        return self.read(past, x, self.every_sequence([1]), steps)

    def captured(self, counts: SSAValue | None) -> tuple[SSAValue, SSAValue]:
        """Return whether a slot is in use, as `[sequence, slot, 1]`, and the slots' steps."""
        node = self._node
        slots = node.one("arange", 0, capture_capacity(node, counts), 1)
        limits = self._lengths
        if counts is not None:
            expect(node, {"sequences: batch": self.starts, "counts to capture: batch": counts})
            limits = node.one("minimum", limits, node.one("cast", counts, to="int64"))
        is_used = node.one("less", slots, node.one("unsqueeze", limits, [1]))
        return node.one("unsqueeze", is_used, [2]), slots

    def past_steps(self, past: SSAValue) -> SSAValue:
        return self._node.one("arange", self._node.one("neg", self._node.size(past, 1)), 0, 1)

    def every_sequence(self, new_axes: list[int]) -> SSAValue:
        return self._node.one("unsqueeze", self._node.one("arange", 0, self.batch, 1), new_axes)

    def read(self, past: SSAValue, x: SSAValue, sequences: SSAValue, steps: SSAValue) -> SSAValue:
        """Pick these steps of these sequences, from `[sequence, step, ...]` and `[token, ...]`."""
        node = self._node
        earlier = node.one("flatten", past, end=1)
        in_past = node.one("mul", node.one("add", sequences, 1), node.size(past, 1))
        in_x = node.one("add", pick_rows(node, self.starts, sequences), node.size(earlier, 0))
        places = node.one("add", node.one("where", node.one("less", steps, 0), in_past, in_x), steps)
        return pick_rows(node, node.one("concat", earlier, x), places)

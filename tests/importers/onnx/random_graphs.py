"""Seeded random graphs that compute their own sizes, indices and conditions."""

import random
from functools import partial

import numpy as np
from onnx import TensorProto, helper, numpy_helper

RANK = 3
FLOAT = TensorProto.FLOAT
INT64 = TensorProto.INT64
BOOL = TensorProto.BOOL

_FLOATS = helper.make_tensor_type_proto(FLOAT, None)
_INPUTS = {"x": (FLOAT, [*"ABC"]), "n": (INT64, [1]), "flag": (BOOL, []), "gate": (FLOAT, [])}
_INDEX_CHANGES = (
    "Cast", "Floats", "Unary", "Binary", "Binary", "Divide", "Where", "Clip", "Sum", "Lose",
    "Tile", "Concat", "Slice", "Pad", "Gather", "Outer", "Compress",
)  # fmt: skip
_MAX_NESTING = 2


class RandomGraph:
    """Each `step_` method turns a float tensor of rank 3 into another.

    Beside that tensor, `x`, the graph may read an integer `n`, a bool `flag`, and the sign of a float `gate`.
    """

    def __init__(self, seed, length=3):
        self.chance = random.Random(seed)
        self.choose = self.chance.choice
        self.steps = [getattr(self, name) for name in dir(self) if name.startswith("step_")]
        self.nodes = []
        self.constants = []
        self.tensors = ["x"]
        self.counters = []
        """The iteration numbers of the loops around the node that comes next."""
        self.nesting = 0
        self.name_count = 0
        self.used = set()
        self.may_read_integers = self.chance.random() < 0.25
        for _ in range(length):
            self.tensors.append(self.any_step(self.tensors[-1]))
        inputs = [helper.make_tensor_value_info(name, *_INPUTS[name]) for name in _INPUTS]
        output = helper.make_tensor_value_info(self.tensors[-1], FLOAT, None)
        graph = helper.make_graph(self.nodes, "g", inputs, [output], self.constants)
        self.model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)

    # Nodes and subgraphs.

    def new_name(self, prefix="v"):
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def node(self, op_type, *inputs, outputs=1, **attributes):
        """Append a node, and return its first output. An input that is no name becomes a constant."""
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        results = [self.new_name() for _ in range(outputs)]
        self.used.update(names)
        self.nodes.append(helper.make_node(op_type, names, results, **attributes))
        return results[0]

    def constant(self, value):
        name = self.new_name("c")
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def subgraph(self, build, inputs=(), types=(_FLOATS,)):
        """Return a graph of the nodes that `build` adds. It returns the outputs, which have these types."""
        outer_nodes = self.nodes
        self.nodes = []
        self.nesting += 1
        names = [self.node("Identity", name) for name in build()]
        outputs = list(map(helper.make_value_info, names, types))
        graph = helper.make_graph(self.nodes, self.new_name("g"), inputs, outputs)
        self.nesting -= 1
        self.nodes = outer_nodes
        return graph

    def branch(self, condition, then, otherwise):
        then_branch = self.subgraph(lambda: [then()])
        else_branch = self.subgraph(lambda: [otherwise()])
        return self.node("If", condition, then_branch=then_branch, else_branch=else_branch)

    def any_step(self, x):
        return self.choose(self.steps)(x, self.chance.randrange(RANK))

    # Integers and conditions.

    def size(self, x, axis):
        return self.node("Shape", x, start=axis, end=axis + 1)

    def scalar(self, vector):
        return self.node("Squeeze", vector, [0])

    def shape_with(self, x, axis, size):
        return self.node("Where", np.arange(RANK) == axis, size, self.node("Shape", x))

    def leaf(self):
        if self.counters and self.choose([0, 1]):
            return self.node("Unsqueeze", self.choose(self.counters), [0])
        if self.may_read_integers and self.choose([0, 0, 1]):
            return "n"
        if self.choose([0, 1]):
            return self.size(self.choose(self.tensors), self.chance.randrange(RANK))
        return [self.choose(range(-3, 6))]

    def number(self, depth=2):
        """A vector of one integer, computed from sizes. It may be negative."""
        if depth == 0 or self.choose([0, 0, 1]):
            return self.leaf()
        a = self.number(depth - 1)
        match self.choose(["Add", "Sub", "Min", "Max", "Div", "Mod", "Where", "Floats", "Floats", "Lose", "Reduce"]):
            case "Reduce":
                listed = self.node("Concat", a, self.indices(0), axis=0)
                return self.node(self.choose(["ReduceMax", "ReduceMin", "ArgMax"]), listed)
            case "Lose":
                return self.lose(a)
            case "Div":
                return self.node("Div", a, [self.choose([2, 3, -2])])
            case "Mod":
                return self.node("Mod", a, [self.choose([2, 3, -4])], fmod=self.choose([0, 1]))
            case "Where":
                return self.node("Where", self.node("Less", a, self.leaf()), self.leaf(), a)
            case "Floats":
                return self.through_floats(a)
            case op_type:
                return self.node(op_type, a, self.number(depth - 1))

    def count(self, depth=1):
        """A number that is more often fit to be a size."""
        number = self.number(depth)
        return self.node("Abs", number) if self.choose([0, 1, 1]) else number

    def through_narrow(self, integers):
        """Compute in a dtype in which the values may wrap."""
        value = self.node("Cast", integers, to=self.choose([TensorProto.INT32, TensorProto.INT8, TensorProto.UINT8]))
        if self.choose([0, 1]):
            operand = self.node("CastLike", self.choose([1, 2, 127]), value)
            value = self.node(self.choose(["Add", "Sub", "Mul"]), value, operand)
        return self.node("Cast", value, to=INT64)

    def through_floats(self, integers):
        value = self.node("Cast", integers, to=FLOAT)
        for _ in range(self.choose([1, 1, 2])):
            operand = np.float32(self.choose([0.1, 0.25, 1 / 3, 0.7, 1.5, 3]))
            value = self.node(self.choose(["Mul", "Mul", "Div", "Add", "Sub"]), value, operand)
        rounded = self.node(self.choose(["Floor", "Ceil", "Round", "Identity"]), value)
        return self.node("Cast", rounded, to=INT64)

    def lose(self, integers):
        """Turn integers into others from -3 to 3, in a way that no formula follows."""
        wave = self.node("Sin", self.node("Cast", integers, to=FLOAT))
        return self.node("Cast", self.node("Mul", wave, np.float32(4)), to=INT64)

    def condition(self):
        if self.may_read_integers and self.choose([0, 0, 1]):
            return "flag"
        if self.choose([0, 0, 1]):
            return self.node("Greater", "gate", np.float32(0))
        size = self.size(self.choose(self.tensors), self.chance.randrange(RANK))
        return self.scalar(self.node(self.choose(["Less", "Greater", "Equal"]), size, self.number(1)))

    def indices(self, depth=2):
        """A vector of integers that starts as a range."""
        if depth == 0 or self.choose([0, 0, 0, 1]):
            start = self.choose([[0], [0], self.leaf()])
            return self.node("Range", self.scalar(start), self.scalar(self.number(1)), self.choose([1, 1, 1, 2, -1]))
        inner = self.indices(depth - 1)
        match self.choose(_INDEX_CHANGES):
            case "Lose":
                return self.lose(inner)
            case "Cast":
                return self.through_narrow(inner)
            case "Floats":
                return self.through_floats(inner)
            case "Unary":
                return self.node(self.choose(["Abs", "Neg"]), inner)
            case "Binary":
                operands = self.chance.sample([inner, self.leaf()], 2)
                return self.node(self.choose(["Add", "Sub", "Mul", "Min", "Max"]), *operands)
            case "Divide":
                return self.node(self.choose(["Div", "Mod"]), inner, [self.choose([2, 3, -2])])
            case "Where":
                is_below = self.node("Less", inner, self.leaf())
                return self.node("Where", is_below, *self.chance.sample([inner, self.leaf()], 2))
            case "Clip":
                return self.node("Clip", inner, self.scalar(self.leaf()), self.scalar(self.leaf()))
            case "Sum":
                return self.node("CumSum", self.node("Expand", [1], self.node("Shape", inner)), 0)
            case "Pad":
                pads = self.node("Concat", self.leaf(), [1], axis=0)
                return self.node("Pad", inner, pads, self.scalar(self.leaf()))
            case "Gather":
                return self.node("Gather", inner, self.indices(0))
            case "Outer":
                table = self.node(self.choose(["Add", "Sub"]), self.node("Unsqueeze", inner, [1]), self.indices(0))
                return self.node("Reshape", table, [-1])
            case "Compress":
                return self.node("Compress", inner, self.node("Less", inner, self.leaf()), axis=0)
            case "Tile":
                return self.node("Tile", inner, self.count(0))
            case "Concat":
                return self.node("Concat", inner, self.indices(0), axis=0)
            case _:
                return self.node("Slice", inner, self.leaf(), self.leaf(), [0], [self.choose([1, 1, 2, -1])])

    def along(self, vector, x, axis):
        """Lay a vector along one axis, and repeat it to the size of `x` along the others."""
        column = self.node("Unsqueeze", vector, [other for other in range(RANK) if other != axis])
        return self.node("Expand", column, self.shape_with(x, axis, [1]))

    # Steps that move elements.

    def step_slice(self, x, axis):
        end = self.choose([self.number(1), [2**62], [-(2**63)]])
        return self.node("Slice", x, self.number(), end, [axis], [self.choose([1, 1, 2, 3, -1, -2])])

    def step_pad(self, x, axis):
        pads = self.node("Concat", self.count(2), [1], axis=0)
        mode = self.choose(["constant", "constant", "reflect", "edge", "wrap"])
        return self.node("Pad", x, pads, "", [axis], mode=mode)

    def step_concat(self, x, axis):
        return self.node("Concat", x, self.step_slice(x, axis), axis=axis)

    def step_split(self, x, axis):
        if self.choose([0, 1]):
            parts = self.choose([2, 3])
            return self.node("Split", x, axis=axis, num_outputs=parts, outputs=parts)
        first = self.count()
        second = self.choose([self.node("Sub", self.size(x, axis), first), self.leaf()])
        return self.node("Split", x, self.node("Concat", first, second, axis=0), axis=axis, outputs=2)

    def step_transpose(self, x, _axis):
        return self.node("Transpose", x, perm=self.chance.sample(range(RANK), RANK))

    def step_tile(self, x, axis):
        counts = [self.count() if other == axis else [1] for other in range(RANK)]
        return self.node("Tile", x, self.node("Concat", *counts, axis=0))

    def step_reshape(self, x, axis):
        sizes = [self.size(x, axis), [-1], self.choose([[1], [2], self.count()])]
        shape = self.node("Concat", *self.chance.sample(sizes, RANK), axis=0)
        return self.node("Reshape", x, shape)

    # Steps that compute.

    def step_broadcast(self, x, _axis):
        return self.node("Add", x, self.choose(self.tensors))

    def step_range(self, x, axis):
        steps = self.node("Range", self.scalar(self.number()), self.scalar(self.number()), self.choose([1, 2, -3]))
        return self.along(self.node("Cast", steps, to=FLOAT), x, axis)

    def step_fill(self, x, axis):
        return self.node("ConstantOfShape", self.shape_with(x, axis, self.count(2)))

    def step_matmul(self, x, _axis):
        return self.node("MatMul", x, self.node("Transpose", x, perm=[0, 2, 1]))

    def step_resize(self, x, axis):
        match self.choose(["sizes", "scale", "ratio"]):
            case "sizes":
                return self.node("Resize", x, "", "", self.shape_with(x, axis, self.count(2)))
            case "scale":
                scale = np.float32([self.choose([0.3, 0.5, 0.7, 1.1, 2])])
            case _:
                new = self.node("Cast", self.node("Max", self.number(1), [1]), to=FLOAT)
                old = self.node("Cast", self.node("Max", self.size(x, axis), [1]), to=FLOAT)
                scale = self.node("Div", new, old)
        return self.node("Resize", x, "", self.node("Where", np.arange(RANK) == axis, scale, np.float32(1)))

    def step_pool(self, x, _axis):
        kernel = self.choose([1, 2, 3, 4])
        return self.node(
            self.choose(["MaxPool", "AveragePool"]),
            x,
            kernel_shape=[kernel],
            strides=[self.choose([1, 2, 3])],
            pads=[self.chance.randrange(kernel), self.chance.randrange(kernel)],
            ceil_mode=self.choose([0, 1]),
        )

    def step_convolve(self, x, _axis):
        channel = self.node("ReduceSum", x, [1])
        weights = np.ones((1, 1, self.choose([1, 2, 4])), np.float32)
        pads = [self.choose([0, 1]), self.choose([0, 2])]
        op_type = self.choose(["Conv", "ConvTranspose"])
        return self.node(op_type, channel, weights, strides=[self.choose([1, 2, 3])], pads=pads)

    def step_top_k(self, x, axis):
        return self.node("TopK", x, self.count(), axis=axis, outputs=2)

    # Steps that read indices.

    def step_gather(self, x, axis):
        return self.node("Gather", x, self.indices(), axis=axis)

    def step_gather_elements(self, x, axis):
        return self.node("GatherElements", x, self.along(self.indices(), x, axis), axis=axis)

    def step_gather_nd(self, x, _axis):
        rows = self.indices(1)
        columns = self.node(self.choose(["Add", "Min"]), rows, self.leaf())
        pairs = self.node("Concat", *(self.node("Unsqueeze", part, [1]) for part in (rows, columns)), axis=1)
        return self.node("Unsqueeze", self.node("GatherND", x, pairs), [1])

    def step_scatter(self, x, _axis):
        rows = self.indices()
        updates = self.node("ConstantOfShape", self.shape_with(x, 0, self.node("Shape", rows)))
        return self.node("ScatterND", x, self.node("Unsqueeze", rows, [1]), updates)

    def step_one_hot(self, x, axis):
        if self.choose([0, 1]):
            hot = self.node("OneHot", self.indices(1), self.count(), np.float32([0, 1]))
            return self.node("Unsqueeze", hot, [axis])
        counts = self.node("OneHot", np.int64(axis), np.int64(RANK), self.node("Concat", [1], self.count(), axis=0))
        return self.node("Tile", x, counts)

    # Steps with sequences, branches and loops.

    def repeated(self, x, axis):
        """Repeat `x` at least once. onnxruntime joins an empty item to any other, whatever their shapes."""
        count = self.node("Max", self.number(1), [1])
        return self.node("Tile", x, self.node("Where", np.arange(RANK) == axis, count, [1]))

    def step_sequence(self, x, axis):
        chunks = self.node("SplitToSequence", x, self.choose([1, 2, 3]), axis=axis)
        match self.choose(["insert", "erase", "keep"]):
            case "insert":
                chunks = self.node("SequenceInsert", chunks, self.repeated(x, axis))
            case "erase":
                chunks = self.node("SequenceErase", chunks, self.scalar(self.leaf()))
        if self.choose([0, 1]):
            return self.node("SequenceAt", chunks, self.scalar(self.number(1)))
        return self.node("ConcatFromSequence", chunks, axis=self.choose([axis, axis, 0]))

    def step_branch(self, x, axis):
        if self.nesting == _MAX_NESTING:
            return self.step_gather(x, axis)
        otherwise = self.choose([partial(self.any_step, x), lambda: x])
        return self.branch(self.condition(), partial(self.any_step, x), otherwise)

    def step_squeeze(self, x, axis):
        """Drop an axis if its size is 1, as PyTorch exports `squeeze`, and then come back to rank 3."""
        is_one = self.scalar(self.node("Equal", self.size(x, axis), [1]))
        squeezed = self.branch(is_one, partial(self.node, "Squeeze", x, [axis]), lambda: x)
        match self.choose(["branch", "transpose", "broadcast"]):
            case "branch":
                return self.branch(is_one, partial(self.node, "Unsqueeze", squeezed, [axis]), lambda: squeezed)
            case "transpose":
                return self.node("Transpose", squeezed, perm=[2, 0, 1])
            case _:
                return self.node("Add", squeezed, x)

    def step_loop(self, x, axis):
        """Either carry `x` through a step, or only run a step on it in each iteration."""

        def body(carried):
            if self.choose([0, 1]):
                return self.choose([self.step_slice, self.step_pad, self.step_gather, self.step_concat])(carried, axis)
            return self.node("Add", carried, self.node("ReduceSum", self.any_step(x)))

        if self.nesting == _MAX_NESTING:
            return self.step_gather(x, axis)
        return self.loop(x, body, _FLOATS)

    def step_scan(self, x, axis):
        """Run a step for each slice, and add up the results, which must have one shape."""
        if self.nesting == _MAX_NESTING:
            return self.step_gather(x, axis)
        item = self.new_name()
        inputs = [helper.make_value_info(item, _FLOATS)]
        types = [helper.make_tensor_type_proto(FLOAT, [None] * RANK)]
        body = self.subgraph(lambda: [self.any_step(self.node("Unsqueeze", item, [axis]))], inputs, types)
        filled = self.node("Pad", x, [0] * RANK + [1] * RANK)  # an empty input may crash onnxruntime
        stacked = self.node("Scan", filled, body=body, num_scan_inputs=1, scan_input_axes=[axis])
        return self.node("ReduceSum", stacked, [0], keepdims=0)

    def step_collect(self, x, axis):
        """Append an item to a sequence in each iteration, and join them."""

        def body(items):
            return self.node("SequenceInsert", items, self.repeated(x, axis))

        if self.nesting == _MAX_NESTING:
            return self.step_gather(x, axis)
        start = self.node("SequenceConstruct", x) if self.choose([0, 1]) else self.node("SequenceEmpty")
        items = self.loop(start, body, helper.make_sequence_type_proto(_FLOATS))
        return self.node("ConcatFromSequence", items, axis=self.choose([axis, axis, 0]))

    def loop(self, start, body, carried_type):
        """The loop has a limit, and may stop before it."""
        counter = self.new_name("i")
        goes_on = self.new_name()
        carried = self.new_name()

        def iteration():
            self.counters.append(counter)
            result = body(carried)
            self.counters.pop()
            if self.choose([0, 1]):
                return [goes_on, result]
            return [self.node("Less", counter, self.scalar(self.number(1))), result]

        trips = self.scalar(self.node("Min", self.number(1), [self.choose([3, 6])]))
        types = [helper.make_tensor_type_proto(INT64, []), helper.make_tensor_type_proto(BOOL, []), carried_type]
        inputs = list(map(helper.make_value_info, [counter, goes_on, carried], types))
        return self.node("Loop", trips, np.True_, start, body=self.subgraph(iteration, inputs, types[1:]))

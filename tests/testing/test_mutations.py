"""Random programs are mutated, and wherever onnxruntime shows a regression, the comparison must fail."""

import copy
import itertools
import random

import numpy as np
import onnx.parser
import pytest

from symshape import ShapeError
from symshape.testing.comparison import compare
from symshape.testing.differences import verdict_of
from symshape.testing.options import Options
from symshape.testing.recording import take_snapshot
from symshape.testing.snapshot import read_snapshot

onnxruntime = pytest.importorskip("onnxruntime")

HEADER = '<ir_version: 8, opset_import: ["": 18, "vendor": 1]>'
INPUTS = {
    "x": "float[N]", "w": "float[M]", "f": "bool", "g": "bool", "count": "int64", "s": "float", "t": "float",
}  # fmt: skip
# Only onnxruntime is given this function, so to symshape it is an unknown op.
VENDORS_OP = """<domain: "vendor", opset_import: ["": 18]>
    Best(v, kernel) => (best) { k = Shape(kernel)  best, where = TopK(v, k) }"""

PLAIN = ["table", "table", "pairs", "join", "add", "drop", "relu", "vendor", "vendor_aside", "fail"]
GENES = {
    "k": [1, 2, 3, 4],
    "other": ["x", "w", "itself"],
    "test": ["f", "g", "not f", "f and g", "size", "count", "s", "t"],
    "trips": ["k", "size", "count"],
    "ending": ["tensor", "tensor", "double", "pair", "chunks", "picked", "squeezed"],
}


def random_step(rng, depth):
    step = {gene: rng.choice(options) for gene, options in GENES.items()}
    step["kind"] = rng.choice(PLAIN + ["if"] * 7 * depth + ["loop"] * 3 * depth)
    regions = {"if": 2, "loop": 1}.get(step["kind"], 0)
    step["regions"] = [[random_step(rng, depth - 1) for _ in range(rng.randrange(3))] for _ in range(regions)]
    return step


def chains_in(chain):
    yield chain
    for step in chain:
        for region in step["regions"]:
            yield from chains_in(region)


def mutated(program, rng):
    program = copy.deepcopy(program)
    chain = rng.choice(list(chains_in(program)))
    change = rng.choice(["gene"] * 5 + ["insert", "remove", "reverse", "swap"])
    if change == "insert" or not chain:
        chain.insert(rng.randint(0, len(chain)), random_step(rng, 0))
    elif change == "remove" and len(chain) + (chain is not program) > 1:
        chain.remove(rng.choice(chain))
    elif change == "reverse":
        chain.reverse()
    elif change == "swap":
        rng.choice(chain)["regions"].reverse()
    else:
        gene = rng.choice(list(GENES))
        rng.choice(chain)[gene] = rng.choice(GENES[gene])
    return program


class Writer:
    """Writes a program, which is a chain of steps on one vector, in ONNX's text."""

    def __init__(self, prefix="v"):
        self.names = (f"{prefix}{number}" for number in itertools.count())
        self.lines = []

    def op(self, kind, *operands):
        name = next(self.names)
        self.lines.append(f"{name} = {kind}({', '.join(operands)})")
        return name

    def integer(self, value):
        return self.op(f"Constant<value_int = {value}>")

    def integers(self, *values):
        return self.op(f"Constant<value_ints = {list(values)}>")

    def zeros(self, size):
        return self.op("ConstantOfShape", self.integers(size))

    def graph(self, write, result="float[?] {}", parameters=""):
        outer = self.lines
        self.lines = []
        name = self.op("Identity", write())
        text = f"{next(self.names)} ({parameters}) => ({result.format(name)}) {{ {' '.join(self.lines)} }}"
        self.lines = outer
        return text

    def branch(self, step, v, then, otherwise, result="float[?] {}"):
        test = self.test(step, v)
        return self.op(
            f"If<then_branch = {self.graph(then, result)}, else_branch = {self.graph(otherwise, result)}>", test
        )

    def test(self, step, v):
        match step["test"]:
            case "not f":
                return self.op("Not", "f")
            case "f and g":
                return self.op("And", "f", "g")
            case "size":
                return self.op("Greater", self.op("Size", v), self.integer(step["k"]))
            case "count":
                return self.op("Greater", "count", self.integer(step["k"] % 2))
            case "s" | "t":
                return self.op("Greater", step["test"], self.op("Constant<value_float = 0.5>"))
        return step["test"]

    def loop(self, step, v):
        trips = {"k": self.integer(step["k"]), "size": self.op("Size", "w"), "count": "count"}[step["trips"]]
        index, going, going_on, carried = itertools.islice(self.names, 4)

        def write():
            self.lines.append(f"{going_on} = Identity({going})")
            return self.chain(step["regions"][0], carried)

        body = self.graph(write, f"bool {going_on}, float[?] {{}}", f"int64 {index}, bool {going}, float[?] {carried}")
        return self.op(f"Loop<body = {body}>", trips, self.op("Constant<value = bool {1}>"), v)

    def step(self, step, v):
        k = step["k"]
        other = v if step["other"] == "itself" else step["other"]
        match step["kind"]:
            case "table":
                positions = self.op("Range", self.integer(0), self.op("Size", v), self.integer(1))
                return self.op("Gather", self.zeros(k + 1), positions)
            case "pairs":
                rows = self.op("Reshape", v, self.integers(-1, k))
                return self.op("ReduceSum<keepdims = 0>", rows, self.integers(1))
            case "join":
                return self.op("Concat<axis = 0>", v, other)
            case "add":
                return self.op("Add", v, other)
            case "drop":
                return self.op("Slice", v, self.integers(k), self.integers(2**63 - 1))
            case "relu":
                return self.op("Relu", v)
            case "vendor":
                return self.op("Reshape", self.op("vendor.Best", v, self.zeros(k)), self.integers(-1))
            case "vendor_aside":
                total = self.op("ReduceSum<keepdims = 0>", self.op("vendor.Best", v, self.zeros(k)))
                return self.op("Add", v, self.op("Reshape", total, self.integers(1)))
            case "fail":
                return self.op("Reshape", v, self.op("Add", self.op("Shape", v), self.integers(k - 1)))
            case "if":
                then, otherwise = step["regions"]
                return self.branch(step, v, lambda: self.chain(then, v), lambda: self.chain(otherwise, v))
        return self.loop(step, v)

    def chain(self, steps, v):
        for step in steps:
            v = self.step(step, v)
        return v

    def ending(self, step, v):
        """Return the output, and its type."""
        match step["ending"]:
            case "double":
                return self.op("Cast<to = 11>", v), "double[]"
            case "pair":
                return self.op("SequenceConstruct", v, "w"), "seq(float[])"
            case "chunks":
                return self.op("SplitToSequence", v, self.integer(step["k"])), "seq(float[])"
            case "picked":
                sides = [lambda items=items: self.op("SequenceConstruct", *items) for items in ([v], [v] * step["k"])]
                return self.branch(step, v, *sides, "seq(float[]) {}"), "seq(float[])"
            case "squeezed":
                sides = [lambda: self.op("Unsqueeze", v, self.integers(step["k"] % 2)), lambda: v]
                return self.branch(step, v, *sides, "float[] {}"), "float[]"
        return self.op("Identity", v), "float[]"

    def text(self, program):
        output, result = self.ending(program[0], self.chain(program, "x"))
        inputs = ", ".join(f"{given} {name}" for name, given in INPUTS.items())
        return "\n".join([HEADER, f"main ({inputs}) => ({result} {output}) {{", *self.lines, "}"])


def snapshot_of(text):
    return take_snapshot(onnx.parser.parse_model(text), Options())


def runner(text):
    """Return a function from inputs to the output's dtype and shape, or to None where the program fails."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(onnx.parser.parse_model(text + VENDORS_OP).SerializeToString(), options)

    def run(feeds):
        try:
            (result,) = session.run(None, feeds)
        except Exception:
            return None
        return [item.shape for item in result] if isinstance(result, list) else (result.dtype, result.shape)

    return run


def small_inputs(rng, count):
    for _ in range(count):
        feeds = {name: np.ones(rng.randrange(1, end), np.float32) for name, end in (("x", 8), ("w", 4))}
        feeds |= {name: np.array(rng.random() < 0.5) for name in "fg"}
        feeds |= {name: np.array(rng.random(), np.float32) for name in "st"}
        yield feeds | {"count": np.array(rng.randrange(3), np.int64)}


def regression_between(old, new, rng, *, with_shapes):
    before = runner(old)
    after = runner(new)
    for feeds in small_inputs(rng, 100):
        was = before(feeds)
        now = was if was is None else after(feeds)
        if now != was and (now is None or with_shapes):
            return f"at {feeds} it gave {was}, and now gives {now}"
    return None


def is_better_known(old, new):
    has_a_dtype_now = old.outputs[0][1].dtype is None and new.outputs[0][1].dtype is not None
    return has_a_dtype_now or (old.fingerprints and not new.fingerprints)


@pytest.mark.parametrize("seed", range(40))
def test_a_regression_that_brute_force_finds_fails(seed, tmp_path):
    rng = random.Random(seed)
    while True:
        program = [random_step(rng, rng.randrange(3)) for _ in range(rng.randint(1, 3))]
        text = Writer().text(program)
        try:
            (tmp_path / "old.json").write_text(snapshot_of(text).text())
            break
        except ShapeError:
            continue
    old = read_snapshot(tmp_path / "old.json")
    renamed = Writer("other").text(program).replace("[N]", "[Z]").replace("[M]", "[A]")
    assert not verdict_of(compare(old, snapshot_of(renamed)))

    for _ in range(8):
        mutant = Writer().text(mutated(program, rng))
        if mutant == text:
            continue
        try:
            new = snapshot_of(mutant)
        except ShapeError:
            continue
        if not verdict_of(compare(old, new)).fails:
            # What an unchecked op hid cannot be held against what is known now.
            with_shapes = not (old.unchecked and is_better_known(old, new))
            assert regression_between(text, mutant, rng, with_shapes=with_shapes) is None, f"{text}\n{mutant}"

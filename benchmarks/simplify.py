"""Count the ops that sym-simplify removes: `python benchmarks/simplify.py MODEL...`."""

import sys
from pathlib import Path

from xdsl.context import Context

import symshape
from symshape.passes import SimplifyPass

UNCOUNTED = ("builtin.module", "sym.func", "sym.return", "sym.yield", "sym.constant")


def count_ops(program):
    return sum(op.name not in UNCOUNTED for op in program.walk())


def interface(program):
    analysis = symshape.infer(program)
    outputs = [(name, analysis.dtype(name), analysis.shape(name)) for name in analysis.outputs]
    return outputs, {(constraint.expr, constraint.kind) for constraint in analysis.constraints}


def main(paths):
    counts = []
    for path in paths:
        program = symshape.load(path)
        before, expected = count_ops(program), interface(program)
        SimplifyPass().apply(Context(), program)
        counts.append((before, after := count_ops(program)))
        verdict = "the same" if interface(program) == expected else "WRITTEN DIFFERENTLY"
        print(f"{Path(path).stem:24} {before:6} -> {after:6} ops; outputs and constraints {verdict}")
    before, after = map(sum, zip(*counts, strict=True))
    print(f"{'all':24} {before:6} -> {after:6} ops, {1 - after / before:.0%} fewer")


if __name__ == "__main__":
    main(sys.argv[1:] or [Path(__file__).parents[1] / "examples" / "unet3d.onnx"])

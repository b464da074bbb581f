"""One local rewrite in a 10,000-op program, beside a fresh run: `python benchmarks/incremental.py`."""

from timing import best_time

# isort: split

import time

from xdsl.rewriter import Rewriter

import symshape
from symshape import ops

LAYERS = 2500


def model(x, weight, bias):
    for _ in range(LAYERS):
        x = ops.transpose(ops.relu(x @ weight + bias), perm=(1, 0, 2))
    return x


def main():
    program = symshape.trace(model, x="float32[B, L, K]", weight="float32[64, 64]", bias="float32[64]")
    analysis, fresh = symshape.infer(program), best_time(lambda: symshape.infer(program))
    updates = []
    for old in [op for op in program.walk() if op.name == "sym.relu"][:: LAYERS // 10]:
        changed = [old, new := old.clone(), *(use.operation for use in old.results[0].uses)]
        Rewriter.replace_op(old, new)
        start = time.process_time()
        analysis.update(changed)
        updates.append(time.process_time() - start)
    assert analysis.to_dict()["constraints"] == symshape.infer(program).to_dict()["constraints"]
    worst = max(updates)
    print(
        f"fresh run {1e3 * fresh:.1f} ms; slowest of {len(updates)} updates {1e3 * worst:.2f} ms ({worst / fresh:.1%})"
    )


if __name__ == "__main__":
    main()

"""Memory of a process that infers program after program: `python benchmarks/long_process.py [PROGRAMS]`.

Each program has symbols and constants of its own, so that nothing that is remembered helps the next.
"""

import contextlib
import gc
import random
import resource
import sys

import symshape
from symshape import ops


def program(rng, number):
    def step(x, y):
        factor = rng.randrange(1, 50)
        ways = [
            lambda: ops.concat(x, y, axis=0),
            lambda: ops.slice(x, [factor], [2**62], [0], [rng.randrange(1, 5)]),
            lambda: ops.tile(x, [factor, 1]),
            lambda: ops.reshape(ops.reshape(x, [-1, factor, 4]), [-1, 4]),
        ]
        return rng.choice(ways)()

    def steps(x, y):
        for _ in range(6):
            x = step(x, y)
        return x

    return symshape.trace(steps, x=f"float32[a{number}, 4]", y=f"float32[b{number} + {rng.randrange(99)}, 4]")


def main(count=12000):
    rng = random.Random(0)
    print("programs   objects  peak MiB")
    for number in range(1, count + 1):
        with contextlib.suppress(symshape.ShapeError):
            symshape.infer(program(rng, number)).to_dict()
        if number % 2000 == 0:
            gc.collect()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
            print(f"{number:8} {len(gc.get_objects()):9} {peak:9}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

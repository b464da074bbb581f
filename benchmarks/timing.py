"""One-thread timing, shared by the benchmarks. Import it first: BLAS reads its thread count when it loads."""

import os
import time
from collections.abc import Callable

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
# Without huge pages, PyTorch pays for page faults that NumPy is spared.
os.environ["THP_MEM_ALLOC_ENABLE"] = "1"


def best_time(run: Callable[[], object], *, repeats: int = 5, calls: int = 1) -> float:
    """The least CPU seconds per call, over `repeats` rounds of `calls` calls each, after one call to warm up."""
    run()
    rounds = []
    for _ in range(repeats):
        start = time.process_time()
        for _ in range(calls):
            run()
        rounds.append(time.process_time() - start)
    return min(rounds) / calls

"""Working on several programs at once."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from symshape.plugins import load_plugins

T = TypeVar("T")
R = TypeVar("R")


def on_every_core(work: Callable[[T], R], items: Sequence[T], plugins: Sequence[str]) -> Iterator[R]:
    """Yield the results in the items' order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = ProcessPoolExecutor(min(cores, len(items)), initializer=_start_worker, initargs=(plugins,))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(plugins: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    load_plugins(plugins)

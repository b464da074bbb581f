"""Run command lines under a cap on memory and CPU time: JSON in on standard input, a line of JSON out for each.

The engine is imported once. Each command then runs in a fork with caps of its own, which is killed if it passes them.
"""

import contextlib
import io
import json
import os
import resource
import sys

import symshape.importers.onnx.model  # noqa: F401
from symshape.cli import main

CAPS = {resource.RLIMIT_DATA: 1 << 30, resource.RLIMIT_CPU: 20, resource.RLIMIT_CORE: 0}


def run_capped(arguments):
    for kind, cap in CAPS.items():
        resource.setrlimit(kind, (cap, cap))
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        status = main(arguments)
    print(json.dumps([status, said.getvalue()]), flush=True)


if __name__ == "__main__":
    for command in json.load(sys.stdin):
        if (child := os.fork()) == 0:
            run_capped(command)
            os._exit(0)
        if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            print(json.dumps([code, "killed"]), flush=True)

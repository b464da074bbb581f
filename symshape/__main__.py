"""`python -m symshape`."""

from symshape.cli import run_process

if __name__ == "__main__":
    run_process()

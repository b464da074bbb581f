"""The command line, run in this process and in a folder of its own."""

import io
from pathlib import Path
from typing import NamedTuple

import pytest

from symshape.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")

    def run(*arguments, stdin=b"", terminal=False):
        with monkeypatch.context() as patch:
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
            patch.setattr("sys.stdout.isatty", lambda: terminal)
            result = Result(main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert "a bug in symshape" not in result.out + result.err
        return result

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, contents):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return Path(name)

    return write

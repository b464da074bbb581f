"""Reading and writing files as people have them."""

import io
import os
import pickle
import stat
import zipfile
from pathlib import Path

import pytest

from symshape import InputError, LimitError, files, load


def zipped(member):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(member, "x")
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_in_every_encoding(tmp_path, encoding, newline):
    path = tmp_path / "a.mlir"
    path.write_bytes(f"// größe{newline}批{newline}".encode(encoding))
    assert files.read_text(path) == "// größe\n批\n"


@pytest.mark.parametrize(
    ("contents", "named"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html><title>404</title>", "HTML page"),
        (b"\xef\xbb\xbf<html></html>", "HTML page"),
        (b"\x14\0\0\0ORTM\0\0", "onnxruntime's own format"),
        (zipped("model/data.pkl"), "PyTorch checkpoint"),
        (pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2), "is a PyTorch checkpoint"),
        (pickle.dumps({"w": 1}), "pickle"),
        (zipped("notes.txt"), "zip archive"),
        (b'\x08\0\0\0\0\0\0\0{"w":{}}', "safetensors"),
        (b"\x0a\x85\x01\x08\x00\x10" + b"\xff" * 9 + b"\x01", "paddle.jit.save"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
@pytest.mark.parametrize("name", ["model.onnx", "model.json", "model.mlir", "model.onnxtxt", "model"])
def test_a_wrong_file_is_named_for_what_it_is(tmp_path, name, contents, named):
    path = tmp_path / name
    path.write_bytes(contents)
    with pytest.raises(InputError, match=named):
        load(path)


@pytest.mark.parametrize(
    ("contents", "named"),
    [(b"\xef\xbb\xbf \r\n", "is empty"), ("\n// größe".encode("latin-1"), ":2: .*save it as UTF-8")],
)
def test_what_is_no_text_is_refused(tmp_path, contents, named):
    path = tmp_path / "a.mlir"
    path.write_bytes(contents)
    with pytest.raises(InputError, match=named):
        files.read_text(path)


def test_a_file_that_is_too_large_is_still_named(tmp_path):
    path = tmp_path / "model.bin"
    path.write_bytes(b"GGUF" + bytes(100))
    with pytest.raises(InputError, match="GGUF"):
        files.read_bytes(path, 50)


def test_a_folder_and_a_missing_file_are_named(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        files.read_bytes(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        files.read_bytes(tmp_path / "absent.onnx")


def test_standard_input_has_a_limit_too(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"x" * (2**20 + 1))))
    with pytest.raises(LimitError, match=r"<stdin> is too large.* 1 MiB"):
        files.read_bytes(files.STDIN, 2**20)


def test_json_that_is_cut_anywhere_is_called_truncated():
    text = '{"a": [1.5, true, null], "b": {"c": "d"}}'
    for end in range(1, len(text)):
        with pytest.raises(InputError, match="truncated"):
            files.parse_json(text[:end], Path("a.json"))


def test_a_write_keeps_permissions_and_links(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    files.write_atomically(link, "new")
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode), link.is_symlink()) == ("new", 0o640, True)


@pytest.mark.parametrize(("raised", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, InputError)])
def test_an_interrupted_write_damages_nothing(tmp_path, raised, seen):
    path = tmp_path / "model.onnx"
    path.write_text("old")
    with pytest.raises(seen), files.replacing(path) as stream:
        stream.write(b"half")
        raise raised
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["model.onnx"])


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot write .*No such file"):
        files.write_atomically(tmp_path / "absent" / "a.json", "")
    with pytest.raises(InputError, match=r"cannot write .*directory"):
        files.write_atomically(tmp_path, "")

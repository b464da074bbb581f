"""The kinds of file that hold programs. Importing this loads none of their readers."""

from typing import NamedTuple

from symshape.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    limit: int
    """On a file's size, in bytes."""
    signature: bytes | str
    """A regex for how such a file starts: of bytes for a binary format, and else of its text."""
    reader: str
    """`module:function` in this package. It maps the bytes or the text, and the path, to a module or an ONNX model."""

    @property
    def is_binary(self) -> bool:
        return isinstance(self.signature, bytes)


_HASH_COMMENTS = r"(?:\s|#[^\n]*+)*+"

FORMATS = (
    Format(
        name="ONNX",
        suffixes=(".onnx",),
        limit=MAX_FILE_BYTES,
        signature=rb"\x08.[\x12\x1a\x22\x28\x32\x3a\x42]|\x12|\x3a",  # ir_version and a tag, or producer or graph
        reader="onnx.serialization:parse_binary",
    ),
    Format(
        name="torch.export",
        suffixes=(".pt2",),
        limit=MAX_FILE_BYTES,
        signature=rb"PK\x03\x04.{26}([^/]*/(data/(weights|constants|sample_inputs)/|models/|archive_)|serialized_)",
        reader="torch:read_archive",
    ),
    Format(
        name="ONNX text",
        suffixes=(".onnxtxt", ".onnxtext"),
        limit=MAX_TEXT_BYTES,
        signature=_HASH_COMMENTS + r"<\s*\w+\s*:",
        reader="onnx.serialization:parse_text",
    ),
    Format(
        name="ONNX textproto",
        suffixes=(".textproto", ".txtpb", ".prototxt", ".pbtxt"),
        limit=MAX_TEXT_BYTES,
        signature=_HASH_COMMENTS + r"ir_version\s*:",
        reader="onnx.serialization:parse_textproto",
    ),
    Format(
        name="ONNX JSON",
        suffixes=(".json", ".onnxjson"),
        limit=MAX_TEXT_BYTES,
        signature=r'\s*\{.*"ir_?[vV]ersion"\s*:',
        reader="onnx.serialization:parse_json",
    ),
    Format(
        name="Paddle",
        suffixes=(".json",),
        limit=MAX_TEXT_BYTES,
        signature=r'\s*\{.*"base_code"',
        reader="paddle:read_paddle",
    ),
    Format(
        name="StableHLO bytecode",
        suffixes=(".mlirbc", ".mlir"),
        limit=MAX_TEXT_BYTES,
        signature=rb"ML\xefR",
        reader="mlir_text:read_bytecode",
    ),
    Format(
        name="MLIR",
        suffixes=(".mlir",),
        limit=MAX_TEXT_BYTES,
        signature=r'(?:\s|//[^\n]*+)*+(module\b|"?\w+\.\w|[#!][\w.$]+\s*=|%|\{-#)',
        reader="mlir_text:read_mlir",
    ),
)

OP_TABLES = {
    "onnx": "onnx.node:TRANSLATORS",
    "paddle": "paddle.node:TRANSLATORS",
    "mlir": "mlir.node:TRANSLATORS",
    "torch": "torch.node:TRANSLATORS",
}
"""Where each importer's translators are, in this package."""

GENERIC_SUFFIXES = frozenset({".json", ".textproto", ".txtpb", ".prototxt", ".pbtxt"})
"""Most such files hold no program, as Triton's `config.pbtxt` beside a model does not."""


def formats_with(suffix: str) -> list[Format]:
    return [candidate for candidate in FORMATS if suffix.lower() in candidate.suffixes]


def list_formats() -> str:
    """Name the formats in a message."""
    names = [f"{candidate.name} ({candidate.suffixes[0]})" for candidate in FORMATS]
    return f"{', '.join(names[:-1])} or {names[-1]}"

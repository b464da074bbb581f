"""Reading and writing files, with errors that say what is wrong with them."""

from symshape.files.json_documents import json_text, parse_json
from symshape.files.reading import STDIN, decode_text, label, opened, read_bytes, read_text, refuse_foreign
from symshape.files.writing import replacing, write_atomically

__all__ = [
    "STDIN", "decode_text", "json_text", "label", "opened", "parse_json", "read_bytes", "read_text", "refuse_foreign",
    "replacing", "write_atomically",
]  # fmt: skip

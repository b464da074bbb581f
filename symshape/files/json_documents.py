"""JSON: read with errors that name the cause, and written so that a diff stays small."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from symshape.errors import InputError, LimitError
from symshape.files.foreign import HEAD_BYTES
from symshape.files.reading import label, refuse_foreign


def parse_json(text: str, path: Path) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        refuse_foreign(text[:HEAD_BYTES].encode(), path)
        if _breaks_off(error):
            raise InputError(f"{label(path)} is truncated: its JSON breaks off at line {error.lineno}") from None
        raise InputError(f"{label(path)}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise LimitError(f"{label(path)} has JSON that nests too deeply, or a number that is too long") from None


def _breaks_off(error: json.JSONDecodeError) -> bool:
    if error.msg.startswith("Unterminated string"):
        return True
    rest = error.doc[error.pos :].strip()
    return error.msg != "Extra data" and re.fullmatch(r"[\w.-]*", rest) is not None


def json_text(document: Mapping[str, object]) -> str:
    """Write JSON with a line for each entry of the document's lists and objects."""

    def inline(value: object) -> str:
        text = json.dumps(value, ensure_ascii=False)
        return text if text.isprintable() else json.dumps(value)

    def block(value: object) -> str:
        if isinstance(value, dict) and value:
            return "{\n" + ",\n".join(f"    {inline(key)}: {inline(item)}" for key, item in value.items()) + "\n  }"
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"    {inline(item)}" for item in value) + "\n  ]"
        return inline(value)

    return "{\n" + ",\n".join(f"  {inline(key)}: {block(value)}" for key, value in document.items()) + "\n}\n"

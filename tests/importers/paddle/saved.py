"""The programs that `record.py` saved, and the means to edit them."""

import json
from pathlib import Path

from tests.importers.recordings import read_recordings

RECORDINGS = read_recordings(Path(__file__).with_name("recordings.tar.xz"))


def text_of(name):
    return RECORDINGS[name].files[f"{name}.json"].decode()


def ops_of(document):
    return document["program"]["regions"][0]["blocks"][0]["ops"]


def first_op(document, label):
    return next(op for op in ops_of(document) if op["#"] == label)


def attribute(op, name):
    return next(entry["AT"] for entry in op["A"] if entry["N"] == name)


def unpack(name, folder, edit=None):
    """Write the program's files as Paddle did, after `edit` has changed its JSON. Return the program's path."""
    path = RECORDINGS[name].unpack(folder)
    if edit is not None:
        document = json.loads(text_of(name))
        edit(document)
        path.write_text(json.dumps(document))
    return path

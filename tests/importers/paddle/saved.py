"""The programs that `make_programs.py` saved, and the means to edit them."""

import gzip
import json
import shutil
from pathlib import Path

FOLDER = Path(__file__).parent / "programs"
NAMES = sorted(path.stem for path in FOLDER.glob("*.npz"))


def text_of(name):
    return gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()).decode()


def ops_of(document):
    return document["program"]["regions"][0]["blocks"][0]["ops"]


def first_op(document, label):
    return next(op for op in ops_of(document) if op["#"] == label)


def attribute(op, name):
    return next(entry["AT"] for entry in op["A"] if entry["N"] == name)


def unpack(name, folder, edit=None):
    """Write the program's files as Paddle did, after `edit` has changed its JSON. Return the program's path."""
    document = json.loads(text_of(name))
    if edit is not None:
        edit(document)
    (path := folder / f"{name}.json").write_text(json.dumps(document))
    if (weights := FOLDER / f"{name}.pdiparams").exists():
        shutil.copyfile(weights, folder / weights.name)
    return path

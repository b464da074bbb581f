"""The recorded programs, and ways to edit one and to write one by hand."""

import io
import json
import zipfile
from pathlib import Path

from tests.importers.recordings import read_recordings

RECORDINGS = read_recordings(Path(__file__).with_name("recordings.tar.xz"))
PROGRAM = "archive/models/model.json"


def members_of(name):
    data, *_ = RECORDINGS[name].files.values()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def write(folder, members, compression=zipfile.ZIP_STORED):
    path = folder / "model.pt2"
    with zipfile.ZipFile(path, "w", compression) as archive:
        for member, data in members.items():
            archive.writestr(member, data)
    return path


def edited(folder, name, edit, member=PROGRAM):
    """Write a recorded program, once `edit` has changed one of its JSON documents in place."""
    members = members_of(name)
    document = json.loads(members[member])
    edit(document)
    return write(folder, members | {member: json.dumps(document)})


def graph_of(document):
    return document["graph_module"]["graph"]


def with_node(folder, name, target, result_kind, **arguments):
    """Write a recorded program with one more node, whose result is a number and the last output."""

    def append(document):
        graph = graph_of(document)
        inputs = [{"name": key, "arg": given} for key, given in arguments.items()]
        outputs = [{f"as_sym_{result_kind}": {"as_name": "added"}}] if result_kind else []
        graph["nodes"].append({"target": target, "inputs": inputs, "outputs": outputs})
        if result_kind:
            graph[f"sym_{result_kind}_values"]["added"] = {"as_int": 0}
            graph["outputs"] += outputs
            document["graph_module"]["signature"]["output_specs"].append({"user_output": {"arg": outputs[0]}})

    return edited(folder, name, append)

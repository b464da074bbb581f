"""One compressed archive of a format's cases. A recorder, in the framework's environment, needs only NumPy for it.

Each case is a folder with the program's files and `runs.npz`. Equal contents give an equal archive.
"""

import io
import tarfile
from collections import defaultdict
from typing import NamedTuple

import numpy as np

_RUNS = "runs.npz"


class Recording(NamedTuple):
    files: dict[str, bytes]
    """The program's files by name, its main one first."""
    runs: list[tuple[list[np.ndarray], list[np.ndarray]]]
    """The inputs and the outputs, at each of the sizes."""
    marks: list[str]
    """The flags of `harness.Case` that are set."""

    def unpack(self, folder):
        """Write the program's files, and return the path of the main one."""
        for name, data in self.files.items():
            (folder / name).write_bytes(data)
        return folder / next(iter(self.files))


def write_recordings(path, recordings):
    with tarfile.open(path, "w:xz") as archive:
        for name, recording in sorted(recordings.items()):
            for file_name, data in (recording.files | {_RUNS: _encode_runs(recording)}).items():
                entry = tarfile.TarInfo(f"{name}/{file_name}")
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))


def _encode_runs(recording):
    arrays = {"marks": np.array(recording.marks, str), "runs": len(recording.runs)}
    for number, (inputs, outputs) in enumerate(recording.runs):
        arrays |= {f"in_{number}_{position}": array for position, array in enumerate(inputs)}
        arrays |= {f"out_{number}_{position}": array for position, array in enumerate(outputs)}
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return stream.getvalue()


def read_recordings(path):
    folders = defaultdict(dict)
    with tarfile.open(path) as archive:
        for entry in archive:
            name, file_name = entry.name.split("/")
            folders[name][file_name] = archive.extractfile(entry).read()
    return {name: _decode(files) for name, files in folders.items()}


def _decode(files):
    arrays = dict(np.load(io.BytesIO(files.pop(_RUNS))))

    def listed(prefix):
        return [array for key, array in arrays.items() if key.startswith(prefix)]

    runs = [(listed(f"in_{number}_"), listed(f"out_{number}_")) for number in range(arrays["runs"])]
    return Recording(files, runs, arrays["marks"].tolist())

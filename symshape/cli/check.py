"""symshape check: compare each program's shapes with the snapshot beside it, or with another program's."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from symshape import files
from symshape.cli.failures import Status, describe_failure
from symshape.cli.options import add_inference_options, inference_options
from symshape.cli.terminal import paint_for
from symshape.errors import InputError, SymshapeError
from symshape.importers.formats import list_formats

if TYPE_CHECKING:
    from symshape.testing.differences import Difference
    from symshape.testing.snapshot import Snapshot

SUFFIX = ".shapes.json"


class Outcome(NamedTuple):
    word: str
    status: Status = Status.FINE
    details: Sequence[str] = ()

    @property
    def style(self) -> str:
        if self.status != Status.FINE:
            return "bad"
        return "good" if self.word == "ok" else "notice"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a program, or a folder to search")
    parser.add_argument("--update", action="store_true", help=f"write the snapshots, as PROGRAM{SUFFIX}")
    parser.add_argument("--all", action="store_true", help="record every value, not only inputs and outputs")
    parser.add_argument("--snapshot", type=Path, metavar="FILE", help="one program's snapshot, if not beside it")
    parser.add_argument("--against", type=Path, metavar="OLD", help="compare with this program, and use no snapshot")
    add_inference_options(parser)


def execute(options: Namespace) -> Status:
    programs = list(dict.fromkeys(program for path in options.paths for program in _programs_at(path)))
    if options.against and (options.update or options.snapshot):
        raise InputError("--against uses no snapshot, so it goes with neither --update nor --snapshot")
    if options.snapshot and len(programs) > 1:
        raise InputError(f"--snapshot goes with one program, not {len(programs)}")
    if files.STDIN in programs and (options.against or options.snapshot) in (None, files.STDIN):
        raise InputError("a program on standard input needs --snapshot FILE")
    if options.update and options.snapshot == files.STDIN:
        raise InputError("--update cannot write to standard input")
    paint = paint_for(sys.stdout)
    old = options.against and _snapshot_to_compare(options.against, options)
    outcomes = []
    for program, outcome in zip(programs, _outcomes_of(programs, options, old), strict=True):
        outcomes.append(outcome)
        print(paint(outcome.word.ljust(9), outcome.style), paint(files.label(program)))
        for detail in outcome.details:
            print(paint.lines(detail, indent="  "))
    counts = Counter(outcome.word for outcome in outcomes)
    if len(outcomes) > 1:
        print(f"\n{len(outcomes)} programs: {', '.join(f'{count} {word}' for word, count in counts.items())}")
    if not old and counts.keys() & {"missing", "regressed", "undecided", "improved"}:
        print("To accept these shapes, run the same command with --update.")
    return max(outcome.status for outcome in outcomes)


def _programs_at(path: Path) -> list[Path]:
    if path != files.STDIN and path.is_dir():
        if not (found := list(_programs_in(path))):
            raise InputError(f"{path} has no programs in {list_formats()}")
        return found
    is_snapshot = path.name.lower().endswith(SUFFIX) and path.name.lower() != SUFFIX
    return [path.with_name(path.name[: -len(SUFFIX)]) if is_snapshot else path]


def _programs_in(folder: Path) -> Iterator[Path]:
    """Hidden files and folders, such as `.git`, and virtual environments are passed over."""
    from symshape.importers.sources import is_program

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        visible = (name for name in folders if not name.startswith("."))
        folders[:] = sorted(name for name in visible if not Path(parent, name, "pyvenv.cfg").exists())
        for name in sorted(names):
            path = Path(parent, name)
            if name.startswith(".") or name.lower().endswith(SUFFIX):
                continue
            if _snapshot_of(path).exists() or is_program(path):
                yield path


def _snapshot_of(program: Path) -> Path:
    return program.with_name(program.name + SUFFIX)


def _outcomes_of(programs: Sequence[Path], options: Namespace, old: Snapshot | None) -> Iterator[Outcome]:
    work = partial(_outcome_of, options=options, old=old)
    if len(programs) == 1 or files.STDIN in programs:
        return map(work, programs)
    from symshape.cli.parallel import on_every_core

    return on_every_core(work, programs, options.plugin)


def _outcome_of(program: Path, options: Namespace, old: Snapshot | None) -> Outcome:
    """One program's failure does not keep the others from being checked."""
    from symshape.testing.comparison import compare

    try:
        if old is not None:
            return _judged(compare(old, _snapshot_to_compare(program, options)))
        return _check(program, options.snapshot or _snapshot_of(program), options)
    except Exception as error:
        status, messages = describe_failure(error)
        return Outcome("broken" if status == Status.FAILED else "error", status, messages)


def _snapshot_to_compare(program: Path, options: Namespace) -> Snapshot:
    from symshape.testing.options import Options
    from symshape.testing.recording import take_snapshot

    try:
        return take_snapshot(program, Options.of(**inference_options(options), all_values=options.all))
    except SymshapeError as error:
        error.add_note(f"This is in {files.label(program)}.")
        raise


def _recorded_at(path: Path) -> Snapshot | None:
    """Not even `--update` replaces a file that it cannot read: that may hold options, or be no snapshot at all."""
    from symshape.testing.snapshot import read_snapshot

    if path == files.STDIN:
        return read_snapshot(path)
    try:
        return read_snapshot(path) if path.exists() else None
    except InputError as error:
        error.add_note("To take a new snapshot, delete this one and run with --update.")
        raise


def _check(program: Path, path: Path, options: Namespace) -> Outcome:
    from symshape.testing.comparison import compare
    from symshape.testing.differences import summarize
    from symshape.testing.options import Options
    from symshape.testing.recording import take_snapshot

    old = _recorded_at(path)
    given = Options.of(**inference_options(options), all_values=options.all)
    applied = given.over(old.options) if old else given
    try:
        new = take_snapshot(program, applied)
    except SymshapeError as error:
        if applied.flags() != given.flags():
            error.add_note(f"This is with the snapshot's options: {applied.flags()}")
            error.add_note("To change them, give others. To drop them, delete the snapshot.")
        raise
    if old is None and not options.update:
        return Outcome("missing", Status.FAILED, [f"there is no snapshot {path}"])
    differences = compare(old, new) if old else []
    if options.update and (old is None or old.text() != new.text()):
        files.write_atomically(path, new.text())
        return Outcome("updated" if old else "written", details=summarize(differences))
    return _judged(differences)


def _judged(differences: Sequence[Difference]) -> Outcome:
    from symshape.testing.differences import summarize, verdict_of

    verdict = verdict_of(differences)
    return Outcome(verdict.word, Status.FAILED if verdict.fails else Status.FINE, summarize(differences))

"""A restoration and a verification."""

from collections.abc import Iterator

from freshsplit._model.results import Restoration, Verification
from freshsplit._model.words import counted, listed
from freshsplit._views.blocks import Block
from freshsplit._views.changes import change


def restoration(result: Restoration) -> Iterator[Block]:
    if result.restored:
        done = "Would restore" if result.dry_run else "Restored"
        yield f"{done} the rows of {listed(result.restored)}"
    if result.missing:
        yield f"Still missing: the rows of {listed(result.missing, most=50)}"
    else:
        yield "No values are missing"


def verification(result: Verification) -> Iterator[Block]:
    if result.repair:
        yield from (*change(result.repair), "")
    if result.ok:
        files = counted(result.files, "file")
        yield f"Verified version {result.version}: {files}, the history and the guarantees"
    else:
        yield f"Found {counted(len(result.problems), 'problem')}"
    for problem in result.problems:
        yield from ("", problem.message, problem.cure)
    for note in result.notes:
        yield from ("", note)

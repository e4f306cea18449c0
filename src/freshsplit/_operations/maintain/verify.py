"""Check a ledger's files, its history and the guarantees."""

from collections.abc import Iterator

from freshsplit._keys.checks import Checks, check
from freshsplit._keys.index import open_index
from freshsplit._model import progress
from freshsplit._model.commit import File
from freshsplit._model.results import Problem, Verification
from freshsplit._model.runner import Runner
from freshsplit._model.words import counted, listed
from freshsplit._operations.maintain.repair import SPLIT_AFRESH, leaves_enough, why_not_mendable
from freshsplit._store import forks, format, receipts, values
from freshsplit._store.looks import read_looks
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import Storage
from freshsplit._store.tags import read_tags
from freshsplit._store.versions import BrokenChainError, read_chain
from freshsplit.errors import LedgerError

_FROM_GIT = "Bring it back from git or a backup."
_REPAIR = "`freshsplit verify --repair`"
_TOO_MANY = f"Moving them down would leave too few. {SPLIT_AFRESH}"


def verify(storage: Storage, runner: Runner) -> Verification:
    storage = storage.fresh(is_thorough=True)
    try:
        snapshot = read_chain(storage, runner)
    except BrokenChainError as error:
        return Verification(False, None, 0, (_broken_chain(storage, error),), ())
    notes: list[str] = []
    progress.report("Checking files", 0)
    found = list(_files(snapshot, notes))
    problems = [problem for problem in found if problem]
    if not problems:
        progress.report("Checking the guarantees", 0.2)
        with open_index(snapshot) as index:
            checks = check(index)
        problems += _guarantees(snapshot, checks, notes)
    problems += _looks_and_tags(snapshot)
    files = snapshot.version + len(found)
    return Verification(not problems, snapshot.version, files, tuple(problems), tuple(notes))


def check_files(snapshot: Snapshot) -> None:
    if problem := next(filter(None, _files(snapshot, [])), None):
        raise LedgerError(problem.message, problem.cure)


def _broken_chain(storage: Storage, error: LedgerError) -> Problem:
    cause = str(error).partition("\n")[0]
    try:
        found = forks.histories(storage)
    except LedgerError as lost:
        return Problem("history", *str(lost).split("\n", 1))
    if len(found) < 2:
        cure = f"{_REPAIR} writes it again from its receipt." if found else _FROM_GIT
        return Problem("history", cause, cure)
    kept, *others = found
    if problem := why_not_mendable(kept, others):
        return Problem("fork", *problem)
    first = min(each.version for other in others for each in forks.apart(other, kept).values())
    return Problem(
        "fork",
        f"The history forks at version {first}: {len(found)} copies of the ledger were changed "
        "apart, and then merged. A row that one holds out may have been trained on in another.",
        f"Do not just pick one. {_REPAIR} keeps one history, moves each row down to the lowest "
        "split that it has reached in any, and lists the changes to repeat. Then commit.",
    )


def _files(snapshot: Snapshot, notes: list[str]) -> Iterator[Problem | None]:
    """None for each file that is whole."""
    storage = snapshot.storage

    def fault(file: File, cure: str) -> Problem | None:
        if values.is_whole(storage, file):
            return None
        if (size := storage.size(file.path)) is None:
            return Problem("missing", f"{file.path} is missing.", cure)
        how = "is cut off" if size < file.size else "has been changed"
        return Problem("changed", f"{file.path} {how}.", cure)

    copies = [File(name, 0, digest) for digest, name in receipts.names(storage).items()]
    for file in copies + snapshot.moves_files + snapshot.ended_files:
        yield fault(file, _FROM_GIT)
    if format.VALUES not in storage.list(""):
        notes.append("This copy has no values, so those were not checked.")
        return
    if left := values.purged_but_present(snapshot):
        notes.append(
            f"Purged values are still in {listed(left, most=3)}. `freshsplit restore` erases them."
        )
    for part in snapshot.all_parts:
        if part in snapshot.parts or snapshot.has_file(part):
            cure = f"`freshsplit restore FILE` brings it back from {part.source}."
            yield fault(part.values.file, cure)


def _guarantees(snapshot: Snapshot, checks: Checks, notes: list[str]) -> Iterator[Problem]:
    if (adopted := checks.adopted_leaks).rows:
        notes.append(
            f"The split was adopted with leaks: {counted(adopted.rows)}, such as id "
            f"{adopted.example}, share a group or content with lower rows. "
            + (f"{_REPAIR} cures that." if leaves_enough(snapshot) else _TOO_MANY)
        )
    back = "Go back to a copy of the ledger that passes."
    if checks.sizes != {place: rows for place, rows in snapshot.head.sizes.items() if rows}:
        yield Problem("guarantee", "The moves do not add up to the sizes on record.", back)
    for found, fault, cure in (
        (checks.twice, "In two places", back),
        (checks.risen, "Moved up", back),
        (checks.leaking, "Above a split that its id, group or content has reached", _REPAIR),
        (checks.lost, "Without one place and one set of values", back),
        (checks.redrawn, "With a draw that the seed does not give", back),
        (checks.early, "No later than a row of a lower split", back),
    ):
        if found.rows:
            message = f"{fault}: {counted(found.rows)}, such as id {found.example}."
            yield Problem("guarantee", message, cure if cure == back else f"Run {cure}.")


def _looks_and_tags(snapshot: Snapshot) -> Iterator[Problem]:
    try:
        read_looks(snapshot)
        tags = read_tags(snapshot.storage)
        for name in sorted(name for name, tag in tags.items() if not tag.is_in(snapshot)):
            yield Problem(
                "tag",
                f"The tag {name} names a version of another history.",
                f"Delete {format.TAGS}/{name}.json, and tag again.",
            )
    except LedgerError as error:
        yield Problem("changed", *str(error).split("\n", 1))

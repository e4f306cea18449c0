"""Check a ledger's files, its history and the guarantees."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from freshsplit._engines import open_engine
from freshsplit._engines.facts import Checks
from freshsplit._inputs.folders import sha256
from freshsplit._model import progress
from freshsplit._model.commit import History
from freshsplit._model.results import Problem, Verification
from freshsplit._model.runner import Runner
from freshsplit._model.words import counted, listed
from freshsplit._operations.repair import SPLIT_AFRESH, leaves_enough, why_not_mendable
from freshsplit._store import forks, format, parts, receipts, values
from freshsplit._store.history import BrokenChainError, read_chain
from freshsplit._store.looks import read_looks
from freshsplit._store.tags import read_tags
from freshsplit.errors import LedgerError

_FROM_GIT = "Bring it back from git or a backup."
_REPAIR = "`freshsplit verify --repair`"
_TOO_MANY = f"Moving them down would leave too few. {SPLIT_AFRESH}"


def verify(folder: Path, runner: Runner) -> Verification:
    try:
        history = read_chain(folder)
    except BrokenChainError as error:
        return Verification(False, None, 0, (_broken_chain(folder, error),), ())
    notes: list[str] = []
    progress.report("Checking files", 0)
    found = list(_files(history, notes))
    problems = [problem for problem in found if problem]
    if not problems:
        progress.report("Checking the guarantees", 0.2)
        with open_engine(history := replace(history, runner=runner)) as engine:
            checks = engine.check()
        problems += _guarantees(history, checks, notes)
    problems += _looks_and_tags(history)
    files = history.version + len(found)
    return Verification(not problems, history.version, files, tuple(problems), tuple(notes))


def check_files(history: History) -> None:
    if problem := next(filter(None, _files(history, [])), None):
        raise LedgerError(problem.message, problem.cure)


def _broken_chain(folder: Path, error: LedgerError) -> Problem:
    cause = str(error).partition("\n")[0]
    try:
        found = forks.histories(folder)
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


def _files(history: History, notes: list[str]) -> Iterator[Problem | None]:
    """None for each file that is whole."""
    folder = history.folder

    def fault(path: Path, is_whole: bool, size: int, cure: str) -> Problem | None:
        if is_whole:
            return None
        name = path.relative_to(folder).as_posix()
        if not path.exists():
            return Problem("missing", f"{name} is missing.", cure)
        how = "is cut off" if parts.size(path) < size else "has been changed"
        return Problem("changed", f"{name} {how}.", cure)

    for digest, path in receipts.paths(folder).items():
        yield fault(path, sha256(path) == digest, 0, _FROM_GIT)
    for file in history.moves_files + history.ended_files:
        yield fault(folder / file.path, values.is_whole(folder, file), file.size, _FROM_GIT)
    if not (folder / format.VALUES).is_dir():
        notes.append("This copy has no values, so those were not checked.")
        return
    if left := values.purged_but_present(history):
        notes.append(
            f"Purged values are still in {listed(left, most=3)}. `freshsplit restore` erases them."
        )
    for part in history.all_parts:
        file, path = part.values.file, history.path_of(part)
        if part in history.parts or path.exists():
            cure = f"`freshsplit restore FILE` brings it back from {part.source}."
            yield fault(path, values.is_whole(folder, file), file.size, cure)


def _guarantees(history: History, checks: Checks, notes: list[str]) -> Iterator[Problem]:
    if (adopted := checks.adopted_leaks).rows:
        notes.append(
            f"The split was adopted with leaks: {counted(adopted.rows)}, such as id "
            f"{adopted.example}, share a group or content with lower rows. "
            + (f"{_REPAIR} cures that." if leaves_enough(history) else _TOO_MANY)
        )
    back = "Go back to a copy of the ledger that passes."
    if checks.sizes != {place: rows for place, rows in history.head.sizes.items() if rows}:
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


def _looks_and_tags(history: History) -> Iterator[Problem]:
    try:
        read_looks(history)
        tags = read_tags(history.folder)
        for name in sorted(name for name, tag in tags.items() if not tag.is_in(history)):
            yield Problem(
                "tag",
                f"The tag {name} names a version of another history.",
                f"Delete {format.TAGS}/{name}.json, and tag again.",
            )
    except LedgerError as error:
        yield Problem("changed", *str(error).split("\n", 1))

"""Read a ledger's versions, and check that they form one chain."""

from contextlib import suppress
from pathlib import Path

from freshsplit._model.commit import Commit, History
from freshsplit._model.refusals import RefusedError
from freshsplit._model.words import quoted, suggestion
from freshsplit._store import format, parts, receipts, values
from freshsplit._store.tags import read_tags
from freshsplit.errors import LedgerError

At = int | str | None
"""A version's number or tag. None is the latest."""

_VERIFY = "`freshsplit verify` tells how to mend it."


class BrokenChainError(LedgerError):
    """The files in versions/ are not one whole history."""


def read_history(folder: Path, at: At = None) -> History:
    history = read_chain(folder)
    history = history.at(_resolve(history, at))
    check_sizes(history)
    return history


def read_chain(folder: Path) -> History:
    """The latest version, whatever the state of the files that the versions name."""
    made = receipts.digests(folder)  # before the versions, since a writer makes these after
    commits: list[Commit] = []
    digests: list[str | None] = [None]
    for version in range(1, _latest(folder) + 1):
        commit, digest = _read_version(folder, version)
        if (commit.version, commit.parent) != (version, digests[-1]):
            raise BrokenChainError(
                f"Version {version} of {folder} does not follow from the one before: "
                "a file was edited, or two histories were merged.",
                _VERIFY,
            )
        commits.append(commit)
        digests.append(digest)
    if made.difference(digests, *(commit.merged for commit in commits)):
        raise BrokenChainError(
            f"{folder} has a version that is not in its history: two histories were merged, or "
            "the last version's file was edited or is missing.",
            _VERIFY,
        )
    return History(folder, tuple(commits), digests[-1])


def check_known(folder: Path) -> None:
    """Refuse what is no ledger, or one of a newer format. A damaged one can still be verified."""
    with suppress(BrokenChainError):
        _read_version(folder, _latest(folder))


def _latest(folder: Path) -> int:
    latest = max((int(name[:-5]) for name in format.version_names(folder)), default=0)
    if not latest and not receipts.digests(folder):
        raise LedgerError(
            f"{folder} is not a ledger." if folder.exists() else f"There is no ledger at {folder}.",
            "Start one with `freshsplit init FILE`, or point to yours with --ledger.",
        )
    return latest


def _read_version(folder: Path, version: int) -> tuple[Commit, str]:
    path = format.version_path(folder, version)
    try:
        content = path.read_bytes()
        return format.decode(content), format.digest(content)
    except (OSError, *format.DAMAGE) as error:
        raise BrokenChainError(f"{path} is missing or damaged ({error}).", _VERIFY) from error


def _resolve(history: History, at: At) -> int:
    latest = history.version
    if at is None:
        return latest
    if str(at).removeprefix("-").isdecimal():
        version = int(at)
    elif str(at) in (tags := read_tags(history.folder)):
        version = tags[str(at)].version
        if not tags[str(at)].is_in(history):
            raise LedgerError(f"The tag {at} names a version of another history.", _VERIFY)
    else:
        raise RefusedError(
            f"There is no version or tag {quoted(str(at))}.",
            suggestion(str(at), tags, "tags") if tags else "Give a number from `freshsplit log`.",
        )
    if not 1 <= version <= latest:
        raise RefusedError(f"There is no version {version}.", f"Versions run from 1 to {latest}.")
    return version


def check_sizes(history: History) -> None:
    """A cheap guard against files cut short. Values may be absent, as they are in a clone."""
    present = [part.values.file for part in history.parts if history.has_file(part)]
    for file in history.moves_files + history.ended_files + present:
        with suppress(OSError):
            if parts.size(f"{history.folder}/{file.path}") == file.size:
                continue
        if not values.was_restored(path := history.folder / file.path):
            raise LedgerError(f"{path} is missing or damaged.", _VERIFY)

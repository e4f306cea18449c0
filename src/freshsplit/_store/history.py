"""Read a ledger's versions, and check that they form one chain."""

import hashlib
from pathlib import Path

from freshsplit._model.commit import Commit, History
from freshsplit._model.words import quoted, suggestion
from freshsplit._store import format
from freshsplit._store.tags import read_tags
from freshsplit.errors import LedgerError, UsageError

At = int | str | None
"""A version's number or tag. None is the latest."""

_RESTORE = "Bring the ledger back from git or a backup."


def read_history(folder: Path, at: At = None) -> History:
    latest = max((int(path.stem) for path in version_files(folder)), default=0)
    if not latest:
        raise LedgerError(
            f"{folder} is not a ledger." if folder.exists() else f"There is no ledger at {folder}.",
            "Start one with `freshsplit init FILE`, or point to yours with --ledger.",
        )
    commits: list[Commit] = []
    digests: list[str | None] = [None]
    for version in range(1, latest + 1):
        commit, digest = _read_version(folder, version)
        if (commit.version, commit.parent) != (version, digests[-1]):
            raise LedgerError(
                f"Version {version} of {folder} does not follow from the one before: "
                "a file was edited, or two histories were merged.",
                _RESTORE,
            )
        commits.append(commit)
        digests.append(digest)
    version = _resolve(folder, at, latest)
    history = History(folder, tuple(commits[:version]), digests[version], tuple(commits[version:]))
    _check_sizes(history)
    return history


def version_files(folder: Path) -> list[Path]:
    return [path for path in (folder / format.VERSIONS).glob("*.json") if path.stem.isdecimal()]


def _read_version(folder: Path, version: int) -> tuple[Commit, str]:
    path = format.version_path(folder, version)
    try:
        content = path.read_bytes()
        return format.decode(content), hashlib.sha256(content).hexdigest()
    except (OSError, ValueError, KeyError, TypeError, AttributeError, UsageError) as error:
        raise LedgerError(f"{path} is missing or damaged ({error}).", _RESTORE) from error


def _resolve(folder: Path, at: At, latest: int) -> int:
    if at is None:
        return latest
    if str(at).removeprefix("-").isdecimal():
        version = int(at)
    elif str(at) in (tags := read_tags(folder)):
        version = tags[str(at)]
    else:
        raise LedgerError(
            f"There is no version or tag {quoted(str(at))}.",
            suggestion(str(at), tags, "tags") if tags else "Give a number from `freshsplit log`.",
        )
    if not 1 <= version <= latest:
        raise LedgerError(f"There is no version {version}.", f"Versions run from 1 to {latest}.")
    return version


def _check_sizes(history: History) -> None:
    """A cheap guard against files cut short. Values may be absent, as they are in a clone."""
    values = [part.values for part in history.parts]
    present = [file for file in values if (history.folder / file.path).exists()]
    for file in history.moves_files + present:
        path = history.folder / file.path
        if not path.exists() or path.stat().st_size != file.size:
            raise LedgerError(f"{path} is missing or damaged.", _RESTORE)

"""The histories that a ledger's folder holds after a merge, and how one becomes its own."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from freshsplit._model.commit import Commit, History
from freshsplit._store import files, format, receipts
from freshsplit.errors import LedgerError


class _Record(NamedTuple):
    commit: Commit
    content: bytes


def histories(folder: Path) -> list[History]:
    """Those that no repair has taken account of. The first is the one to keep.

    That is one whose values are here, then the longest, then the one in versions/.
    """
    records = _records(folder)
    commits = [record.commit for record in records.values()]
    passed = {digest for commit in commits for digest in (commit.parent, *commit.merged)}
    found = []
    for tip in sorted(records.keys() - passed):
        line, digest = [], tip
        while digest in records:
            line.append(records[digest].commit)
            digest = str(line[-1].parent)
        if line[-1].version != 1:
            raise LedgerError(
                f"Version {line[-1].version - 1} of {folder} is lost, and so is its receipt.",
                "Bring them back from git or a backup.",
            )
        found.append(History(folder, tuple(reversed(line)), tip))
    own = {format.digest(path.read_bytes()) for path in format.version_files(folder)}
    return sorted(found, key=lambda one: (not one.has_values, -one.version, one.digest not in own))


def apart(other: History, kept: History) -> dict[str, Commit]:
    """The versions of one history that the kept one has neither made nor taken account of."""
    known = {*_by_digest(kept), *(digest for commit in kept.commits for digest in commit.merged)}
    return {digest: commit for digest, commit in _by_digest(other).items() if digest not in known}


def install(history: History) -> None:
    """Make versions/ hold this history. The receipts come first, so nothing is lost."""
    folder, records = history.folder, _records(history.folder)
    with files.writing_to(folder):
        for commit, content in records.values():
            receipts.write(folder, commit.version, content)
        (folder / format.VERSIONS).mkdir(exist_ok=True)
        for path in format.version_files(folder):
            if int(path.stem) > history.version:
                path.unlink()
        for digest, commit in _by_digest(history).items():
            path, content = format.version_path(folder, commit.version), records[digest].content
            if not path.exists() or path.read_bytes() != content:
                with files.replacing(path) as draft:
                    draft.write_bytes(content)


def _by_digest(history: History) -> dict[str, Commit]:
    return {str(history.at(each.version).digest): each for each in history.commits}


def _records(folder: Path) -> dict[str, _Record]:
    """A version without a receipt counts too, unless it is an edited copy of one with."""
    found: dict[str, _Record] = {}
    for digest, path in receipts.paths(folder).items():
        if format.digest(content := path.read_bytes()) == digest:
            found[digest] = _Record(format.decode(content), content)
    whole = {_mark(record.commit) for record in found.values()}
    for path in format.version_files(folder):
        with suppress(*format.DAMAGE):
            commit = format.decode(content := path.read_bytes())
            if _mark(commit) not in whole:
                found[format.digest(content)] = _Record(commit, content)
    return found


def _mark(commit: Commit) -> object:
    return commit.moves_file.path if commit.moves_file else (commit.version, commit.time)

"""The histories that a ledger's folder holds after a merge, and how one becomes its own."""

from contextlib import suppress
from typing import NamedTuple

from freshsplit._model.commit import Commit
from freshsplit._store import files, format, receipts
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import Storage
from freshsplit.errors import LedgerError


class _Record(NamedTuple):
    commit: Commit
    content: bytes


def histories(storage: Storage) -> list[Snapshot]:
    """Those that no repair has taken account of. The first is the one to keep.

    That is one whose values are here, then the longest, then the one in versions/.
    """
    records = _records(storage)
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
                f"Version {line[-1].version - 1} of {storage.location} is lost, "
                "and so is its receipt.",
                "Bring them back from git or a backup.",
            )
        found.append(Snapshot(tuple(reversed(line)), tip, storage=storage))
    own = {format.digest(content) for content in _versions(storage).values()}
    return sorted(found, key=lambda one: (not one.has_values, -one.version, one.digest not in own))


def apart(other: Snapshot, kept: Snapshot) -> dict[str, Commit]:
    """The versions of one history that the kept one has neither made nor taken account of."""
    known = {*_by_digest(kept), *(digest for commit in kept.commits for digest in commit.merged)}
    return {digest: commit for digest, commit in _by_digest(other).items() if digest not in known}


def install(snapshot: Snapshot) -> None:
    """Make versions/ hold this history. The receipts come first, so nothing is lost."""
    storage = snapshot.storage
    records, stored = _records(storage), _versions(storage)
    with files.writing_to(storage.location):
        for commit, content in records.values():
            receipts.write(storage, commit.version, content)
        for version in stored:
            if version > snapshot.version:
                storage.delete(format.version_name(version))
        for digest, commit in _by_digest(snapshot).items():
            if stored.get(commit.version) != (content := records[digest].content):
                with storage.upload(format.version_name(commit.version)) as path:
                    path.write_bytes(content)


def _versions(storage: Storage) -> dict[int, bytes]:
    return {at: storage.read(format.version_name(at)) for at in format.version_numbers(storage)}


def _by_digest(snapshot: Snapshot) -> dict[str, Commit]:
    return {str(snapshot.at(each.version).digest): each for each in snapshot.commits}


def _records(storage: Storage) -> dict[str, _Record]:
    """A version without a receipt counts too, unless it is an edited copy of one with."""
    found: dict[str, _Record] = {}
    for digest, name in receipts.names(storage).items():
        if format.digest(content := storage.read(name)) == digest:
            found[digest] = _Record(format.decode(content), content)
    whole = {_mark(record.commit) for record in found.values()}
    for content in _versions(storage).values():
        with suppress(*format.DAMAGE):
            commit = format.decode(content)
            if _mark(commit) not in whole:
                found[format.digest(content)] = _Record(commit, content)
    return found


def _mark(commit: Commit) -> object:
    return commit.moves_file.path if commit.moves_file else (commit.version, commit.time)

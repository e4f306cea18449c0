"""Erase the values of removed rows, by writing their files again without them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from freshsplit._backends import open_backend
from freshsplit._backends.protocol import Backend
from freshsplit._batch.keyed import values_format
from freshsplit._model.commit import Commit, Part, Values
from freshsplit._sql import sql
from freshsplit._store import values
from freshsplit._store.draft import Draft
from freshsplit._store.format import VALUES
from freshsplit._store.snapshot import Snapshot
from freshsplit._values import digests
from freshsplit.errors import LedgerError


def parts_of(snapshot: Snapshot, versions: Sequence[int]) -> list[Part]:
    """A file is written again only if it is whole, or the new digest would vouch for damage."""
    parts = [part for version in versions for part in snapshot.written[version]]
    for part in parts:
        if not values.is_whole(snapshot.storage, part.values.file):
            raise LedgerError(
                f"A purge writes the rows of {part.source} again, and in this copy of the ledger "
                "they are missing or damaged.",
                "Purge in a copy that has them, or bring them back with `freshsplit restore`.",
            )
    return parts


def with_replacements(
    draft: Draft, backend: Backend, commit: Commit, parts: Sequence[Part]
) -> Commit:
    replaced: dict[str, Values | None] = {}
    for part in parts:
        digest, write = _rest(backend, part, commit)
        replaced[part.values.file.path] = (
            Values(draft.write(VALUES, write), digest) if digest else None
        )
    return replace(commit, replaced=replaced)


def catch_up(snapshot: Snapshot) -> None:
    """Repeat here the purges that another copy made, or that a crash cut short."""
    if not values.purged_but_present(snapshot):
        return
    with open_backend(snapshot) as backend:
        for purge in (commit for commit in snapshot.commits if commit.replaced):
            for part in replace(snapshot.at(purge.version - 1), later=()).all_parts:
                rest = purge.replaced.get(part.values.file.path)
                if (
                    rest
                    and snapshot.has_file(part)
                    and not values.is_whole(snapshot.storage, rest.file)
                ):
                    digest, write = _rest(backend, part, purge)
                    if digest == rest.digest:
                        values.restore(snapshot.storage, rest.file, write)
    values.sweep(snapshot)


def _rest(backend: Backend, part: Part, purge: Commit) -> tuple[str | None, Callable[[Path], int]]:
    """The digest of the rows that a purge leaves of a file, if any; and how to write them."""
    assert purge.ended_file
    snapshot, columns = backend.index.snapshot, digests.checked(part.columns, purge.local_columns)
    erased = backend.share(
        f"FROM {sql.read_parquet([snapshot.path_of(purge.ended_file)])} WHERE erased"
    )
    chunks = backend.chunks(snapshot.path_of(part.values.file))
    rest = [f"FROM {chunk} ANTI JOIN {erased} USING (id, edition)" for chunk in chunks]
    sums = backend.scan([digests.add_up(f"({rows})", columns, bool(part.omitted)) for rows in rest])
    write = partial(backend.rows(rest).write, format=values_format(purge.settings))
    return digests.of_sums(backend.index.db, sums, columns), write

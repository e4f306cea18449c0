"""Bring a ledger's values back from the files that they came from.

A version's rows are admitted again as they were then, and kept if their digest is the recorded one.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from freshsplit._backends import open_backend
from freshsplit._batch.admission import readmit
from freshsplit._batch.loaded import load
from freshsplit._batch.returned import as_labels
from freshsplit._inputs.columns import hints_for, lay_out
from freshsplit._inputs.sources import Hints, Source, resolve_sources
from freshsplit._model import progress
from freshsplit._model.commit import Part
from freshsplit._model.reading import Reading
from freshsplit._model.results import Restoration
from freshsplit._model.settings import PICTURE
from freshsplit._model.warnings import warn
from freshsplit._model.words import listed
from freshsplit._operations.edit import purge
from freshsplit._operations.ingest.file_columns import with_file_columns
from freshsplit._operations.ingest.row_keys import read_keys
from freshsplit._operations.maintain.caching import update_cache
from freshsplit._operations.maintain.moved_files import relocate
from freshsplit._store import values
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import FreshsplitWarning, InputError


def restore(snapshot: Snapshot, data: object, reading: Reading, dry_run: bool) -> Restoration:
    data = list(data.values()) if isinstance(data, Mapping) else data
    hints = hints_for(snapshot.head.settings, snapshot) if snapshot.head.settings.files else Hints()
    sources = [] if data is None or _is_empty(data) else resolve_sources(data, reading, hints)
    if not dry_run:
        purge.catch_up(snapshot)
    lacking = [
        part
        for part in snapshot.all_parts
        if not values.is_whole(snapshot.storage, part.values.file)
    ]
    restored: list[Part] = []
    if snapshot.head.settings.files:
        whole = [part for part in snapshot.all_parts if part not in lacking]
        restored += relocate(snapshot, whole, sources, dry_run)
    for version, parts in snapshot.written.items():
        progress.report("Restoring", (version - 1) / snapshot.version * 0.9)
        wanted = [part for part in parts if part in lacking]
        ways = (True, False)[: 1 + bool(snapshot.commits[version - 1].corrected)]
        for attempt, way in product(_attempts(parts, sources, reading), ways) if wanted else ():
            if wanted := [part for part in wanted if part not in restored]:
                with suppress(InputError), warnings.catch_warnings():
                    warnings.simplefilter("ignore", FreshsplitWarning)
                    restored += _readmit(snapshot, version, attempt, wanted, way, dry_run)
    missing = _names([p for p in lacking if p in snapshot.parts and p not in restored])
    if sources and missing and not restored:
        raise InputError(
            f"No rows of {listed([each.name for each in sources], most=3)} have the digest of "
            "those that the ledger lacks.",
            f"Give the files as they were when they were added: {listed(missing)}.",
        )
    if earlier := _names([p for p in lacking if p not in snapshot.parts and p not in restored]):
        warn(f"Only earlier versions need the rows of {listed(earlier)}, which are not here.")
    if restored and not dry_run:
        update_cache(snapshot)
    return Restoration(_names(restored), missing, dry_run)


def _attempts(
    parts: Sequence[Part], sources: Sequence[Source], given: Reading
) -> Iterator[list[Source]]:
    """The files with the version's own names; then, since names change, each alone, and all."""
    names = _names(parts)
    own = [source for name in names for source in sources if source.name == name]
    tried: list[list[int]] = [[]]
    for attempt in (own, *([source] for source in sources), sources):
        if (key := [*map(id, attempt)]) not in tried:
            tried.append(key)
            for reading in dict.fromkeys([parts[0].reading, given]):
                yield [replace(source, reading=reading) for source in attempt]


def _readmit(
    snapshot: Snapshot,
    version: int,
    sources: Sequence[Source],
    wanted: Sequence[Part],
    keeps_labels: bool,
    dry_run: bool,
) -> list[Part]:
    then, before = snapshot.at(version), snapshot.at(version - 1)
    commit, found = then.head, []
    settings = commit.settings
    sources = [
        replace(
            source,
            hints=hints_for(settings, before),
            partition=tuple(pair for pair in source.partition if pair[0] in commit.columns),
        )
        for source in with_file_columns(sources, settings)
    ]
    with open_backend(before, is_partial=True) as backend:
        loaded = as_labels(load(backend, sources))
        layout = lay_out(loaded.headers, settings, then)
        layout = replace(layout, folders=tuple(source.folder for source in sources))
        batch = readmit(loaded, layout, bool(commit.batch and commit.batch.appended), keeps_labels)
        if not batch.pieces:
            return []
        keyed, _ = read_keys(batch, settings, commit.salt)
        if PICTURE in settings.near.values():
            from freshsplit._operations.ingest.near_sets import tie_near

            keyed, _ = tie_near(keyed, replace(settings, duplicates="near"))  # for the hashes
        for piece in batch.pieces:
            digest = keyed.digest(piece, commit.local_columns)
            for part in (part for part in wanted if part.values.digest == digest):
                found.append(part)
                if not dry_run:
                    write = partial(keyed.write_values, piece)
                    values.restore(snapshot.storage, part.values.file, write)
    return found


def _names(parts: Sequence[Part]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.source for part in parts))


def _is_empty(data: object) -> bool:
    return isinstance(data, list | tuple) and not data

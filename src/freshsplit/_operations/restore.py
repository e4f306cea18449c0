"""Bring a ledger's values back from the files that they came from.

A version's rows are admitted again as they were then, and kept if their digest is the recorded one.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from freshsplit._engines import open_engine
from freshsplit._inputs.columns import hints_for, lay_out
from freshsplit._inputs.sources import Hints, Source, resolve_sources
from freshsplit._model import progress
from freshsplit._model.commit import History, Part
from freshsplit._model.reading import Reading
from freshsplit._model.results import Restoration
from freshsplit._model.settings import PICTURE
from freshsplit._model.warnings import warn
from freshsplit._model.words import listed
from freshsplit._operations import purge
from freshsplit._operations.caching import keep_up
from freshsplit._operations.traits import read_traits
from freshsplit._store import values
from freshsplit.errors import FreshsplitWarning, InputError


def restore(history: History, data: object, reading: Reading, dry_run: bool) -> Restoration:
    data = list(data.values()) if isinstance(data, Mapping) else data
    sources = [] if data is None or _is_empty(data) else resolve_sources(data, reading, Hints())
    if not dry_run:
        purge.catch_up(history)
    lacking = [
        part for part in history.all_parts if not values.is_whole(history.folder, part.values.file)
    ]
    restored: list[Part] = []
    for version, parts in history.written.items():
        progress.report("Restoring", (version - 1) / history.version * 0.9)
        # A folder of files may have moved, and then its rows need their new paths.
        wanted = [part for part in parts if part in lacking or history.head.settings.files]
        for attempt in _attempts(parts, sources, reading) if wanted else ():
            if wanted := [part for part in wanted if part not in restored]:
                with suppress(InputError), warnings.catch_warnings():
                    warnings.simplefilter("ignore", FreshsplitWarning)
                    restored += _readmit(history, version, attempt, wanted, dry_run)
    missing = _names([p for p in lacking if p in history.parts and p not in restored])
    if sources and missing and not restored:
        raise InputError(
            f"No rows of {listed([each.name for each in sources], most=3)} have the digest of "
            "those that the ledger lacks.",
            f"Give the files as they were when they were added: {listed(missing)}.",
        )
    if earlier := _names([p for p in lacking if p not in history.parts and p not in restored]):
        warn(f"Only earlier versions need the rows of {listed(earlier)}, which are not here.")
    if restored and not dry_run:
        keep_up(history)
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
    history: History, version: int, sources: Sequence[Source], wanted: Sequence[Part], dry_run: bool
) -> list[Part]:
    then, before = history.at(version), replace(history.at(version - 1), is_partial=True)
    commit, found = then.head, []
    settings = commit.settings
    sources = [
        replace(
            source,
            hints=hints_for(settings, before),
            partition=tuple(pair for pair in source.partition if pair[0] in commit.columns),
        )
        for source in sources
    ]
    with open_engine(before) as engine:
        headers = [(source.name, engine.load(source)) for source in sources]
        layout = lay_out(headers, settings, then, update=bool(commit.corrected))
        layout = replace(layout, folders=tuple(source.folder for source in sources))
        arrival = engine.readmit(layout, append=bool(commit.batch and commit.batch.appended))
        if not arrival.pieces:
            return []
        read_traits(engine, layout, settings, commit.salt, "")
        if PICTURE in settings.near.values():
            from freshsplit._operations.near import tie_near

            tie_near(engine, layout, settings, sources)
        for number, piece in enumerate(arrival.pieces):
            digest = engine.digest(number, piece.columns, commit.local_columns)
            for part in (part for part in wanted if part.values.digest == digest):
                found.append(part)
                if not dry_run:
                    with values.restoring(history.path_of(part)) as path:
                        engine.write_values(number, path)
    return found


def _names(parts: Sequence[Part]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.source for part in parts))


def _is_empty(data: object) -> bool:
    return isinstance(data, list | tuple) and not data

"""The rows of files or of a ledger, read for an audit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from freshsplit._batch.loaded import Loaded
from freshsplit._inputs.columns import hints_for, lay_over
from freshsplit._inputs.formats import is_table
from freshsplit._inputs.sources import Hints, paths_of, resolve_sources
from freshsplit._inputs.splits import Given, by_column, named_sources
from freshsplit._keys.index import Index
from freshsplit._model.arguments import updated
from freshsplit._model.commit import ROW_ID
from freshsplit._model.keywords import ColumnArguments
from freshsplit._model.plan import Ints
from freshsplit._model.reading import parse_reading
from freshsplit._model.settings import Settings
from freshsplit._model.words import fold, listed
from freshsplit._operations.audit.matching import match_columns
from freshsplit._operations.audit.profile import Profile, asks_near
from freshsplit._operations.ingest.file_columns import with_file_columns
from freshsplit._operations.ingest.folders import with_defaults
from freshsplit._operations.output.sealing import seal_of
from freshsplit._values.cells import of_places
from freshsplit.errors import UsageError


def audit_settings(before: Settings, given: Mapping[str, Any]) -> Settings:
    """Near duplicates are looked for unless the flags say otherwise."""
    before = replace(before, duplicates="near", encoder=None)
    if given.get("encoder") and not given.get("duplicates"):
        before = replace(before, duplicates="semantic")
    if given.get("duplicates") or given.get("content"):
        before = replace(before, similarity=None, near={}, content=(), placeholders=(), beside=())
    return updated(before, given, ColumnArguments)


def refuse_ledgers_own(given: Mapping[str, Any], allowed: Collection[str]) -> None:
    for name in ColumnArguments.__annotations__:
        if name not in allowed and given.get(name) is not None:
            raise UsageError(f"The ledger has its own {name}.", "Leave it out, or audit files.")


def sources_of_splits(
    splits: Sequence[object],
    settings: Settings,
    given: Mapping[str, Any],
    column: str | None,
    is_held_out: bool = False,
) -> Given:
    """Beside folders of files, a table is no split: it describes the files."""
    reading, hints = parse_reading(given), replace(hints_for(settings), by_split=True)
    is_list = len(splits) == 1 and isinstance(splits[0], list | tuple)
    typed = paths_of(splits[0] if is_list else splits) or []
    folders = [path for path in typed if Path(path).expanduser().is_dir()]
    tables = [path for path in typed if path not in folders and is_table(Path(path))]
    if folders and tables:
        named = named_sources(folders, reading, hints, column is not None, is_held_out)
        if all(source.has_files for source in named.sources):
            sources = [*named.sources, *resolve_sources(tables, reading, Hints(), False)]
            return named._replace(sources=with_file_columns(sources, settings), tables=tables)
    named = named_sources(splits, reading, hints, column is not None, is_held_out)
    if all(source.has_files for source in named.sources) or settings.path_pattern:
        return named._replace(sources=with_file_columns(named.sources, settings))
    return named


def profile_of_files(
    loaded: Loaded, settings: Settings, given: Mapping[str, Any], column: str | None
) -> tuple[Profile, Sequence[Mapping[str, str]]]:
    """Also returns each source's own names of the columns that were matched by what they hold."""
    sources, headers = loaded.sources, loaded.headers
    if all(source.has_files for source in sources):
        settings = with_defaults(settings, sources, given)
    if not settings.id and all(ROW_ID in map(fold, header) for _, header in headers):
        settings = replace(settings, id=(ROW_ID,))
    renamed = match_columns(loaded, settings)
    common = [{own: name for name, own in each.items()} for each in renamed]
    matched = [
        (source, [its.get(name.strip(), name) for name in header])
        for (source, header), its in zip(headers, common, strict=True)
    ]
    layout = lay_over(matched, settings, column)
    return Profile(loaded.cells(layout), layout, settings, sources, asks_near(given)), renamed


def profile_of_ledger(
    index: Index, places: Sequence[str], settings: Settings, given: Mapping[str, Any]
) -> Profile:
    columns, marks = index.snapshot.head.columns, index.settings.split_column
    marks = marks if fold(marks or "") in map(fold, columns) else None
    layout = lay_over([("The ledger", columns)], settings, marks)
    return Profile(of_places(index, places), layout, settings, (), asks_near(given))


def withheld(index: Index) -> set[str]:
    seal = seal_of(index, index.snapshot.hidden)
    return {*seal.dropped, *seal.renamed}


class Splits(NamedTuple):
    names: Sequence[str]
    level: Ints
    files: Sequence[str]
    """By part."""
    by_split: dict[str, str]


def splits_of_files(profile: Profile, given: Given, column: str | None) -> Splits:
    """A file is a split, unless a column tells them."""
    files = given.paths or [source.name for source in given.sources]
    if column is None:
        return Splits(given.names, profile.part, files, dict(zip(given.names, files, strict=True)))
    names, level = by_column(profile.written(column), column)
    return Splits(names, level, files, dict.fromkeys(names, listed(files)))

"""The rows of files or of a ledger, read for an audit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from freshsplit._batch.loaded import Loaded
from freshsplit._inputs.catalogue import LABEL
from freshsplit._inputs.columns import lay_over
from freshsplit._inputs.formats import LINKS
from freshsplit._inputs.splits import Given, by_column
from freshsplit._keys.index import Index
from freshsplit._model.arguments import updated
from freshsplit._model.commit import ROW_ID
from freshsplit._model.keywords import ColumnArguments
from freshsplit._model.plan import Ints
from freshsplit._model.settings import CLASSIFICATION, Settings
from freshsplit._model.words import fold, listed
from freshsplit._operations.audit.matching import match_columns
from freshsplit._operations.audit.profile import Profile, asks_near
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


def profile_of_files(
    loaded: Loaded, settings: Settings, given: Mapping[str, Any], column: str | None
) -> tuple[Profile, Sequence[Mapping[str, str]]]:
    """Also returns each source's own names of the columns that were matched by what they hold."""
    sources, headers = loaded.sources, loaded.headers
    if all(source.format == LINKS for source in sources):
        settings = replace(settings, files=True)
        if not settings.label and LABEL in headers[0][1]:
            settings = replace(settings, label=LABEL, task=CLASSIFICATION)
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

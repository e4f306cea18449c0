"""Take rows out of the ledger, which remembers how low they had come."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from freshsplit._engines import open_engine
from freshsplit._engines.facts import Selection
from freshsplit._engines.protocol import Engine
from freshsplit._inputs.sources import Hints, one_source, refuse_idle_flags
from freshsplit._model import progress
from freshsplit._model.commit import ROW_ID, History
from freshsplit._model.plan import Plan
from freshsplit._model.reading import Reading
from freshsplit._model.results import Change
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, fold, quoted, quoted_list, suggestion
from freshsplit._operations import outcomes, purge
from freshsplit._operations.caching import keep_up
from freshsplit._operations.changes import blank_commit, describe, nothing_to_do, planned
from freshsplit._operations.landing import with_moves
from freshsplit._operations.why import id_values
from freshsplit._store import values
from freshsplit._store.draft import drafting
from freshsplit._store.history import read_chain
from freshsplit.errors import InputError, LedgerError, UsageError


@dataclass(frozen=True)
class Request:
    ids: object
    file: object
    reading: Reading
    group: object
    batch: object
    purge: bool


def remove(history: History, request: Request, dry_run: bool) -> Change:
    settings = history.head.settings
    if request.purge and not dry_run:
        purge.catch_up(history)
    progress.report("Finding the rows", 0)
    with open_engine(history) as engine:
        selection = _selection(engine, history, request)
        placer = engine.placer(settings, history.kinds, None)
        removal = placer.remove(selection, request.purge)
        if removal.unknown:
            raise LedgerError(
                f"No row has ever had the id or group {quoted_list(removal.unknown, most=3)}, "
                "so nothing was removed.",
                "Check the spelling; `freshsplit assignments` lists the ids.",
            )
        if not placer.ends_editions():
            if request.purge and not dry_run:
                values.sweep(history)
            return nothing_to_do(history, "remove", dry_run)
        commit = planned(blank_commit(history, "remove", settings), Plan(), placer.moves())
        commit = replace(commit, purged=removal.purged)
        outcomes.check_remainder(placer, commit)
        parts = purge.parts_of(history, removal.versions)
        outcomes.note_emptied(history, commit)
        _note_leftovers(history, selection, request.purge)
        if not dry_run:
            progress.report("Writing the ledger", 0.5)
            with drafting(history) as draft:
                commit = with_moves(draft, commit, placer)
                made = draft.commit(purge.with_replacements(draft, engine, history, commit, parts))
            if request.purge:
                values.sweep(read_chain(history.folder))
    if not dry_run:
        keep_up(made)
    return describe(commit, history.commits, dry_run)


def _note_leftovers(history: History, selection: Selection, purged: bool) -> None:
    for version in selection.batches:
        if corrected := history.commits[version - 1].corrected:
            warn(
                f"{history.batches[version].name} also corrected {counted(corrected)} of earlier "
                "batches, and those values stay. To take them back, give the earlier values to "
                f"`add --update`; `export --at {version - 1}` has them."
            )
    if purged and history.head.settings.near:
        warn("Only exact copies of purged rows can be kept down, not near ones.")


def _selection(engine: Engine, history: History, request: Request) -> Selection:
    columns = history.head.settings.id
    given = [request.ids] if len(columns) > 1 and _is_one_id(request.ids, columns) else request.ids
    ids: list[Sequence[str]] = [[*map(str, id_values(id, columns))] for id in _several(given)]
    if request.file is not None:
        ids += _ids_in(engine, request.file, request.reading, columns or (ROW_ID,))
    elif flags := request.reading.flags():
        raise UsageError(f"--{next(iter(flags))} is for --file.", "Leave it out.")
    names = {batch.name: version for version, batch in history.batches.items()}
    for name in (batches := [*map(str, _several(request.batch))]):
        if name not in names:
            raise LedgerError(
                f"There is no batch {quoted(name)}.", suggestion(name, names, "batches")
            )
    groups = _groups(request.group, history.head.settings.group)
    if not (ids or groups or batches):
        raise UsageError("No row was named.", "Give ids, --file, --group or --batch.")
    return Selection(ids, groups, [names[name] for name in batches])


def _is_one_id(ids: object, columns: Sequence[str]) -> bool:
    """The values of one composite id, as against a list of whole ones."""
    given = _several(ids)
    whole = [isinstance(each, list | tuple) or str(each).startswith("[") for each in given]
    return len(given) == len(columns) and not any(whole)


def _several(given: object) -> list[object]:
    if hasattr(given, "columns"):
        raise UsageError("A frame is no list of ids.", "Give it as file=.")
    if isinstance(given, Iterable) and not isinstance(given, str | Path):
        return list(given)
    return [] if given is None else [given]


def _ids_in(
    engine: Engine, file: object, reading: Reading, columns: tuple[str, ...]
) -> list[tuple[str, ...]]:
    source = one_source(file, reading, Hints(columns, columns), is_stored=False)
    refuse_idle_flags([source])
    header = [fold(name) for name in engine.load(source)]
    if "id" in header and not set(map(fold, columns)) <= set(header):  # as `assignments` has them
        found = engine.loaded_texts([header.index("id")])
        return [tuple(map(str, id_values(id, columns))) for (id,) in found]
    if lacking := [name for name in columns if fold(name) not in header]:
        raise InputError(
            f"{source.name} has no column {quoted_list(lacking)}.",
            "Give it the ledger's id columns, or name its own with --columns.",
        )
    return engine.loaded_texts([header.index(fold(name)) for name in columns])


def _groups(given: object, columns: Sequence[str]) -> dict[int, list[str]]:
    """With several group columns, each value comes as COLUMN=VALUE, or in a dict."""
    if isinstance(given, Mapping):
        given = [f"{name}={value}" for name in given for value in _several(given[name])]
    found: dict[int, list[str]] = {}
    folded = [fold(name) for name in columns]
    for text in map(str, _several(given)):
        name, is_pair, value = text.partition("=")
        if is_pair and fold(name) in folded:
            found.setdefault(folded.index(fold(name)), []).append(value)
        elif len(columns) == 1:
            found.setdefault(0, []).append(text)
        elif columns:
            raise UsageError(
                f"The group columns are {quoted_list(columns)}.",
                f"Say which is meant, as in --group {columns[0]}=VALUE.",
            )
        else:
            raise UsageError("This ledger has no group column.", "Give the rows' ids.")
    return found

"""Write each split to a file, or to a folder of files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from freshsplit._engines import open_engine
from freshsplit._engines.facts import Seal
from freshsplit._engines.protocol import Engine
from freshsplit._inputs.folders import EXPORT_MANIFEST
from freshsplit._inputs.formats import COPIES, FORMATS, LINKS
from freshsplit._model import progress
from freshsplit._model.arguments import parse_choice
from freshsplit._model.commit import History
from freshsplit._model.results import Export
from freshsplit._model.settings import Settings
from freshsplit._model.warnings import warn
from freshsplit._operations import class_folders, look
from freshsplit._store import cards
from freshsplit._store.exports import replacing_export
from freshsplit.errors import UsageError

_Writer = Callable[[Path], int]
_COPIES = ".sealed"
"""For files whose own paths tell their labels. `load_dataset` passes over a hidden folder."""


def export(
    history: History,
    folder: Path,
    format: str | None,
    unseal: bool,
    with_reserve: bool,
    is_local: bool = True,
) -> Export:
    settings = history.head.settings
    places = settings.places if with_reserve else settings.splits.names
    format = format or history.commits[0].parts[0].format
    with open_engine(history) as engine:
        return write_files(engine, settings, places, folder, format, history, unseal, is_local)


def write_files(
    engine: Engine,
    settings: Settings,
    places: Sequence[str],
    folder: Path,
    format: str,
    history: History | None = None,
    unseal: bool = False,
    is_local: bool = True,
) -> Export:
    """Without a ledger, nothing is sealed. Only if it `is_local` can a table point to copies."""
    format = parse_choice(format, FORMATS, "--format")
    sealed, opened = look.seals(history, places, unseal) if history else ([], [])
    writers: dict[str, _Writer] = {}
    seal, copies = Seal(sealed), dict[str, Path]()
    if history and sealed:
        from freshsplit._operations import sealing

        sealing.warn_of(seal := sealing.seal_of(history, sealed), history)
        if is_local and format not in (LINKS, COPIES):
            copies = sealing.files_to_copy(engine, seal, history)
            seal = replace(seal, folder=f"{folder.absolute() / _COPIES}/" if copies else "")
    if format in (LINKS, COPIES):
        if not settings.files:
            raise UsageError(
                f"--format {format} is for rows that came in as a folder of files.",
                "Choose a format for tables, such as csv or parquet.",
            )
        heads, names = {place: place for place in places}, []
        for place in places:
            written, writers[place] = _as_folder(
                engine, settings, place, format, replace(seal, renamed=())
            )
            names += written
    else:
        heads = {place: f"{place}.{format}" for place in places}
        names = [*heads.values(), *(f"{_COPIES}/{name}" for name in copies)]
        writers = {place: partial(_as_file, engine, place, format, seal) for place in places}
    splits = {name: heads[name] for name in settings.splits.names if name in heads}
    if has_card := format in (LINKS, COPIES) or cards.is_needed(list(splits)):
        names.append(cards.CARD)
    with replacing_export(folder, names, history, format=format, sealed=sealed) as staging:
        rows: dict[str, int] = {}
        start = 0 if history else 0.5
        for place, write in writers.items():
            progress.report("Writing the splits", start + (1 - start) * len(rows) / len(writers))
            rows[place] = write(staging)
        if copies:
            sealing.copy_files(copies, staging / _COPIES)
        if has_card:
            cards.write_card(staging, splits, format in (LINKS, COPIES))
        if history and opened:
            look.unseal(history, engine.count_entries(), opened)
    if history:
        look.pay(history, opened)
        if purged := sum(history.head.sizes[place] for place in places) - sum(rows.values()):
            warn(f"Version {history.version} had {purged:,} more, which have been purged.")
    return Export(
        version=history.version if history else None,
        folder=str(folder),
        format=format,
        files={place: str(folder / name) for place, name in heads.items()},
        rows=rows,
        sealed=tuple(sealed),
        digest=history.digest if history else None,
        manifest=str(folder / EXPORT_MANIFEST),
    )


def _as_file(engine: Engine, place: str, format: str, seal: Seal, staging: Path) -> int:
    path = staging / f"{place}.{format}"
    if format != "xlsx":
        return engine.export(place, path, format, seal)
    from freshsplit._store.workbooks import write_workbook

    write_workbook(rows := engine.rows([place], seal), path, "Choose another --format.")
    return len(rows)


def _as_folder(
    engine: Engine, settings: Settings, place: str, format: str, seal: Seal
) -> tuple[list[str], _Writer]:
    """A link shows its target, so a sealed split's files are always copies."""
    rows = engine.rows([place], seal)
    items = class_folders.lay_out(place, rows, settings.label, place in seal.places)

    def write(staging: Path) -> int:
        link = format == LINKS and place not in seal.places
        class_folders.write_files(staging, items, link)
        class_folders.write_ids(staging / f"{place}.csv", rows.column_names, items)
        class_folders.write_listing(staging / cards.listing(place), items, settings)
        return len(items)

    return [f"{place}.csv", cards.listing(place), *class_folders.names_of(items)], write

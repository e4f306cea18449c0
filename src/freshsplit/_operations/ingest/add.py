"""Add a batch to a ledger."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from freshsplit._inputs.columns import hints_for
from freshsplit._inputs.sources import resolve_sources
from freshsplit._model.arguments import updated
from freshsplit._model.keywords import AddArguments
from freshsplit._model.plan import BatchKind
from freshsplit._model.reading import parse_reading
from freshsplit._model.results import Change
from freshsplit._model.settings import Settings
from freshsplit._model.words import quoted
from freshsplit._operations.changes import nothing_to_do
from freshsplit._operations.ingest.file_columns import with_file_columns
from freshsplit._operations.ingest.folders import refuse_other_kinds
from freshsplit._operations.ingest.intake import take_in
from freshsplit._operations.ingest.known_files import at_known_paths
from freshsplit._operations.ingest.request import BatchRequest
from freshsplit._store.memo import read_memo
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import UsageError


class Flags(NamedTuple):
    name: str | None
    targeted: bool
    to: str | None
    append: bool
    update: bool
    sync: bool
    force: bool
    with_purged: bool
    hold_out: bool


def add(
    snapshot: Snapshot, data: object, flags: Flags, given: Mapping[str, Any], dry_run: bool
) -> Change:
    settings = updated(snapshot.head.settings, given, AddArguments)
    _refuse_conflicts(flags, settings)
    kind: BatchKind = "targeted" if flags.targeted else "sample" if flags.to is None else "train"
    update = flags.update or flags.sync
    how = flags.append, update, flags.sync, flags.force, flags.with_purged, flags.hold_out
    request = BatchRequest(settings, given, flags.name, kind, *how)
    hints = hints_for(settings, snapshot)
    if settings.files:
        hints = replace(hints, memo=read_memo(snapshot.storage))
    sources = with_file_columns(resolve_sources(data, parse_reading(given), hints), settings)
    # An empty file is a mishap, but a query may well find nothing new.
    if not (sources := [each for each in sources if flags.sync or not each.is_empty_stream]):
        return nothing_to_do(snapshot, "add", dry_run)
    refuse_other_kinds([each for each in sources if each.has_files], settings.is_annotated)
    return take_in(snapshot, at_known_paths(sources, snapshot), request, dry_run)


def _refuse_conflicts(flags: Flags, settings: Settings) -> None:
    lowest = settings.splits.names[0]
    if flags.to is not None and flags.to != lowest:
        raise UsageError(
            f"--to cannot be {quoted(str(flags.to))}: rows chosen by hand would bias a held-out "
            "split.",
            f"Use --to {lowest}, or --targeted for rows collected where the model fails.",
        )
    if flags.to is not None and flags.targeted:
        raise UsageError("--targeted holds some rows out, and --to holds none out.", "Choose one.")
    if flags.hold_out:
        _refuse_holding_out(flags, settings)
    if flags.append and settings.id:
        raise UsageError(
            "--append is for ledgers without an id column.",
            "Leave it out: here, ids tell new rows from known ones.",
        )
    if flags.append and (flags.update or flags.sync):
        raise UsageError(
            "--append takes every row as new, so there is none to correct.", "Choose one."
        )
    if flags.sync and (flags.targeted or flags.to):
        raise UsageError(
            "--sync mirrors the ordinary batches, not targeted ones or those for training alone.",
            "Use --update, and `freshsplit remove`.",
        )
    if flags.force and not (flags.sync or settings.label):
        raise UsageError("--force needs --sync.", "To accept corrections, add --update.")


def _refuse_holding_out(flags: Flags, settings: Settings) -> None:
    if flags.targeted or flags.to:
        other = "--targeted" if flags.targeted else "--to"
        raise UsageError(f"--hold-out and {other} place a batch in different ways.", "Choose one.")
    if settings.time:
        raise UsageError("In this ledger, a row's time decides its split.", "Leave out --hold-out.")
    if settings.dump_share == 1:
        raise UsageError(
            "In this ledger old rows never move, so the batch would never be trained on.",
            "Leave out --hold-out, or first run `freshsplit set --workflow hybrid`.",
        )

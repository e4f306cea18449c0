"""Add a batch to a ledger."""

from collections.abc import Mapping
from typing import Any

from freshsplit._model.arguments import AddArguments, updated
from freshsplit._model.commit import History
from freshsplit._model.plan import BatchKind
from freshsplit._model.reading import parse_reading
from freshsplit._model.results import Change
from freshsplit._model.words import quoted
from freshsplit._operations.intake import Request, take_in
from freshsplit.errors import UsageError


def add(
    history: History,
    data: object,
    name: str | None,
    targeted: bool,
    to: str | None,
    append: bool,
    given: Mapping[str, Any],
    dry_run: bool,
) -> Change:
    settings = updated(history.head.settings, given, AddArguments)
    lowest = settings.splits.names[0]
    if to is not None and to != lowest:
        raise UsageError(
            f"--to cannot be {quoted(str(to))}: rows chosen by hand would bias a held-out split.",
            f"Use --to {lowest}, or --targeted for rows collected where the model fails.",
        )
    if to is not None and targeted:
        raise UsageError("--targeted holds some rows out, and --to holds none out.", "Choose one.")
    if append and settings.id:
        raise UsageError(
            "--append is for ledgers without an id column.",
            "Leave it out: here, ids tell new rows from known ones.",
        )
    kind: BatchKind = "targeted" if targeted else "sample" if to is None else "train"
    return take_in(
        history, data, Request(settings, name, kind, append, reading=parse_reading(given)), dry_run
    )

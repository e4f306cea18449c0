"""Start a ledger with its first batch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from freshsplit._model.arguments import updated
from freshsplit._model.commit import History
from freshsplit._model.reading import parse_reading
from freshsplit._model.results import Change
from freshsplit._model.settings import Settings
from freshsplit._operations.intake import Request, take_in
from freshsplit._store.draft import check_vacant


def init(
    folder: Path, data: object, given: Mapping[str, Any], name: str | None, dry_run: bool
) -> Change:
    settings = updated(Settings(), given)
    check_vacant(folder)
    return take_in(
        History(folder), data, Request(settings, name, reading=parse_reading(given)), dry_run
    )

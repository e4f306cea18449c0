"""Start a ledger with its first batch."""

from pathlib import Path

from freshsplit._model.commit import History
from freshsplit._model.results import Change
from freshsplit._model.settings import Settings
from freshsplit._operations.intake import take_in
from freshsplit._store.draft import check_vacant


def init(folder: Path, settings: Settings, data: object, name: str | None, dry_run: bool) -> Change:
    check_vacant(folder)
    return take_in(History(folder), settings, data, name, dry_run)

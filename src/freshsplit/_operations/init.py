"""Start a ledger with its first batch."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from freshsplit._model.commit import History
from freshsplit._model.results import Change
from freshsplit._operations.intake import first_batch, take_in
from freshsplit._store.draft import check_vacant


def init(
    history: History, data: object, given: Mapping[str, Any], name: str | None, dry_run: bool
) -> Change:
    check_vacant(history.folder)
    sources, request = first_batch(data, given)
    return take_in(history, sources, replace(request, name=name), dry_run)

"""Start a ledger with its first batch."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from freshsplit._model.results import Change
from freshsplit._operations.ingest.intake import take_in
from freshsplit._operations.ingest.request import first_batch
from freshsplit._store.draft import check_vacant
from freshsplit._store.races import OvertakenError
from freshsplit._store.snapshot import Snapshot


def init(
    snapshot: Snapshot, data: object, given: Mapping[str, Any], name: str | None, dry_run: bool
) -> Change:
    check_vacant(snapshot.storage)
    sources, request = first_batch(data, given)
    try:
        return take_in(snapshot, sources, replace(request, name=name), dry_run)
    except OvertakenError:
        check_vacant(snapshot.storage.fresh(is_thorough=True))
        raise

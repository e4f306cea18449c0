"""Where a ledger is: in a folder or a bucket, or behind a server."""

import os
from pathlib import Path
from typing import TypeAlias

from freshsplit._model.urls import Location, bucket_url, refuse_other_scheme
from freshsplit.errors import UsageError

PathLike: TypeAlias = str | os.PathLike[str]


def folder_of(ledger: PathLike | None) -> Location:
    if url_of(ledger):
        raise UsageError(
            "That needs the ledger's folder, and not a server's address.",
            "A server is opened with freshsplit.open, and started with `freshsplit serve`.",
        )
    refuse_other_scheme(named := _named(ledger))
    return bucket_url(named) or Path(named).expanduser().absolute()


def url_of(ledger: PathLike | None) -> str | None:
    named = _named(ledger)
    return named if named.lower().startswith(("http://", "https://")) else None


def _named(ledger: PathLike | None) -> str:
    return os.fspath(ledger or os.environ.get("FRESHSPLIT_LEDGER") or "splits")

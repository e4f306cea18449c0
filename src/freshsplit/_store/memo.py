"""Keep a `Memo`. It holds paths and annotations, so it lies among the values."""

from contextlib import suppress

from freshsplit._inputs.memo import Memo
from freshsplit._store import format
from freshsplit._store.storage import Storage

_NAME = f"{format.MEMO}/memo.json"


def read_memo(storage: Storage) -> Memo:
    return Memo() if storage.size(_NAME) is None else Memo(storage.read(_NAME))


def write_memo(storage: Storage, memo: Memo) -> None:
    """Without it, the next batch is only slower."""
    if memo.is_changed:
        with suppress(OSError), storage.upload(_NAME) as path:
            path.write_bytes(memo.as_bytes())

"""A copy of each version, under a name that no other can have.

Two teammates' versions of one number collide in git, and one may be dropped without a trace.
Their receipts do not collide, so a merge keeps both and the fork shows.
"""

import fnmatch
from contextlib import suppress

from freshsplit._store import format
from freshsplit._store.storage import Storage


def write(storage: Storage, version: int, content: bytes) -> None:
    name = f"{format.RECEIPTS}/{version:06}-{format.digest(content)}.json"
    if storage.size(name) is None:
        with suppress(FileExistsError):
            storage.create(name, content)


def names(storage: Storage) -> dict[str, str]:
    """By the digest in the name."""
    found = fnmatch.filter(storage.list(format.RECEIPTS), "[0-9]*-*.json")
    return {name.partition("-")[2][:64]: f"{format.RECEIPTS}/{name}" for name in found}

"""A long history in one object, so that a command need not fetch a file for each version.

It is only a cache: the listing of the bucket decides what there is.
"""

import gzip
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from freshsplit._store.bucket.copies import Stored
from freshsplit._store.bucket.objects import Entry, Objects, Stamp

Listing = dict[str, Stored]
"""A folder's files, by the last steps of their names."""


class Pack(NamedTuple):
    name: str
    size: int
    members: list[str]
    """By the names of their copies."""


@dataclass(frozen=True)
class Checkpoint:
    listings: dict[str, Listing] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    """The small files of some folders, by the names of their copies."""
    packs: list[Pack] = field(default_factory=list)
    stamp: Stamp | None = None
    """Of the object that it was read from."""


def read(objects: Objects, name: str) -> Checkpoint:
    """An empty one, where it is missing or damaged."""
    stamp = None
    with suppress(OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError):
        content, stamp = objects.get(name)
        record = json.loads(gzip.decompress(content))
        listings = {
            folder: {
                name: {part: Entry(*entry) for part, entry in file.items()}
                for name, file in listing.items()
            }
            for folder, listing in record["listings"].items()
        }
        packs = [Pack(*pack) for pack in record["packs"]]
        return Checkpoint(listings, dict(record["texts"]), packs, stamp)
    return Checkpoint(stamp=stamp)


def write(objects: Objects, name: str, new: Checkpoint) -> Stamp:
    """Raises FileExistsError if another has been written since the one with its stamp."""
    record = {"listings": new.listings, "texts": new.texts, "packs": new.packs}
    return objects.swap(name, gzip.compress(json.dumps(record).encode(), 3), new.stamp)

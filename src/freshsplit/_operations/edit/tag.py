"""Name a version."""

import re

from freshsplit._model.results import Tag
from freshsplit._model.words import quoted
from freshsplit._store.checkpoints import checkpoint
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.tags import read_tags, write_tag
from freshsplit.errors import LedgerError, UsageError

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def tag(snapshot: Snapshot, name: str, dry_run: bool) -> Tag:
    if not _NAME.fullmatch(name) or name.isdecimal():
        raise UsageError(
            f"{quoted(name)} cannot be a tag.",
            "Use letters, digits, dots, - and _, and more than digits alone: release-1.",
        )
    tags = {other: tagged.version for other, tagged in read_tags(snapshot.storage).items()}
    if tags.get(name) != snapshot.version:
        for other, version in tags.items():
            if other.casefold() == name.casefold():  # one file, on many file systems
                raise LedgerError(
                    f"The tag {other} already names version {version}, and a tag never moves.",
                    "Choose another name.",
                )
        if not dry_run:
            write_tag(snapshot, name)
            checkpoint(snapshot)
    return Tag(name, snapshot.version, dry_run)

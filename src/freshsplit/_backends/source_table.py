"""A source that a back end has loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from freshsplit._model.commit import Column, Comma, Kind
from freshsplit._sql import sql
from freshsplit.errors import InputError

Stamps = Mapping[Path, tuple[int, int]]
"""The size and time of change of some files."""


@dataclass(frozen=True)
class Field:
    key: str
    """Its name in the table."""
    name: str
    type: str
    kind: Kind
    comma: Comma | None

    def as_column(self, index: int) -> Column:
        return Column(index, self.type, self.kind, self.comma)


class Span(NamedTuple):
    """One chunk."""

    rows: int
    table: str
    """With each row's `rowid`, from 0, and its cells k0, k1 and so on."""


@dataclass(frozen=True)
class SourceTable:
    fields: tuple[Field, ...]
    spans: Sequence[Span]
    stamps: Stamps
    """Of the files that are read where they lie, and so more than once."""

    @property
    def rows(self) -> int:
        return sum(span.rows for span in self.spans)

    def queries(self, cells: Mapping[str, str]) -> list[str]:
        """One for each chunk. The cells call the fields c0, c1 and so on."""
        renamed = ", ".join(f"{field.key} AS c{at}" for at, field in enumerate(self.fields))
        select = f"SELECT {sql.named(cells)}"
        return [f"{select} FROM (SELECT {renamed} FROM {span.table})" for span in self.spans]

    def check_unchanged(self) -> None:
        for path, stamp in self.stamps.items():
            if stamp_of(path) != stamp:
                raise InputError(
                    f"{path.name} changed while it was being read, so nothing was written.",
                    "Run the command again once the file is complete.",
                )


def stamp_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns

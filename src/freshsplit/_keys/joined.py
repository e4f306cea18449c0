"""The user's own table, whose columns a ledger of keys lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from freshsplit._model.commit import Column, DatasetFeatures
from freshsplit._model.words import counted, quoted, quoted_list
from freshsplit._sql import sql
from freshsplit.errors import InputError, UsageError


@dataclass(frozen=True)
class SchemaGroup:
    """Rows with the same columns and types, which one scan can read."""

    columns: dict[int, Column]
    table: str
    omitted: tuple[Column, ...] = ()
    """What it lacks, and its `checksum` covers."""


class Cells(NamedTuple):
    columns: tuple[Column, ...]
    table: str
    """With each row's `line`."""


@dataclass(frozen=True)
class Joined:
    name: str
    tables: Sequence[Cells]
    same: str
    """The `id`, `edition` and `line` of the rows that are as the ledger has recorded them."""
    changed: str
    """The `id` of the other known rows."""
    loose: Sequence[int]
    """The columns that no checksum covers, such as counters."""
    features: Sequence[DatasetFeatures]

    def widened(self, group: SchemaGroup) -> list[SchemaGroup]:
        """The rows that the source has, with its cells, and then the others."""
        wanted, found = {*self.loose, *(each.index for each in group.omitted)}, []
        for columns, table in self.tables:
            taken = {each.index: each for each in columns if each.index in wanted}
            cells = "".join(f", c{at}" for at in taken)
            given = f"(SELECT id, edition{cells} FROM {table} JOIN {self.same} USING (line))"
            rows = f"(FROM {group.table} AS stored JOIN {given} AS given USING (id, edition))"
            found.append(SchemaGroup(group.columns | taken, rows))
        rest = f"(FROM {group.table} AS stored ANTI JOIN {self.same} USING (id, edition))"
        return [*found, SchemaGroup(group.columns, rest, group.omitted)]

    def require(self, db: sql.Connection, rows: str) -> None:
        """Each `id` of a query."""
        lacking = f"SELECT id FROM ({rows}) ANTI JOIN {self.same} USING (id)"
        if not (found := sql.found(db, lacking)).rows:
            return
        changed = sql.found(db, f"FROM ({lacking}) SEMI JOIN {self.changed} USING (id)")
        if changed.rows:
            raise InputError(
                f"In {self.name}, {counted(changed.rows)} that this needs "
                f"{'has' if changed.rows == 1 else 'have'} other values than the ledger recorded, "
                f"such as id {quoted(changed.example)}.",
                "Give the table as it was, or accept the changes with `freshsplit add --update`.",
            )
        raise InputError(
            f"{self.name} lacks {counted(found.rows)} that this needs, such as id "
            f"{quoted(found.example)}.",
            "Give the whole table. If those rows are gone, take them out with `freshsplit remove`.",
        )


def without_source(columns: Sequence[str]) -> UsageError:
    return UsageError(
        f"This needs {quoted_list(columns, most=3)}, which the ledger does not keep.",
        "Give your table as --source, or in Python as source.",
    )

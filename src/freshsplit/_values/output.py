"""The stored rows on their way out, without what a seal keeps back."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from freshsplit._inputs.kinds import kinds_by_column
from freshsplit._keys.index import Index
from freshsplit._keys.table import is_waiting
from freshsplit._model.commit import ROW_ID, Column
from freshsplit._model.plan import CHOSEN, UNLABELLED
from freshsplit._model.settings import REGRESSION
from freshsplit._model.splits import ASIDE
from freshsplit._sql import labels, sql
from freshsplit._values import stand_ins
from freshsplit._values.conversion import Blanks, unify


@dataclass(frozen=True)
class Seal:
    """What is kept back of the rows in some places, beside the label and the order of arrival."""

    places: Sequence[str] = ()
    dropped: Sequence[str] = ()
    renamed: Sequence[str] = ()
    """Ids and paths, for which each row gets a name that tells nothing."""
    folder: str = ""
    """What those names begin with."""
    cut: Mapping[str, Sequence[str | int]] = field(default_factory=dict)
    """As in `Holders`."""


UNSEALED = Seal()


class Output:
    """The rows of some places, in order of arrival. Sealed ones come by time and id instead."""

    def __init__(
        self,
        index: Index,
        places: Sequence[str],
        seal: Seal = UNSEALED,
        typed: bool = True,
        among: str | None = None,
    ) -> None:
        """`unlabelled` is a place here. With `among`, only the ids of that table come."""
        self.among = among
        self.index, self.places, self.seal, self._typed = index, places, seal, typed
        self._groups, settings = index.values(), index.settings
        columns = index.snapshot.head.columns
        if index.source:
            index.require_rows(self.positions(places))
        blanks = None
        if settings.no_label or settings.task == REGRESSION:
            is_label = labels.is_label("class_form(text)", settings)
            blanks = Blanks(index.snapshot.label_indexes[0], is_label)
        self._conversion = unify(index.db, self._groups, columns, settings.id, typed, blanks)
        self._has_sealed = bool((settings.labels or seal.dropped) and {*seal.places} & {*places})
        self.names = list(self.cells("false"))

    def read(self) -> pa.Table:
        return self.index.db.sql(self.query()).to_arrow_table()

    def by_id(self) -> dict[str, dict[str, Any]]:
        """As plain Python values."""
        table, snapshot = (
            self.index.db.sql(self.query(", kept.id")).to_arrow_table(),
            self.index.snapshot,
        )
        kinds = kinds_by_column(each for group in self._groups for each in group.columns.values())
        texts = {snapshot.head.columns[at] for at, kind in kinds.items() if kind == "json"}
        *columns, ids = (column.to_pylist() for column in table.columns)
        return {
            id: {
                name: json.loads(cell) if cell and name in texts else cell
                for name, cell in zip(self.names, cells, strict=True)
            }
            for id, *cells in zip(ids, *columns, strict=True)
        }

    def query(self, further: str = "") -> str:
        is_sealed = sql.is_among("place", self.seal.places)
        values = sql.union(self.values(each.columns.values(), each.table) for each in self._groups)
        return f"""
            SELECT {sql.named(self.cells(is_sealed))}{further} FROM (
                FROM ({values}) JOIN ({self.positions(self.places)}) USING (id, edition)
                ORDER BY {", ".join(self.order(is_sealed))}) AS kept"""

    def positions(self, places: Sequence[str]) -> str:
        rows = self.index.positions
        if self.among:
            rows = f"(FROM {rows} SEMI JOIN {self.among} USING (id))"
        if UNLABELLED in places and UNLABELLED not in self.index.settings.places:
            place = f"if({is_waiting()}, '{UNLABELLED}', place)"
            rows = f"(SELECT id, edition, {place} AS place FROM {rows})"
        return f"SELECT id, edition, place FROM {rows} WHERE {sql.is_among('place', places)}"

    def values(self, columns: Iterable[Column], table: str) -> str:
        """A query that gives some stored rows what `cells` and `order` read."""
        cells = self._conversion.select(columns)
        return f"SELECT id, edition, batch, line, time, {cells} FROM {table}"

    def cells(self, is_sealed: str) -> dict[str, str]:
        """By the name of each column."""
        index, seal, settings = self.index, self.seal, self.index.settings
        cells = ({} if settings.id else {ROW_ID: "kept.id"}) | self._conversion.cells
        if not self._has_sealed:
            return cells
        for name in cells.keys() & {*settings.labels, *seal.dropped}:
            cells[name] = f"if({is_sealed}, NULL, {cells[name]})"
            if {*self.places} <= {*seal.places}:
                del cells[name]
        for name in cells.keys() & {*seal.cut}:
            new = stand_ins.without_reply(cells[name], seal.cut[name])
            cells[name] = f"if({is_sealed}, {new}, {cells[name]})"
        for name in cells.keys() & {*seal.renamed}:
            at = index.snapshot.head.columns.index(name)
            columns = (group.columns[at] for group in self._groups if at in group.columns)
            new = stand_ins.renamed(cells[name], columns, self._typed, index, seal.folder)
            cells[name] = f"if({is_sealed}, {new}, {cells[name]})"
        return cells

    def order(self, is_sealed: str) -> list[str]:
        """A file is often sorted by its label, so the order of arrival would give that away."""
        if not self._has_sealed:
            return ["batch", "line"]
        is_renamed = {*self.seal.renamed} & {*self.index.settings.id}
        name = stand_ins.name_of_row(self.index) if is_renamed else "id"
        time, line = f"if({is_sealed}, time, NULL)", f"if({is_sealed}, NULL, line)"
        return [time, "batch", line, f"strlen({name})", name]


def unsplit(index: Index) -> tuple[pa.Table, list[str], list[str]]:
    """Every stored row with its label, in order of arrival; and each one's place and kind."""
    is_chosen = f"kept.id IN (SELECT id FROM {index.positions} WHERE reason = '{CHOSEN}')"
    further = f", kept.place, if({is_chosen}, NULL, kept.batch)"
    rows = index.db.sql(
        Output(index, (*index.settings.places, ASIDE)).query(further)
    ).to_arrow_table()
    own, kinds = range(0 if index.settings.id else 1, rows.num_columns - 2), index.snapshot.kinds
    batches = rows.column(-1).to_pylist()
    return rows.select(own), rows.column(-2).to_pylist(), [kinds.get(at, "train") for at in batches]

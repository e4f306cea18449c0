"""The stored and the arriving rows, with where each was and where it is going."""

from collections.abc import Mapping

from freshsplit._keys import segments
from freshsplit._keys.components import NO_UNITS, components
from freshsplit._keys.index import Index
from freshsplit._keys.table import KeyTable, fingerprints, is_of, key_columns, level, pools
from freshsplit._model.plan import CHOSEN, UNPLANNED, BatchKind, LookDebt
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW, REMOVED
from freshsplit._placement import counted_rows
from freshsplit._placement.tombstones import Tombstones
from freshsplit._sql import labels, sql

_NO_VALUES = "'' AS stratum, 0 AS draw, NULL::DOUBLE AS time, NULL::VARCHAR AS class"
_NONE = "(FROM working_rows WHERE false)"


class WorkingRows:
    """The table `working_rows` has the `size` of the `total` that are worked on one by one.

    `counted` are only counted and dealt, by their `unit`. Of the `settled` ones there are only
    counts. `dealt` are the counted rows that move, with their `level`.

    A row has `arrived` with a batch. Its `batch` is what the rules take it for: the new one if
    its label has just come, and `UNPLANNED` if it was chosen or has no label.
    """

    def __init__(
        self,
        index: Index,
        settings: Settings,
        kinds: Mapping[int, BatchKind],
        debt: LookDebt | None,
        new: KeyTable | None = None,
        loads_all: bool = False,
    ) -> None:
        """`kinds` includes any new batch. Without a `debt` no rule is asked, nor any value read."""
        self.index, self.db, self.settings, self.kinds = index, index.db, settings, kinds
        self.new, self.is_first = new, not index.snapshot.commits
        self.version = index.snapshot.version + 1
        self.keys, self.fingerprints = key_columns(settings), fingerprints(settings)
        self.pools = pools(settings, self.keys)
        self.tombstones = Tombstones(index, settings)
        self.removed, self.dealt = _NONE, f"(SELECT *, 0 AS level FROM {_NONE})"
        self.settled: str | None = None
        self._units: str | None = None
        self.size: int = 0
        self.total = index.snapshot.rows + (arriving := new.size if new else 0)

        is_tangled = settings.near or settings.split_column or settings.pools_groups
        loads_all |= self.is_first and bool(new and new.unlabelled)
        may_count = debt is not None and not (loads_all or is_tangled)
        stored = None if self.is_first else self._stored(debt, may_count)
        rows = sql.sized(self._with_new(stored, debt), (stored.rows if stored else 0) + arriving)
        shares = [counted_rows.Share(rows, "true")]
        with sql.joins_as_written(self.db, self.total):
            if may_count and not settings.time:
                if not (self.is_first or index.is_cached):  # each reading would be a join
                    rows = sql.keep(self.db, "all_rows", f"FROM {rows}")
                shares = counted_rows.part(index, rows, self.keys, new)
            self._load(shares, "CREATE TABLE working_rows AS")

    def load_all(self) -> None:
        """Make the counted rows working ones."""
        rows = f"(SELECT * EXCLUDE (unit) FROM {self.counted})"
        self._load([counted_rows.Share(rows, "true")], "INSERT INTO working_rows")

    def units(self) -> str:
        """The `row` and `unit` of each working row that is not alone or aside."""
        if self._units is None:
            live = f"(FROM working_rows WHERE place <> '{ASIDE}')"
            self._units = components(self.db, self.pools, live) if self.size else NO_UNITS
        return self._units

    def update(self, changes: str) -> int:
        """What follows SET. It must not change a key, or whether a row is aside."""
        return sql.one_row(self.db, f"UPDATE working_rows SET {changes}")[0] if self.size else 0

    def retie(self, changes: str) -> int:
        """The same, where it may."""
        if changed := self.update(changes):
            self._units = None
        return changed

    def put_aside(self, condition: str, reason: str) -> int:
        return self.retie(f"place = '{ASIDE}', reason = '{reason}' WHERE {condition}")

    def remove(self, condition: str) -> None:
        query = f"""
            SELECT * REPLACE ('{REMOVED}' AS place, NULL::VARCHAR AS reason)
            FROM working_rows WHERE {condition}"""
        self.removed, self._units = sql.keep(self.db, "removed", query), None
        self.db.execute(f"DELETE FROM working_rows WHERE row IN (SELECT row FROM {self.removed})")

    def count_samples(self) -> tuple[int, int]:
        """The rows that are being removed, and the stored samples that are not."""
        staying = f"working_rows WHERE was <> '{NEW}' AND {self.is_of('sample')}"
        return sql.count(self.db, self.removed), sql.count(self.db, staying)

    def level(self, place: str = "place") -> str:
        return level((*self.settings.places, NEW), place)

    def place_at(self, level: str) -> str:
        return f"{sql.literals(self.settings.places)}[{level} + 1]"

    def is_of(self, kind: BatchKind) -> str:
        return is_of(self.kinds, kind, "arrived")

    @property
    def is_unfilled(self) -> bool:
        """Whether the splits are still to get their first samples."""
        if self.is_first:
            return True
        commits, names = self.index.snapshot.commits, self.settings.splits.names
        dealt = (c for c in commits if not (c.batch and c.batch.kind != "sample"))
        return not any(m.target in names[1:] for commit in dealt for m in commit.moves)

    def _stored(self, debt: LookDebt | None, may_count: bool) -> sql.TempTable:
        index, settings, size = self.index, self.settings, self.index.snapshot.rows
        if debt is None:
            return sql.sized(f"(SELECT *, {_NO_VALUES} FROM {index.positions})", size)
        changes_times = settings.time and self.new and self.new.corrected
        has_counts = index.settled_counts and segments.stands_for_rows(settings)
        if not (may_count and has_counts) or changes_times:
            return sql.sized(index.rows, size)
        rows, self.settled = counted_rows.beside_settled(index, self.new)
        return rows

    def _with_new(self, stored: str | None, debt: LookDebt | None) -> str:
        columns, selects = ", ".join(["id", "stratum", "draw", "time", *self.fingerprints]), []
        if stored:
            is_planned = f"reason IS DISTINCT FROM '{CHOSEN}'"
            if debt is not None and self.settings.needs_labels:
                is_planned += f" AND {labels.is_label('class', self.settings)}"
            selects.append(f"""
                SELECT {columns}, NULL::BIGINT AS line, class,
                    if({is_planned}, batch, {UNPLANNED}) AS batch, batch AS arrived, edition,
                    since, place,
                    if(place = '{ASIDE}' OR reason = '{CHOSEN}', reason, NULL) AS reason,
                    {_looks(debt)} AS looks
                FROM {stored}""")
        if new := self.new:
            others = f"ANTI JOIN {new.corrected} USING (id)" if new.corrected else ""
            selects.append(f"""
                SELECT {columns}, line, NULL::VARCHAR AS class, {self.version} AS batch,
                    {self.version} AS arrived, {self.version} AS edition,
                    {self.version} AS since, '{NEW}' AS place,
                    NULL::VARCHAR AS reason, 0::BIGINT AS looks
                FROM {new.rows} {others}""")
        return f"({sql.union(selects)})"

    def _load(self, shares: list[counted_rows.Share], into: str) -> None:
        working = sql.union(f"FROM {rows} WHERE {is_working}" for rows, is_working, _ in shares)
        query = f"""
            SELECT row_number() OVER () + {self.size} AS row, *, place AS was, reason AS old_reason
            FROM ({working})"""
        self.size, self._units = self.size + sql.one_row(self.db, f"{into} {query}")[0], None
        others = (
            f"SELECT *, {unit} AS unit FROM {rows} WHERE NOT ({is_working})"
            for rows, is_working, unit in shares
        )
        self.counted = f"({sql.union(others)})"


def _looks(debt: LookDebt | None) -> str:
    """The looks that a row has had at its place."""
    by_place: dict[str, list[int]] = {}
    for (place, since), looks in sorted((debt.looks if debt else {}).items()):
        by_version = by_place.setdefault(place, [])
        by_version += [0] * (since - 1 - len(by_version)) + [looks]
    cases = "".join(
        f" WHEN {sql.literal(place)} THEN {looks}[since]" for place, looks in by_place.items()
    )
    return f"coalesce(CASE place{cases} END, 0)::BIGINT" if cases else "0::BIGINT"

"""How low the ids and keys of rows that are gone have come. No row may be put above that."""

from freshsplit._keys.index import Index
from freshsplit._keys.table import by_key, fingerprints, level, pools
from freshsplit._model.settings import Settings
from freshsplit._sql import sql
from freshsplit._store.snapshot import Snapshot


class Tombstones:
    """`new` has a line for each of the `added` editions that this change ends."""

    def __init__(self, index: Index, settings: Settings) -> None:
        self._index, self._settings, self.added = index, settings, 0
        keys = "".join(f", 0::BIGINT AS {key}" for key in fingerprints(settings))
        self.new = f"""(
            SELECT '' AS id, 0 AS edition, '' AS lowest, 0 AS since, false AS erased{keys}
            WHERE false)"""

    def __bool__(self) -> bool:
        return bool(self.added or self._index.ended)

    @property
    def reached(self) -> str:
        """Those of this change and of earlier ones that reached a split."""
        return f"({_with_ended(f'FROM {self.new}', self._index)})"

    def add(self, query: str) -> int:
        if not isinstance(self.new, sql.TempTable):
            self.new = sql.keep(self._index.db, "new_tombstones", f"FROM {self.new}")
        rows: int = sql.one_row(self._index.db, f"INSERT INTO {self.new} BY NAME {query}")[0]
        self.added += rows
        return rows

    def end(self, rows: str) -> None:
        """The editions of some stored rows, with their keys."""
        self.add(_lowest(self._index, rows))

    def pass_on(self, pairs: str) -> None:
        """Each new row, the `heir`, counts as having come as low as the stored row `id`."""
        index = self._index
        low = _lowest(index, f"(FROM {index.positions} SEMI JOIN {pairs} USING (id))")
        self.add(f"""
            SELECT heir AS id, lowest, false AS erased FROM ({low}) JOIN {pairs} USING (id)
            WHERE lowest IS NOT NULL""")

    def erase(self, editions: str) -> None:
        """Mark editions as purged, those that ended earlier too."""
        self.add(f"SELECT id, edition FROM {editions} ANTI JOIN {self.new} USING (id, edition)")
        self._index.db.execute(f"""
            UPDATE {self.new} AS new SET erased = true FROM {editions} AS chosen
            WHERE new.id = chosen.id AND new.edition = chosen.edition""")

    def learn(self, other: Snapshot) -> None:
        """Remember how low a fork has brought its rows, where that is news here."""
        theirs, ours = (
            "SELECT * EXCLUDE (edition, since, erased) "
            + _with_ended(_lowest(it, it.positions), it)
            for it in (Index(self._index.db, other), self._index)
        )
        self.add(f"SELECT *, false AS erased FROM (({theirs}) EXCEPT ({ours}))")

    def ceilings(self, condition: str) -> str:
        """The `row` and the highest level allowed, for those of some working rows that have one."""
        settings = self._settings
        matches = sql.union(
            f"""SELECT row, ceiling FROM {by_key(f"working_rows WHERE {condition}", pool)} JOIN (
                SELECT key, min({level(settings.places, "lowest")}) AS ceiling
                FROM {by_key(self.reached, pool)} GROUP BY key) USING (key)"""
            for pool in pools(settings, ["id", *fingerprints(settings)])
        )
        return f"(SELECT row, min(ceiling) AS ceiling FROM ({matches}) GROUP BY row)"


def _with_ended(editions: str, index: Index) -> str:
    earlier = f" UNION ALL FROM {index.ended}" if index.ended else ""
    return f"FROM ({editions}{earlier}) WHERE lowest IS NOT NULL"


def _lowest(index: Index, rows: str) -> str:
    keys = "".join(f", rows.{key}" for key in fingerprints(index.settings))
    height = level(index.settings.splits.names)
    return f"""
        SELECT id, edition, low.place AS lowest, low.since, false AS erased{keys}
        FROM {rows} AS rows LEFT JOIN (
            SELECT id, edition, place, since FROM {index.moves} SEMI JOIN {rows} USING (id)
            WHERE {height} IS NOT NULL
            QUALIFY row_number() OVER (PARTITION BY id, edition ORDER BY {height}, since) = 1
        ) AS low USING (id, edition)"""

"""A ledger's files, as tables to query."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from freshsplit._keys.joined import Joined, SchemaGroup, without_source
from freshsplit._keys.table import is_of
from freshsplit._model.commit import Column, DatasetFeatures, File, Part
from freshsplit._model.settings import Settings
from freshsplit._model.urls import Url
from freshsplit._sql import labels, sql
from freshsplit._sql.connection import connect
from freshsplit._store.cache import Cache, read_cache
from freshsplit._store.checkpoints import is_purged_since
from freshsplit._store.format import VALUES
from freshsplit._store.races import OvertakenError
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.versions import read_chain
from freshsplit.errors import LedgerError

_NO_VALUES = """
    SELECT '' AS id, 0 AS edition, '' AS stratum, 0::BIGINT AS draw, 0::DOUBLE AS time,
        0::BIGINT AS line, '' AS class WHERE false"""


@dataclass(frozen=True)
class Index:
    db: sql.Connection
    snapshot: Snapshot
    cache: Cache = field(default_factory=Cache)
    is_partial: bool = False
    """Whether to make do with the values files that are there."""
    source: Joined | None = None

    @property
    def settings(self) -> Settings:
        return self.snapshot.head.settings

    @property
    def features(self) -> list[DatasetFeatures]:
        return [*self.snapshot.features, *(self.source.features if self.source else ())]

    @cached_property
    def moves(self) -> str:
        """Every move: id, batch, edition, version, since, place and reason; keys where new."""
        return self._read(self.snapshot.moves_files)

    @cached_property
    def ended(self) -> str | None:
        """The editions that have ended, with the `lowest` split that each reached."""
        return self._read(files) if (files := self.snapshot.ended_files) else None

    @property
    def editions(self) -> str:
        """Each edition's first move, which has its keys."""
        return f"(FROM {self.moves} WHERE version = edition)"

    @cached_property
    def positions(self) -> str:
        """Every row's id, batch, edition, keys, place and reason, and `since` when it is there."""
        later = f"(FROM {self.moves} WHERE version > edition)"
        return self._at_hand(_followed(self.standing(self.editions), later))

    @property
    def purged(self) -> str:
        """The ids whose latest values have been erased."""
        return f"""(
            SELECT id FROM (SELECT id, max(edition) AS edition FROM {self.editions} GROUP BY id)
            SEMI JOIN (FROM {self.ended} WHERE erased) USING (id, edition))"""

    @cached_property
    def arrivals(self) -> str:
        """The first move of each standing edition, with its stratum, draw, time, line and class.

        One that `is_settled` has a label and was dealt to the lowest split, and so never moves.
        """
        self.require_values()
        return self._at_hand(self.lines(self.cache.segments, is_first=True))

    @property
    def rows(self) -> str:
        """The same, with the place, reason and `since` of today."""
        if not self.is_cached:
            return _followed(self.arrivals, self.lines(self.cache.segments, is_first=False))
        return f"(FROM {self.settled} UNION ALL FROM {self.unsettled})"

    @property
    def settled(self) -> str:
        return f"(SELECT * EXCLUDE (version) FROM {self.arrivals} WHERE is_settled)"

    @property
    def unsettled(self) -> str:
        later = self.lines(self.cache.segments, is_first=False)
        return _followed(f"(FROM {self.arrivals} WHERE NOT is_settled)", later)

    @property
    def settled_counts(self) -> str | None:
        """What `segments.count_settled` gives for all settled rows, if the cache has that."""
        return self.cached(self.cache.counts) if self.is_cached and self.cache.counts else None

    @cached_property
    def is_cached(self) -> bool:
        return not any(commit.moves_file for commit in self.snapshot.commits[self.cache.version :])

    def with_ids(self, ids: str) -> str:
        """The `arrivals` that have an `id` of a table. A draw is quicker to look for."""
        draws = f"SELECT draw('{self.settings.seed}', id) FROM {ids}"
        return f"(FROM (FROM {self.arrivals} WHERE draw IN ({draws})) SEMI JOIN {ids} USING (id))"

    def lines(self, segments: Iterable[str], is_first: bool) -> str:
        """The first or the later moves in some segments, and in the versions after the cache."""
        selects = []
        if names := list(segments):
            cached = self.cached(*names)
            selects.append(f"SELECT * EXCLUDE (is_first) FROM {cached} WHERE is_first = {is_first}")
        commits = self.snapshot.commits[self.cache.version :]
        if files := [commit.moves_file for commit in commits if commit.moves_file]:
            moves = f"(FROM {self._read(files)} WHERE (version = edition) = {is_first})"
            selects.append(self._with_values(moves) if is_first else f"FROM {moves}")
        return self.standing(f"({' UNION ALL BY NAME '.join(selects)})")

    def cached(self, *names: str) -> str:
        return sql.read_parquet(map(self.snapshot.storage.local_path, names))

    def standing(self, rows: str) -> str:
        if not self.ended:
            return rows
        return f"(FROM {rows} AS written ANTI JOIN {self.ended} AS ended USING (id, edition))"

    def values(self, parts: Iterable[Part] | None = None) -> list[SchemaGroup]:
        """Those of the rows as they stand."""
        self.require_values()
        groups = self.values_ever(self.snapshot.parts if parts is None else parts)
        return [replace(group, table=self.standing(group.table)) for group in groups]

    def values_ever(self, parts: Iterable[Part]) -> list[SchemaGroup]:
        """Every edition in those of these parts that are there."""
        paths: dict[tuple[frozenset[Column], tuple[Column, ...]], list[Path]] = defaultdict(list)
        for part in filter(self.snapshot.has_file, parts):
            path = self.snapshot.path_of(part.values.file)
            paths[frozenset(part.columns), part.omitted].append(path)
        groups = [
            SchemaGroup({each.index: each for each in columns}, self._with_draws(files), omitted)
            for (columns, omitted), files in paths.items()
        ]
        return [e for g in groups for e in self.source.widened(g)] if self.source else groups

    def require_columns(self, names: Iterable[str] | None = None) -> None:
        """By default all. A ledger of keys has some only with a source."""
        omitted = [] if self.source else self.snapshot.omitted
        if lacking := omitted if names is None else [name for name in names if name in omitted]:
            raise without_source(lacking)

    def require_rows(self, rows: str) -> None:
        """If there is a source, it has to have each `id` of this query as it was recorded."""
        if self.source:
            self.source.require(self.db, rows)

    def require_values(self) -> None:
        snapshot = self.snapshot
        for part in [] if self.is_partial else snapshot.parts:
            if not snapshot.has_file(part):
                cure = "Git leaves values out. Bring"
                if isinstance(snapshot.folder, Url):
                    cure = f"This takes a role that may read {VALUES}/. If they are lost, bring"
                raise LedgerError(
                    f"The rows of {part.source} are not in this copy of the ledger: "
                    f"{snapshot.folder / part.values.file.path} is missing.",
                    f"{cure} them back with `freshsplit restore FILE...`.",
                )
        if not snapshot.parts and not self.is_partial:
            raise LedgerError(
                f"Every row of version {snapshot.version} has been purged.", "Read a later version."
            )

    def _with_values(self, moves: str) -> str:
        snapshot = self.snapshot
        values = sql.union(
            f"""SELECT id, edition, stratum, draw, time, line,
                {labels.class_of(group.columns.values(), snapshot.label_indexes)} AS class
            FROM {group.table}"""
            for group in self.values_ever(snapshot.parts_after(self.cache.version))
        )
        return f"""
            SELECT *, place = {sql.literal(self.settings.places[0])} AND reason IS NULL
                AND edition = batch AND {is_of(snapshot.kinds, "sample")}
                AND {labels.is_label("class", self.settings)} AS is_settled
            FROM {moves} JOIN ({values or _NO_VALUES}) USING (id, edition)"""

    def _with_draws(self, files: Iterable[Path]) -> str:
        """They would be a third of a ledger of keys."""
        rows, settings = sql.read_parquet(files), self.snapshot.latest_settings
        if settings.keep is None:
            return rows
        return f"(SELECT *, draw('{settings.seed}', id) AS draw FROM {rows})"

    def _at_hand(self, rows: str) -> str:
        """In a small ledger, planning the query again takes longer than keeping its result."""
        is_small = self.snapshot.rows < sql.MANY_ROWS
        return sql.keep(self.db, "stored", f"FROM {rows}") if is_small else rows

    def _read(self, files: Iterable[File]) -> str:
        return sql.read_parquet(map(self.snapshot.path_of, files))


@contextmanager
def open_index(
    snapshot: Snapshot, uses_cache: bool = False, is_partial: bool = False
) -> Iterator[Index]:
    """The cache is only for a writer whose turn it is, since a writer deletes the older one."""
    cache = read_cache(snapshot) if uses_cache else Cache()
    try:
        with connect(snapshot.runner.memory_limit) as db:
            yield Index(db, snapshot, cache, is_partial)
    except LedgerError as error:
        if _has_lost_files(snapshot, cache):
            raise OvertakenError from error
        raise


def _has_lost_files(snapshot: Snapshot, cache: Cache) -> bool:
    """To another writer, who has replaced the cache or purged rows meanwhile."""
    with suppress(LedgerError):
        if snapshot.commits:
            latest = read_chain(snapshot.storage)
            is_lost = None in map(latest.storage.size, cache.files)
            return is_lost or is_purged_since(latest, snapshot)
    return False


def _followed(editions: str, later: str) -> str:
    """Editions, where their later moves have taken them. Only those moves need aggregating."""
    return f"""(
        SELECT arrived.* EXCLUDE (version) REPLACE (
            coalesce(later.place, arrived.place) AS place,
            coalesce(later.since, arrived.since) AS since,
            if(later.place IS NULL, arrived.reason, later.reason) AS reason)
        FROM {editions} AS arrived
        LEFT JOIN (
            SELECT id, edition, arg_max(place, version) AS place, max(since) AS since,
                arg_max_null(reason, version) AS reason
            FROM {later} GROUP BY id, edition
        ) AS later USING (id, edition))"""

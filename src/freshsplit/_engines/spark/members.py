"""Every stored and arriving row, with the level where it `was` and that where it is going."""

from collections.abc import Mapping

from pyspark.sql import DataFrame
from pyspark.sql import functions as f

from freshsplit._engines.embedded import stored as shelved
from freshsplit._engines.embedded.stored import Shelf
from freshsplit._engines.embedded.trait_forms import label_form
from freshsplit._engines.spark.cluster import Cluster, kept
from freshsplit._engines.spark.stored import IS_ASIDE, Levels, Stored
from freshsplit._model.plan import BatchKind, Wear
from freshsplit._model.settings import Settings


class Members:
    def __init__(
        self,
        cluster: Cluster,
        stored: Stored,
        arrivals: DataFrame | None,
        settings: Settings,
        kinds: Mapping[int, BatchKind],
        wear: Wear,
    ) -> None:
        self.cluster, self.stored, self.settings, self.kinds = cluster, stored, settings, kinds
        self.version, self.levels = stored.history.version + 1, Levels(settings)
        self.keys = shelved.key_columns(settings)
        columns = ", ".join(["id", "stratum", "draw", "time", "label", *self.keys])
        selects, tables = [], {}
        if stored.history.commits:
            labels = stored.history.label_indexes

            def traits(shelf: Shelf) -> str:
                form = label_form(shelved.class_of(shelf.columns.values(), labels), settings)
                return f"stratum, draw, time, {form} AS label"

            tables["stored"] = stored.placed(traits)
            selects.append(f"""
                SELECT {columns}, bigint(NULL) AS line, batch, edition, since, level,
                    if(level = {IS_ASIDE}, reason, NULL) AS reason, {self._looks(wear)} AS looks
                FROM $stored""")
        if arrivals is not None:
            tables["arrivals"] = arrivals
            selects.append(f"""
                SELECT {columns}, line, {self.version} AS batch, {self.version} AS edition,
                    {self.version} AS since, {self.levels.new} AS level, string(NULL) AS reason,
                    0 AS looks
                FROM $arrivals""")
        query = f"""
            SELECT monotonically_increasing_id() AS n, *, level AS was, reason AS old_reason
            FROM ({" UNION ALL ".join(selects)})"""
        self.rows = kept(cluster.sql(query, **tables))
        self.is_new = f"level = {self.levels.new}"

    def sql(self, query: str, **tables: DataFrame) -> DataFrame:
        return self.cluster.sql(query, members=self.rows, **tables)

    def is_of(self, kind: BatchKind) -> str:
        batches = [str(batch) for batch, its_kind in self.kinds.items() if its_kind == kind]
        return f"(batch IN ({', '.join(batches or ['0'])}))"

    def move(self, query: str, reason: str = "reason", **tables: DataFrame) -> bool:
        """Send each row `n` of a query to its `target`. Returns whether there were any."""
        changes = kept(self.sql(query, **tables))
        if changes.isEmpty():
            return False
        changed = {
            "reason": f.expr(f"if(target IS NULL, reason, {reason})"),
            "level": f.expr("int(coalesce(target, level))"),
        }
        joined = self.rows.join(changes, "n", "left").withColumns(changed)
        self.rows = kept(joined.select(*self.rows.columns))
        return True

    def put_aside(self, rows: str, reason: str, **tables: DataFrame) -> bool:
        query = f"SELECT DISTINCT n, {IS_ASIDE} AS target FROM {rows}"
        return self.move(query, f"'{reason}'", **tables)

    def _looks(self, wear: Wear) -> str:
        width = self.version + 1
        pairs = [
            f"{self.settings.places.index(place) * width + since}, {looks}"
            for (place, since), looks in wear.looks.items()
        ]
        if not pairs:
            return "0"
        return f"coalesce(try_element_at(map({', '.join(pairs)}), level * {width} + since), 0)"

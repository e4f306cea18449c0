"""Survey the new rows, give them their traits, and write their values."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame

from freshsplit._engines.embedded import digests, surveys
from freshsplit._engines.embedded import stored as shelved
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.trait_forms import Row, label_form, stratum
from freshsplit._engines.facts import Clock, Found, Traits
from freshsplit._engines.spark import tasks
from freshsplit._engines.spark.batch import Batch, Stretch
from freshsplit._engines.spark.cluster import found, kept
from freshsplit._model.commit import Column
from freshsplit._model.settings import Settings


class Described:
    """`arrivals` has each row's line, id, stratum, draw, time, keys and `label`."""

    def __init__(self, batch: Batch, settings: Settings, clock: Clock | None, salt: str) -> None:
        self._batch, self._settings, self._clock = batch, settings, clock

        def select(each: Stretch) -> str:
            row = Row(each.columns, batch.layout, settings)
            keys = [f"{row.group(name, salt)} AS g{at}" for at, name in enumerate(settings.group)]
            is_ignored = settings.duplicates == "ignore"
            content = "NULL::BIGINT" if is_ignored else row.content(salt, each.source)
            label = label_form(shelved.class_of(each.columns, batch.layout.labels), settings)
            traits = [self._traits(each), *keys, f"{content} AS content", f"{label} AS label"]
            return f"line, id, {', '.join(traits)}"

        self.arrivals: DataFrame = kept(batch.select(select))

    def traits(self) -> Traits:
        def lacking(column: str) -> Found:
            return found(self.arrivals.where(f"{column} IS NULL"))

        counts = "count(DISTINCT stratum)", "count(content)", "count(DISTINCT content)"
        strata, with_content, contents = self.arrivals.selectExpr(*counts).collect()[0]
        return Traits(
            strata,
            with_content,
            contents,
            without_group=tuple(lacking(f"g{at}") for at in range(len(self._settings.group))),
            without_time=lacking("time") if self._clock else Found(0, None),
        )

    def write_values(self, source: int, version: int, folder: Path) -> None:
        folder.mkdir()
        write = partial(tasks.write, folder=folder.absolute(), format="parquet")
        works = [partial(write, query=f"FROM {rows}") for rows in self._values(source, version)]
        tasks.publish(folder, self._batch.cluster.run(works), "parquet")

    def digest(self, source: int, columns: Sequence[Column], skip: Sequence[int]) -> str:
        def total(db: Connection, rows: str) -> tuple[int, int]:
            return digests.add_up(db, rows, columns, skip)

        sums = self._batch.cluster.run(
            [partial(total, rows=rows) for rows in self._values(source, 0)]
        )
        return digests.of_sums(sums, columns, skip)

    def _values(self, source: int, version: int) -> list[str]:
        return [
            f"""(SELECT id, {version} AS batch, {version} AS edition, {self._traits(each)},
                NULL::UBIGINT[] AS pictures, line, COLUMNS('^c[0-9]') FROM {each.table})"""
            for each in self._batch.of_source(source).stretches
        ]

    def _traits(self, stretch: Stretch) -> str:
        settings = self._settings
        row = Row(stretch.columns, self._batch.layout, settings)
        return f"""{stratum(row.balanced(), settings)} AS stratum,
            draw('{settings.seed}', id) AS draw,
            {row.time(self._clock) if self._clock else "NULL::DOUBLE"} AS time"""


def time_shapes(batch: Batch, column: int) -> surveys.Shapes:
    found = batch.on_texts(column, partial(surveys.time_shapes, column=column))
    shapes = dict(sorted((pair for each in found for pair in each.examples.items()), reverse=True))
    return surveys.Shapes(sum(e.rows for e in found), sum(e.numbers for e in found), shapes)


def together(parts: Sequence[Found]) -> Found:
    examples = (part.example for part in parts if part.example is not None)
    return Found(sum(part.rows for part in parts), min(examples, default=None))

"""The engine protocol, in Spark."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from freshsplit._engines.embedded import labels, surveys
from freshsplit._engines.embedded.loading import check_unchanged
from freshsplit._engines.facts import Arrival, Clock, Found, Matching, Seal, TimeSurvey, Traits
from freshsplit._engines.protocol import Placer
from freshsplit._engines.spark import admission, counts, output, traits
from freshsplit._engines.spark.batch import Batch
from freshsplit._engines.spark.cluster import Cluster, kept
from freshsplit._engines.spark.loading import Loaded, load
from freshsplit._engines.spark.members import Members
from freshsplit._engines.spark.placer import SparkPlacer
from freshsplit._engines.spark.refusals import refuse, refused
from freshsplit._engines.spark.stored import IS_ASIDE, Stored
from freshsplit._inputs.columns import Layout
from freshsplit._inputs.formats import LINKS
from freshsplit._inputs.frames import from_arrow
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Column, History
from freshsplit._model.plan import BatchKind, Census, Summary, ValueCount, Wear
from freshsplit._model.runner import SPARK, is_spark_frame
from freshsplit._model.settings import Settings
from freshsplit._rules.strata import Survey


class SparkEngine:
    readmit = refused("restore")
    loaded_texts = write_rest = refused("remove")
    count_marks = refused("--split-column")
    cells = count_past_values = refused("audit or report")
    cells_to_tie = refused("--duplicates near")
    unsplit = refused("--unsplit")
    check = refused("verify")
    rows = refused("workbooks or class folders")
    answers = last_written = classes = label_width = predictions = refused("score or compare")
    all_moves = moves_since = refused("diff")
    label_sample = stand_ins = refused("paths or ids that spell out sealed labels")
    trace = refused("why")
    stays = refused("cross-validation")

    def __init__(self, cluster: Cluster, history: History) -> None:
        self._cluster, self._history, self._stored = cluster, history, Stored(cluster, history)
        self._loaded: list[Loaded] = []
        self._described: traits.Described | None = None

    def load(self, source: Source) -> list[str]:
        if source.format == LINKS:
            refuse("a folder of files")
        self._loaded.append(load(self._cluster, source))
        return [field.name for field in self._loaded[-1].fields]

    def count_loaded(self) -> list[int]:
        return [each.rows for each in self._loaded]

    def sample(self, layout: Layout, shares: Sequence[float]) -> list[list[list[str | None]]]:
        return Batch.of(self._cluster, self._loaded, layout).sample(shares)

    def admit(self, layout: Layout, matching: Matching) -> Arrival:
        if matching.update:
            refuse("--update or --sync")
        given = Batch.of(self._cluster, self._loaded, layout)
        self._arrival, self._batch = admission.admit(given, self._stored, matching)
        return self._arrival

    def spellings(self, settings: Settings) -> list[tuple[str, bool]]:
        return counts.spellings(self._batch, self._stored, settings)

    def padded_classes(self) -> list[str]:
        label = self._batch.layout.label
        assert label is not None
        return self._cluster.on_one(self._batch.tally(label), partial(labels.padded, tally="rows"))

    def survey(self, column: int) -> Survey:
        return self._cluster.on_one(
            self._batch.tally(column), partial(surveys.survey, tally="rows")
        )

    def gaps_at(self, column: int, ranks: Sequence[int]) -> list[tuple[float, float]]:
        work = partial(surveys.gaps_at, tally="rows", ranks=ranks)
        return self._cluster.on_one(self._batch.tally(column), work)

    def survey_times(self, column: int) -> TimeSurvey:
        return traits.time_shapes(self._batch, column).survey()

    def unreadable_times(self, column: int, clock: Clock) -> Found:
        work = partial(surveys.unreadable_times, column=column, clock=clock)
        return traits.together(self._batch.on_texts(column, work))

    def differing_times(self, column: int, one: Clock, other: Clock) -> Found:
        work = partial(surveys.differing_times, column=column, one=one, other=other)
        return traits.together(self._batch.on_texts(column, work))

    def describe(
        self, layout: Layout, settings: Settings, clock: Clock | None, salt: str | None
    ) -> Traits:
        self._described = traits.Described(self._batch, settings, clock, salt or "")
        return self._described.traits()

    def count_values(self, layout: Layout, rows: int) -> dict[int, list[ValueCount]]:
        return counts.count_values(self._batch, self._stored, rows)

    def placer(
        self, settings: Settings, kinds: Mapping[int, BatchKind], wear: Wear | None
    ) -> Placer:
        if wear is None:
            refuse("remove or verify --repair")
        if settings.duplicates == "near":
            refuse("--duplicates near")
        if settings.pools_groups:
            refuse("group columns that share their values")
        if settings.split_column and settings.ties and not settings.time:
            refuse("changes to a split that --split-column adopted")
        arrivals = self._described.arrivals if self._described else None
        members = Members(self._cluster, self._stored, arrivals, settings, kinds, wear)
        self._placer = SparkPlacer(members)
        return self._placer

    def write_values(self, piece: int, path: Path) -> None:
        assert self._described
        source = self._arrival.pieces[piece].source
        self._described.write_values(source, self._history.version + 1, path)

    def digest(self, piece: int, columns: Sequence[Column], unchecked: Sequence[int]) -> str:
        assert self._described
        digest = self._described.digest(self._arrival.pieces[piece].source, columns, unchecked)
        self._check_unchanged()
        return digest

    def census(self, strata: bool) -> Census:
        return counts.census(self._stored, strata)

    def summarise(self, strata: bool) -> Summary:
        return counts.summarise(self._cluster, self._stored, strata)

    def extend_cache(self, merged: Sequence[Path], segment: Path, sample: Path) -> None:
        return None

    def count_entries(self) -> dict[tuple[str, int], int]:
        return {(place, since): rows for place, since, rows in self.summarise(False).entries}

    def frame(self, splits: Sequence[str], seal: Seal, kind: str | None) -> Any:
        rows = self._output(splits, True, seal).frame()
        return _as(kept(rows) if self._described else rows, kind)

    def part_of(self, data: Any, split: str) -> Any:
        if not is_spark_frame(data):
            refuse("a split of a frame that is not Spark's")
        return kept(output.of_frame(self._batch, self._placer.members, [split], data))

    def export(self, split: str, path: Path, format: str, seal: Seal) -> int:
        chosen = self._output([split], format not in ("csv", "tsv"), seal)
        rows = chosen.write(self._cluster, path, format)
        self._check_unchanged()
        return rows

    def assignments(self, kind: str | None) -> Any:
        batches, levels = self._history.batches, self._stored.levels
        names = [batch.name for batch in batches.values()]
        places = [levels.name(level) for level in range(IS_ASIDE, levels.new)]
        query = f"""
            SELECT id, split, name AS batch, if(level = {IS_ASIDE}, reason, NULL) AS reason
            FROM $positions AS placed JOIN $batches USING (batch) JOIN $places USING (level)
            ORDER BY placed.batch, octet_length(id), id"""
        tables = {
            "positions": self._stored.positions,
            "batches": self._cluster.table(batch=[*batches], name=names),
            "places": self._cluster.table(level=range(IS_ASIDE, levels.new), split=places),
        }
        return _as(self._cluster.sql(query, **tables), kind)

    def _output(self, splits: Sequence[str], typed: bool, seal: Seal) -> output.Output:
        if self._described:
            return output.of_batch(self._batch, self._placer.members, splits, typed)
        return output.of_ledger(self._cluster, self._stored, splits, typed, seal)

    def _check_unchanged(self) -> None:
        for loaded in self._loaded:
            check_unchanged(loaded.stamps)


def _as(rows: DataFrame, kind: str | None) -> Any:
    """Any other kind of frame is on the driver, and has been asked for by name."""
    return rows if kind in (None, SPARK) else from_arrow(rows.toArrow(), str(kind))

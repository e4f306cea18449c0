"""What operations ask of an engine. Only counts and examples come back, unless rows are asked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from freshsplit._engines.facts import (
    UNSEALED,
    Arrival,
    Checks,
    Clock,
    Disputes,
    Found,
    Mark,
    Matching,
    Removal,
    Seal,
    Selection,
    TimeSurvey,
    Trace,
    Traits,
)
from freshsplit._inputs.columns import Layout
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Cache, Column, History, Part
from freshsplit._model.plan import (
    BatchKind,
    Census,
    Flags,
    Floats,
    Ints,
    Links,
    PlacedUnits,
    Plan,
    Stays,
    Summary,
    Timeline,
    Units,
    ValueCount,
    Wear,
)
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings
from freshsplit._rules.strata import Survey

if TYPE_CHECKING:
    import pyarrow as pa


class Placer(Protocol):
    """The stored and the new rows, while one change finds their places."""

    def take_arrivals(self, sync: bool) -> bool:
        """Give corrected rows their new traits. With `sync`, remove the samples not given.

        Returns whether remembered content has turned out to be near some stored rows.
        """

    def remove(self, selection: Selection, purge: bool) -> Removal: ...

    def learn(self, other: History) -> None:
        """Remember how low a fork has brought its ids and keys."""

    def adopt(self, levels: Mapping[Mark, int]) -> Found:
        """Put the marked rows in their places. Returns the ids that are marked for several."""

    def latest_adopted(self) -> dict[int, float]:
        """The last time that is marked for each level."""

    def displaced(self) -> Found:
        """The marked rows that are no longer where their marks put them."""

    def keep_leaks(self) -> None:
        """Let the rows of an adopted split stay apart, though they share a key."""

    def too_high(self, all_rows: bool) -> Found:
        """The placed rows above the rest of their unit, or above a remembered id or key of it.

        Without `all_rows`, only the ids and keys of corrected rows are looked up.
        """

    def fall(self) -> None:
        """Move the rows that `too_high` found down."""

    def set_aside_seen(self) -> None:
        """In a split by time, rows do not fall, but wait for their period."""

    def recall(self) -> None:
        """Put new rows where their ids or keys have been before."""

    def count_returning(self) -> int:
        """The new rows whose ids have been removed before."""

    def count_new(self) -> int:
        """The rows that have no place yet."""

    def count_leaving(self) -> tuple[int, int]:
        """The rows that are being removed, and the stored samples that are not."""

    def disputed(self, columns: Sequence[int]) -> Disputes:
        """Find the sets of duplicates that have a new row, and differ in their labels."""

    def largest_units(self, count: int) -> list[int]:
        """Their rows, from the largest down; single rows are left out."""

    def links(self, contested_only: bool) -> Links:
        """The keys of the new rows, or only of those in a unit that is in several places."""

    def cut(self, kept: Flags) -> None:
        """Put the rows of the other links aside, as bridges."""

    def keep_from(self, places: Sequence[str]) -> None:
        """Put aside, as bridges, the new rows that share a key with a row in these places."""

    def put_new(self, place: str) -> None:
        """Put all rows that are still new in one place."""

    def units(self) -> Units:
        """Let new rows join their units, and count the units."""

    def placed_units(self) -> PlacedUnits:
        """Every stored unit by itself."""

    def lower(self, placed: PlacedUnits, levels: Ints) -> None:
        """Move those units down to these levels."""

    def timeline(self) -> Timeline:
        """Count the rows by time."""

    def follow(self, plan: Plan) -> None:
        """Pick the units that the plan asks for, or put the rows in their periods."""

    def moves(self) -> list[Move]:
        """Count the rows by where they were and where they are going."""

    def newly_aside(self) -> dict[str, int]:
        """Count the rows that are going aside, by reason."""

    def is_in(self, place: str) -> Flags:
        """For each line of a first batch, whether its row is going to a place."""

    def write_moves(self, path: Path) -> None:
        """Store where the rows are going."""

    def ends_editions(self) -> bool: ...

    def write_ended(self, path: Path) -> tuple[int, ...]:
        """Store the editions that end. Returns the versions that have none left."""


class Cells(Protocol):
    """Whole columns of some rows, always in the same order. An empty cell is null or NaN."""

    def mark(self, name: str) -> pa.Array:
        """What the engine knows of each row; the method that made these cells says what."""

    def files(self, column: int) -> list[bytes | str | None]:
        """The bytes that each cell holds, or else its path."""

    def texts(self, column: int) -> pa.Array:
        """As they were written."""

    def folded(self, column: int, form: str = "value") -> pa.Array:
        """In value form, or in id form, and then folded."""

    def ids(self, column: int) -> pa.Array:
        """In id form."""

    def labels(self, columns: Sequence[int], settings: Settings) -> pa.Array:
        """In class form; several labels as a sorted JSON list."""

    def parsed(self, columns: Sequence[int]) -> Iterator[tuple[pa.Array, Floats, int]]:
        """Each column folded, and as numbers; and how many cells are not empty, NA or the like."""

    def numbers(self, column: int, decimal_mark: str = ".") -> Floats: ...

    def times(self, column: int, clock: Clock) -> Floats: ...

    def vectors(self, column: int) -> pa.Array:
        """Lists of numbers; null for a cell that is none."""

    def tie(self, keys: Ints, bridges: Flags, pictures: pa.Array | None) -> None:
        """Give the new rows these content keys (-1 is none), and their pictures' hashes."""


class Engine(Protocol):
    """A batch goes through `load`, `admit`, any surveys, `describe` and `placer`, in that order."""

    def load(self, source: Source) -> list[str]:
        """Read the batch's next source, and return its column names."""

    def count_loaded(self) -> list[int]:
        """The rows of each source."""

    def sample(self, layout: Layout, shares: Sequence[float]) -> list[list[list[str | None]]]:
        """For each loaded source, this share of its different rows, as value forms.

        Labels are left out, and long cells are cut.
        """

    def admit(self, layout: Layout, matching: Matching) -> Arrival:
        """Give the loaded rows their ids, and keep the unknown and the corrected ones."""

    def readmit(self, layout: Layout, append: bool) -> Arrival:
        """In place of `admit`, keep the rows that the next version of the history wrote."""

    def loaded_texts(self, columns: Sequence[int]) -> list[tuple[str, ...]]:
        """Some columns of the source loaded last."""

    def count_marks(self, layout: Layout) -> dict[Mark, int]:
        """Count the new rows by what their split column says."""

    def spellings(self, settings: Settings) -> list[tuple[str, bool]]:
        """The classes of the described and the stored rows, and whether the latter have each."""

    def padded_classes(self) -> list[str]:
        """The ways in which the new rows write some class, if these differ in outer spaces."""

    def survey(self, column: int) -> Survey:
        """What the new rows hold in a column."""

    def gaps_at(self, column: int, ranks: Sequence[int]) -> list[tuple[float, float]]:
        """For each rank, the neighbouring numbers that have most nearly so many rows below."""

    def survey_times(self, column: int) -> TimeSurvey:
        """How the new rows write their times."""

    def unreadable_times(self, column: int, clock: Clock) -> Found:
        """The new rows that have a time which this clock cannot read."""

    def differing_times(self, column: int, one: Clock, other: Clock) -> Found:
        """The new rows whose time two clocks read differently."""

    def describe(
        self, layout: Layout, settings: Settings, clock: Clock | None, salt: str | None
    ) -> Traits:
        """Give the new rows their strata, draws, times and keys.

        Without a salt the keys will not be stored, and need only be equal for the same rows.
        """

    def count_values(self, layout: Layout, rows: int) -> dict[int, list[ValueCount]]:
        """By compared column and in order of value, among the lowest draws of new and old rows.

        The old rows are those of sample batches, and their sealed labels are left out.
        """

    def count_past_values(
        self, layout: Layout, rows: int, batches: Sequence[int]
    ) -> list[dict[int, list[ValueCount]]]:
        """The same for each of the last stored batches, without sealed labels on either side."""

    def cells(self, layout: Layout) -> Cells:
        """The loaded rows, in place of `admit`; or else those in splits, without sealed labels.

        They are marked with their `part`, the source or the split, and a ledger's also with their
        `id` and `pictures`. Surveys then read them.
        """

    def cells_to_tie(self, columns: Sequence[int]) -> Cells:
        """The described rows, and the stored ones that could be in a split, in order of draw.

        They are marked with their content `key`, `level` (-1 if new), source `part` and `pictures`.
        """

    def placer(
        self, settings: Settings, kinds: Mapping[int, BatchKind], wear: Wear | None
    ) -> Placer:
        """Begin a change. `kinds` includes any new batch. Without `wear`, no values are read."""

    def write_values(self, piece: int, path: Path) -> None: ...

    def digest(self, piece: int, columns: Sequence[Column], unchecked: Sequence[int]) -> str:
        """Of what `write_values` stores, without the `unchecked` columns."""

    def write_rest(
        self, ended: Path, old: Path, part: Part, unchecked: Sequence[int], new: Path
    ) -> str | None:
        """Copy a values file without the editions that `ended` erases, and give its digest.

        If no row is left, nothing is written.
        """

    def check(self) -> Checks:
        """Look for rows that break a guarantee."""

    def census(self, strata: bool) -> Census:
        """Count the stored rows. Without strata, no values file is read."""

    def summarise(self, strata: bool) -> Summary: ...

    def extend_cache(self, merged: Sequence[Path], segment: Path, sample: Path) -> Cache | None:
        """Write what the cache lacks, along with some of its segments, and use the result.

        None from an engine that keeps no rows in the cache.
        """

    def count_entries(self) -> dict[tuple[str, int], int]:
        """Count the rows of sample batches by place, and the version at which they entered it."""

    def rows(self, splits: Sequence[str], seal: Seal = UNSEALED) -> pa.Table:
        """The users' rows in some splits, in order of arrival; once there are new rows, those.

        Those under the seal have no label, and come by time and id instead.
        """

    def unsplit(self) -> tuple[pa.Table, list[str], Ints]:
        """Every stored row with its label, in order of arrival; and each one's place and batch."""

    def frame(self, splits: Sequence[str], seal: Seal, kind: str | None) -> Any:
        """The same as a frame of some kind; by default the engine's own."""

    def part_of(self, data: Any, split: str) -> Any:
        """The rows of the one frame loaded that are going to a split, as a frame like it."""

    def export(self, split: str, path: Path, format: str, seal: Seal) -> int:
        """Write what `rows` gives to a file, or a folder of parts, and count them."""

    def label_sample(self) -> pa.Table:
        """Some stored rows of each class: the `label`, and the cells as `t0`, `t1` and so on."""

    def stand_ins(self, column: str, places: Sequence[str]) -> list[tuple[str, str]]:
        """The paths in a column that a seal renames, each with its new name."""

    def answers(self, split: str) -> pa.Table:
        """The `id`, `batch`, `label`, `stratum`, `time`, `since` and `unit` of the labelled rows.

        They come by id. A unit is named by its lowest draw.
        """

    def stays(self, splits: Sequence[str]) -> Stays:
        """The past and present rows of the lowest splits."""

    def last_written(self, split: str) -> int:
        """The latest version that wrote values of a split's rows."""

    def classes(self) -> dict[str, bool]:
        """The ledger's classes in order, and whether each is in an open split."""

    def label_width(self) -> int:
        """If every stored label is a vector of 0 and 1 of one length, that length; else 0."""

    def predictions(
        self, ids: Sequence[int], prediction: int | None, numbers: Sequence[int]
    ) -> pa.Table:
        """Some columns of the source loaded last, in order of id.

        They are `id` and its `place`, if it is known; the prediction as `text`, as a `number`, and
        as `prediction` in the form of a label, and as a `vector` if it is one; and the
        numbers, as `p0`, `p1` and so on.
        """

    def assignments(self, kind: str | None) -> Any:
        """The id, split and batch of every row, and why it is aside."""

    def all_moves(self) -> pa.Table:
        """The `id`, `version` and `place` of every move, arrivals included."""

    def trace(self, values: Sequence[object]) -> tuple[str, list[Trace]]:
        """The id that these values make, and its moves."""

    def moves_since(self, earlier: History) -> list[Move]:
        """Count the rows by where they were then and where they are now."""

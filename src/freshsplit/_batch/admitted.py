"""The new and the corrected rows of a batch, and what their columns hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._batch.pieces import Piece
from freshsplit._inputs.columns import Layout
from freshsplit._keys import counts
from freshsplit._keys.index import Index
from freshsplit._model.limits import MOST_CLASSES
from freshsplit._model.settings import Settings
from freshsplit._sql import labels, sql
from freshsplit._sql.sql import TempTable
from freshsplit._values.tally import Tally

_NO_ROWS = "(SELECT 0::BIGINT AS line, '' AS id WHERE false)"


@dataclass(frozen=True)
class Arrival:
    """What a batch turned out to hold."""

    repeated: int = 0
    known: int = 0
    purged: int = 0
    """Rows that stay out, since their values were erased."""
    known_with_more: int = 0
    """Known rows that now have a value in a column that they arrived without."""
    new: tuple[int, ...] = ()
    """By source."""
    corrected: int = 0
    corrects_last_row: bool = False
    labelled: int = 0
    """Known rows that get their first label."""


@dataclass(frozen=True)
class Admitted:
    loaded: Loaded
    layout: Layout
    arrival: Arrival
    pieces: Sequence[Piece]
    given: Sequence[Chunk]
    """Every row of the batch, admitted or not."""
    corrected: TempTable | None
    """The `line` and `id` of each known row that is written again; its `batch`, and its `turn`."""
    known: str | None = None
    entering: TempTable | None = None
    """The `id` and `batch` of those of the corrected rows that end their wait."""
    _tallies: dict[tuple[int, ...], Tally] = field(default_factory=dict, init=False)

    @property
    def index(self) -> Index:
        return self.loaded.backend.index

    @cached_property
    def chunks(self) -> list[Chunk]:
        """A sync that only removes has an empty one."""
        found = [chunk for piece in self.pieces for chunk in piece.chunks]
        return found or [Chunk(0, (), _NO_ROWS, named=_NO_ROWS)]

    def scan(self, query: Callable[[Chunk], str], lines: str | None = None) -> str:
        """Over all of them, or over the `line` of each row of a table."""
        chunks = self.chunks
        if lines:
            shared = self.loaded.backend.share(f"SELECT line FROM {lines}")
            chunks = [chunk.joined("SEMI", shared) for chunk in chunks]
        return self.loaded.scan(chunks, query)

    def tally(self, *columns: int) -> Tally:
        """Of one column, or of the vector that several make."""

        def count(chunk: Chunk) -> str:
            text = labels.label_of(chunk.columns, columns)
            return f"SELECT {text} AS text, count(*) AS rows FROM {chunk.rows} GROUP BY 1"

        if columns not in self._tallies:
            self._tallies[columns] = Tally.of(self.index.db, self.scan(count))
        return self._tallies[columns]

    def unlabelled(self, settings: Settings) -> TempTable | None:
        """The `id` of each row without a label."""
        if not self.layout.labels:
            return None
        tally, db = self.tally(*self.layout.labels).table, self.index.db
        if not sql.has_rows(
            db, f"{tally} WHERE NOT {labels.is_label('class_form(text)', settings)}"
        ):
            return None

        def select(chunk: Chunk) -> str:
            has_label = labels.is_label(
                labels.class_of(chunk.columns, self.layout.labels), settings
            )
            return f"SELECT id::VARCHAR AS id FROM {chunk.named} WHERE NOT {has_label}"

        found = sql.keep(db, "unlabelled", f"FROM {self.scan(select)}")
        return found if found.rows else None

    def spellings(self, settings: Settings) -> list[tuple[str, bool]]:
        """The classes of these and the stored rows, and whether the latter have each."""
        given = self.tally(*self.layout.labels).table
        classes = f"SELECT class_form(text) AS class, true AS new FROM {given}"
        if self.index.snapshot.commits:
            classes += (
                f" UNION ALL SELECT *, false FROM ({counts.classes(self.index, self.corrected)})"
            )
        return self.index.db.execute(f"""
            SELECT name, bool_or(NOT new)
            FROM (SELECT {labels.classes_in("class", settings)} AS name, new FROM ({classes}))
            WHERE name IS NOT NULL GROUP BY name ORDER BY name LIMIT {MOST_CLASSES}""").fetchall()

    def marks(self) -> TempTable:
        """Each row's `id` and `source`, and the `text` in its split column. Repeats are in it."""

        def mark(chunk: Chunk) -> str:
            text = labels.label_of(
                chunk.columns, [at for at in [self.layout.split] if at is not None]
            )
            return f"""SELECT id::VARCHAR AS id, {chunk.source} AS source,
                unpadded(coalesce({text}, '')) AS text FROM {chunk.named}"""

        return sql.keep(self.index.db, "marks", f"FROM {self.loaded.scan(self.given, mark)}")

"""The sources of a batch, in chunks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from freshsplit._backends.protocol import Backend
from freshsplit._backends.source_table import SourceTable
from freshsplit._batch.fields import with_fields
from freshsplit._inputs.columns import GIVEN_ID, Layout
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Column
from freshsplit._model.words import listed
from freshsplit._sql.forms import as_texts
from freshsplit._values.cells import Cells


@dataclass(frozen=True)
class Chunk:
    """Rows of one source that one task reads."""

    source: int
    columns: tuple[Column, ...]
    rows: str
    """A table of each one's `line` in the batch, and its cells c0, c1 and so on."""
    lines: range | None = None
    """None where the source is one chunk."""
    named: str = ""
    """The same with each one's `id`, once they have ids."""
    carried: tuple[Column, ...] = ()
    """What its rows had and now come without. They bring their `checksum` and `old_content`."""

    def part_of(self, shared: str) -> str:
        """Its own lines of a table."""
        if self.lines is None:
            return shared
        return f"(FROM {shared} WHERE line >= {self.lines.start} AND line < {self.lines.stop})"

    def joined(self, how: str, shared: str) -> "Chunk":
        join = f"{how} JOIN {self.part_of(shared)} AS others USING (line)"
        return replace(self, rows=f"(FROM {self.rows} {join})", named=f"(FROM {self.named} {join})")


@dataclass(frozen=True)
class Loaded:
    backend: Backend
    sources: Sequence[Source]
    tables: Sequence[SourceTable]

    @property
    def name(self) -> str:
        return listed([source.name for source in self.sources], most=3)

    @property
    def headers(self) -> list[tuple[str, list[str]]]:
        """Each source's name, and those of its columns."""
        pairs = zip(self.sources, self.tables, strict=True)
        return [(source.name, [field.name for field in table.fields]) for source, table in pairs]

    @property
    def sizes(self) -> list[int]:
        return [table.rows for table in self.tables]

    def chunks(self, layout: Layout) -> list[Chunk]:
        """With the ledger's column numbers."""
        found, starts = [], accumulate((s.rows for t in self.tables for s in t.spans), initial=0)
        for source, (table, indexes) in enumerate(zip(self.tables, layout.sources, strict=True)):
            pairs = list(zip(table.fields, indexes, strict=True))
            cells = ", ".join(
                f"{field.key} AS {'given_id' if at == GIVEN_ID else f'c{at}'}"
                for field, at in pairs
            )
            columns = tuple(field.as_column(at) for field, at in pairs if at != GIVEN_ID)
            for span, start in zip(table.spans, starts, strict=False):
                rows = f"(SELECT rowid + {start} AS line, {cells} FROM {span.table})"
                lines = range(start, start + span.rows) if len(table.spans) > 1 else None
                found.append(Chunk(source, columns, rows, lines))
        return found

    def scan(self, chunks: Sequence[Chunk], query: Callable[[Chunk], str]) -> str:
        return self.backend.scan([query(chunk) for chunk in chunks])

    def cells(self, layout: Layout) -> Cells:
        """All of them, marked with the `part` that is their source."""

        def texts(chunk: Chunk) -> str:
            cells = as_texts(chunk.columns, range(len(layout.names)))
            return f"SELECT line, {chunk.source} AS part, {cells} FROM {chunk.rows}"

        rows = self.scan(self.chunks(layout), texts)
        return Cells(self.backend.index.db, f"FROM {rows} ORDER BY line")

    def check_unchanged(self) -> None:
        for table in self.tables:
            table.check_unchanged()


def load(backend: Backend, sources: Sequence[Source]) -> Loaded:
    tables = [with_fields(backend, backend.load(each), each.hints.needed) for each in sources]
    return Loaded(backend, sources, tables)

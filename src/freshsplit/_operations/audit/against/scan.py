"""One pass over a corpus. It keeps a batch at a time, and the numbers of the rows that are hits."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from freshsplit._inputs.corpus.parts import Part
from freshsplit._inputs.corpus.plain_text import count_lines
from freshsplit._inputs.corpus.records import File, Lines, Members, Unread, cells_in, column_of
from freshsplit._inputs.pictures import locate
from freshsplit._model import progress
from freshsplit._model.reading import Reading
from freshsplit._model.settings import PICTURE, TEXT
from freshsplit._model.words import counted
from freshsplit._operations.audit.against.held_out import HeldOut, Holder
from freshsplit._operations.audit.against.matchers import PictureSearch, TextSearch
from freshsplit._operations.audit.subject import SEALED
from freshsplit._rules.copies.contained import BATCH
from freshsplit._rules.copies.match import REDRAWN, Likeness, Match
from freshsplit._rules.copies.sought import SEED
from freshsplit._rules.near.kinds import is_picture, starts_like_picture
from freshsplit.errors import InputError

_PICTURES, _PICTURE_BYTES, _LONGEST_PATH = 64, 2**26, 1000
_FEW_ROWS, _WORD, _WORDS = (
    3,
    re.compile(r"[^\W\d_]"),
    re.compile(r"\w\W*\s\W*[^\W\d_]|[\u0e00-\u9fff]"),
)


class Hit(NamedTuple):
    row: int
    """Among the held-out ones."""
    column: str
    text: str
    likeness: Likeness
    file: str
    """In the corpus, as are the rest."""
    line: int
    its_column: str
    its_text: str


class _Row(NamedTuple):
    part: int
    file: File
    number: int
    value: Any


@dataclass
class _Batch:
    cells: list[Any] = field(default_factory=list)
    rows: list[_Row] = field(default_factory=list)
    """For each cell."""
    size: int = 0


class Scan:
    def __init__(
        self,
        held: HeldOut,
        searches: tuple[TextSearch | None, PictureSearch | None],
        parts: Sequence[Part],
        reading: Reading,
    ) -> None:
        self._texts, self._pictures = searches
        self._known_texts, self._known_pictures = [*held.texts.values()], [*held.pictures.items()]
        self._parts, self._reading = parts, reading
        self.files = self.rows = self.unread = 0
        self._subject = held.subject
        self._words = _WORDS if self._texts and self._texts.sizes.max() >= SEED else _WORD
        self.met: set[str] = set()
        """Of text and picture, those that the corpus has, apart from a header."""
        self.first_unread = ""
        self.dropped: dict[int, dict[Members, array[int]]] = defaultdict(dict)
        """By part. A row may be in it more than once."""

    def hits(self) -> Iterator[Hit]:
        texts, pictures, cells = _Batch(), _Batch(), list[Any]()
        progress.report("Searching the corpus", 0)
        total, done = sum(part.size for part in self._parts) or 1, 0
        for number, part in enumerate(self._parts):
            for row in self._rows(number, part):
                cells.clear()
                cells_in(row.value, cells)
                for cell in cells:
                    if type(cell) is str and not self._pictures:  # nearly all
                        texts.cells.append(cell)
                        texts.rows.append(row)
                        texts.size += len(cell)
                    else:
                        self._sort(cell, row, texts, pictures)
                is_full = len(pictures.cells) >= _PICTURES or pictures.size >= _PICTURE_BYTES
                if is_full or texts.size >= BATCH:
                    yield from self._search(texts, pictures)
                    share = min((done + part.bytes_read()) / total, 1)
                    progress.report(f"Searched {counted(self.rows)}, up to {part.inside}", share)
                    texts, pictures = _Batch(), _Batch()
            done += part.size
        yield from self._search(texts, pictures)

    def _rows(self, number: int, part: Part) -> Iterator[_Row]:
        try:
            for file, records in part.read(self._reading, bool(self._pictures)):
                self.files, before, is_mute = self.files + 1, self.rows, bool(self._texts)
                for line, value in records:
                    self.rows += line > 0
                    is_mute = is_mute and not (line and self._has_words(value))
                    yield _Row(number, file, line, value)
                if is_mute and self.rows - before >= _FEW_ROWS and not self._pictures:
                    self._note_unread(f"{file.name}, which has no words")
        except OSError as error:
            raise InputError(f"{part.name} cannot be read: {error.strerror}.") from error

    def _has_words(self, value: Any) -> bool:
        """Token ids beside a code are no text."""
        cells_in(value, cells := list[Any]())
        texts = (_as_text(cell.text if isinstance(cell, Lines) else cell) for cell in cells)
        if has_words := any(map(self._words.search, texts)):
            self.met.add(TEXT)
        return has_words

    def _sort(self, cell: Any, row: _Row, texts: _Batch, pictures: _Batch) -> None:
        if isinstance(cell, Unread):
            self._note_unread(f"{row.file.name}, {cell.what}")
            return
        if isinstance(cell, Lines):
            cell = cell.text
            self.rows += count_lines(cell, row.value.own) - (cell[: row.value.own][-1:] in "\r\n")
        elif isinstance(cell, bytes) and cell is not row.value and not starts_like_picture(cell):
            cell = _as_text(cell)
        elif isinstance(cell, str) and len(cell) < _LONGEST_PATH and is_picture(cell):
            # Beside a picture's bytes, its path is only its name.
            cells_in(row.value, others := list[Any]())
            if not any(isinstance(each, bytes) for each in others):
                cell = locate(cell, self._parts[row.part].folder)
        batch, search = (
            (texts, self._texts) if isinstance(cell, str) else (pictures, self._pictures)
        )
        if search:
            batch.cells.append(cell)
            batch.rows.append(row)
            batch.size += 0 if isinstance(cell, Path) else len(cell)

    def _search(self, texts: _Batch, pictures: _Batch) -> Iterator[Hit]:
        if self._texts and texts.cells:
            for found in self._texts.find(texts.cells):
                yield from self._in_text(found, texts.cells[found.within], texts.rows[found.within])
        if self._pictures and pictures.cells:
            alike, unread = self._pictures.find(pictures.cells)
            self.met |= {PICTURE} if len(unread) < len(pictures.cells) else set()
            for at in unread:
                self._note_unread(_name(pictures.cells[at], pictures.rows[at]))
            for found in alike:
                yield from self._in_picture(
                    found, pictures.cells[found.within], pictures.rows[found.within]
                )

    def _in_picture(self, found: Match, cell: Path | bytes, row: _Row) -> Iterator[Hit]:
        file, holders = self._known_pictures[found.sought]
        names = "(a picture)" if isinstance(file, bytes) else str(file), _name(cell, row)
        yield from self._hits(found, holders, row, [row.number], "", names)

    def _in_text(self, found: Match, cell: str, row: _Row) -> Iterator[Hit]:
        lines = range(row.number, row.number + 1)
        if isinstance(row.value, Lines):
            if found.start >= row.value.own:
                return
            first, last = (row.number + count_lines(cell, at) for at in (found.start, found.stop))
            lines = range(first, last + 1)
        assert self._texts
        holders = self._known_texts[found.sought]
        texts = self._texts.own_text(found.sought), cell[found.start : found.stop]
        yield from self._hits(found, holders, row, lines, column_of(row.value, cell), texts)

    def _hits(
        self,
        found: Match,
        holders: Sequence[Holder],
        row: _Row,
        lines: Sequence[int],
        column: str,
        texts: tuple[str, str],
    ) -> Iterator[Hit]:
        self.dropped[row.part].setdefault(row.file.members, array("q")).extend(lines)
        for holder in holders:
            likeness = found.likeness
            if not holder.is_main:
                why = f"{likeness.why}, though it does not tell the row by itself"
                likeness = likeness._replace(is_certain=False, why=why)
            own, its = texts
            if not self._subject.may_show(holder.row, holder.column):
                own, its = SEALED, its if likeness.kind == REDRAWN else SEALED
            yield Hit(
                holder.row, holder.column, own, likeness, row.file.name, lines[0], column, its
            )

    def _note_unread(self, what: str) -> None:
        self.unread, self.first_unread = self.unread + 1, self.first_unread or what


def _as_text(cell: object) -> str:
    """Parquet may hold text as bytes."""
    if isinstance(cell, bytes) and b"\0" not in cell:
        return cell.decode(errors="ignore")
    return cell if isinstance(cell, str) else ""


def _name(picture: Path | bytes, row: _Row) -> str:
    if isinstance(picture, Path):
        return str(picture)
    return (
        row.file.name
        if picture is row.value
        else f"the picture in row {row.number:,} of {row.file.name}"
    )

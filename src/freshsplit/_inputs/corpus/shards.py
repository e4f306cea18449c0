"""Read or copy one file of a corpus, whatever it is packed in."""

import codecs
import io
import json
import shutil
import tempfile
from collections.abc import Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import Any

from freshsplit._inputs import formats
from freshsplit._inputs.corpus import (
    archives,
    arrow_tables,
    delimited,
    json_lines,
    json_values,
    plain_text,
    sheets,
)
from freshsplit._inputs.corpus.records import File, Format, Members, Opened, Record, Unread
from freshsplit._inputs.folders import is_clutter
from freshsplit._inputs.unpacking import DAMAGE, OPENERS, damaged
from freshsplit._model.reading import Reading
from freshsplit._rules.near.kinds import is_media, is_picture

_PICTURE, _TEXT, _JSON, _OTHER = "picture", "text", "json", "other"
_FORMATS: dict[str, Format] = {
    "csv": delimited,
    "tsv": delimited,
    "jsonl": json_lines,
    _JSON: json_values,
    "parquet": arrow_tables,
    formats.ARROW: arrow_tables,
    "xlsx": sheets,
    _TEXT: plain_text,
}
_BUFFER, _LARGEST_DOCUMENT, _DEEPEST = 2**16, 100_000, 2

Dropped = Mapping[Members, Container[int]]


def read(
    file: File, reading: Reading, with_pictures: bool
) -> Iterator[tuple[File, Iterator[Record]]]:
    """The file, or each in an archive, with its rows. Those must be read before the next."""
    with _naming(file):
        if _is_archive(file):
            with archives.entries(file) as inner:
                for _, member in inner:
                    if member and not any(map(is_clutter, PurePath(member.members[-1]).parts)):
                        yield from read(member, reading, with_pictures)
        else:
            yield file, _records(file, reading, with_pictures)


def _records(file: File, reading: Reading, with_pictures: bool) -> Iterator[Record]:
    with _naming(file), _opened(file, reading) as opened:
        if opened.format in _FORMATS:
            yield from _FORMATS[opened.format].read(opened)
        elif opened.format == _PICTURE:
            yield 1, opened.stream.read() if with_pictures else None
        else:
            yield 1, Unread(formats.foreign(PurePath(file.name)) or "a binary file")


def copy(file: File, reading: Reading, dropped: Dropped, out: Path) -> bool:
    """False, with nothing written, if the file as a whole is a hit."""
    with _naming(file), ExitStack() as stack:
        if not any(members[: len(file.members)] == file.members for members in dropped):
            shutil.copyfileobj(
                stack.enter_context(file.open()), stack.enter_context(out.open("wb"))
            )
        elif _is_archive(file):
            _copy_archive(file, reading, dropped, out)
        elif _is_whole(opened := stack.enter_context(_opened(file, reading))):
            return False
        else:
            opener = OPENERS.get(PurePath(file.name).suffix.lower(), open)
            written = stack.enter_context(opener(out, "wb"))
            _FORMATS[opened.format].copy(opened, written, dropped[file.members])
    return True


def _is_whole(opened: Opened) -> bool:
    return opened.format not in _FORMATS or (opened.format == _TEXT and opened.is_document)


def _copy_archive(file: File, reading: Reading, dropped: Dropped, out: Path) -> None:
    """A file that goes takes along those of its name, which in WebDataset are one sample."""
    depth = len(file.members)
    hit = {each[depth] for each in dropped if each[:depth] == file.members}
    with ExitStack() as stack:
        inner = stack.enter_context(archives.entries(file))
        scratch, members = Path(stack.enter_context(tempfile.TemporaryDirectory())), [*inner]
        cleaned, gone = {}, set()
        for number, (_, member) in enumerate(members):
            if member and member.members[-1] in hit:
                if copy(member, reading, dropped, path := scratch / str(number)):
                    cleaned[number] = path
                else:
                    gone.add(_sample(member.members[-1]))
        add = stack.enter_context(archives.writing_like(file, out))
        for number, (entry, member) in enumerate(members):
            if not member:
                add(entry, None, 0)
            elif _sample(member.members[-1]) not in gone or (
                number in cleaned or _has_rows(member, hit)
            ):
                own = cleaned.get(number)
                with own.open("rb") if own else member.open() as stream:
                    add(entry, stream, own.stat().st_size if own else member.size)


def _has_rows(member: File, hit: Container[str]) -> bool:
    """A table is no part of a sample, though a JSON file may be."""
    path = Path(member.members[-1])
    return (
        formats.is_table(path) and path.suffix.lower() != ".json" and member.members[-1] not in hit
    )


def _sample(name: str) -> str:
    return str(PurePath(name).with_suffix(""))


def _is_archive(file: File) -> bool:
    return formats.is_archive(PurePath(file.name)) and len(file.members) < _DEEPEST


@contextmanager
def _opened(file: File, reading: Reading) -> Iterator[Opened]:
    path = PurePath(file.name)
    with ExitStack() as stack:
        raw: Any = stack.enter_context(file.open())
        if opener := OPENERS.get(path.suffix.lower()):
            raw, path = stack.enter_context(opener(raw, "rb")), path.with_suffix("")
        stream = io.BufferedReader(raw, _BUFFER)
        is_document = file.is_inner and file.size <= _LARGEST_DOCUMENT
        yield Opened(file.name, stream, reading, _format(path, stream.peek()), is_document)


def _format(path: PurePath, head: bytes) -> str:
    if is_picture(path.name):
        return _PICTURE
    if formats.is_table(Path(path)) and not formats.is_packed(path):
        found = formats.by_name(path)
        return _json_layout(path, head) if found == "jsonl" else found
    found = formats.by_content(head)
    if found in ("parquet", formats.ARROW):
        return found
    is_wide = json.detect_encoding(head[:4]) in ("utf-16", "utf-32")
    if is_media(path.name) or head.startswith(b"%PDF") or (b"\0" in head and not is_wide):
        return _OTHER
    return _json_layout(path, head) if found == "jsonl" and not path.suffix else _TEXT


def _json_layout(path: PurePath, head: bytes) -> str:
    """An array is the rows, unless another follows on the next line, as chats may be listed."""
    first, _, rest = head.removeprefix(codecs.BOM_UTF8).strip().partition(b"\n")
    if first.startswith(b"[") and len(first) < _BUFFER / 2:
        return "jsonl" if first.rstrip().endswith(b"]") and rest else _JSON
    return "jsonl" if path.suffix.lower() in (".jsonl", ".ndjson") else _JSON


@contextmanager
def _naming(file: File) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise damaged(file.name) from error

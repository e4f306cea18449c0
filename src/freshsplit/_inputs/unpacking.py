"""A source as the plain file that an engine reads: not compressed, and if text, in UTF-8."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import mmap
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import pyarrow as pa

from freshsplit._inputs import formats
from freshsplit._inputs.folders import is_clutter
from freshsplit._inputs.sources import Source, refuse_foreign
from freshsplit._model.limits import LARGEST_DOCUMENT, LONGEST_CELL
from freshsplit._model.words import counted
from freshsplit.errors import InputError

OPENERS: dict[str, Callable[[Any, Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file, mode: (pa.input_stream if mode == "rb" else pa.output_stream)(
        file, "zstd"
    ),
}
"""Each takes a path or an open file, and `rb` or `wb`."""
DAMAGE = (
    *(EOFError, RuntimeError, gzip.BadGzipFile, zlib.error),
    *(lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile),
)


def unpacked(source: Source, scratch: Path) -> tuple[Source, Path]:
    """The source comes back too, since only the inside of an archive tells its format."""
    content, plain = source.content, scratch / "unpacked"
    if isinstance(content, bytes):
        plain.write_bytes(content)
        return source, plain
    packing = content.suffix.lower()
    if packing not in formats.PACKINGS or content.is_dir():
        return source, content
    try:
        if packing == ".zip":
            with zipfile.ZipFile(content) as archive:
                name = _only_member(
                    source, (f.filename for f in archive.filelist if not f.is_dir())
                )
                _copy(archive.open(name), plain)
        elif formats.is_archive(content):
            with tarfile.open(content) as tar:
                name = _only_member(source, (each.name for each in tar if each.isfile()))
                _copy(tar.extractfile(name), plain)
        else:
            _copy(OPENERS[packing](content, "rb"), plain)
            return source, plain
    except DAMAGE as error:
        raise damaged(source.name) from error
    refuse_foreign(PurePath(name))
    return replace(source, format=formats.by_name(PurePath(name))), plain


def in_utf8(source: Source, path: Path, scratch: Path) -> Path:
    """Without --encoding, text is in UTF-8, or in what its byte-order mark says."""
    with path.open("rb") as file:
        encoding = source.reading.encoding or json.detect_encoding(file.read(4))
        if codecs.lookup(encoding).name == "utf-8":
            return path
        file.seek(0)
        recoded = scratch / "recoded"
        try:
            with (
                io.TextIOWrapper(file, encoding, newline="") as text,
                recoded.open("w", encoding="utf-8", newline="") as out,
            ):
                shutil.copyfileobj(text, out)
        except UnicodeError as error:
            raise wrong_encoding(source) from error
    return recoded


def refuse_long_lines(source: Source, path: Path) -> None:
    """It jumps from line end to line end, a limit's length at a time, and so reads little."""
    if path.stat().st_size <= LONGEST_CELL:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        start, mark = 0, b"\n" if text.find(b"\n", 0, LONGEST_CELL) >= 0 else b"\r"
        while start + LONGEST_CELL < len(text):
            if not (start := text.rfind(mark, start, start + LONGEST_CELL + 1) + 1):
                raise too_long(source)


def damaged(name: str) -> InputError:
    return InputError(
        f"{name} cannot be unpacked: it is cut off, damaged or locked.",
        "Check that it arrived whole, and that its ending tells how it was packed.",
    )


def too_long(source: Source) -> InputError:
    whole = f" One object of over {LARGEST_DOCUMENT // 2**20} MiB has to become JSON Lines."
    return InputError(
        f"A row of {source.name} is longer than {LONGEST_CELL // 2**20} MiB.",
        "Keep large values in files of their own, and give their paths."
        + whole * (source.format == "jsonl"),
    )


def wrong_encoding(source: Source) -> InputError:
    return InputError(
        f"{source.name} is not {source.reading.encoding or 'UTF-8'} text.",
        "Name its encoding with --encoding; Excel on Windows often saves in cp1252. "
        "If it is compressed or a workbook, its name must end in .gz, .xlsx or the like.",
    )


def _copy(packed: Any, plain: Path) -> None:
    with packed, plain.open("wb") as out:
        shutil.copyfileobj(packed, out)


def _only_member(source: Source, files: Iterable[str]) -> str:
    names = [name for name in files if not any(map(is_clutter, PurePath(name).parts))]
    if len(names) != 1:
        raise InputError(
            f"{source.name} holds {counted(len(names), 'file')}, not one.",
            "Unpack it, and name the files or their folder.",
        )
    return names[0]

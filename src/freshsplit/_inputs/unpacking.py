"""A source as the plain file that an engine reads: not compressed, and if text, in UTF-8."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import pyarrow as pa

from freshsplit._inputs import formats
from freshsplit._inputs.folders import is_clutter
from freshsplit._inputs.sources import Source
from freshsplit._model.words import counted
from freshsplit.errors import InputError

_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
}


def unpacked(source: Source, scratch: Path) -> tuple[Source, Path]:
    """The source comes back too, since only the inside of a zip file tells its format."""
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
                name = _only_member(source, archive)
                source = replace(source, format=formats.by_name(PurePath(name)))
                _copy(archive.open(name), plain)
        else:
            _copy(_OPENERS[packing](content), plain)
    except (EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{source.name} cannot be unpacked: {error}", "Check that it arrived whole."
        ) from error
    return source, plain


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


def wrong_encoding(source: Source) -> InputError:
    return InputError(
        f"{source.name} is not {source.reading.encoding or 'UTF-8'} text.",
        "Name its encoding with --encoding; Excel on Windows often saves in cp1252. "
        "If it is compressed or a workbook, its name must end in .gz, .xlsx or the like.",
    )


def _copy(packed: Any, plain: Path) -> None:
    with packed, plain.open("wb") as out:
        shutil.copyfileobj(packed, out)


def _only_member(source: Source, archive: zipfile.ZipFile) -> str:
    files = (each.filename for each in archive.infolist() if not each.is_dir())
    names = [name for name in files if not any(map(is_clutter, name.split("/")))]
    if len(names) != 1:
        raise InputError(
            f"{source.name} holds {counted(len(names), 'file')}, not one.",
            "Unpack it, and name the files or their folder.",
        )
    return names[0]

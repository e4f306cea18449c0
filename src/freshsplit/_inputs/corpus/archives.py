"""The files in a zip or tar archive, and a new archive of the same kind."""

import io
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy as copy_of
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

from freshsplit._inputs.corpus.records import File
from freshsplit._inputs.unpacking import OPENERS


@contextmanager
def entries(file: File) -> Iterator[Iterator[tuple[Any, File | None]]]:
    """Each, and the file that it is, if any."""

    def member(name: str, size: int, open: Callable[[], Any]) -> File:
        return File(f"{file.name}/{name}", open, size, True, (*file.members, name))

    if _is_zip(file):
        with file.open() as stream, zipfile.ZipFile(stream) as zipped:
            yield (
                (
                    e,
                    None
                    if e.is_dir()
                    else member(e.filename, e.file_size, partial(zipped.open, e)),
                )
                for e in zipped.infolist()
            )
    else:
        with file.open() as stream, tarfile.open(fileobj=stream) as tar:
            yield (
                (e, member(e.name, e.size, partial(tar.extractfile, e)) if e.isfile() else None)
                for e in tar
            )


@contextmanager
def writing_like(file: File, out: Path) -> Iterator[Callable[[Any, Any, int], None]]:
    """Yields what adds an entry, with its content and size."""

    def to_zip(entry: zipfile.ZipInfo, stream: IO[bytes] | None, size: int) -> None:
        with zipped.open(copy_of(entry), "w", force_zip64=size >= 2**31) as written:
            shutil.copyfileobj(stream or io.BytesIO(), written)

    def to_tar(entry: tarfile.TarInfo, stream: IO[bytes] | None, size: int) -> None:
        (entry := copy_of(entry)).size = size
        entry.pax_headers = {key: each for key, each in entry.pax_headers.items() if key != "size"}
        tar.addfile(entry, stream)

    if _is_zip(file):
        with zipfile.ZipFile(out, "w") as zipped:
            yield to_zip
    else:
        suffix = PurePath(file.name).suffix.lower().replace(".tgz", ".gz")
        with (
            OPENERS.get(suffix, open)(out, "wb") as packed,
            tarfile.open(None, "w|", packed) as tar,
        ):
            yield to_tar


def _is_zip(file: File) -> bool:
    return file.name.lower().endswith(".zip")

"""Files and frames, as the files that go to a server."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._inputs.sources import Hints, Source, one_source, refuse_idle_flags, resolve_sources
from freshsplit._inputs.unpacking import unpacked
from freshsplit._inputs.workbooks import sheet_as_csv
from freshsplit._model.reading import Reading
from freshsplit._model.scoring import PREDICTION
from freshsplit.errors import UsageError


@contextmanager
def predictions(
    given: object, reading: Reading, ids: Sequence[str]
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """A file that is neither packed nor a workbook, and the arguments for reading it."""
    (source,) = refuse_idle_flags([one_source(given, reading, Hints((*ids, PREDICTION)))])
    with tempfile.TemporaryDirectory(prefix="freshsplit-") as folder:
        scratch = Path(folder)
        source, path = unpacked(replace(source, content=_as_file(source, scratch)), scratch)
        if source.format == "xlsx":
            sheet_as_csv(source, path, path := scratch / "sheet")
            source, reading = replace(source, format="csv"), Reading(None, ",", reading.columns)
        if path.parent == scratch:
            path = path.rename(scratch / f"{source.stem or 'predictions'}.{source.format}")
        yield path, replace(reading, sheet=None).flags()


@contextmanager
def detections(
    given: object, reading: Reading, ids: Sequence[str]
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """A list or a folder goes as one file of COCO's results."""
    from pydantic_core import to_json

    from freshsplit._inputs.annotated.results import entries_in

    if (entries := entries_in(given, "the predictions")) is None:
        with predictions(given, reading, ids) as sent:
            yield sent
        return
    with tempfile.TemporaryDirectory(prefix="freshsplit-") as folder:
        (path := Path(folder, "predictions.json")).write_bytes(to_json(entries))
        yield path, {}


@contextmanager
def batch(data: object) -> Iterator[list[Path]]:
    sources = resolve_sources(data, Reading(), Hints())
    with tempfile.TemporaryDirectory(prefix="freshsplit-") as scratch:
        yield [_as_file(source, Path(tempfile.mkdtemp(dir=scratch))) for source in sources]


def _as_file(source: Source, scratch: Path) -> Path:
    content, path = source.content, scratch / f"{source.stem or 'batch'}.{source.format}"
    if isinstance(content, Path) and content.is_file() and not source.partition:
        return content
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif isinstance(content, pa.Table) and source.format == "parquet":
        pq.write_table(content, path)
    else:
        raise UsageError(
            f"{source.name} cannot be sent to a server.",
            "Give files, or a pandas, Polars or Arrow frame.",
        )
    return path

"""Parquet and Arrow files, and frames, a few rows at a time."""

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._inputs.corpus.records import Opened, Record
from freshsplit.errors import InputError

_ROWS, _BUFFER, _ROW_GROUP = 256, 2**20, 2**26
_CODECS = {"UNCOMPRESSED": "none", "LZ4_RAW": "lz4"}


def read(file: Opened) -> Iterator[Record]:
    with _naming(file):
        yield from records(_open(file)[1])


def records(batches: Iterable[pa.RecordBatch]) -> Iterator[Record]:
    start = 1
    for batch in batches:
        worded = [at for at, field in enumerate(batch.schema) if _has_words(field.type)]
        for low in range(0, len(batch), _ROWS):
            some = batch.slice(low, _ROWS)
            rows = some.select(worded).to_pylist() if worded else [{}] * len(some)
            yield from enumerate(rows, start + low)
        start += len(batch)


def copy(file: Opened, out: IO[bytes], dropped: Container[int]) -> None:
    with _naming(file):
        write, batches = _open(file)
        with write(out) as writer:
            write_without(writer, batches, dropped)


def write_without(writer: Any, batches: Iterable[pa.RecordBatch], dropped: Container[int]) -> None:
    start, size, waiting = 1, 0, []
    for batch in batches:
        kept = pa.array([start + at not in dropped for at in range(len(batch))], pa.bool_())
        waiting.append(batch.filter(kept))
        start, size = start + len(batch), size + waiting[-1].nbytes
        if size >= _ROW_GROUP:
            writer.write_table(pa.Table.from_batches(waiting))
            size, waiting = 0, []
    if waiting:
        writer.write_table(pa.Table.from_batches(waiting))


def _open(file: Opened) -> tuple[Any, Iterable[pa.RecordBatch]]:
    """What makes a writer of such a file, and its rows."""
    if file.format == "parquet":
        found = pq.ParquetFile(file.stream, buffer_size=_BUFFER, pre_buffer=False)
        groups = range(found.num_row_groups)
        codec = found.metadata.row_group(0).column(0).compression if groups else "snappy"
        return (
            lambda out: pq.ParquetWriter(
                out, found.schema_arrow, compression=_CODECS.get(codec, codec)
            ),
            (b for at in groups for b in found.iter_batches(_ROWS, [at], use_threads=False)),
        )
    if file.stream.peek(6).startswith(b"ARROW1"):
        whole = pa.ipc.open_file(file.stream)
        batches = map(whole.get_batch, range(whole.num_record_batches))
        return lambda out: pa.ipc.new_file(out, whole.schema), batches
    stream = pa.ipc.open_stream(file.stream)
    return lambda out: pa.ipc.new_stream(out, stream.schema), stream


def _has_words(kind: pa.DataType) -> bool:
    """Token ids and embeddings are not turned into Python's numbers, only to be passed over."""
    return "string" in str(kind) or "binary" in str(kind) or "json" in str(kind)


@contextmanager
def _naming(file: Opened) -> Iterator[None]:
    try:
        yield
    except pa.ArrowException as error:
        raise InputError(
            f"{file.name} is not a whole Parquet or Arrow file.", "Check that it arrived whole."
        ) from error

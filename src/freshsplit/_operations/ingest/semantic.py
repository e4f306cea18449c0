"""Match rows that hold one another's text, reword it, or show the same picture redrawn."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from freshsplit._inputs.columns import Layout
from freshsplit._inputs.encoders import open_encoder, usual_encoder
from freshsplit._inputs.pictures import sketch_pictures
from freshsplit._inputs.sources import Source
from freshsplit._model import progress
from freshsplit._model.extras import require
from freshsplit._model.plan import Flags, Ints
from freshsplit._model.settings import PICTURE, TEXT, Settings
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._operations.ingest import near
from freshsplit._rules.copies.contained import Contained
from freshsplit._rules.copies.sought import SEED, Sought
from freshsplit._rules.near.matches import Matches
from freshsplit._store.signatures import Signatures
from freshsplit._values.cells import Cells

_Pair = tuple[int, int]
_MOST_OF_IT = 0.75


class Rows(NamedTuple):
    cells: Cells
    layout: Layout
    sources: Sequence[Source]
    is_blank: Flags
    is_new: Flags
    """Two that are not need no comparing."""
    names: pa.Array
    """What is kept of a picture goes by these."""


def find_matches(
    rows: Rows, settings: Settings, signatures: Signatures
) -> tuple[list[Matches], Settings]:
    """The first batch settles the model."""
    require("semantic", "--duplicates semantic")
    pictures = settings.near_columns(PICTURE)
    matches = [_redrawn(rows, name, signatures) for name in pictures if rows.is_new.any()]
    if not (
        columns := [rows.cells.texts(rows.layout.index(n)) for n in settings.near_columns(TEXT)]
    ):
        return matches, settings
    item, different = near.coded(near.joined(columns, "\n"))
    item, texts = np.where(rows.is_blank, -1, item), different.to_pylist()
    encoder = settings.encoder or usual_encoder(sorted(texts))
    settings = replace(
        settings, encoder=str(Path(encoder).absolute()) if Path(encoder).is_dir() else encoder
    )
    if (is_new := np.isin(np.arange(len(texts)), item[rows.is_new])).any():
        sought = Sought(texts)
        pairs = [*_contained(sought, is_new), *_reworded(sought, is_new, settings, signatures)]
        matches.append(_as_matches(item, pairs))
    return matches, settings


def _contained(sought: Sought, is_new: Flags) -> Iterator[_Pair]:
    """A stock phrase would tie all the texts that have it, so a likely copy must be most of one."""
    texts, sizes = sought.words.texts, sought.sizes
    for known, searched in ((sought, is_new), (sought.only(is_new), ~is_new)):
        if not (which := np.flatnonzero(searched).tolist()):
            continue
        for match in Contained(known).find_in([texts[at] for at in which]):
            other = which[match.within]
            if match.likeness.is_certain or match.stop - match.start >= _MOST_OF_IT * sizes[other]:
                yield match.sought, other


def _reworded(
    sought: Sought, is_new: Flags, settings: Settings, signatures: Signatures
) -> Iterator[_Pair]:
    from freshsplit._rules.copies.meaning import Meaning

    embed = open_encoder(settings.encoder, is_exact=True, step="Reading the texts")
    meaning = Meaning(embed, float(settings.similarity or 0))
    which = np.flatnonzero(sought.sizes >= SEED)
    if not len(new := np.flatnonzero(is_new[which])):
        return
    texts = [*map(sought.own_text, which.tolist())]

    def make(lacking: Ints) -> pa.Array:
        found = meaning.vectors([texts[at] for at in lacking])
        return pa.FixedSizeListArray.from_arrays(found.ravel(), found.shape[1])

    keys = pa.array([hashlib.sha256(text.encode()).digest()[:16] for text in texts])
    found = signatures.recall(("vectors", meaning.probe.tobytes()), keys, make)
    vectors = found.flatten().to_numpy().reshape(len(texts), -1)
    given = [texts[at] for at in new], vectors[new]
    for one, other, _ in meaning.pairs((texts, vectors), given, selves=new):
        yield which[one], which[new[other]]


def _redrawn(rows: Rows, column: str, signatures: Signatures) -> Matches:
    from freshsplit._rules.copies.redrawn import Redrawn
    from freshsplit._rules.copies.sketches import Sketch

    files = near.files_in(rows.cells, rows.layout.index(column), rows.sources)

    def make(lacking: Ints) -> pa.Array:
        progress.report("Reading the pictures", 0.15)
        found = sketch_pictures([files[at] for at in lacking])
        if lost := sum(bool(files[at]) and not it for at, it in zip(lacking, found, strict=True)):
            warn(
                f"{counted(lost, 'picture')} cannot be read, so a cropped, mirrored or turned copy "
                f"would not show. {near.WHERE_PATHS_START}"
            )
        return pa.array([each and each.to_bytes() for each in found], pa.large_binary())

    method = "sketches", 1, column
    item, different = near.coded(signatures.recall(method, rows.names, make))
    sketches = [Sketch.from_bytes(each.as_py()) for each in different]
    if not (new := np.unique(item[rows.is_new & (item >= 0)]).tolist()):
        return Matches(item)
    progress.report("Comparing the pictures", 0.25)
    search = Redrawn(sketches)
    with ThreadPoolExecutor() as pool:
        found = pool.map(lambda at: search.find(sketches[at], but=at), new)
        return _as_matches(item, ((a, b) for a, its in zip(new, found, strict=True) for b in its))


def _as_matches(item: Ints, pairs: Iterable[_Pair]) -> Matches:
    """Only the items that some row has can pair."""
    found = np.array([*pairs], np.int64).reshape(-1, 2)
    return Matches(item, found[np.isin(found, item).all(axis=1)].T)

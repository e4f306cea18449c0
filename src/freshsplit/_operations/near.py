"""Find the near duplicates among some rows, and tie those of a new batch into units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from freshsplit._engines.protocol import Cells, Engine
from freshsplit._inputs.columns import Layout
from freshsplit._inputs.pictures import hash_pictures, locate
from freshsplit._inputs.sources import Source
from freshsplit._model.plan import Ints
from freshsplit._model.settings import EMBEDDING, PICTURE, TEXT, Settings
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted
from freshsplit._rules.near.kinds import USUAL_SIMILARITY, kind_of
from freshsplit._rules.near.matches import Matches
from freshsplit._rules.near.sets import giant, join_sets
from freshsplit._rules.near.vectors import similar_hashes, similar_vectors
from freshsplit.errors import InputError

_SAMPLE = 500
WHERE_PATHS_START = "A path starts at the file that lists it, or else at the working folder."


def tie_near(
    engine: Engine, layout: Layout, settings: Settings, sources: Sequence[Source]
) -> Settings:
    """The first batch settles which columns are compared."""
    cells = engine.cells_to_tie([layout.index(name) for name in settings.near] or layout.content)
    if not settings.near:
        kinds = near_columns(cells, layout, layout.content, True, len(layout.content) == 1)
        settings = replace(settings, near=kinds)
    if not settings.near:
        raise InputError(
            "Near duplicates are looked for in text, paths of pictures and embeddings, and the "
            "content has none of those.",
            "Name such a column with --content, or use --duplicates exact.",
        )
    hashes, unread = picture_hashes(cells, layout, settings.near, sources, cells.mark("pictures"))
    if unread:
        raise InputError(unread_warning(unread), WHERE_PATHS_START)
    matches = find_matches(cells, layout, settings, hashes)
    level = cells.mark("level").to_numpy().astype(np.int64)
    keys, bridges = join_sets(matches, cells.mark("key").fill_null(-1).to_numpy(), level)
    cells.tie(keys, bridges, hashes)
    alone = -1 - np.arange(len(keys))
    keys = np.where(keys < 0, alone, keys)
    if (largest := giant(keys)) > giant(np.where(level < 0, alone, keys)):
        warn(giant_warning(largest, len(keys)))
    return settings


def unread_warning(unread: Mapping[int, Path]) -> str:
    example = quoted(str(min(unread.values())))
    return f"{counted(len(unread), 'picture')} cannot be read, such as {example}."


def giant_warning(rows: int, total: int) -> str:
    return (
        f"Chains of near matches tie {rows:,} of {counted(total)} into one unit, though its ends "
        "may be unlike. A higher --similarity parts them; so may dropping text that all rows share."
    )


def near_columns(
    cells: Cells, layout: Layout, content: Sequence[int], is_asked: bool, is_alone: bool
) -> dict[str, str]:
    """Where near duplicates were asked for, short words and names will do as text too."""
    kinds, wordy = {}, {}
    for column in content:
        texts, name = cells.texts(column).drop_null(), layout.names[column]
        sample = texts[:: len(texts) // _SAMPLE + 1].to_pylist()
        if kind := kind_of(sample, len(texts), len(texts.unique()), is_alone):
            kinds[name] = kind
        elif is_asked and sum(cell[0].isalpha() for cell in sample) > len(sample) / 2:
            wordy[name] = TEXT
    return kinds or wordy


def picture_hashes(
    cells: Cells,
    layout: Layout,
    kinds: Mapping[str, str],
    sources: Sequence[Source],
    stored: pa.Array | None,
) -> tuple[pa.Array | None, dict[int, Path]]:
    """Each row's hash for each column of pictures, and by row, the files that cannot be read.

    Stored hashes are not made anew.
    """
    columns = [cells.texts(layout.index(name)) for name in kinds if kinds[name] == PICTURE]
    if not columns:
        return None, {}
    hashes = stored.to_pylist() if stored else [None] * len(columns[0])
    parts, names = cells.mark("part").to_pylist(), [each.to_pylist() for each in columns]
    wanted = {
        row: [
            each[row] and locate(each[row], sources[parts[row]] if sources else None)
            for each in names
        ]
        for row, known in enumerate(hashes)
        if known is None
    }
    paths = list(dict.fromkeys(path for each in wanted.values() for path in each if path))
    found = dict(zip(paths, hash_pictures(paths), strict=True))
    for row, each in wanted.items():
        hashes[row] = [found.get(path) for path in each]
    unread = {row: at for row, each in wanted.items() for at in each if at and found[at] is None}
    return pa.array(hashes, pa.list_(pa.uint64())), unread


def find_matches(
    cells: Cells, layout: Layout, settings: Settings, hashes: pa.Array | None
) -> list[Matches]:
    """Rows match by all their texts together, or by any one picture or embedding."""

    def columns(kind: str) -> list[str]:
        return [name for name in settings.near if settings.near[name] == kind]

    least = {kind: float(settings.similarity or usual) for kind, usual in USUAL_SIMILARITY.items()}
    matches = []
    if texts := [cells.folded(layout.index(name)) for name in columns(TEXT)]:
        matches.append(_by_text(texts, least[TEXT]))
    for number in range(len(columns(PICTURE)) if hashes else 0):
        item, values = coded(pc.list_element(hashes, number))
        matches.append(Matches(item, similar_hashes(values.to_numpy(), least[PICTURE])))
    for name in columns(EMBEDDING):
        item, vectors = embeddings(cells, layout.index(name), name)
        matches.append(Matches(item, similar_vectors(vectors, least[EMBEDDING])))
    return matches


def coded(values: pa.Array) -> tuple[Ints, pa.Array]:
    """Each row's place among the different values, or -1; and those values."""
    found = values.dictionary_encode()
    return found.indices.fill_null(-1).to_numpy().astype(np.int64), found.dictionary


def embeddings(cells: Cells, column: int, name: str) -> tuple[Ints, NDArray[np.float32]]:
    """Each row's item, and the items' vectors at length 1. One of zeros, or with a NaN, is none."""
    item, texts = coded(cells.texts(column))
    known, first = np.unique(item, return_index=True)
    lists = cells.vectors(column).take(first[known >= 0])
    sizes = lists.value_lengths().fill_null(0).to_numpy()
    numbers: NDArray[Any] = lists.flatten().to_numpy(zero_copy_only=False)
    usual = int(np.bincount(sizes, minlength=1).argmax())
    if len(odd := np.flatnonzero(sizes != usual)):
        raise InputError(
            f"Column {quoted(name)} holds embeddings of {counted(usual, 'number')}, but "
            f"{quoted(texts[int(odd[0])].as_py())} is not one.",
            "Give every row a whole list of that length, or an empty cell.",
        )
    vectors = numbers.reshape(len(sizes), usual)
    lengths = np.nan_to_num(np.linalg.norm(vectors, axis=1), posinf=0)
    renumbered = np.append(np.where(lengths > 0, np.cumsum(lengths > 0) - 1, -1), -1)
    return renumbered[item], vectors[lengths > 0] / lengths[lengths > 0, None]


def _by_text(columns: Sequence[pa.Array], similarity: float) -> Matches:
    from freshsplit._rules.near.texts import bare, similar_texts

    space = pa.scalar(" ", pa.large_string())
    joined = pc.binary_join_element_wise(*columns, space, null_handling="replace")
    item, texts = coded(pa.array([bare(text) or None for text in joined.to_pylist()], space.type))
    return Matches(item, similar_texts(texts.to_pylist(), similarity)) if texts else Matches(item)

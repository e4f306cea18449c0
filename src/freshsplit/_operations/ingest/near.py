"""Find the near duplicates among some rows, and tie those of a new batch into units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from freshsplit._batch.keyed import Keyed
from freshsplit._inputs.columns import Layout
from freshsplit._inputs.pictures import File, hash_pictures, locate
from freshsplit._inputs.sources import Source
from freshsplit._model.plan import Flags, Ints
from freshsplit._model.settings import EMBEDDING, PICTURE, TEXT, Settings
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted
from freshsplit._rules.near.kinds import USUAL_SIMILARITY, kind_of
from freshsplit._rules.near.matches import Matches
from freshsplit._rules.near.sets import giant, join_sets
from freshsplit._rules.near.vectors import similar_hashes, similar_vectors
from freshsplit._values.cells import Cells
from freshsplit.errors import InputError

_SAMPLE = 500
WHERE_PATHS_START = "A path starts at the file that lists it, or else at the working folder."


def tie_near(
    keyed: Keyed, settings: Settings, others: Sequence[int] = ()
) -> tuple[Keyed, Settings]:
    """The first batch settles which columns are compared: of the content, or else of `others`."""
    layout, sources = keyed.batch.layout, keyed.batch.loaded.sources
    able = [layout.index(name) for name in settings.near] or [*layout.content, *others]
    cells = keyed.cells(able)
    cells.keep_user_turns({*able} & {*map(layout.index, settings.chats)})
    if not settings.near:
        kinds = near_columns(cells, layout, layout.content, others, True, len(layout.content) == 1)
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
    keys = cells.mark("key").fill_null(-1).to_numpy()
    matches = find_matches(cells, layout, settings, hashes, is_blank=keys < 0)
    level = cells.mark("level").to_numpy().astype(np.int64)
    keys, bridges = join_sets(matches, keys, level)
    keyed = keyed.with_near(cells, keys, bridges, hashes)
    alone = -1 - np.arange(len(keys))
    keys = np.where(keys < 0, alone, keys)
    if (largest := giant(keys)) > giant(np.where(level < 0, alone, keys)):
        warn(giant_warning(largest, len(keys)))
    return keyed, settings


def unread_warning(unread: Mapping[int, str]) -> str:
    example = min(unread.values())
    return f"{counted(len(unread), 'picture')} cannot be read, such as {example}."


def giant_warning(rows: int, total: int) -> str:
    return (
        f"Chains of near matches tie {rows:,} of {counted(total)} into one unit, though its ends "
        "may be unlike. A higher --similarity parts them; so may dropping text that all rows share."
    )


def near_columns(
    cells: Cells,
    layout: Layout,
    content: Sequence[int],
    others: Sequence[int],
    is_asked: bool,
    is_alone: bool,
) -> dict[str, str]:
    """Those of the content, and any embedding among the others.

    Where near duplicates were asked for and there is none such, a remark or a name will do.
    """
    kinds, remarks, wordy = {}, {}, {}
    for column in (*content, *others):
        texts, name = cells.texts(column).drop_null(), layout.names[column]
        sample = texts[:: len(texts) // _SAMPLE + 1].to_pylist()
        kind = kind_of(sample, len(texts), len(texts.unique()), is_alone and column in content)
        if kind == EMBEDDING or (kind and column in content):
            kinds[name] = kind
        elif kind:
            remarks[name] = kind
        elif column in content and sum(cell[0].isalpha() for cell in sample) > len(sample) / 2:
            wordy[name] = TEXT
    return kinds or (remarks or wordy if is_asked else {})


def picture_hashes(
    cells: Cells,
    layout: Layout,
    kinds: Mapping[str, str],
    sources: Sequence[Source],
    stored: pa.Array | None,
) -> tuple[pa.Array | None, dict[int, str]]:
    """Each row's hash for each column of pictures, and by row, the files that cannot be read.

    Stored hashes are not made anew.
    """
    columns = [files_in(cells, layout.index(n), sources) for n in kinds if kinds[n] == PICTURE]
    if not columns:
        return None, {}
    hashes = stored.to_pylist() if stored else [None] * len(columns[0])
    rows = [row for row, known in enumerate(hashes) if known is None]
    found = [hash_pictures([files[row] for row in rows]) for files in columns]
    unread = {}
    for row, *its in zip(rows, *found, strict=True):
        hashes[row] = its
        for files, hash in zip(columns, its, strict=True):
            if hash is None and (file := files[row]):
                unread[row] = (
                    f"the one in row {row + 1}" if isinstance(file, bytes) else _named(file)
                )
    return pa.array(hashes, pa.list_(pa.uint64())), unread


def _named(path: Path) -> str:
    """A long one would be cut before its name."""
    return quoted(str(Path(*path.parts[-2:])) if path.is_absolute() else str(path))


def files_in(cells: Cells, column: int, sources: Sequence[Source]) -> list[File | None]:
    folders, parts = [source.folder for source in sources], cells.mark("part").to_pylist()
    return [
        locate(cell, folders[part] if folders else None)
        if isinstance(cell, str) and cell
        else cell or None
        for cell, part in zip(cells.files(column), parts, strict=True)
    ]


def find_matches(
    cells: Cells, layout: Layout, settings: Settings, hashes: pa.Array | None, is_blank: Flags
) -> list[Matches]:
    """Rows match by all their texts together, or by any one picture or embedding."""

    def columns(kind: str) -> list[str]:
        return [name for name in settings.near if settings.near[name] == kind]

    least = {kind: float(settings.similarity or usual) for kind, usual in USUAL_SIMILARITY.items()}
    matches = []
    if texts := [cells.folded(layout.index(name)) for name in columns(TEXT)]:
        found = _by_text(texts, least[TEXT])
        matches.append(replace(found, item=np.where(is_blank, -1, found.item)))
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

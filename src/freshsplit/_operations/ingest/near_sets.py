"""Tie the rows of a new batch to their near duplicates.

A stored row is read only if its signature, which is kept, has a number in common with a new one.
"""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from freshsplit._batch.keyed import Keyed
from freshsplit._model.plan import Flags, Ints
from freshsplit._model.settings import Settings
from freshsplit._model.warnings import warn
from freshsplit._operations.ingest import near
from freshsplit._rules.copies.lookup import Lookup
from freshsplit._rules.near.matches import Matches
from freshsplit._rules.near.sets import giant, join_sets
from freshsplit._store.signatures import Signatures
from freshsplit._values.cells import Cells
from freshsplit.errors import InputError

_AT_ONCE = 2**22


def tie_near(
    keyed: Keyed, settings: Settings, others: Sequence[int] = ()
) -> tuple[Keyed, Settings]:
    """The first batch settles which columns are compared: of the content, or else of `others`."""
    rows = _Rows(keyed, settings, others)
    settings, signatures = rows.settings, Signatures(keyed.batch.index.snapshot)
    matches = _near_matches(rows, signatures)
    if settings.duplicates == "semantic":
        from freshsplit._operations.ingest import semantic

        cells = rows.cells(np.arange(len(rows.keys)))
        given = semantic.Rows(
            cells, rows.layout, rows.sources, rows.keys < 0, rows.is_new, rows.names
        )
        found, settings = semantic.find_matches(given, settings, signatures)
        matches += found
    keys, bridges = join_sets(matches, rows.keys, rows.level)
    keyed = replace(keyed.with_near(rows.marks, keys, bridges, rows.hashes), signatures=signatures)
    alone = -1 - np.arange(len(keys))
    keys = np.where(keys < 0, alone, keys)
    if (largest := giant(keys)) > giant(np.where(rows.is_new, alone, keys)):
        warn(near.giant_warning(largest, len(keys)))
    return keyed, settings


class _Rows:
    """The new rows and the stored ones, in order of draw."""

    def __init__(self, keyed: Keyed, settings: Settings, others: Sequence[int]) -> None:
        self.layout, self.sources = layout, _ = keyed.batch.layout, keyed.batch.loaded.sources
        self._keyed, self.settings, self.marks = keyed, settings, keyed.cells(())
        self._able = [layout.index(name) for name in settings.near] or [*layout.content, *others]
        self.keys: Ints = self.marks.mark("key").fill_null(-1).to_numpy()
        self.level: Ints = self.marks.mark("level").to_numpy().astype(np.int64)
        self.is_new, self.names = self.level < 0, self.marks.mark("name")
        self.new = np.flatnonzero(self.is_new)
        self._new_cells: Cells | None = None
        self._new_cells = cells = self.cells(self.new)
        if not settings.near:
            is_alone = len(layout.content) == 1
            kinds = near.near_columns(cells, layout, layout.content, others, True, is_alone)
            self.settings = replace(settings, near=kinds)
        if not self.settings.near:
            raise InputError(
                "Near duplicates are looked for in text, paths of pictures and embeddings, and the "
                "content has none of those.",
                "Name such a column with --content, or use --duplicates exact.",
            )
        self.hashes, unread = near.picture_hashes(
            cells, layout, self.settings.near, self.sources, None
        )
        if unread:
            raise InputError(near.unread_warning(unread), near.WHERE_PATHS_START)
        if self.hashes is not None:
            stored = self.marks.mark("pictures").cast(self.hashes.type)
            at = np.where(
                self.is_new, len(stored) + np.cumsum(self.is_new) - 1, np.arange(len(stored))
            )
            self.hashes = pa.concat_arrays([stored, self.hashes]).take(at)

    def cells(self, which: Ints) -> Cells:
        if self._new_cells and np.array_equal(which, self.new):
            return self._new_cells
        is_all = len(which) == len(self.names)
        cells = self._keyed.cells(self._able, None if is_all else self.names.take(which))
        cells.keep_user_turns({*self._able} & {*map(self.layout.index, self.settings.chats)})
        return cells

    def compared(self, which: Ints) -> list[near.Compared]:
        hashes = None if self.hashes is None else self.hashes.take(which)
        return near.banded(
            self.cells(which), self.layout, self.settings, hashes, self.keys[which] < 0
        )


def _near_matches(rows: _Rows, signatures: Signatures) -> list[Matches]:
    if not len(which := rows.new):
        return []
    last: tuple[Ints, list[near.Compared]] = which[:0], []

    def sign(which: Ints) -> pa.Array:
        nonlocal last
        last = which, rows.compared(which)
        # The line after the last is for the rows with no item.
        lines = [np.pad(bands.signatures(), ((0, 1), (0, 0)))[item] for item, bands in last[1]]
        return pa.FixedSizeListArray.from_arrays(
            np.hstack(lines).ravel(), sum(each.shape[1] for each in lines)
        )

    settings = rows.settings
    method = "bands", 1, dict(settings.near), str(settings.similarity), version("datasketch")
    numbers = signatures.recall(method, rows.names, sign).flatten().to_numpy()
    if not rows.is_new.all():
        which = np.flatnonzero(_candidates(numbers.reshape(len(rows.names), -1), rows.is_new))
    matches = []
    for compared in last[1] if np.array_equal(last[0], which) else rows.compared(which):
        item = np.full(len(rows.names), -1)
        item[which] = compared.item
        matches.append(replace(compared.matches(), item=item))
    return matches


def _candidates(numbers: NDArray[np.uint32], is_new: Flags) -> Flags:
    """Also a stored row for each column, by which an embedding of another length is refused."""
    found, new = is_new.copy(), numbers[is_new].ravel()
    lookup = Lookup(np.unique(new[new > 0]).astype(np.uint64) << np.uint64(32))
    step = max(_AT_ONCE // numbers.shape[1], 1)
    for start in range(0, len(numbers), step):
        some = numbers[start : start + step].ravel().astype(np.uint64) << np.uint64(32)
        found[start + lookup.find(some)[0] // numbers.shape[1]] = True
    found[((numbers > 0) & ~is_new[:, None]).argmax(axis=0)] = True
    return found

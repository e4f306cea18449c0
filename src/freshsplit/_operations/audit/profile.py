"""Read whole columns, and tell what each is. `audit` and `advise` start from this."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from freshsplit._inputs.columns import Layout
from freshsplit._inputs.pictures import File, digest_files
from freshsplit._inputs.sources import Source
from freshsplit._model import extras
from freshsplit._model.plan import Flags, Floats, Ints
from freshsplit._model.settings import (
    ANNOTATING,
    COMPANIONS,
    DIGEST,
    EMBEDDING,
    HEIGHT,
    MULTILABEL,
    NEAR,
    PATH,
    PICTURE,
    REGRESSION,
    TEXT,
    WIDTH,
    Settings,
)
from freshsplit._model.times import EPOCHS
from freshsplit._model.words import fold, quoted
from freshsplit._operations.ingest import near
from freshsplit._operations.ingest.content import as_sampled, sample_size
from freshsplit._operations.ingest.path_hints import Files, PathHint, hint_in
from freshsplit._operations.ingest.timing import find_parser
from freshsplit._rules.near.matches import Matches
from freshsplit._rules.profile import names, roles, sequence
from freshsplit._rules.profile.content import Content, choose, digest, given_content, placeholders
from freshsplit._rules.profile.likeness import CATEGORY, NUMBER, TIME, Column, shuffled
from freshsplit._rules.profile.sampled import BLANKS, Sampled, are_dates, pools
from freshsplit._rules.strata import label_task
from freshsplit._store.signatures import Signatures
from freshsplit._store.snapshot import Snapshot
from freshsplit._values.cells import Cells
from freshsplit._values.tally import TimeParser
from freshsplit.errors import InputError, UsageError

_CODE, _COMMA = re.compile(r"[\w-]{1,40}"), re.compile(r"-?\d+(,\d+)?")
_MOST, _SAMPLE, _FILES_TRIED, _COMMONEST = 0.9, 200, 20, 100
_SHORT, _LONGEST = 4, 600
_EPOCH_SECONDS = (3e8, 4e9)


class Profile:
    """Columns that the settings give no role are tried for one."""

    def __init__(
        self,
        cells: Cells,
        layout: Layout,
        settings: Settings,
        sources: Sequence[Source],
        asks_near: bool,
    ) -> None:
        if settings.label and fold(settings.label) == fold(settings.time or ""):
            raise UsageError(
                f"{quoted(settings.label)} cannot be both the label and the time.", "Leave out one."
            )
        self._asks_near = asks_near
        self._layout, self._sources = layout, sources
        self.cells, self.settings = cells, layout.spelled(settings)
        chats = cells.chats([at for at in range(len(layout.names)) if at not in layout.labels])
        self.whole_chats = {layout.names[at]: cells.texts(at) for at in chats}
        cells.keep_user_turns(chats)
        self.part: Ints = self.cells.mark("part").to_numpy().astype(np.int64)
        self.values: dict[str, pa.Array] = {}
        """By column and code."""
        self.parsers: dict[str, TimeParser] = {}
        self.unread: dict[str, InputError] = {}
        """Columns that look like dates, and why they cannot be read as such."""
        self.label: Column | None = None
        if self.settings.label:
            self.take_as_label(self.settings.label)

    def take_as_label(self, name: str) -> None:
        index, settings = self._layout.index(name), self.settings
        survey = (tally := self.cells.tally(index)).survey()
        task = label_task(survey, tally.wording(survey), replace(settings, label=name))
        settings = replace(settings, label_width=survey.width if task == MULTILABEL else 0)
        self.settings = replace(settings, label=name, task=task)
        indexes = [self._layout.index(each) for each in self.settings.labels]
        codes, self.values[name] = near.coded(self.cells.labels(indexes, self.settings))
        numbers = self.cells.numbers(index) if task == REGRESSION else None
        self.label = Column(name, CATEGORY if numbers is None else NUMBER, codes, numbers)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """All but the label."""
        wanted = [name for name in self._layout.names if name not in self.settings.labels]
        parsed = self.cells.parsed(list(map(self._layout.index, wanted)))
        return {name: self._read(name, *each) for name, each in zip(wanted, parsed, strict=True)}

    @cached_property
    def sampled(self) -> dict[str, Sampled]:
        rows, found = shuffled(len(self.part))[: sample_size(len(self.columns))], []
        for name, column in self.columns.items():
            codes = column.codes[rows]
            cells = self.values[name].take(pa.array(codes, mask=codes < 0)).to_pylist()
            found.append(
                [c if c is None or len(c) < _LONGEST else f"{c[:_LONGEST]}{hash(c)}" for c in cells]
            )
        sampled = as_sampled(
            list(self.columns), zip(*found, strict=True), len(self.part), self.whole_chats
        )
        return dict(zip(self.columns, sampled, strict=True))

    @cached_property
    def ids(self) -> list[Column]:
        """Those that were not declared."""
        found = [each for each in self._open if roles.is_id(each, self.part)]
        rest = [each for each in self._open if each not in found]
        codes = [each for each in rest if self._is_code(each)]
        if rest := [each for each in rest if each not in codes]:
            # Unless a row is still told from the others without it, a code is the example itself.
            found += codes * bool(2 * len(np.unique(equal(rest).item)) > len(self.part))
        return found

    @cached_property
    def times(self) -> list[Column]:
        """Dates before numbers, and the finest first."""
        if self.settings.time:
            return [self.columns[self.settings.time]]
        found = [each for each in self._open if each.kind == TIME and len(each.sizes) > 2]
        found.sort(
            key=lambda each: (
                bool(names.words(each.name) & names.BIRTH),
                not names.words(each.name) & names.TIME,
                -len(each.sizes),
            )
        )
        numbers = [each for each in self._open if each.kind == NUMBER and len(each.sizes) > 2]
        return found + [each for each in numbers if names.is_clock(each.name)]

    @cached_property
    def chosen(self) -> Content:
        """As `init` would choose it. A column that only tells the file would part every copy."""
        settings, sampled = self.settings, self.sampled
        if settings.files:
            is_media = sampled[PATH].is_file
            return Content([sampled[PATH if is_media else DIGEST]], PICTURE)
        if settings.content:
            return given_content([sampled[name] for name in settings.content if name in sampled])
        own = [name for name in settings.id if sampled[name].is_file and self._has_files(name)]
        numbering = {each for each in self.ids if each.kind == NUMBER}
        others = [each for each in self._open if each not in numbering] or self._open
        able = [*(each.name for each in others), *own]
        return choose([sampled[name] for name in able], sampled, bool(settings.group))

    @cached_property
    def content(self) -> list[Column]:
        return [self.columns[each.name] for each in self.chosen.columns]

    @cached_property
    def is_blank(self) -> Flags:
        """By row, whether its content is empty or a placeholder."""
        blank: Flags = np.logical_and.reduce([self.is_empty(each.name) for each in self.content])
        known = {*self.settings.placeholders}
        known |= {*(() if self.settings.content else placeholders(self.chosen))}
        if known:
            item = equal(self.content).item
            _, first, counts = np.unique(item, return_index=True, return_counts=True)
            for row in first[np.argsort(-counts)[:_COMMONEST]]:
                if digest([self._cell(each, row) for each in self.content]) in known:
                    blank = blank | (item == item[row])
        return blank

    def is_empty(self, name: str) -> Flags:
        codes, blanks = self.columns[name].codes, pa.array(BLANKS, pa.large_string())
        is_blank = pc.is_in(self.values[name], blanks).to_numpy(zero_copy_only=False)
        return np.take(np.append(is_blank, True), codes)

    def pooled(self, names: Sequence[str]) -> Ints:
        """By column and row, codes that are the same for the same value in any of these."""
        codes = near.coded(pa.concat_arrays([self.values[name] for name in names]))[0]
        parts = np.split(codes, np.cumsum([len(self.values[name]) for name in names[:-1]]))
        pairs = zip(parts, names, strict=True)
        return np.array([np.append(part, -1)[self.columns[name].codes] for part, name in pairs])

    @cached_property
    def exact(self) -> list[Matches]:
        """Files are compared by their bytes where near matches will find equal pixels."""
        columns = {each.name: each for each in self.content}
        for pool in pools(self.chosen.columns) if self.chosen.kind == TEXT else ():
            for name, codes in zip(pool, np.sort(self.pooled(pool), axis=0), strict=True):
                columns[name] = Column(name, CATEGORY, codes)
        found = [equal(list(columns.values()))]
        if self.settings.files:
            found.append(equal([self.columns[DIGEST]]))
        if files := [each.name for each in self.chosen.columns if each.is_file]:
            by_pixels = not self.settings.ties_near and extras.has("pictures")
            for name in files:
                forms = digest_files(self.files(name), by_pixels)
                codes = near.coded(pa.array(forms, pa.string()))[0]
                by_path = np.where(columns[name].codes < 0, -1, columns[name].codes + len(codes))
                both = np.where(codes < 0, by_path, codes)
                ranks = np.unique(both, return_inverse=True)[1] - (both.min() < 0)
                columns[name] = Column(name, CATEGORY, ranks)
            found.append(equal(list(columns.values())))
        return [Matches(np.where(self.is_blank, -1, each.item)) for each in found]

    @cached_property
    def features(self) -> list[Column]:
        """What a model could learn from, each as its kind."""
        found, apart = [], {*self.ids, *self.times}
        for column in self._open:
            if self.kinds.get(column.name) == EMBEDDING:
                index = self._layout.index(column.name)
                codes, points = near.embeddings(self.cells, index, column.name)
                found.append(Column(column.name, EMBEDDING, codes, points=points))
            elif column.name in self.kinds:
                found.append(replace(column, kind=self.kinds[column.name]))
            elif column not in apart and not self.sampled[column.name].marks_split:
                found.append(column)
        return found

    @cached_property
    def groups(self) -> list[Column]:
        """Those that were not declared, the likeliest first."""
        return roles.groups(self.features, self.label)

    @cached_property
    def path_hint(self) -> PathHint | None:
        """A ledger does not record its folders, so there the paths start where they part."""
        if not self.settings.files:
            return None
        if self._sources:
            return hint_in(Files.of(self._sources), self.settings)
        paths = self.written(PATH).to_pylist()
        start, settings = len(os.path.commonpath(paths)) + 1, self.settings
        steps = [path[start:].split("/") for path in paths]
        has_classes = bool(settings.label) and not settings.is_annotated
        return hint_in(Files(paths, steps, has_classes), settings)

    @cached_property
    def run(self) -> sequence.Run | None:
        known = [self.columns[name] for name in self.settings.id]
        counters = [each for each in known + self.ids if each.kind == NUMBER]
        within = [self.columns[name] for name in self.settings.group] + self.groups
        columns = self.features + ([self.label] if self.label else [])
        return sequence.find_run(list(dict.fromkeys(self.times + counters)), within[:2], columns)

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The columns that can hold near duplicates."""
        if self.settings.near:
            return dict(self.settings.near)
        chosen, able = set(self.content), dict.fromkeys([*self.content, *self._open])
        own, others = (
            [
                self._layout.index(c.name)
                for c in able
                if self._may_be_near(c) and (c in chosen) == is_own
            ]
            for is_own in (True, False)
        )
        others *= not self.settings.content
        is_alone = len(self.content) == 1
        return near.near_columns(self.cells, self._layout, own, others, self._asks_near, is_alone)

    @cached_property
    def pictures(self) -> tuple[pa.Array | None, dict[int, str]]:
        """Their hashes, and by row, the files that cannot be read."""
        stored = self.cells.mark("pictures") if self.settings.near else None
        return near.picture_hashes(self.cells, self._layout, self.kinds, self._sources, stored)

    @cached_property
    def near_matches(self) -> list[Matches]:
        settings, hashes = replace(self.settings, near=self.kinds), self.pictures[0]
        compared = near.banded(self.cells, self._layout, settings, hashes, self.is_blank)
        matches = [each.matches() for each in compared]
        if settings.duplicates != "semantic":
            return matches
        from freshsplit._operations.ingest import semantic

        every, names = np.ones(len(self.part), bool), pa.array(np.arange(len(self.part)))
        rows = semantic.Rows(self.cells, self._layout, self._sources, self.is_blank, every, names)
        return matches + semantic.find_matches(rows, settings, Signatures(Snapshot()))[0]

    @cached_property
    def uneven(self) -> list[str]:
        """The columns that some part lacks, or has no value in."""
        columns = [*self.columns.values(), *filter(None, [self.label])]
        parts = len(np.unique(self.part))
        return [
            each.name for each in columns if 0 < len(np.unique(self.part[each.codes >= 0])) < parts
        ]

    def written(self, name: str) -> pa.Array:
        return self.cells.texts(self._layout.index(name))

    @cached_property
    def _open(self) -> list[Column]:
        settings = self.settings
        taken = {
            *settings.id,
            *settings.group,
            settings.time,
            *(DIGEST, COMPANIONS) * settings.files,
            *(*ANNOTATING, WIDTH, HEIGHT) * settings.is_annotated,
        }
        taken |= {self._layout.names[at] for at in self._layout.passed_over}
        columns = [each for name, each in self.columns.items() if name not in taken]
        return [each for each in columns if not roles.marks_parts(each, self.part)] or columns

    def _is_code(self, column: Column) -> bool:
        """A short word that no two rows share."""
        sample = self.values[column.name][:_SAMPLE].to_pylist()
        is_unique = column.kind == CATEGORY and len(column.sizes) == len(self.part) >= _SAMPLE / 4
        return is_unique and all(map(_CODE.fullmatch, sample))

    def _may_be_near(self, column: Column) -> bool:
        """It spares a look at every one of a thousand columns of short codes."""
        sampled = self.sampled[column.name]
        is_long = max(map(len, sampled.values), default=0) > _SHORT
        return column.kind == CATEGORY and (is_long or self._asks_near or sampled.is_file)

    def _cell(self, column: Column, row: int) -> str | None:
        code = column.codes[row]
        return None if code < 0 else str(self.values[column.name][code].as_py())

    def files(self, name: str) -> list[File | None]:
        return near.files_in(self.cells, self._layout.index(name), self._sources)

    def _has_files(self, name: str) -> bool:
        return any(digest_files(self.files(name)[:_FILES_TRIED], by_pixels=False))

    def _read(self, name: str, forms: pa.Array, numbers: Floats, filled: int) -> Column:
        index, settings = self._layout.index(name), self.settings
        if name in settings.id:
            forms = self.cells.ids(index)
        elif name in settings.group:
            forms = self.cells.folded(index, "id")
        codes, self.values[name] = near.coded(forms)
        sample = self.values[name][:_SAMPLE].to_pylist()
        if all(map(_COMMA.fullmatch, sample)) and any("," in cell for cell in sample):
            numbers = self.cells.numbers(index, decimal_mark=",")
        is_number = np.isfinite(numbers).sum() > filled * _MOST
        column = Column(name, *((NUMBER, codes, numbers) if is_number else (CATEGORY, codes)))
        if name == settings.time:
            return self._as_time(column, settings.time_format)
        try:
            if is_number and (epoch := _epoch(column)):
                return self._as_time(column, epoch)
            if not is_number and are_dates(sample):
                return self._as_time(column, None)
        except InputError as error:
            self.unread[name] = error
        return column

    def _as_time(self, column: Column, format: str | None) -> Column:
        index = self._layout.index(column.name)
        parser = find_parser(self.cells.tally(index), format, f"column {quoted(column.name)}")
        self.parsers[column.name] = parser
        return replace(column, kind=TIME, numbers=self.cells.times(index, parser))


def asks_near(given: Mapping[str, Any]) -> bool:
    return fold(str(given.get("duplicates"))) in NEAR or given.get("similarity") is not None


def equal(columns: Sequence[Column]) -> Matches:
    """Rows match if they agree in all these columns, and have a value in one."""
    item, has_value = columns[0].codes + 1, columns[0].codes >= 0
    for column in columns[1:]:
        item = near.coded(pa.array(item * (len(item) + 1) + column.codes + 1))[0]
        has_value = has_value | (column.codes >= 0)
    return Matches(np.where(has_value, item, -1))


def _epoch(column: Column) -> str | None:
    """How a column that is named like a time counts from 1970, if it does."""
    if column.numbers is None or not names.words(column.name) & names.TIME:
        return None
    ends = np.array([np.nanmin(column.numbers), np.nanmax(column.numbers)])
    low, high = _EPOCH_SECONDS
    fitting = (
        name
        for name, step in EPOCHS.items()
        if low < ends[0] * step / 1e6 <= ends[1] * step / 1e6 < high
    )
    return next(fitting, None)

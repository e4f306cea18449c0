"""Export annotated pictures as COCO, YOLO or Pascal VOC."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from freshsplit._inputs.annotated import format_named, voc, without_collector
from freshsplit._inputs.annotated.outgoing import Catalogue, Item, Names
from freshsplit._inputs.formats import COCO
from freshsplit._keys.index import Index
from freshsplit._model.commit import ROW_ID, DatasetFeatures
from freshsplit._model.extras import require
from freshsplit._model.settings import ANNOTATIONS, DETAILS, DIGEST, HEIGHT, PATH, WIDTH
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed, quoted
from freshsplit._operations.output import class_folders
from freshsplit._values import answers

_NAMES = {voc.NESTED: "nested XML elements"}


class Layout:
    """Everything is worked out, and every picture checked, before a file is written."""

    def __init__(
        self,
        tables: Mapping[str, Any],
        format: str,
        features: Iterable[DatasetFeatures],
        index: Index | None,
        sealed: Collection[str],
    ) -> None:
        require("pictures", "Writing annotations")
        with without_collector():
            self._rows = {place: table.to_pylist() for place, table in tables.items()}
            names = names_in(index) if index else self._names_without_ledger()
            self._leave_out_unlabelled(sealed)
            items = {
                place: [_item(row, names, place in sealed) for row in rows]
                for place, rows in self._rows.items()
            }
            for place, rows in self._rows.items():
                class_folders.refuse_changed(place, rows)
            self._written = format_named(format).write(items, Catalogue.of(features))
        self._columns = {place: table.column_names for place, table in tables.items()}
        self._is_hard = format == COCO  # supervision follows no symbolic link out of its folder
        self._sealed, self.heads = sealed, self._written.heads
        if lost := self._written.lost:
            what = [
                f"{_NAMES.get(name) or quoted(name)} ({n:,})" for name, n in sorted(lost.items())
            ]
            warn(
                f"{format.upper()} has no place for {listed(what, most=20)}. Every box is there, "
                "and the ledger keeps the rest."
            )

    @property
    def names(self) -> list[str]:
        written = self._written
        pictures = (name for each in written.pictures.values() for name in each)
        return [*written.files, *written.companions, *pictures, *(f"{p}.csv" for p in self._rows)]

    def write(self, staging: Path, link: bool) -> dict[str, int]:
        """A link shows its target, so a sealed split's pictures are always copies."""
        written = self._written
        for folder in {name.rpartition("/")[0] for name in self.names}:
            (staging / folder).mkdir(parents=True, exist_ok=True)
        for name, content in written.files.items():
            (staging / name).write_bytes(content)
        class_folders.place_files(staging, written.companions, link)
        for place, rows in self._rows.items():
            pairs = [*zip(written.pictures[place], rows, strict=True)]
            origins = {name: row[PATH] for name, row in pairs}
            class_folders.place_files(
                staging, origins, link and place not in self._sealed, self._is_hard
            )
            class_folders.write_ids(staging / f"{place}.csv", self._columns[place], pairs)
        return {place: len(rows) for place, rows in self._rows.items()}

    def _names_without_ledger(self) -> Names:
        rows = [row for each in self._rows.values() for row in each]
        for number, row in enumerate(rows, start=1):
            row[ROW_ID] = f"{row[DIGEST][:20]}-{number}"
        return _names(*([row[name] for row in rows] for name in (ROW_ID, PATH, DETAILS)))

    def _leave_out_unlabelled(self, sealed: Collection[str]) -> None:
        """A trainer would take them for pictures of nothing."""
        before = sum(map(len, self._rows.values()))
        for place in self._rows.keys() - sealed:
            self._rows[place] = [row for row in self._rows[place] if row[ANNOTATIONS]]
        if left_out := before - sum(map(len, self._rows.values())):
            warn(f"Left out {counted(left_out, 'picture')} without annotations.")


def names_in(index: Index) -> Names:
    return _names(*answers.texts_of(index, [PATH, DETAILS]).values())


def _names(ids: list[str], paths: list[str], details: list[str]) -> Names:
    return Names(ids, paths, [from_json(each)["fields"].get("id") for each in details])


def _item(row: Mapping[str, Any], names: Names, is_sealed: bool) -> Item:
    size = int(row[WIDTH]), int(row[HEIGHT])
    if is_sealed:
        return Item(names.sealed(row[ROW_ID]), size, None, {})
    companions = [*map(str, class_folders.companions_of(row))]
    objects, details = from_json(row[ANNOTATIONS]), from_json(row[DETAILS])
    return Item(names.open(row[ROW_ID]), size, objects, details, companions)

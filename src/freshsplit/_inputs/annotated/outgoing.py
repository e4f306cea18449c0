"""A ledger's pictures on their way out: one list of classes, and a name and a number for each."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from freshsplit._inputs.annotated.dataset import Object, Size, name_of, stem_of
from freshsplit._model.commit import DATASET, DatasetFeatures

_ROW_ID = re.compile(r"[0-9a-f]{20}-\d+")
_OF_MASKS = re.compile(r"[-_.](mask|pred|seg)[a-z]*$")
_DIGITS = 13
"""A float holds so many hexadecimal ones."""


class Name(NamedTuple):
    file: str
    number: int | str
    """COCO's id of the picture."""


@dataclass(slots=True)
class Item:
    name: Name
    size: Size
    objects: list[Object] | None
    """None where they are sealed."""
    details: Mapping[str, Any]
    """The `format` that it came in, and the `fields` and `numbers` of its `Picture`."""
    companions: Sequence[str] = ()


@dataclass
class Written:
    """What a format makes of some splits. Paths start at the export's folder."""

    heads: dict[str, str] = field(default_factory=dict)
    """By split, what a trainer is pointed to."""
    pictures: dict[str, list[str]] = field(default_factory=dict)
    """By split, where each item goes."""
    companions: dict[str, str] = field(default_factory=dict)
    """With where each comes from."""
    files: dict[str, bytes] = field(default_factory=dict)
    lost: Counter[str] = field(default_factory=Counter)
    """The fields that it has no place for, and how many objects or pictures had each."""


@dataclass(frozen=True)
class Catalogue:
    """What the batches say of themselves. A class keeps its place, and the id that it first had."""

    classes: list[dict[str, Any]]
    fields: dict[str, dict[str, Any]]
    """By format."""

    @classmethod
    def of(cls, batches: Iterable[DatasetFeatures]) -> "Catalogue":
        classes, fields = dict[str, dict[str, Any]](), dict[str, dict[str, Any]]()
        for about in (each[DATASET] for each in batches if DATASET in each):
            taken = {each["id"] for each in classes.values()}
            for each in about["classes"]:
                number = each.get("id")
                if each["name"] not in classes and (not isinstance(number, int) or number in taken):
                    number = max(taken, default=0) + 1
                known = classes.get(each["name"], {"id": number})
                classes[each["name"]] = known | each | known
                taken.add(known["id"])
            known = fields.setdefault(about["format"], {})
            for key, value in about["fields"].items():
                if isinstance(old := known.setdefault(key, value), list) and key == "licenses":
                    known[key] = old + [each for each in value or () if each not in old]
        return cls([*classes.values()], fields)

    @property
    def names(self) -> list[str]:
        return [each["name"] for each in self.classes]


class Names:
    """A picture keeps its own name and number, unless another in the ledger has the same.

    Then none does, so that no prediction is ever taken for another picture's.
    """

    def __init__(self, ids: Sequence[str], paths: Sequence[str], numbers: Sequence[Any]) -> None:
        stems = [*map(stem_of, paths)]
        numbers = [
            int(stem) if number is None and stem.isdecimal() and len(stem) < 16 else number
            for number, stem in zip(numbers, stems, strict=True)
        ]
        self._rows = dict(zip(ids, zip(paths, stems, numbers, strict=True), strict=True))
        self._stems, self._numbers = Counter(map(str.casefold, stems)), Counter(map(str, numbers))

    def open(self, id: str) -> Name:
        path, stem, number = self._rows[id]
        file = name_of(path)
        if self._stems[stem.casefold()] > 1:
            file = f"{stem[:100]}-{id}{file.removeprefix(stem)}"
        is_own = number is not None and self._numbers[str(number)] == 1
        return Name(file, number if is_own else _number(id))

    def sealed(self, id: str) -> Name:
        """Its own could tell what it shows."""
        path, stem, _ = self._rows[id]
        return Name(id + name_of(path).removeprefix(stem), _number(id))

    def ids_of(
        self, keys: Iterable[int | str], nameless: Collection[str] = ()
    ) -> dict[int | str, list[str]]:
        """For each number or file name that predictions use, the rows that it may stand for.

        The `nameless` answer only to their sealed names, lest a guess confirm their own.
        """
        by_stem, by_number = dict[str, list[str]](), dict[str, list[str]]()
        for id, (_, stem, number) in self._rows.items():
            if id not in nameless:
                by_stem.setdefault(stem.casefold(), []).append(id)
            for each in {None if id in nameless else number, _number(id)} - {None}:
                by_number.setdefault(str(each), []).append(id)

        def find(key: int | str) -> list[str]:
            if not isinstance(key, str):
                return by_number.get(str(key), [])
            if named := [id for id in _ROW_ID.findall(key) if id in self._rows]:
                return named[-1:]
            name = name_of(key.replace("\\", "/")).casefold()
            stems = name, stem_of(name), _OF_MASKS.sub("", stem_of(name))
            return next(filter(None, map(by_stem.get, stems)), by_number.get(key, []))

        return {key: find(key) for key in keys}


def _number(id: str) -> int:
    return int(hashlib.sha256(id.encode()).hexdigest()[:_DIGITS], 16)

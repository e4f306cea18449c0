"""Pictures with their annotations, in the one form that every format is read into and written from.

An object is a dict as in COCO, with its `class` by name, and its `bbox` in pixels: left, top,
width and height. It has whatever further fields its format gave it.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from freshsplit._inputs.memo import Memo
from freshsplit._model.splits import usual_level
from freshsplit._model.words import counted, quoted
from freshsplit._rules.near.kinds import is_picture
from freshsplit.errors import InputError

CLASS, BOX, OUTLINE, POINTS, CROWD = "class", "bbox", "segmentation", "keypoints", "iscrowd"

Object = dict[str, Any]
Size = tuple[int, int]


@dataclass(slots=True)
class Picture:
    path: str
    objects: list[Object] | None
    """None if nobody has said what it shows."""
    origin: str = ""
    """The file that has its annotations."""
    split: str | None = None
    size: Size | None = None
    """As its annotations have it."""
    fields: dict[str, Any] = field(default_factory=dict)
    """What its format says of the picture itself."""
    numbers: list[Any] | None = None
    """The ids of its objects."""
    companions: Sequence[str] = ()


@dataclass
class Dataset:
    format: str
    pictures: list[Picture]
    classes: list[dict[str, Any]]
    """As COCO's categories, each with an `id` and a `name`."""
    fields: dict[str, Any] = field(default_factory=dict)

    @property
    def about(self) -> dict[str, Any]:
        return {"format": self.format, "classes": self.classes, "fields": self.fields}


@dataclass(frozen=True)
class Folder:
    """Where a dataset is looked for."""

    root: Path
    files: Sequence[str]
    memo: Memo
    is_named: bool = True
    """Whether the user gave it, and not a file in it."""

    @cached_property
    def pictures(self) -> list[str]:
        return [*filter(is_picture, self.files)]

    def with_suffix(self, *suffixes: str) -> list[str]:
        return [path for path in self.files if path.lower().endswith(suffixes)]

    def shown(self, path: str) -> str:
        return path.removeprefix(f"{self.root}/")

    def split_of(self, path: str) -> str | None:
        """The first of its folders that is named as a split is."""
        return next(filter(is_split, self.shown(path).split("/")[:-1]), None)

    def texts(self, paths: Sequence[str]) -> list[str]:
        return self.memo.each("text", paths, read_text)

    def sizes(self, paths: Sequence[str]) -> list[Size]:
        """As they are shown, so after any turn that EXIF data asks for."""
        from freshsplit._inputs.pictures import size_of

        found = self.memo.each("size", paths, size_of)
        if broken := [path for path, size in zip(paths, found, strict=True) if not size]:
            raise InputError(
                f"{self.shown(broken[0])} is no whole picture{_others(broken)}.",
                "Fetch it again, or delete it along with its annotations.",
            )
        return [(width, height) for width, height in found]

    def refuse_missing(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Each has an annotation file, and the picture that it names."""
        if pairs:
            origin, name = pairs[0]
            raise InputError(
                f"{self.shown(origin)} is about the picture {quoted(name)}, which is not in "
                f"{self.root.name}{_others(pairs)}.",
                "Put the picture there, or take its annotations out.",
            )


class Finder:
    """Finds a file by its name, where several folders may have that name."""

    def __init__(self, paths: Iterable[str], by_stem: bool = False) -> None:
        self._key = stem_of if by_stem else name_of
        self._paths = defaultdict[str, list[str]](list)
        for path in paths:
            self._paths[_plain(self._key(path))].append(path)

    def find(self, name: str, origin: str) -> str | None:
        """Of namesakes, that whose path is most like the name's, and then like the `origin`'s."""
        able = self._paths.get(_plain(self._key(name := name.replace("\\", "/"))), [])
        if len(able) < 2:
            return able[0] if able else None
        steps, near = name.split("/")[::-1], {*origin.split("/")[:-1]}
        level = usual_level(stem_of(origin))

        def likeness(path: str) -> tuple[bool, int, bool, int]:
            own = path.split("/")
            same = [a == b for a, b in zip(own[:-1][::-1], steps[1:], strict=False)]
            is_its_split = level is not None and level in map(usual_level, own[-4:-1])
            is_exact = self._key(path) == self._key(name)
            return is_exact, [*same, False].index(False), is_its_split, -len(near ^ {*own[:-1]})

        best, second = sorted(able, key=likeness, reverse=True)[:2]
        if likeness(best) == likeness(second):
            raise InputError(
                f"{name_of(origin)} may be about {best} or {second}.",
                "Rename one of the two, or give each its own folder of annotations.",
            )
        return best


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return (name := name_of(path)).rpartition(".")[0] or name


def is_split(name: str) -> bool:
    return usual_level(name) is not None


def read_text(path: str) -> str:
    try:
        return Path(path).read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not text in UTF-8.", "Save it as UTF-8.") from error


def by_names(names: Iterable[str]) -> list[dict[str, Any]]:
    """For a format without numbers."""
    return [{"name": name} for name in sorted({*names})]


def distinct_names(names: Mapping[Any, str], used: Iterable[Any]) -> dict[Any, str]:
    """Of classes that share a name, the first that is used keeps it.

    >>> distinct_names({0: "cat", 1: "cat", 2: "dog "}, [1])
    {0: 'cat (0)', 1: 'cat', 2: 'dog'}
    """
    names = {number: unicodedata.normalize("NFC", name) for number, name in names.items()}
    holders, used = dict[str, Any](), {*used}
    for number in sorted(names, key=lambda number: number not in used):
        holders.setdefault(names[number].strip(), number)
    return {
        number: name.strip() + f" ({number})" * (holders[name.strip()] != number)
        for number, name in names.items()
    }


def _others(found: Sequence[object]) -> str:
    return f"; nor {'is' if len(found) == 2 else 'are'} {counted(len(found) - 1, 'other')}" * (
        len(found) > 1
    )

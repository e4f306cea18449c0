"""What the paths of files tell of their ties: subject folders, shared names, numbered frames."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from freshsplit._inputs.annotated.dataset import stem_of
from freshsplit._inputs.catalogue import LABEL
from freshsplit._inputs.companions import is_layout
from freshsplit._inputs.pictures import hash_pictures
from freshsplit._inputs.sources import Source
from freshsplit._model import calls, extras
from freshsplit._model.path_patterns import PathPattern
from freshsplit._model.settings import PATH, Settings
from freshsplit._model.words import counted, quoted
from freshsplit._operations.ingest.file_columns import has_class_folders, matched, steps_of
from freshsplit._rules.near.kinds import is_picture
from freshsplit._rules.profile import names

_FEWEST_GROUPS, _MANY_WORDS, _TRIED, _MOST_FIT = 4, 10, 2000, 0.9
_PAIRS, _FEWEST_FRAMES, _ALIKE, _UNLIKE, _LONGEST_GAP = 40, 20, 0.5, 0.8, 0.03
_SUBJECT_WORDS = names.ENTITY | {"case", "sub", "subj", "pat", "seq", "sequence", "study"}
_ROBOFLOW, _FRAME = "{original}.rf.*", "frame"
_NUMBERED = re.compile(r"(.*?)(\d{1,15})")


class Files(NamedTuple):
    paths: Sequence[str]
    steps: Sequence[list[str]]
    """Of each path, from its folder."""
    has_class_folders: bool

    @classmethod
    def of(cls, sources: Sequence[Source]) -> "Files":
        tables = [source.files for source in sources]
        return cls(
            [path for table in tables for path in table[PATH].to_pylist()],
            [steps for source in sources for steps in steps_of(source)],
            all(map(has_class_folders, tables)),
        )


class PathHint(NamedTuple):
    sign: str
    """What was seen, as a sentence."""
    settings: dict[str, Any] | None
    """Those that follow it. None if some paths do not fit."""
    groups: Sequence[str | None] = ()
    """By file."""
    neighbours: Sequence[tuple[int, int]] = ()
    """The files that follow each other, where they are frames."""

    @property
    def cure(self) -> str:
        if self.settings is None:
            return "name the files alike, and take the group from them with --path-pattern"
        return "add " + calls.shell("init", [], self.settings).removeprefix("freshsplit init ")


def hint_in(files: Files, settings: Settings) -> PathHint | None:
    """None where the user has said what ties the files."""
    if settings.group or settings.time or settings.path_pattern:
        return None
    tried = files.steps[:: max(len(files.steps) // _TRIED, 1)]
    for what, text in (*_of_folders(tried, files.has_class_folders), *_of_names(tried)):
        pattern = PathPattern(text)
        fitting = sum(bool(matched(pattern, steps)) for steps in tried)
        if fitting >= _MOST_FIT * len(tried) and (found := _groups(files, what, pattern)):
            return found
    return _frames(files)


def _folders(steps: list[str]) -> list[str]:
    return steps[len([*takewhile(is_layout, steps[:-1])]) : -1]


def _of_folders(tried: Sequence[list[str]], has_classes: bool) -> Iterator[tuple[str, str]]:
    folders = [*map(_folders, tried)]
    tops, inner = ({each[at] for each in folders if each[at:]} for at in (0, 1))
    inner = {name for name in inner if not is_layout(name)}
    spellings = {frozenset(names.words(name)) for name in tops}
    are_named = bool(tops) and all(names.words(name) & _SUBJECT_WORDS for name in tops)
    are_numbered = len(spellings) == 1 and not spellings.pop() & {*names.LABEL}
    if not has_classes or are_named or (are_numbered and 1 < len(inner) < len(tops)):
        are_classes = 1 < len(inner) < len(tops) and len({*map(_letters, inner)}) > 1
        yield "folders", "{subject}/{label}/*" if has_classes and are_classes else "{subject}/*"
    if len(inner) > (len(tops) if has_classes else 0) or len({*map(_letters, inner)}) == 1:
        yield "subfolders", "{label}/{subject}/*" if has_classes else "*/{subject}/*"


def _letters(name: str) -> str:
    return re.sub(r"\d", "", name)


def _of_names(tried: Sequence[list[str]]) -> Iterator[tuple[str, str]]:
    yield "names", _ROBOFLOW
    marks = Counter(mark for steps in tried for mark in {*stem_of(steps[-1])} & {*"_- ."})
    for mark, _ in marks.most_common():
        for text in ("{prefix}|*", "{}|{prefix}|*", "{prefix}|{:d}.*"):
            yield "names", text.replace("|", mark)


def _groups(files: Files, what: str, pattern: PathPattern) -> PathHint | None:
    """Not the class again, nor a counter, a year, or the few words that cameras start with."""
    name = next(name for name in pattern.names if name != LABEL)
    at, found = pattern.names.index(name), (matched(pattern, steps) for steps in files.steps)
    groups = [each[at] if each else None for each in found]
    has_classes = files.has_class_folders and not pattern.text.startswith("{subject}")
    classes = (tuple(_folders(steps)[:has_classes]) for steps in files.steps)
    sizes = Counter(pair for pair in zip(classes, groups, strict=True) if pair[1])
    values, repeated = Counter(filter(None, groups)), sum(n for n in sizes.values() if n > 1)
    if len(values) < _FEWEST_GROUPS or 2 * max(values.values()) > len(groups):
        return None
    if 2 * repeated < len(groups) and not (repeated and pattern.text == _ROBOFLOW):
        return None
    are_years = all(re.fullmatch(r"(19|20)\d\d", value) for value in values)
    are_words = len(values) < _MANY_WORDS and all(value.isalpha() for value in values)
    if len(sizes) < 2 * len({each for each, _ in sizes}) or are_years:
        return None
    if are_words and what == "names":
        return None
    example = quoted(values.most_common(1)[0][0])
    return PathHint(
        f"By their {what}, the files fall into {counted(len(values), 'group')}, such as {example}.",
        {"path_pattern": pattern.text, "group": [name]} if all(groups) else None,
        groups,
    )


def _frames(files: Files) -> PathHint | None:
    """Numbered pictures are frames if neighbours are much more alike than any two."""
    parts = [_NUMBERED.fullmatch(stem_of(steps[-1])) for steps in files.steps]
    if len(parts) < _FEWEST_FRAMES or not all(parts) or not all(map(is_picture, files.paths)):
        return None
    keys = [
        ((*_folders(steps), its[1]), int(its[2]))
        for steps, its in zip(files.steps, filter(None, parts), strict=True)
    ]
    order = sorted(range(len(keys)), key=keys.__getitem__)

    def apart_by(lag: int) -> list[tuple[int, int]]:
        return [
            (a, b) for a, b in zip(order, order[lag:], strict=False) if keys[a][0] == keys[b][0]
        ]

    neighbours, runs = apart_by(1), len({run for run, _ in keys})
    if not extras.has("pictures") or 2 * len(neighbours) < len(keys):
        return None
    usual = _distance(files, apart_by(len(keys) // runs // 2))
    if not _distance(files, neighbours) < _ALIKE * usual:
        return None
    lags = takewhile((_LONGEST_GAP * len(keys) / runs).__ge__, (2**n for n in count(1)))
    lag = 1
    for lag in lags:
        if _distance(files, apart_by(lag)) >= _UNLIKE * usual:
            break
    gap = max(median(keys[b][1] - keys[a][1] for a, b in apart_by(lag)), 1)
    starts = {bool(its[1]) for its in filter(None, parts)}
    pattern = "{}" * (True in starts) + f"{{{_FRAME}:d}}.*"
    return PathHint(
        "The pictures are numbered, and neighbours are much alike, as the frames of a video are.",
        {"path_pattern": pattern, "time": _FRAME, "gap": f"{gap:.0f}"} if len(starts) < 2 else None,
        neighbours=neighbours,
    )


def _distance(files: Files, pairs: Sequence[tuple[int, int]]) -> float:
    """The usual number of bits in which the hashes of a pair differ."""
    pairs = pairs[:: max(len(pairs) // _PAIRS, 1)]
    hashes = hash_pictures([Path(files.paths[at]) for pair in pairs for at in pair])
    both = zip(hashes[::2], hashes[1::2], strict=True)
    found = [(a ^ b).bit_count() for a, b in both if a is not None and b is not None]
    return median(found or [0])

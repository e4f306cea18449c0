"""The rows to look for in a corpus, and their texts and pictures."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from freshsplit._inputs.pictures import File
from freshsplit._model import chats
from freshsplit._model.plan import Ints
from freshsplit._model.settings import PATH, PICTURE, TEXT
from freshsplit._model.words import quoted_list
from freshsplit._operations.audit.subject import Subject
from freshsplit._rules.copies.sought import SEED, TELLING
from freshsplit._rules.near.kinds import count_words, is_media, is_picture
from freshsplit.errors import InputError

_MOST_SHARERS = 4


class Holder(NamedTuple):
    row: int
    column: str
    is_main: bool = True
    """Whether to find this is to find the row, and not a passage that several ask about."""


@dataclass
class HeldOut:
    subject: Subject
    files: Sequence[str]
    """By part; none for a ledger."""
    paths: Sequence[str]
    """The same, if they are all files."""
    columns: list[str] = field(default_factory=list)
    texts: dict[str, list[Holder]] = field(default_factory=dict)
    pictures: dict[File, list[Holder]] = field(default_factory=dict)
    unread: list[int] = field(default_factory=list)
    """The rows with a file that cannot be compared."""

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(self.subject.level >= 0)


def held_out(subject: Subject, files: Sequence[str] = (), paths: Sequence[str] = ()) -> HeldOut:
    """Rows of level -1 are left out."""
    profile, found = subject.profile, HeldOut(subject, files, paths)
    raw = profile.whole_chats
    cells: dict[int, list[tuple[str, str]]] = defaultdict(list)
    rows = found.rows.tolist()
    for name in _columns(subject):
        found.columns.append(name)
        if profile.settings.files or profile.sampled[name].is_file:
            named = profile.files(name)
            for row in (row for row in rows if named[row]):
                if isinstance(file := named[row], bytes) or is_picture(str(file)):
                    found.pictures.setdefault(file, []).append(Holder(row, name))
                elif text := _text_in(file):
                    cells[row].append((name, text))
                else:
                    found.unread.append(row)
            continue
        texts, is_empty = raw.get(name, profile.written(name)).to_pylist(), profile.is_empty(name)
        for row in (row for row in rows if not is_empty[row]):
            turns = chats.said_by_user(texts[row]) if name in raw else ()
            cells[row] += [(name, text) for text in turns or [texts[row]]]
    sharers = Counter(text for its in cells.values() for text in {text for _, text in its})
    for row, its in cells.items():
        for name, text, is_main in _telling(its, sharers):
            found.texts.setdefault(text, []).append(Holder(row, name, is_main))
    return found


def _columns(subject: Subject) -> list[str]:
    profile = subject.profile
    if profile.settings.files:
        return [PATH]
    columns, kind = profile.chosen
    if names := [c.name for c in columns if kind in (TEXT, PICTURE) or c.is_text or c.length >= 2]:
        return names
    raise InputError(
        f"A corpus is searched for texts and pictures, and {quoted_list(c.name for c in columns)} "
        "hold neither.",
        "Name a column of those with --content. For rows of measurements, give the training file "
        "as a split: `freshsplit audit train.csv test.csv`.",
    )


def _telling(cells: list[tuple[str, str]], sharers: Counter[str]) -> list[tuple[str, str, bool]]:
    """Of a row's several texts, an instruction or a word or two does not tell which row it is."""
    if len(cells) == 1:
        return [(*cells[0], True)]
    own = [cell for cell in cells if sharers[cell[1]] <= _MOST_SHARERS] or cells
    best = max(own, key=lambda cell: (sharers[cell[1]] == 1, len(cell[1])))
    return [
        (name, text, text == best[1] or (sharers[text] == 1 and count_words(text) >= TELLING))
        for name, text in own
        if text == best[1] or count_words(text) >= SEED
    ]


def _text_in(file: Any) -> str | None:
    try:
        text = None if is_media(str(file)) else Path(file).read_text("utf-8-sig")
    except (OSError, ValueError):
        return None
    return None if text and "\0" in text else text

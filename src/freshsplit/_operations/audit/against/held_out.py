"""The rows to look for in a corpus, and their texts and pictures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from freshsplit._inputs.pictures import File
from freshsplit._model import chats
from freshsplit._model.plan import Ints
from freshsplit._model.settings import PATH, PICTURE, TEXT
from freshsplit._model.words import fold, quoted_list
from freshsplit._operations.audit.against.row_texts import (
    Text,
    is_supporting,
    telling,
    texts_in_cell,
)
from freshsplit._operations.audit.subject import Subject
from freshsplit._rules.near.kinds import is_media, is_picture
from freshsplit.errors import InputError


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
    cells: dict[int, list[Text]] = defaultdict(list)
    rows = found.rows.tolist()
    for name in _columns(subject):
        found.columns.append(name)
        if profile.settings.files or profile.sampled[name].is_file:
            named = profile.files(name)
            for row in (row for row in rows if named[row]):
                if isinstance(file := named[row], bytes) or is_picture(str(file)):
                    found.pictures.setdefault(file, []).append(Holder(row, name))
                elif text := _text_in(file):
                    cells[row].append(Text(name, text))
                else:
                    found.unread.append(row)
            continue
        texts = (raw[name] if name in raw else profile.written(name)).to_pylist()
        is_empty = profile.is_empty(name)
        for row in (row for row in rows if not is_empty[row]):
            if name in raw and (turns := chats.said_by_user(texts[row])):
                cells[row] += (Text(name, turn) for turn in turns)
                cells[row] += (Text(name, each, True) for each in chats.said_by_system(texts[row]))
            else:
                cells[row] += texts_in_cell(name, texts[row], profile.settings.label)
    for row, (name, text, _), is_main in telling(cells):
        found.texts.setdefault(text, []).append(Holder(row, name, is_main))
    return found


def _columns(subject: Subject) -> list[str]:
    """A question's input and options tell it from another with the same words."""
    profile = subject.profile
    if profile.settings.files:
        return [PATH]
    (columns, kind), is_given = profile.chosen, bool(subject.given.get("content"))
    worded = [c.name for c in profile.sampled.values() if c.values and c.numbers is None]
    if is_given or kind in (TEXT, PICTURE):
        found = [c.name for c in columns if c.name in worded]
    else:
        found = [c.name for c in columns if c.length >= 2 or "tokens" in c.words]
    if not found:
        raise InputError(
            "A corpus is searched for texts and pictures, and the held-out rows have neither"
            f"{f' in {quoted_list(c.name for c in columns)}' if columns else ' but their label'}.",
            "Name a column of those with --content. For rows of measurements, give the training "
            "file as a split: `freshsplit audit train.csv test.csv`.",
        )
    if is_given or kind == PICTURE:
        return found
    return [
        *dict.fromkeys([*found, *(n for n in worded if is_supporting(n) or fold(n) == "input")])
    ]


def _text_in(file: Any) -> str | None:
    try:
        text = None if is_media(str(file)) else Path(file).read_text("utf-8-sig")
    except (OSError, ValueError):
        return None
    return None if text and "\0" in text else text

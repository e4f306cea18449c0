"""Which columns give a row's label away. A passage or a list of choices merely has it inside."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from freshsplit._model import chats
from freshsplit._model.nested import fields_in, nested_field, parsed
from freshsplit._model.words import fold
from freshsplit._rules.profile import names

_MOST, _FEWEST_ROWS = 0.9, 5
_END_TOKENS = re.compile(r"(<[|/][^<>]{1,30}>\s*){1,3}$")
_CHOICES = {"choices", "options", "candidates"}

Row = Mapping[str, str | None]
_Pairs = Sequence[tuple[str, str]]
"""Labels beside the cells of their rows."""


class Holders(NamedTuple):
    dropped: Sequence[str] = ()
    cut: Mapping[str, Sequence[str | int]] = {}
    """Conversations, each with the way to the reply that is the label, if the label names one."""


def may_hold(name: str, cells: Collection[str]) -> bool:
    """Whether it is worth looking at a column, where the label is a class or a quantity."""
    return bool(names.words(name) & names.WORKING) or any(c.startswith(("[{", "{")) for c in cells)


def holders(rows: Sequence[Row], label: str, is_reference: bool) -> Holders:
    """From some rows that have a label, as texts."""
    columns = [name for name in dict.fromkeys(n for row in rows for n in row) if name != label]
    field, dropped, cut = nested_field(label, columns), [], dict[str, Sequence[str | int]]()
    for name in columns:
        pairs = [(str(row[label]), cell) for row in rows if (cell := row.get(name))]
        is_parent = field is not None and field.column == name
        if chats.are_chats([cell for _, cell in pairs]):
            if is_parent or _end_with_label(pairs, is_reference):
                cut[name] = field.steps if field and is_parent else ()
        elif (
            is_parent
            or nested_field(name, [label])
            or _has_label(name, pairs, is_reference)
            or (is_reference and _is_prompt_and_answer(name, label, rows))
        ):
            dropped.append(name)
    return Holders(dropped, cut)


def are_named_after(pairs: _Pairs) -> bool:
    """Whether ids, codes or paths have their row's label as a part."""
    named = (
        len(label) > 2
        and not label.isdecimal()
        and not cell.startswith(("[", "{"))
        and _worded(label) in _worded(cell)
        for label, cell in pairs
    )
    return sum(named) > _MOST * len(pairs)


def _end_with_label(talks: _Pairs, is_reference: bool) -> bool:
    """A reply that is rated or classified is a feature."""
    replies = [
        (chats.reply(label) or label, reply)
        for label, cell in talks
        if (reply := chats.reply(cell))
    ]
    same = (_overlap(*pair) if is_reference else fold(pair[0]) == fold(pair[1]) for pair in replies)
    return 2 * sum(same) > len(replies)


def _has_label(name: str, pairs: _Pairs, is_reference: bool) -> bool:
    """The column, or a field in it, equals the label; or is named like an answer, and shows it.

    >>> pairs = [("12", "So it is 12."), ("7", "That leaves 7.")]
    >>> _has_label("solution", pairs, True), _has_label("passage", pairs, True)
    (True, False)
    """
    by_field: dict[tuple[str | int, ...], list[tuple[str, str]]] = defaultdict(list)
    for label, cell in pairs:
        for steps, value in fields_in(parsed(cell) or cell):
            by_field[steps].append((label, str(value)))
    for steps, its in by_field.items():
        if len(its) < min(_FEWEST_ROWS, len(pairs)) or len({label for label, _ in its}) < 2:
            continue
        words = names.words(" ".join(step for step in (name, *steps) if isinstance(step, str)))
        if words & (names.ANSWER if is_reference else names.WORKING) and not words & _CHOICES:
            if is_reference and 2 * sum(_overlap(*pair) for pair in its) > len(its):
                return True
            if sum(_worded(label) in _worded(cell) for label, cell in its) > _MOST * len(its):
                return True
        # A whole column that renames classes is known by more than this.
        if (is_reference or steps) and sum(fold(a) == fold(b) for a, b in its) > _MOST * len(its):
            return True
    return False


def _is_prompt_and_answer(name: str, label: str, rows: Sequence[Row]) -> bool:
    """It ends with the reference, and has another column's text before, as Alpaca's `text` does."""

    def is_both(row: Row) -> bool:
        whole, end = _worded(_END_TOKENS.sub("", row[name] or "")), _worded(str(row[label]))
        others = (_worded(cell) for key, cell in row.items() if cell and key not in (name, label))
        return whole.endswith(end) and any(
            o.count(" ") > 2 and o in whole[: 1 - len(end)] for o in others
        )

    filled = [row for row in rows if row.get(name)]
    return 2 * sum(map(is_both, filled)) > len(filled)


def _overlap(one: str, other: str) -> bool:
    """Whether one stands inside the other, as whole words."""
    one, other = _worded(one), _worded(other)
    return one in other or other in one


def _worded(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", fold(text)) or [text]) + " "

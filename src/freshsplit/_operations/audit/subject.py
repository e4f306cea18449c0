"""The rows under audit, and what a check reports about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from freshsplit._model.commit import History
from freshsplit._model.findings import Row
from freshsplit._model.plan import Flags, Ints
from freshsplit._model.words import counted
from freshsplit._operations.profile import Profile
from freshsplit._rules.near.matches import Matches, lowest

EXAMPLES = 3
_SHOWN_COLUMNS, _LONGEST_TEXT = 4, 200


@dataclass(frozen=True)
class Fault:
    kind: str
    severity: str
    count: int
    message: str
    columns: Sequence[str]
    examples: Sequence[Sequence[int]]
    cure: str
    settings: Mapping[str, Any] | None = None
    """What a new split needs in order to cure it; None if none can."""
    shown: Sequence[str] = ()
    """The columns to show of an example, if not `columns`."""


@dataclass
class Subject:
    profile: Profile
    names: Sequence[str]
    level: Ints
    given: Mapping[str, Any]
    margin: float | None
    history: History | None = None
    notes: list[str] = field(default_factory=list)
    sets: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    """Each row's set of duplicates, once they have been looked for."""
    is_parted: bool = False
    """Whether the splits turned out to hold different groups or times."""

    @cached_property
    def sizes(self) -> dict[str, int]:
        rows = np.bincount(self.level, minlength=len(self.names)).tolist()
        return dict(zip(self.names, rows, strict=True))

    @cached_property
    def held_out(self) -> int:
        return int((self.level > 0).sum())

    def below(self, matches: Sequence[Matches]) -> Ints:
        """For each row, a row of a lower split that it matches; or -1."""
        rows = len(self.level)
        level, row = np.divmod(lowest(matches, self.level * rows + np.arange(rows)), rows)
        return np.where(level < self.level, row, -1)

    def counted(self, which: Flags) -> str:
        """Such as `7 rows (validation 3, test 4)` or `7 of 3,080 test rows`."""
        found = np.bincount(self.level[which], minlength=len(self.names))
        parts = [(name, int(rows)) for name, rows in zip(self.names, found, strict=True) if rows]
        if len(parts) == 1:
            name, rows = parts[0]
            return f"{rows:,} of {counted(self.sizes[name], f'{name} row')}"
        return f"{counted(int(found.sum()))} ({', '.join(f'{n} {rows:,}' for n, rows in parts)})"

    def show(
        self, examples: Sequence[Sequence[int]], names: Sequence[str]
    ) -> tuple[tuple[Row, ...], ...]:
        profile = self.profile
        columns = [profile.written(name) for name in names[:_SHOWN_COLUMNS]] if examples else []
        ids = (
            [profile.cells.mark("id")]
            if self.history
            else list(map(profile.written, profile.settings.id))
        )

        def row(at: int) -> Row:
            number = at - int(np.searchsorted(profile.part, profile.part[at])) + 1
            name = ",".join(each[at].as_py() or "" for each in ids) or str(number)
            text = " | ".join((each[at].as_py() or "")[:_LONGEST_TEXT] for each in columns)
            return Row(self.names[self.level[at]], name, text)

        return tuple(tuple(row(int(at)) for at in example) for example in examples)


def pairs(partner: Ints) -> list[Sequence[int]]:
    """A few rows with their partners, of whom no two are the same."""
    rows = np.flatnonzero(partner >= 0)
    first = np.sort(np.unique(partner[rows], return_index=True)[1])[:EXAMPLES]
    return [(int(partner[row]), int(row)) for row in rows[first]]


def singles(which: Flags) -> list[Sequence[int]]:
    return [(int(row),) for row in np.flatnonzero(which)[:EXAMPLES]]

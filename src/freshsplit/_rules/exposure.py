"""Which sealed rows a modeller could tell the class of, from how they were placed.

Within a batch and class, the lowest draws go lowest. So a row with a lower draw than one of
class *c* below it is not of class *c*. And where few rows moved, the classes that made room for
them are theirs. Once levels rise with the draws alone, and those few are gone, nothing tells.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from freshsplit._model.commit import Commit
from freshsplit._model.plan import Flags, Ints, PlacedUnits
from freshsplit._model.splits import NEW

_FEW_ROWS, _FEW_BY_CLASS = 10, 2


def by_draws(units: PlacedUnits, lowest_hidden: int) -> Ints:
    """The levels to which units must fall, so that none is above one with a higher draw."""
    pool = _numbered(units.batch, units.adopted, units.rows)
    kind = _numbered(units.batch, units.kind)
    # That no hidden row is of some class is part of the class mix.
    tells = np.isin(kind, kind[units.level >= lowest_hidden])
    top = int(units.level.max(initial=0)) + 1
    order = np.lexsort((-units.draw, pool))
    shifted = (np.where(tells, units.level, top) - pool * (top + 1))[order]
    ceiling = np.empty_like(units.level)
    ceiling[order] = np.minimum.accumulate(shifted) + pool[order] * (top + 1)
    levels: Ints = np.minimum(units.level, np.maximum(ceiling, lowest_hidden - 1))
    return levels


def came_with_few(
    units: PlacedUnits, commits: Sequence[Commit], lowest_hidden: int, classes: int
) -> Flags:
    """The hidden units that a later batch or a refresh brought there among too few to hide them."""
    places = commits[-1].settings.places
    steps: Counter[tuple[int, int]] = Counter()
    batches: Counter[int] = Counter()
    for commit in commits[1:]:
        for move in commit.moves if commit.operation in ("add", "refresh") else ():
            if move.target in places[lowest_hidden:]:
                steps[commit.version, places.index(move.target)] += move.rows
                batches[commit.version] += move.rows if move.source == NEW else 0
    few = max(_FEW_ROWS, _FEW_BY_CLASS * classes)
    small_steps = [
        version * len(places) + at for (version, at), rows in steps.items() if rows < few
    ]
    is_few = np.isin(units.since * len(places) + units.level, small_steps)
    is_few |= np.isin(units.batch, [version for version, rows in batches.items() if rows < few])
    return is_few & (units.level >= lowest_hidden)


def refilled(units: PlacedUnits, levels: Ints, sealed: range, is_sample: Flags) -> Ints:
    """Give the sealed splits their sizes back from above, by draw, or else their proportions."""
    sizes = np.array([units.rows[is_sample & (units.level == at)].sum() for at in sealed])
    left = np.flatnonzero(is_sample & (levels >= sealed.start))
    left = left[np.lexsort((units.draw[left], levels[left]))]
    rows = units.rows[left]
    ends = np.cumsum(sizes) * min(rows.sum() / max(sizes.sum(), 1), 1)
    found = levels.copy()
    wanted = sealed.start + np.searchsorted(ends, np.cumsum(rows) - rows / 2)
    found[left] = np.minimum(levels[left], wanted)
    return found


def _numbered(*columns: Ints) -> Ints:
    return np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()

"""Say what a plan could not reach, and why."""

import numpy as np

from freshsplit._model.plan import Ints
from freshsplit._model.settings import Settings
from freshsplit._model.words import counted, listed, quoted
from freshsplit._rules.sizes import NoRoomError, missed_sizes, reserve_size
from freshsplit._rules.strata import Part, show_value
from freshsplit._rules.units.matrices import with_values
from freshsplit._rules.units.table import UnitTable

_VISIBLE = 0.05
"""A miss in a class's share of a split that is worth a warning, where units have several rows."""


def check_units(table: UnitTable) -> None:
    units, splits = int(table.count.sum()), len(table.settings.splits.names)
    if units < splits:
        one, many = _unit_names(table.settings)
        cure = "--group" if table.settings.group else "--content or --duplicates"
        tied = " Rows that are tied through any value count as one." * (table.settings.ties > 1)
        raise NoRoomError(
            f"{counted(units, one, many)} cannot fill {splits} splits: a {one} is never parted."
            + tied,
            f"Give more {many}, ask for fewer --splits, or change {cure}.",
        )


def warnings(table: UnitTable, placed: Ints, version: int) -> tuple[str, ...]:
    by_part = table.by_part.T @ placed[:, :-1]
    found = [_sizes(table, placed, version), _reserve(table, placed)]
    if table.settings.balanced:
        found += [*_absent(table, by_part, version), _mix(table, placed, by_part, version)]
    return tuple(filter(None, found))


def _sizes(table: UnitTable, placed: Ints, version: int) -> str:
    largest, rows = int(table.size.max()), int(table.size @ table.count)
    missed = missed_sizes(table.settings.splits, (table.size @ placed)[:-1].tolist(), largest > 1)
    if not missed:
        return ""
    reasons = []
    if largest > 1:
        one, many = _unit_names(table.settings)
        reasons.append(
            f"A {one} is never parted, and the largest of {counted(table.count.sum(), one, many)} "
            f"has {largest:,} of {counted(rows)}."
        )
    if version > 1:
        reasons.append("Rows never move up, and a dump moves no old row; later batches can help.")
    return " ".join([f"The target sizes are out of reach: {missed}.", *reasons])


def _reserve(table: UnitTable, placed: Ints) -> str:
    kept = reserve_size(table.settings.reserve, int(table.size @ table.count))
    if not kept or placed[:, -1].any():
        return ""
    one, _ = _unit_names(table.settings)
    return f"The reserve is empty: no whole {one} could be spared for its {counted(kept)}."


def _absent(table: UnitTable, by_part: Ints, version: int) -> list[str]:
    """Classes of the arriving batch that some split lacks."""
    settings, splits = table.settings, by_part.shape[1]
    one, many = _unit_names(settings)
    arriving = (table.batch == version) @ table.by_part
    holders = table.count @ with_values(table.by_part, np.sign(table.by_part.data))
    rare, clustered, crowded_out = [], [], []
    for index in np.flatnonzero((arriving > 0) & (by_part == 0).any(axis=1)):
        part, line = table.parts[index], by_part[index]
        if not part.value:
            continue
        if holders[index] >= splits:
            lacking = settings.places[line.argmin()]
            where = "" if _is_secret(lacking, settings, version) else f" (not in {lacking})"
            crowded_out.append(_name(part, settings) + where)
        elif line.sum() < splits:
            rare.append(f"{_name(part, settings)} ({counted(line.sum())})")
        else:
            clustered.append(f"{_name(part, settings)} (in {counted(holders[index], one, many)})")
    mostly = 2 * len(rare) > len(table.parts) > 2 * splits and not settings.is_annotated
    hint = " If it is a quantity, write it as plain numbers and use --task regression."
    sentences = (
        (rare, "Too few rows to reach every split in {}. Train is served first." + hint * mostly),
        (clustered, f"Too few {many} to reach every split in {{}}. Train is served first."),
        (crowded_out, "The splits have no room for {}. Sizes come first, and rows never move up."),
    )
    return [
        sentence.format(f"{counted(len(names), 'class', 'classes')}: {listed(names)}")
        for names, sentence in sentences
        if names
    ]


def _mix(table: UnitTable, placed: Ints, by_part: Ints, version: int) -> str:
    """The class furthest from its share of a held-out split, if it is off by a visible amount."""
    sizes = (table.size @ placed)[:-1]
    even = np.outer(by_part.sum(axis=1), sizes / sizes.sum())
    # Rounding the size and rounding the class each account for up to a row.
    slack = np.maximum(2, _VISIBLE * sizes * (not table.is_simple))
    beyond = (np.abs(by_part - even) - slack)[:, 1:]
    index, level = divmod(int(beyond.argmax()), beyond.shape[1])
    if beyond[index, level] <= 0:
        return ""
    level += 1
    reason = "Sizes, and a row of every class in every split, come first."
    if table.size.max() > 1:
        reason = f"Whole {_unit_names(table.settings)[1]} came no nearer."
    if _is_secret(table.places[level], table.settings, version):
        return f"The class mix of {table.places[level]} is not that of the whole. {reason}"
    return (
        f"The class mix of {table.places[level]} is not that of the whole: it has "
        f"{counted(by_part[index, level])} of {_name(table.parts[index], table.settings)}, "
        f"where {round(even[index, level]):,} would match. {reason}"
    )


def _is_secret(place: str, settings: Settings, version: int) -> bool:
    """Whoever starts a ledger holds all its labels. Whoever adds to it may not."""
    return version > 1 and place in settings.hidden


def _name(part: Part, settings: Settings) -> str:
    column, value = settings.balanced[part.column], quoted(show_value(part, settings) or None)
    return value if column == settings.label else f"{column} {value}"


def _unit_names(settings: Settings) -> tuple[str, str]:
    return ("group", "groups") if settings.group else ("set of duplicates", "sets of duplicates")

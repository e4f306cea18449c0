"""Say what a plan could not reach."""

from freshsplit._model.words import counted, listed, quoted
from freshsplit._rules.sizes import target_sizes
from freshsplit._rules.tally import Tally


def missed_sizes(tally: Tally) -> list[str]:
    """Held-out splits that are more than a row from their targets."""
    sizes = [sum(tally.at(level)) for level in range(tally.splits)]
    targets = target_sizes(tally.settings.splits, sum(sizes))
    missed = [
        f"{tally.places[level]} has {counted(sizes[level])} for a target of {round(target):,}"
        for level, target in enumerate(targets)
        if level and abs(sizes[level] - target) > 1
    ]
    if not missed:
        return []
    return [
        f"The target sizes are out of reach for now: {listed(missed)}. Rows never move up, "
        "and a dump moves no old row; later batches close the gap."
    ]


def missing_classes(tally: Tally) -> list[str]:
    """Classes of the arriving batch that some split lacks."""
    rare, crowded_out = [], []
    for stratum, batches, line in sorted(
        zip(tally.strata, tally.lines, tally.table(), strict=True)
    ):
        if stratum and tally.version in batches and 0 in line:
            if sum(line) < tally.splits:
                rare.append(f"{quoted(stratum)} ({counted(sum(line))})")
            else:
                crowded_out.append(f"{quoted(stratum)} (not in {tally.places[line.index(0)]})")
    warnings = []
    if rare:
        mostly = 2 * len(rare) > len(tally.strata) > 2 * tally.splits
        warnings.append(
            f"Too few rows to reach every split in {counted(len(rare), 'class', 'classes')}: "
            f"{listed(rare)}. Train is served first."
            + (" If the label is a quantity, not a class, use --no-stratify." if mostly else "")
        )
    if crowded_out:
        warnings.append(
            f"The splits have no room for {counted(len(crowded_out), 'class', 'classes')}: "
            f"{listed(crowded_out)}. Sizes come first, and rows never move up."
        )
    return warnings


def missed_mix(tally: Tally) -> list[str]:
    """The class furthest from its share of a held-out split, if it is off by a visible amount."""
    table = tally.table()
    sizes = [sum(column) for column in zip(*table, strict=True)]
    misses = [
        (abs(line[level] - even), stratum, level, line[level], even)
        for stratum, line in zip(tally.strata, table, strict=True)
        for level in range(1, tally.splits)
        for even in [sum(line) * sizes[level] / sum(sizes)]
    ]
    miss, stratum, level, rows, even = max(misses)
    # Rounding the size and rounding the class each account for up to a row.
    if miss <= 2:
        return []
    return [
        f"The class mix of {tally.places[level]} is not that of the whole: it has "
        f"{counted(rows)} of {quoted(stratum or None)}, where {round(even):,} would match. "
        "Sizes, and a row of every class in every split, come first."
    ]

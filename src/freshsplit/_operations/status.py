"""Sizes, balance and make-up of the splits."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from freshsplit._engines import open_engine
from freshsplit._model.commit import History
from freshsplit._model.plan import Census, of_kind, rows_in
from freshsplit._model.results import BatchStatus, SplitStatus, Status
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, RESERVE
from freshsplit._operations.changes import starts
from freshsplit._operations.freshness import freshness
from freshsplit._rules.sizes import rows_to_replace, target_sizes
from freshsplit._rules.strata import Part, parts, show_value
from freshsplit._store.looks import read_looks
from freshsplit._store.tags import own_tags


def status(history: History) -> Status:
    settings, sizes = history.head.settings, history.head.sizes
    names = settings.splits.names
    is_purged = any(commit.purged for commit in history.later)
    by_class = bool(settings.balanced) and history.has_values and not is_purged
    with open_engine(history) as engine:
        census = engine.census(strata=by_class)
        groups = {name: engine.count_groups(index) for index, name in enumerate(settings.group)}
        aside = engine.count_aside() if sizes[ASIDE] else {}
        entries, looks = engine.count_entries(), read_looks(history)
    places: dict[int, Counter[str]] = defaultdict(Counter)
    for cell, rows in census.items():
        places[cell.batch][cell.place] += rows
    sample = of_kind(census, history.kinds, "sample")
    targets = target_sizes(settings.splits, rows_in(sample, names))
    by_calendar = settings.cycle or settings.splits.has_durations
    mixes = _mixes(census, settings, history.hidden) if by_class else {}
    worn = {name: freshness(history, entries, looks, name) for name in settings.held_out}
    top = rows_in(sample, names[-1:])
    return Status(
        version=history.version,
        digest=str(history.digest),
        rows=sum(sizes.values()),
        splits={
            name: SplitStatus(
                rows=sizes[name],
                share=sizes[name] / max(rows_in(census, names), 1),
                target=None
                if by_calendar
                else round(float(target + sizes[name] - rows_in(sample, [name])), 2),
                classes=mixes.get(settings.label or "", {}).get(name),
                stratify={key: mixes[key][name] for key in settings.stratify if key in mixes},
                groups={key: counts.get(name, 0) for key, counts in groups.items()},
                freshness=worn.get(name),
            )
            for name, target in zip(names, targets, strict=True)
        },
        reserve=sizes[RESERVE],
        aside=sizes[ASIDE],
        aside_reasons=aside,
        starts=starts(history.head),
        refresh_rows=min(max(each.owed for each in worn.values()), top)
        or rows_to_replace(top, settings.tolerance),
        batches=tuple(
            BatchStatus(
                batch.name,
                version,
                batch.kind,
                places[version].total(),
                {place: places[version][place] for place in sizes},
            )
            for version, batch in history.batches.items()
            if version in places
        ),
        settings=settings.plain(),
        tags=own_tags(history),
    )


def _mixes(
    census: Census, settings: Settings, hidden: Sequence[str]
) -> dict[str, dict[str, dict[str, int]]]:
    """Rows by balanced column, split and value. Bins are in their order, and classes by name.

    A sealed split's classes are left out: counts from two versions would give labels away.
    """
    counts: dict[Part, Counter[str]] = defaultdict(Counter)
    for cell, rows in census.items():
        for part in parts(cell.stratum, settings):
            if cell.place not in hidden or settings.balanced[part.column] != settings.label:
                counts[part][cell.place] += rows
    return {
        column: {
            split: {
                show_value(part, settings): counts[part][split]
                for part in sorted(counts)
                if part.column == index
            }
            for split in settings.splits.names
            if split not in hidden or column != settings.label
        }
        for index, column in enumerate(settings.balanced)
    }

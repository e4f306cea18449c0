"""Sizes, balance and make-up of the splits."""

from collections import Counter, defaultdict

from freshsplit._engines import open_engine
from freshsplit._model.commit import History
from freshsplit._model.results import BatchStatus, SplitStatus, Status
from freshsplit._model.splits import RESERVE
from freshsplit._rules.sizes import rows_to_replace, target_sizes
from freshsplit._rules.workflows import of_kind, rows_in
from freshsplit._store.tags import read_tags


def status(history: History) -> Status:
    settings, sizes = history.head.settings, history.head.sizes
    names = settings.splits.names
    by_class = settings.stratified and all(
        (history.folder / part.values.path).exists() for part in history.parts
    )
    with open_engine(history) as engine:
        census = engine.census(strata=by_class)
    classes: dict[str, Counter[str]] = defaultdict(Counter)
    places: dict[int, Counter[str]] = defaultdict(Counter)
    for cell, rows in census.items():
        classes[cell.place][cell.stratum] += rows
        places[cell.batch][cell.place] += rows
    strata = sorted({cell.stratum for cell in census})
    sample = of_kind(census, history.kinds, "sample")
    targets = target_sizes(settings.splits, rows_in(sample, names))
    return Status(
        version=history.version,
        digest=str(history.digest),
        rows=sum(sizes.values()),
        splits={
            name: SplitStatus(
                rows=sizes[name],
                share=sizes[name] / rows_in(census, names),
                target=round(float(target + sizes[name] - rows_in(sample, [name])), 2),
                classes={stratum: classes[name][stratum] for stratum in strata}
                if by_class
                else None,
            )
            for name, target in zip(names, targets, strict=True)
        },
        reserve=sizes[RESERVE],
        aside=0,
        refresh_rows=rows_to_replace(rows_in(sample, names[-1:]), settings.tolerance),
        batches=tuple(
            BatchStatus(
                batch.name,
                version,
                batch.kind,
                batch.rows,
                {place: places[version][place] for place in settings.places},
            )
            for version, batch in history.batches.items()
        ),
        settings=settings.plain(),
        tags={name: at for name, at in read_tags(history.folder).items() if at <= history.version},
    )

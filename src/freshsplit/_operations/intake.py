"""Take in a batch: the work that `init`, `add` and `split` share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from freshsplit._engines import open_engine
from freshsplit._engines.protocol import Arrival, Engine, Placer
from freshsplit._inputs.columns import Layout, hints_for, lay_out
from freshsplit._inputs.sources import Source, resolve_sources
from freshsplit._model.commit import Batch, Commit, History, Part
from freshsplit._model.plan import BatchKind, Wear
from freshsplit._model.reading import Reading
from freshsplit._model.results import Change, Drift
from freshsplit._model.settings import Settings
from freshsplit._model.splits import RESERVE
from freshsplit._model.words import listed, quoted, warn
from freshsplit._operations import arrivals, outcomes
from freshsplit._operations.changes import blank_commit, describe, nothing_to_do, planned
from freshsplit._operations.traits import read_traits
from freshsplit._rules.wear import automatic_reserve, wear
from freshsplit._store.draft import drafting
from freshsplit._store.format import MOVES, VALUES
from freshsplit._store.looks import read_looks
from freshsplit.errors import UsageError


@dataclass(frozen=True)
class Request:
    settings: Settings
    name: str | None = None
    kind: BatchKind = "sample"
    append: bool = False
    tells_drift: bool = True
    reading: Reading = field(default_factory=Reading)


class Placed(NamedTuple):
    commit: Commit
    placer: Placer
    drift: Drift | None


def take_in(history: History, data: object, request: Request, dry_run: bool) -> Change:
    sources = resolve_sources(data, request.reading, hints_for(request.settings, history))
    with open_engine(history) as engine:
        arrival, placed = place(engine, history, sources, request)
        if placed is None:
            return nothing_to_do(history, "add", dry_run, arrival.known)
        commit, placer, drift = placed
        if not dry_run and commit.batch:
            with drafting(history) as draft:
                parts = []
                for number, source in enumerate(sources):
                    if arrival.new[number]:
                        engine.write_values(number, path := draft.new_file(VALUES))
                        columns = arrival.columns[number]
                        parts.append(Part(source.name, source.format, columns, draft.finish(path)))
                placer.write_moves(path := draft.new_file(MOVES))
                batch = replace(commit.batch, parts=tuple(parts))
                draft.commit(replace(commit, batch=batch, moves_file=draft.finish(path)))
    return replace(describe(commit, history.commits, dry_run), drift=drift)


def place(
    engine: Engine, history: History, sources: Sequence[Source], request: Request
) -> tuple[Arrival, Placed | None]:
    """Find where the new rows go, if there are any. Nothing is written."""
    from freshsplit._operations.placing import place_batch
    from freshsplit._rules.drift import dump_share

    headers = [(source.name, engine.load(source)) for source in sources]
    layout = lay_out(headers, request.settings, history)
    twins = [at for at, batch in history.batches.items() if request.name in (None, batch.name)]
    arrival = engine.admit(layout, request.append, twins)
    called, rows = listed([source.name for source in sources], most=3), sum(arrival.new)
    arrivals.refuse_faults(arrival, layout, called)
    arrivals.note_oddities(arrival, layout, called, request.append)
    if not rows:
        return arrival, None

    commit = blank_commit(history, "add" if history.commits else "init", request.settings)
    batch = Batch(_name(history, request.name, sources), request.kind, rows, arrival.known, ())
    settings = read_traits(
        engine, layout, request.settings, commit.salt, called, commit.version == 1
    )
    if settings.duplicates == "near":
        from freshsplit._operations.near import tie_near

        settings = tie_near(engine, layout, settings, sources)
    kinds = history.kinds | {commit.version: request.kind}
    looks = read_looks(history) if history.commits and request.kind == "sample" else []
    worn, sized = wear(history.commits, looks), settings
    by_drift = settings.dump_share == "auto" and request.kind == "sample" and not settings.time
    drift = _drift(engine, history, layout) if by_drift or request.tells_drift else None
    if by_drift and history.commits:
        share = dump_share(drift, rows, history.head.sizes[settings.splits.names[-1]])
        sized, batch = replace(sized, dump_share=share), replace(batch, dump_share=float(share))
    if settings.reserve == "auto":
        kept = history.head.sizes[RESERVE] if history.commits else 0
        if request.kind == "sample":
            samples = (at for at, kind in history.kinds.items() if kind == "sample")
            kept = automatic_reserve(settings, looks, max(samples, default=0), rows)
        sized = replace(sized, reserve=kept)
    placer = engine.placer(settings, kinds, worn if any(worn.owed.values()) else Wear())
    plan = place_batch(placer, history, sized, kinds, rows, worn.owed)
    commit = replace(commit, settings=settings, columns=layout.names, batch=batch)
    commit = planned(commit, plan, placer.moves())
    if settings.time:
        outcomes.check_periods(commit, set(kinds.values()) == {"sample"})
    arrivals.note_widening(arrival, layout, called, history)
    outcomes.note_disputes(placer, commit)
    outcomes.note_aside(placer, commit)
    for message in plan.warnings:
        warn(message)
    return arrival, Placed(commit, placer, drift)


def _drift(engine: Engine, history: History, layout: Layout) -> Drift | None:
    from freshsplit._rules.drift import measure, sample_size

    if not history.commits or not layout.compared:
        return None
    counts = engine.count_values(layout, sample_size(len(layout.compared)))
    return measure({layout.names[index]: found for index, found in counts.items()})


def _name(history: History, name: str | None, sources: Sequence[Source]) -> str:
    taken = {batch.name for batch in history.batches.values()}
    if name is not None:
        if not str(name).strip() or str(name) in taken:
            problem = "is taken" if str(name) in taken else "is empty"
            raise UsageError(
                f"The batch name {quoted(str(name))} {problem}.", "Give another --name."
            )
        return str(name)
    version = history.version + 1
    name = sources[0].stem or f"batch-{version}"
    while name in taken:  # the same export, fetched again with more rows
        name = f"{name}-v{version}"
    return name

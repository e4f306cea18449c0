"""Take in a batch: the work that `init` and `add` share."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from freshsplit._engines import open_engine
from freshsplit._inputs.columns import Layout, lay_out
from freshsplit._inputs.sources import Source, resolve_sources
from freshsplit._model.commit import Batch, BatchKind, History, Part
from freshsplit._model.results import Change
from freshsplit._model.settings import Settings
from freshsplit._model.words import listed, quoted, warn
from freshsplit._operations.arrivals import note_oddities, note_widening, refuse_faults
from freshsplit._operations.changes import describe, next_commit, nothing_to_do, store_moves
from freshsplit._rules.workflows import plan_batch
from freshsplit._store.draft import drafting
from freshsplit._store.format import VALUES
from freshsplit.errors import UsageError


def take_in(
    history: History,
    settings: Settings,
    data: object,
    name: str | None,
    dry_run: bool,
    kind: BatchKind = "sample",
    append: bool = False,
) -> Change:
    operation, version = "add" if history.commits else "init", history.version + 1
    sources = resolve_sources(data)
    with open_engine(history) as engine:
        headers = [(source.name, engine.load(source)) for source in sources]
        layout = lay_out(headers, settings, history)
        twins = [at for at, batch in history.batches.items() if name in (None, batch.name)]
        arrival = engine.admit(layout, settings, append, twins)
        called = listed([source.name for source in sources], most=3)
        refuse_faults(arrival, layout, called)
        note_oddities(arrival, layout, called, append)
        if not any(arrival.new):
            return nothing_to_do(history, operation, dry_run, arrival.known)

        batch = Batch(_name(history, name, sources), kind, sum(arrival.new), arrival.known, ())
        settings = _as_spelled(settings, layout)
        kinds = history.kinds | {version: kind}
        carry = history.head.carry if history.commits else {}
        plan = plan_batch(engine.census(), kinds, settings, carry, version)
        note_widening(arrival, layout, called, history)
        for message in plan.warnings:
            warn(message)
        commit = next_commit(history, operation, settings, plan)
        commit = replace(commit, columns=layout.names, batch=batch)
        if not dry_run:
            with drafting(history) as draft:
                parts = []
                for number, source in enumerate(sources):
                    if arrival.new[number]:
                        engine.write_values(number, path := draft.new_file(VALUES))
                        columns = arrival.columns[number]
                        parts.append(Part(source.name, source.format, columns, draft.finish(path)))
                batch, moves = replace(batch, parts=tuple(parts)), store_moves(draft, engine, plan)
                draft.commit(replace(commit, batch=batch, moves_file=moves))
    return describe(commit, history.commits, dry_run)


def _name(history: History, name: str | None, sources: Sequence[Source]) -> str:
    taken = {batch.name for batch in history.batches.values()}
    if name is not None:
        if not str(name).strip() or str(name) in taken:
            problem = "is taken" if str(name) in taken else "is empty"
            raise UsageError(
                f"The batch name {quoted(str(name))} {problem}.", "Give another --name."
            )
        return str(name)
    first, version = sources[0].content, history.version + 1
    name = first.stem if isinstance(first, Path) else f"batch-{version}"
    while name in taken:  # the same export, fetched again with more rows
        name = f"{name}-v{version}"
    return name


def _as_spelled(settings: Settings, layout: Layout) -> Settings:
    """The settings, with their columns spelled as the data spells them."""
    label = None if layout.label is None else layout.names[layout.label]
    return replace(settings, id=tuple(layout.names[index] for index in layout.id), label=label)

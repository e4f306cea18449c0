"""Take in a batch: the work that `init`, `add` and `split` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from freshsplit._engines.facts import Arrival, Matching
from freshsplit._engines.protocol import Engine, Placer
from freshsplit._inputs import hugging_face
from freshsplit._inputs.columns import Layout, hints_for, lay_out
from freshsplit._inputs.sources import Source, resolve_sources, saved_splits, sources_by_split
from freshsplit._model import progress
from freshsplit._model.arguments import updated
from freshsplit._model.commit import Batch, Commit, History, Part, Values
from freshsplit._model.plan import BatchKind, Wear
from freshsplit._model.reading import parse_reading
from freshsplit._model.results import Change, Drift
from freshsplit._model.settings import Settings
from freshsplit._model.splits import RESERVE
from freshsplit._model.warnings import warn
from freshsplit._model.words import listed, quoted
from freshsplit._operations import arrivals, content, outcomes, spellings, sync
from freshsplit._operations.caching import cached_engine, keep_up
from freshsplit._operations.changes import blank_commit, describe, nothing_to_do, planned
from freshsplit._operations.folders import settings_for
from freshsplit._operations.landing import with_moves
from freshsplit._operations.traits import read_traits, with_no_label
from freshsplit._rules.wear import automatic_reserve, wear
from freshsplit._store.draft import drafting
from freshsplit._store.format import VALUES
from freshsplit._store.looks import read_looks
from freshsplit.errors import UsageError


@dataclass(frozen=True)
class Request:
    settings: Settings
    given: Mapping[str, Any] = field(default_factory=dict)
    """The keywords that the settings came from."""
    name: str | None = None
    kind: BatchKind = "sample"
    append: bool = False
    update: bool = False
    sync: bool = False
    force: bool = False
    with_purged: bool = False
    tells_drift: bool = True
    is_stored: bool = True


class Placed(NamedTuple):
    commit: Commit
    placer: Placer
    drift: Drift | None


def first_batch(
    data: object, given: Mapping[str, Any], is_stored: bool = True
) -> tuple[list[Source], Request]:
    """A folder of files brings settings of its own, such as its label. So does a dict of splits."""
    from freshsplit._operations.adoption import for_splits, unsized

    data = saved_splits(data)
    if isinstance(data, Mapping):
        given = for_splits(data, given)
    if given.get("split_column"):
        given = {**given, "splits": unsized(given.get("splits"))}
    settings = updated(Settings(), given)
    if given.get("repair") and not settings.split_column:
        raise UsageError(
            "--repair needs --split-column.", "A split that is made here has no leaks."
        )
    how = parse_reading(given), hints_for(settings), is_stored
    sources = (
        sources_by_split(data, *how) if isinstance(data, Mapping) else resolve_sources(data, *how)
    )
    return sources, Request(*settings_for(sources, settings, given))


def take_in(history: History, sources: Sequence[Source], request: Request, dry_run: bool) -> Change:
    with cached_engine(history) as engine:
        arrival, placed = place(engine, history, sources, request)
        if placed is None:
            return nothing_to_do(history, "add", dry_run, arrival.known)
        commit, placer, drift = placed
        if not dry_run:
            with drafting(history) as draft:
                progress.report("Writing the ledger", 0.5)
                parts = []
                for number, (index, columns) in enumerate(arrival.pieces):
                    engine.write_values(number, path := draft.new_file(VALUES))
                    digest = engine.digest(number, columns, commit.local_columns)
                    source, values = sources[index], Values(draft.finish(path), digest)
                    origin = source.name, source.format, source.reading
                    parts.append(Part(*origin, columns, values, source.features))
                made = draft.commit(with_moves(draft, replace(commit, parts=tuple(parts)), placer))
    if not dry_run:
        keep_up(made)
    return replace(describe(commit, history.commits, dry_run), drift=drift)


def place(
    engine: Engine, history: History, sources: Sequence[Source], request: Request
) -> tuple[Arrival, Placed | None]:
    """Find where the rows go, if there is anything to change. Nothing is written."""
    from freshsplit._operations.adoption import read_marks
    from freshsplit._operations.placing import follow_ties, place_batch

    progress.report("Reading", 0)
    features = hugging_face.merged([*history.features, *(source.features for source in sources)])
    headers = [(source.name, engine.load(source)) for source in sources]
    layout = lay_out(headers, request.settings, history, request.update)
    layout = replace(layout, folders=tuple(source.folder for source in sources))
    choice = None
    if not history.commits:
        choice = content.choose(engine, layout, request.settings, request.is_stored)
        layout = choice.layout
    twins = [at for at, batch in history.batches.items() if request.name in (None, batch.name)]
    progress.report("Checking ids", 0.05)
    arrival = engine.admit(
        layout, Matching(request.append, twins, request.update, request.with_purged)
    )
    called, rows = listed([source.name for source in sources], most=3), sum(arrival.new)
    arrivals.refuse_faults(arrival, layout, called)
    arrivals.refuse_class_names(arrival, layout, called, features)
    arrivals.note_oddities(arrival, layout, called, request.append, request.update)
    if not (rows or arrival.corrected or request.sync):
        return arrival, None

    settings, adoption = request.settings, None
    if settings.split_column and not history.commits:
        has_column = [layout.split in indexes for indexes in layout.sources]
        marks = engine.count_marks(layout)
        adoption = read_marks(marks, sources, has_column, settings, request.given)
        settings = adoption.settings
    elif rows and any(layout.split in indexes for indexes in layout.sources):
        warn(
            f"Only init adopts a split: {quoted(settings.split_column)} places no row of {called}."
        )
    commit = blank_commit(history, "add" if history.commits else "init", settings)
    batch = None
    if rows:
        batch = Batch(_name(history, request.name, sources), request.kind, rows, request.append)
    progress.report("Looking at labels and content", 0.15)
    salt = commit.salt if request.is_stored else None
    settings = with_no_label(engine, layout, settings, features)
    settings = read_traits(engine, layout, settings, salt, called, choice)
    is_strict = bool(history.commits) and not (request.force or arrival.corrected)
    spellings.check(engine, settings, called, is_strict)
    if settings.duplicates == "near":
        from freshsplit._operations.near import tie_near

        settings = tie_near(engine, layout, settings, sources, choice.others if choice else ())
    commit = replace(commit, settings=settings, columns=layout.names, batch=batch)
    commit = replace(commit, skipped=arrival.known, corrected=arrival.corrected)

    progress.report("Placing rows", 0.35)
    commit, sized, worn, drift = _size(engine, history, layout, commit, request)
    kinds = history.kinds | {commit.version: request.kind}
    placer = engine.placer(settings, kinds, worn if any(worn.owed.values()) else Wear())
    meets_old_content = placer.take_arrivals(request.sync)
    if request.sync and not request.force:
        sync.refuse_truncated(placer, arrival, sources[-1], called)
    if not rows and not placer.ends_editions():
        return arrival, None
    if (arrival.corrected or meets_old_content) and settings.ties and not settings.time:
        follow_ties(placer, all_rows=meets_old_content)
    plan = place_batch(placer, history, commit, sized, kinds, worn.owed, adoption)
    commit = planned(commit, plan, placer.moves())
    outcomes.check(placer, history, commit, set(kinds.values()) == {"sample"})
    arrivals.note_widening(arrival, layout, called, history)
    outcomes.note_disputes(placer, commit, layout.labels)
    outcomes.note_aside(placer, commit)
    for message in plan.warnings:
        warn(message)
    return arrival, Placed(commit, placer, drift)


def _size(
    engine: Engine, history: History, layout: Layout, commit: Commit, request: Request
) -> tuple[Commit, Settings, Wear, Drift | None]:
    """Work out what the settings leave to each batch: an automatic dump share and reserve."""
    settings = sized = commit.settings
    batch = commit.batch
    is_sample = batch is not None and batch.kind == "sample"
    looks = read_looks(history) if history.commits and is_sample else []
    by_drift = settings.dump_share == "auto" and is_sample and not settings.time
    drift = _drift(engine, history, layout) if batch and (by_drift or request.tells_drift) else None
    if batch and by_drift and history.commits:
        from freshsplit._rules.drift import dump_share

        share = dump_share(drift, batch.rows, history.head.sizes[settings.splits.names[-1]])
        sized = replace(sized, dump_share=share)
        commit = replace(commit, batch=replace(batch, dump_share=float(share)))
    if settings.reserve == "auto":
        kept = history.head.sizes[RESERVE] if history.commits else 0
        if batch and is_sample:
            samples = (at for at, kind in history.kinds.items() if kind == "sample")
            kept = automatic_reserve(settings, looks, max(samples, default=0), batch.rows)
        sized = replace(sized, reserve=kept)
    return commit, sized, wear(history.commits, looks), drift


def _drift(engine: Engine, history: History, layout: Layout) -> Drift | None:
    if not history.commits or not layout.compared:
        return None
    from freshsplit._rules.drift import measure, sample_size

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

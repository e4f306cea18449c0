"""Advise on how to split a table, and try the advice before giving it."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from freshsplit._backends import open_backend
from freshsplit._batch.loaded import load
from freshsplit._inputs import frames
from freshsplit._inputs.columns import hints_for, lay_over
from freshsplit._inputs.sources import Source, paths_of, resolve_sources
from freshsplit._ledger.locations import PathLike, folder_of
from freshsplit._model import calls
from freshsplit._model.arguments import check_counts, parse_choice, parse_margin, updated
from freshsplit._model.commit import Commit
from freshsplit._model.findings import FUTURE, GOALS, NEW_GROUPS, NEW_ROWS, Advice
from freshsplit._model.keywords import ColumnArguments
from freshsplit._model.reading import file_arguments, parse_reading
from freshsplit._model.settings import CLASSIFICATION, Settings
from freshsplit._model.words import fold
from freshsplit._operations.audit.profile import Profile, asks_near
from freshsplit._operations.evaluate.precision import recorded_spread
from freshsplit._operations.ingest.file_columns import with_file_columns
from freshsplit._operations.ingest.folders import settings_for, with_defaults
from freshsplit._operations.ingest.intake import place_first
from freshsplit._operations.ingest.path_hints import Files, hint_in
from freshsplit._operations.ingest.request import BatchRequest
from freshsplit._rules import odds
from freshsplit._rules.look_debt import luck
from freshsplit._rules.profile.names import LABEL
from freshsplit._rules.sizes import rows_to_replace
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import storage_at
from freshsplit._store.versions import read_snapshot
from freshsplit._studies.advice import seasons
from freshsplit._studies.advice.strategy import Strategy
from freshsplit.errors import FreshsplitError, FreshsplitWarning, InputError


@dataclass(frozen=True)
class Question:
    goal: str | None
    margin: float | str | None
    models: int | None
    looks: int | None
    ledger: PathLike | None = None


def advise(data: object, question: Question, given: Mapping[str, Any]) -> Advice:
    check_counts(1, models=question.models, looks=question.looks)
    asked = question.goal and parse_choice(str(question.goal).replace("_", "-"), GOALS, "--goal")
    margin = None if question.margin is None else parse_margin(question.margin)
    settings = updated(Settings(), given, ColumnArguments)
    sources = resolve_sources(frames.in_memory(data), parse_reading(given), hints_for(settings))
    sources, hint = with_file_columns(sources, settings), None
    if sources[0].has_files:
        hint = hint_in(Files.of(sources), with_defaults(settings, sources, given))
        if hint and hint.settings and asked != NEW_ROWS:
            settings = updated(settings, hint.settings)
            given, sources = {**given, **hint.settings}, with_file_columns(sources, settings)
        settings = with_defaults(settings, sources, given)
    implied = FUTURE if settings.time else NEW_GROUPS if settings.group else None
    goal = asked or implied or NEW_ROWS
    with open_backend(Snapshot()) as backend:
        loaded = load(backend, sources)
        layout = lay_over(loaded.headers, settings)
        profile = Profile(loaded.cells(layout), layout, settings, sources, asks_near(given))
        names = {fold(name): name for name in layout.names}
        if not settings.label and (label := next(filter(names.__contains__, LABEL), None)):
            profile.take_as_label(names[label])
        spread = recorded_spread(_ledger_of(layout.names, question.ledger))
        plan = Strategy(profile, goal, given, odds.rows_for(margin, spread) if margin else None)
        if not (question.goal or implied):
            plan.warnings.append("No --goal was given, so this is the advice for new-rows.")
        if hint and settings.path_pattern:
            plan.reasons.insert(0, hint.sign)
        elif hint:
            plan.warnings.append(f"{hint.sign} To keep them together, {hint.cure}.")
        commit = _try_out(plan, sources)
        seasons.check(plan, commit)
        return _advice(
            plan, commit, question, spread, _command(data, plan.settings | file_arguments(given))
        )


def _ledger_of(columns: Sequence[str], named: PathLike | None) -> Snapshot | None:
    """The one that is named; or else the usual one, if it holds rows with these columns."""
    if named is not None:
        return read_snapshot(storage_at(folder_of(named)))
    with suppress(FreshsplitError):
        found = read_snapshot(storage_at(folder_of(None)))
        if {*map(fold, found.head.columns)} == {*map(fold, columns)}:
            return found
    return None


def _try_out(plan: Strategy, sources: list[Source]) -> Commit:
    """Calendar periods can fail or come out lopsided if rows are uneven in time; shares cannot."""
    if plan.periods:
        try:
            commit, told = _place(plan.settings | {"splits": plan.periods}, sources)
            if all(
                0.5 <= commit.sizes[name] / plan.held_out <= 1.5
                for name in commit.settings.held_out
            ):
                plan.use_periods()
                plan.warnings += told
                return commit
        except InputError:
            pass
    commit, told = _place(plan.settings, sources)
    plan.warnings += told
    return commit


def _place(settings: Mapping[str, Any], sources: list[Source]) -> tuple[Commit, list[str]]:
    with warnings.catch_warnings(record=True) as told, open_backend(Snapshot()) as backend:
        warnings.simplefilter("always", FreshsplitWarning)
        request = BatchRequest(*settings_for(sources, updated(Settings(), settings), settings))
        placed = place_first(backend, sources, request)
    return placed.commit, [str(each.message) for each in told if each.category is FreshsplitWarning]


def _command(data: object, settings: Mapping[str, Any]) -> str:
    if paths := paths_of(data):
        return calls.shell("init", paths, settings)
    return calls.python("init", "data", settings)


def _advice(
    plan: Strategy, commit: Commit, question: Question, spread: odds.Spread, command: str
) -> Advice:
    label, models, looks = plan.profile.label, question.models, question.looks
    splits = {name: commit.sizes[name] for name in commit.settings.splits.names}
    _, validation, test = splits.values()
    classes = label.sizes.tolist() if label and plan.profile.settings.task == CLASSIFICATION else []
    lucky = odds.lucky_winner(models, len(classes)) if models and len(classes) > 1 else (None, None)
    drawn = min(test, sum(classes))
    return Advice(
        rows=sum(commit.sizes.values()),
        goal=plan.goal,
        columns=plan.likely,
        settings=plan.settings,
        command=command,
        reasons=tuple(plan.reasons),
        warnings=tuple(plan.warnings),
        splits=splits,
        margin=odds.margin(test, spread),
        margin_of=spread.of,
        rows_for_margin=plan.needed,
        missing_class_chance=odds.missing_class(classes, drawn) if classes else None,
        winners_curse=luck(models, spread.deviation / validation**0.5) if models else None,
        lucky_rows=lucky[0],
        lucky_chance=lucky[1],
        rows_for_looks=looks * rows_to_replace(test, Decimal(1)) if looks else None,
    )

"""Look for leaks and other faults in a split, whoever made it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from freshsplit._engines import open_engine
from freshsplit._inputs.columns import hints_for, lay_over
from freshsplit._inputs.splits import Given, by_column, named_sources
from freshsplit._model.arguments import parse_margin, updated
from freshsplit._model.commit import ROW_ID, History
from freshsplit._model.findings import LEAK, Audit, Finding
from freshsplit._model.keywords import AuditArguments, ColumnArguments
from freshsplit._model.reading import parse_reading
from freshsplit._model.settings import Settings
from freshsplit._model.words import fold
from freshsplit._operations.audit import copies, cures, makeup, structure
from freshsplit._operations.audit.subject import Fault, Subject
from freshsplit._operations.profile import Profile, asks_near
from freshsplit.errors import UsageError

_CHECKS: tuple[Callable[[Subject], Iterable[Fault]], ...] = (
    *(copies.shared_ids, copies.duplicates),
    *(structure.groups, structure.time, structure.neighbours, structure.giveaways),
    *(makeup.classes, makeup.sizes, makeup.drift),
)


def audit_files(
    splits: Sequence[object], given: Mapping[str, Any], column: str | None, margin: object
) -> Audit:
    settings, wanted = _settings(Settings(), given), _margin(margin)
    names, sources, paths = named_sources(
        splits, parse_reading(given), hints_for(settings), one_will_do=column is not None
    )
    with open_engine(History(Path())) as engine:
        headers = [(source.name, engine.load(source)) for source in sources]
        if not settings.id and all(ROW_ID in map(fold, header) for _, header in headers):
            settings = replace(settings, id=(ROW_ID,))
        layout = lay_over(headers, settings, column)
        profile = Profile(engine, layout, settings, sources, asks_near(given))
        level = profile.part
        if column is not None:
            names, level = by_column(profile.written(column), column)
        subject = Subject(profile, names, level, given, wanted)
        return _report(subject, cures.for_files(subject, Given(names, sources, paths)))


def audit_ledger(history: History, given: Mapping[str, Any], margin: object) -> Audit:
    kept = history.head.settings
    for name in ColumnArguments.__annotations__:
        if name not in AuditArguments.__annotations__ and given.get(name) is not None:
            raise UsageError(f"The ledger has its own {name}.", "Leave it out, or audit files.")
    settings, wanted = _settings(kept, given), _margin(margin)
    with open_engine(history) as engine:
        layout = lay_over([("The ledger", history.head.columns)], settings)
        profile = Profile(engine, layout, settings, (), asks_near(given))
        subject = Subject(profile, kept.splits.names, profile.part, given, wanted, history)
        return _report(subject, cures.for_ledger(subject, history))


def _settings(before: Settings, given: Mapping[str, Any]) -> Settings:
    """Near duplicates are looked for unless the flags say otherwise."""
    before = replace(before, duplicates="near")
    if given.get("duplicates") or given.get("content"):
        before = replace(before, similarity=None, near={}, content=())
    return updated(before, given, ColumnArguments)


def _margin(given: object) -> float | None:
    return None if given is None else parse_margin(given)


def _report(subject: Subject, command: cures.Writer) -> Audit:
    faults = [fault for check in _CHECKS for fault in check(subject)]
    faults.sort(key=lambda fault: fault.severity != LEAK)
    leaks = [fault for fault in faults if fault.severity == LEAK]
    findings = tuple(
        Finding(
            each.kind,
            each.severity,
            each.count,
            each.message,
            tuple(each.columns),
            subject.show(each.examples, each.shown or each.columns),
            each.cure,
            None if each.settings is None else command([*leaks, each]),
        )
        for each in faults
    )
    return Audit(subject.sizes, len(leaks), findings, tuple(subject.notes))

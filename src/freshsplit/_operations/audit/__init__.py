"""Look for leaks and other faults in a split, whoever made it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from freshsplit._backends import open_backend
from freshsplit._batch.loaded import load
from freshsplit._inputs.catalogue import LABEL, SPLIT
from freshsplit._inputs.columns import hints_for, lay_over
from freshsplit._inputs.formats import LINKS
from freshsplit._inputs.splits import Given, by_column, named_sources, too_few
from freshsplit._keys.index import open_index
from freshsplit._model.arguments import parse_margin, updated
from freshsplit._model.commit import ROW_ID
from freshsplit._model.findings import LEAK, Audit, Finding
from freshsplit._model.keywords import AuditArguments, ColumnArguments
from freshsplit._model.reading import parse_reading
from freshsplit._model.settings import CLASSIFICATION, Settings
from freshsplit._model.words import fold, listed
from freshsplit._operations.audit import basis, cures, hits
from freshsplit._operations.audit.checks import find_faults
from freshsplit._operations.audit.matching import match_columns
from freshsplit._operations.audit.profile import Profile, asks_near
from freshsplit._operations.audit.subject import Fault, Subject
from freshsplit._operations.audit.trials import NoCureError
from freshsplit._store.snapshot import Snapshot
from freshsplit._values.cells import of_splits
from freshsplit.errors import InputError, UsageError


def audit_files(
    splits: Sequence[object],
    given: Mapping[str, Any],
    column: str | None,
    margin: object,
    listing: Path | None = None,
) -> Audit:
    settings, wanted = _settings(Settings(), given), _margin(margin)
    if listing:
        hits.check_replaceable(listing)
    names, sources, paths = named_sources(
        splits, parse_reading(given), hints_for(settings), is_marked=column is not None
    )
    with open_backend(Snapshot()) as backend:
        loaded = load(backend, sources)
        headers = loaded.headers
        if column is None and len(sources) < 2:
            if SPLIT not in map(fold, headers[0][1]):
                raise too_few()
            column = SPLIT
        if all(source.format == LINKS for source in sources):
            settings = replace(settings, files=True)
            if not settings.label and LABEL in headers[0][1]:
                settings = replace(settings, label=LABEL, task=CLASSIFICATION)
        if not settings.id and all(ROW_ID in map(fold, header) for _, header in headers):
            settings = replace(settings, id=(ROW_ID,))
        renamed = match_columns(loaded, settings)
        common = [{own: name for name, own in each.items()} for each in renamed]
        matched = [
            (source, [its.get(name.strip(), name) for name in header])
            for (source, header), its in zip(headers, common, strict=True)
        ]
        layout = lay_over(matched, settings, column)
        profile = Profile(loaded.cells(layout), layout, settings, sources, asks_near(given))
        level, files = profile.part, paths or [source.name for source in sources]
        by_split = dict(zip(names, files, strict=True))
        if column is not None:
            names, level = by_column(profile.written(column), column)
            by_split = dict.fromkeys(names, listed(files))
        subject = Subject(profile, names, level, given, wanted, renamed=renamed)
        faults = find_faults(subject)
        basis.refuse_groundless(subject, faults, headers)
        if listing:
            hits.write(listing, subject, faults, files)
        result = _report(subject, faults, cures.for_files(subject, Given(names, sources, paths)))
        return replace(result, files=by_split)


def audit_ledger(
    snapshot: Snapshot, given: Mapping[str, Any], margin: object, listing: Path | None = None
) -> Audit:
    kept = snapshot.head.settings
    for name in ColumnArguments.__annotations__:
        if name not in AuditArguments.__annotations__ and given.get(name) is not None:
            raise UsageError(f"The ledger has its own {name}.", "Leave it out, or audit files.")
    settings, wanted = _settings(kept, given), _margin(margin)
    if empty := [name for name in kept.splits.names if not snapshot.head.sizes[name]]:
        raise InputError(
            f"No row is in {listed(empty)}, so there is nothing to compare.",
            "Add rows to fill it, or audit an earlier version with --at.",
        )
    if listing:
        hits.check_replaceable(listing)
    with open_index(snapshot) as index:
        columns = snapshot.head.columns
        marks = kept.split_column if fold(kept.split_column or "") in map(fold, columns) else None
        layout = lay_over([("The ledger", columns)], settings, marks)
        profile = Profile(of_splits(index), layout, settings, (), asks_near(given))
        subject = Subject(profile, kept.splits.names, profile.part, given, wanted, snapshot)
        faults = find_faults(subject)
        if listing:
            hits.write(listing, subject, faults, ())
        return _report(subject, faults, cures.for_ledger(subject, snapshot))


def _settings(before: Settings, given: Mapping[str, Any]) -> Settings:
    """Near duplicates are looked for unless the flags say otherwise."""
    before = replace(before, duplicates="near")
    if given.get("duplicates") or given.get("content"):
        before = replace(before, similarity=None, near={}, content=(), placeholders=(), beside=())
    return updated(before, given, ColumnArguments)


def _margin(given: object) -> float | None:
    return None if given is None else parse_margin(given)


def _report(subject: Subject, faults: Sequence[Fault], write: cures.Writer) -> Audit:
    leaks = [fault for fault in faults if fault.severity == LEAK]

    def command(fault: Fault) -> str | None:
        try:
            return None if fault.settings is None else write([*leaks, fault])
        except NoCureError as error:
            note = f"Where no command is given, that is since {error}."
            subject.notes += [note] * (note not in subject.notes)
            return None

    findings = tuple(
        Finding(
            each.kind,
            each.severity,
            each.count,
            each.message,
            tuple(each.columns),
            subject.show(each.examples, each.shown or each.columns),
            each.cure,
            command(each),
        )
        for each in faults
    )
    return Audit(subject.sizes, len(leaks), findings, tuple(subject.notes), basis.summary(subject))

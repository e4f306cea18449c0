"""A ledger's audit and report, and their pages. No earlier page outlasts damage to the ledger."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from freshsplit._ledger.locations import PathLike
from freshsplit._model.evidence import Report
from freshsplit._model.findings import Audit
from freshsplit._model.refusals import RefusedError
from freshsplit._model.results import Verification
from freshsplit._model.runner import Runner
from freshsplit._operations.audit import audit_ledger
from freshsplit._operations.inspect.verdict import judge, judge_damaged
from freshsplit._operations.maintain.verify import check_files, verify
from freshsplit._store.pages import page_at
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import Storage
from freshsplit.errors import LedgerError


def audit(
    storage: Storage,
    runner: Runner,
    read: Callable[[], Snapshot],
    columns: Mapping[str, Any],
    margin: object,
    out: PathLike | None,
    hits: PathLike | None,
) -> Audit:
    page = page_at(out) if out else None
    try:
        check_files(snapshot := read())
    except LedgerError as error:
        if page and not isinstance(error, RefusedError):
            _of_damage(storage, verify(storage, runner), page)
        raise
    result = audit_ledger(snapshot, columns, margin, Path(hits).expanduser() if hits else None)
    if page:
        from freshsplit._report.pages import write_audit

        write_audit(result, f"ledger {storage.location.name}, version {snapshot.version}", page)
    return result


def report(
    storage: Storage, runner: Runner, read: Callable[[], Snapshot], audits: bool, out: PathLike
) -> Report:
    from freshsplit._operations.inspect.evidence import gather
    from freshsplit._report.pages import write_report

    page, verification = page_at(out), verify(storage, runner)
    try:
        evidence = gather(read(), verification, audits)
    except LedgerError as error:
        if verification.ok or isinstance(error, RefusedError):
            raise
        return _of_damage(storage, verification, page)
    write_report(evidence, result := judge(evidence, page))
    return result


def _of_damage(storage: Storage, verification: Verification, page: Path) -> Report:
    from freshsplit._report.pages import write_damage

    write_damage(storage.location.name, verification, result := judge_damaged(verification, page))
    return result

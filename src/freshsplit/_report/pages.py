"""The pages of a ledger, an audit and a study."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

from freshsplit._model.evidence import Evidence, Report
from freshsplit._model.findings import Audit
from freshsplit._model.results import Verification
from freshsplit._model.scores import Leaderboard
from freshsplit._operations.inspect.verdict import grade_of
from freshsplit._report import charts, colours, makeup
from freshsplit._report.html import render
from freshsplit._report.pictures import Picture, picture
from freshsplit._store.pages import write_page
from freshsplit._views import changes, findings, scores, status
from freshsplit._views.blocks import Block, Table


def write_report(evidence: Evidence, report: Report) -> None:
    ages = makeup.ages(evidence.status)
    _write(
        Path(report.file),
        "report.html",
        evidence=evidence,
        report=report,
        views={"status": status, "scores": scores},
        flows=_flows(evidence),
        ages=ages,
        age_colours=colours.by_age(len(ages.runs)),
        mixes=list(makeup.mixes(evidence.status)),
        boards=[(board, _scores(board)) for board in evidence.boards],
        settings=_settings(evidence),
        versions=_versions(evidence),
    )


def write_audit(audit: Audit, audited: str, file: Path) -> None:
    grade, verdict = grade_of(audit), findings.outcome(audit)
    _write(file, "audit.html", audit=audit, audited=audited, grade=grade, verdict=verdict)


def write_damage(name: str, verification: Verification, report: Report) -> None:
    _write(Path(report.file), "damage.html", name=name, verification=verification, report=report)


def write_study(
    title: str, verdict: str, view: Iterable[Block], pictures: Sequence[Picture], file: Path
) -> None:
    _write(file, "study.html", title=title, verdict=verdict, view=view, pictures=pictures)


def _write(file: Path, template: str, **values: object) -> None:
    written = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC by freshsplit {version('freshsplit')}"
    write_page(file, render(template, written=written, **values))


def _flows(evidence: Evidence) -> list[Picture]:
    stages, log, found = evidence.stages, evidence.log, []
    is_every = len(stages) == sum(bool(change.moves) for change in log)
    if len(stages) > 1:
        caption = "Where rows went" + (
            ", at each version that moved any."
            if is_every
            else f", net, between {len(stages)} of the {len(log):,} versions."
        )
        found.append(picture(caption, partial(charts.flow, stages, list(evidence.status.splits))))
    if not is_every:
        found.append(picture("The sizes at every version.", partial(charts.sizes, log)))
    return found


def _scores(board: Leaderboard) -> Picture | None:
    if sum(each.value is not None for each in board.entries) < 2:
        return None
    first, *_, last = sorted(each.time[:10] for each in board.entries)
    when = f"on {first}" if first == last else f"from {first} to {last}"
    stale = " A cross marks one on a stale split." * any(each.stale for each in board.entries)
    caption = f"Scores on {board.split} {when}, with their 95% intervals.{stale}"
    return picture(caption, partial(charts.scores, board))


def _versions(evidence: Evidence) -> Table:
    (log,), digests = changes.log(evidence.log), [digest[:12] for digest in evidence.digests]
    header, *lines = (
        [*line, end] for line, end in zip(log.lines, ["digest", *digests], strict=True)
    )
    return Table([header, *reversed(lines)], log.text_columns)


def _settings(evidence: Evidence) -> Table:
    settings = evidence.status.settings
    lines = [
        [name.replace("_", " "), _setting(value)]
        for name, value in settings.items()
        if value not in (None, [], {}) and value is not False
    ]
    return Table(lines, text_columns=2, has_header=False)


def _setting(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_setting(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "yes" if value is True else str(value)

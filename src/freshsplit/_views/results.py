"""The view of each result."""

from collections.abc import Callable, Iterable
from typing import Any

from freshsplit._model import evidence, findings, results, scores, studies
from freshsplit._views import changes as change_views
from freshsplit._views import findings as finding_views
from freshsplit._views import scores as score_views
from freshsplit._views import studies as study_views
from freshsplit._views import upkeep
from freshsplit._views.blocks import Block
from freshsplit._views.status import state

_VIEWS: dict[type, Callable[[Any], Iterable[Block]]] = {
    results.Change: change_views.change,
    results.Diff: change_views.diff,
    results.Why: change_views.why,
    results.Export: change_views.export,
    results.Assignments: change_views.assignments,
    results.Picks: change_views.picks,
    results.Tag: change_views.tag,
    results.Status: state,
    results.Restoration: upkeep.restoration,
    results.Verification: upkeep.verification,
    scores.Score: score_views.score,
    scores.Comparison: score_views.comparison,
    scores.Freshness: score_views.freshness,
    scores.Leaderboard: lambda board: score_views.leaderboards([board]),
    findings.Audit: finding_views.audit,
    findings.Advice: finding_views.advice,
    evidence.Report: finding_views.report,
    studies.Simulation: study_views.simulation,
    studies.Replay: study_views.replay,
}


def view(result: object) -> Iterable[Block]:
    if not isinstance(result, list):
        return _VIEWS[type(result)](result)
    is_log = bool(result) and isinstance(result[0], results.Change)
    return change_views.log(result) if is_log else score_views.leaderboards(result)

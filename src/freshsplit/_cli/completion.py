"""The values that the shell offers for a flag. For any other it offers files."""

from collections.abc import Callable, Iterable

import typer

from freshsplit._inputs.formats import FORMATS
from freshsplit._ledger.locations import folder_of
from freshsplit._model.arguments import CHOICES
from freshsplit._model.findings import GOALS
from freshsplit._model.requirement import REQUIREMENTS
from freshsplit._model.runner import ENGINES
from freshsplit._model.scoring import FEEDBACKS, METRICS, SCORE
from freshsplit._store.storage import storage_at
from freshsplit._store.versions import read_snapshot
from freshsplit.errors import FreshsplitError

_WORDS: dict[str, Iterable[str]] = {
    **CHOICES,
    "engine": ENGINES,
    "feedback": FEEDBACKS,
    "format": FORMATS,
    "goal": GOALS,
    "require": REQUIREMENTS,
    "metric": dict.fromkeys(name for names in METRICS.values() for name in (*names, SCORE)),
}


def words(name: str) -> Callable[[], list[str]] | None:
    return (lambda: list(_WORDS[name])) if name in _WORDS else None


def held_out(ctx: typer.Context) -> list[str]:
    try:
        return list(
            read_snapshot(storage_at(folder_of(ctx.params.get("ledger")))).head.settings.held_out
        )
    except FreshsplitError:
        return []

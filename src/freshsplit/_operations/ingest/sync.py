"""Refuse to mirror an export that looks cut short, since that would remove good rows."""

from pathlib import Path

from freshsplit._batch.admitted import Admitted
from freshsplit._inputs.formats import PACKINGS
from freshsplit._inputs.sources import Source
from freshsplit._model.words import counted
from freshsplit.errors import InputError

_MOST_LACKING, _MOST_WITH_NOTHING_NEW, _FEW_ROWS = 0.25, 0.1, 10
_CURE = "Check the export. If it is whole, add --force; --dry-run shows what would change."


def refuse_truncated(batch: Admitted, lacking: int, kept: int) -> None:
    """New rows tend to come last, so a file that lacks rows and brings none is the more suspect."""
    arrival, last, called = batch.arrival, batch.loaded.sources[-1], batch.loaded.name
    most = _MOST_LACKING if sum(arrival.new) or lacking < _FEW_ROWS else _MOST_WITH_NOTHING_NEW
    if lacking > most * (lacking + kept):
        raise InputError(
            f"{called} looks truncated: it lacks {lacking:,} of the ledger's "
            f"{counted(lacking + kept)}, which --sync would remove.",
            _CURE,
        )
    if arrival.corrects_last_row and _ends_mid_line(last):
        raise InputError(
            f"{last.name} looks truncated: its last row has changed, and has no line end.", _CURE
        )


def _ends_mid_line(source: Source) -> bool:
    """Other formats, and compressed files, cannot be read at all if they are cut."""
    content = source.content
    if source.format not in ("csv", "tsv"):
        return False
    if isinstance(content, Path):
        if content.suffix.lower() in PACKINGS:
            return False
        with content.open("rb") as file:
            file.seek(max(content.stat().st_size - 4, 0))
            content = file.read()
    return not content[-4:].rstrip(b"\0").endswith((b"\n", b"\r"))

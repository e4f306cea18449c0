"""What the recorded scores say of how many rows a margin takes."""

from freshsplit._rules import odds
from freshsplit._store.looks import read_looks
from freshsplit._store.snapshot import Snapshot


def recorded_spread(snapshot: Snapshot | None, split: str | None = None) -> odds.Spread:
    """Of the latest score, in the ledger's metric and on this split if there is one such."""
    if snapshot is None:
        return odds.WIDEST
    scores = [look.score for look in reversed(read_looks(snapshot)) if look.score]
    split = split or snapshot.head.settings.held_out[-1]
    scores.sort(
        key=lambda each: (each.metric != snapshot.head.settings.metric, each.split != split)
    )
    return next(filter(None, map(odds.spread_of, scores)), odds.WIDEST)

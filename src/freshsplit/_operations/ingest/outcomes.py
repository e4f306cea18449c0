"""What to tell the user about where a change put the rows."""

from freshsplit._batch.admitted import Admitted
from freshsplit._batch.disputes import disputes
from freshsplit._model.commit import Commit
from freshsplit._model.plan import BRIDGE, SEEN, UNDATED
from freshsplit._model.splits import RESERVE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed
from freshsplit._operations.ingest.arrivals import note_widening
from freshsplit._placement.placement import Placement
from freshsplit._rules.sizes import missed_sizes
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import InputError, LedgerError

_ASIDE = {
    BRIDGE: "Set aside {rows} that would tie two splits together through a {tie}.",
    SEEN: "Set aside {rows} whose {tie} is in a lower split, until their period gets there.",
    UNDATED: "Set aside {rows} without a time.",
}


def review(batch: Admitted, placement: Placement, commit: Commit) -> None:
    """Refuse, or warn of, what a batch has done."""
    _check(
        placement, batch.index.snapshot, commit, set(placement.rows.kinds.values()) == {"sample"}
    )
    note_widening(batch, commit.settings)
    _note_disputes(batch, placement, commit)
    note_aside(placement, commit)
    for message in placement.plan.warnings:
        warn(message)


def _note_disputes(batch: Admitted, placement: Placement, commit: Commit) -> None:
    if not batch.layout.labels or not commit.settings.ties_duplicates:
        return
    sets, ids, sealed = disputes(batch, commit.settings, placement.duplicates())
    if sealed:
        warn("Labels disagree between a new row and a sealed duplicate. They are kept together.")
    if sets:
        example = f", such as ids {listed(ids, most=3)}" if commit.settings.id else ""
        warn(
            f"Labels disagree within {counted(sets, 'set')} of duplicates{example}. "
            "Each set is kept together; check its labels."
        )


def note_aside(placement: Placement, commit: Commit) -> None:
    """Gaps were asked for, and get no warning."""
    settings = commit.settings
    ties = ["group"] * bool(settings.group) + ["duplicate"] * settings.ties_duplicates
    for reason, rows in placement.newly_aside().items():
        if reason in _ASIDE:
            warn(_ASIDE[reason].format(rows=counted(rows), tie=" or ".join(ties)))


def _check(placement: Placement, snapshot: Snapshot, commit: Commit, all_samples: bool) -> None:
    settings = commit.settings
    if commit.removed:
        check_remainder(placement, commit)
    if returning := placement.count_returning():
        warn(
            f"The batch brings back {counted(returning)} that had been removed, each no higher "
            "than it was. To keep such rows out, take them out of the source too."
        )
    if commit.removed or commit.corrected:
        note_emptied(snapshot, commit)
    elif commit.unlabelled:
        _note_unfilled(commit)
    elif settings.time:
        _check_periods(commit, all_samples)
    elif not snapshot.commits and (empty := _empty(commit)):
        raise InputError(
            f"No row is left for {listed(empty)}: all that could be there are tied to lower rows.",
            "Leave out --split-column, to split the rows afresh.",
        )


def _note_unfilled(commit: Commit) -> None:
    if _empty(commit) and commit.sizes[RESERVE]:
        warn(
            f"Too few rows have a label to fill the splits, so {counted(commit.sizes[RESERVE])} "
            "stay in the reserve until more do."
        )


def check_remainder(placement: Placement, commit: Commit) -> None:
    if not placement.rows.count_samples()[1] and not commit.batch:
        raise LedgerError(
            "That would remove every row of the ledger's ordinary batches.",
            "Add the right rows first. To start again, delete the ledger's folder.",
        )


def note_emptied(snapshot: Snapshot, commit: Commit) -> None:
    if emptied := [name for name in _empty(commit) if snapshot.head.sizes[name]]:
        warn(f"No row is left in {listed(emptied)}. Later batches will refill it.")


def _empty(commit: Commit) -> list[str]:
    return [name for name in commit.settings.splits.names if not commit.sizes[name]]


def _check_periods(commit: Commit, all_samples: bool) -> None:
    """Periods are drawn first and filled after, so only now is it known what they hold."""
    settings = commit.settings
    sizes = [commit.sizes[name] for name in settings.splits.names]
    if 0 in sizes:
        cause = f"No row is left for {settings.splits.names[sizes.index(0)]}"
        if commit.version == 1:
            raise InputError(
                f"{cause}: its part of the {settings.cycle or 'time'} has none, or all are aside.",
                "Give a longer run of rows, or change --cuts, --gap or --group.",
            )
        warn(f"{cause}: its rows are gone, or their groups are lower. Newer rows will fill it.")
    elif (
        all_samples
        and not settings.cycle
        and not (settings.split_column and commit.version == 1)
        and (missed := missed_sizes(settings.splits, sizes, True))
    ):
        warn(
            f"The target sizes are out of reach: {missed}. Equal times are never parted"
            + (", and boundaries never move back." if commit.version > 1 else ".")
        )

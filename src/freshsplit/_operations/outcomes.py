"""What to tell the user about where a change put the rows."""

from freshsplit._engines.protocol import Placer
from freshsplit._model.commit import Commit
from freshsplit._model.plan import BRIDGE, SEEN, UNDATED
from freshsplit._model.words import counted, listed, warn
from freshsplit._rules.sizes import missed_sizes
from freshsplit.errors import InputError

_ASIDE = {
    BRIDGE: "Set aside {rows} that would tie two splits together through a {tie}.",
    SEEN: "Set aside {rows} whose {tie} is in a lower split, until their period gets there.",
    UNDATED: "Set aside {rows} without a time.",
}


def note_disputes(placer: Placer, commit: Commit) -> None:
    if commit.settings.label is None or not commit.settings.ties_duplicates:
        return
    sets, ids, sealed = placer.disputed()
    if sealed:
        warn("Labels disagree between a new row and a sealed duplicate. They are kept together.")
    if sets:
        example = f", such as ids {listed(ids, most=3)}" if commit.settings.id else ""
        warn(
            f"Labels disagree within {counted(sets, 'set')} of duplicates{example}. "
            "Each set is kept together; check its labels."
        )


def note_aside(placer: Placer, commit: Commit) -> None:
    """Gaps were asked for, and get no warning."""
    settings = commit.settings
    ties = ["group"] * bool(settings.group) + ["duplicate"] * settings.ties_duplicates
    for reason, rows in placer.newly_aside().items():
        if reason in _ASIDE:
            warn(_ASIDE[reason].format(rows=counted(rows), tie=" or ".join(ties)))


def check_periods(commit: Commit, all_samples: bool) -> None:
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
        warn(f"{cause}: late rows have put its groups in a lower split. Newer groups will fill it.")
    elif (
        all_samples
        and not settings.cycle
        and (missed := missed_sizes(settings.splits, sizes, True))
    ):
        warn(
            f"The target sizes are out of reach: {missed}. Equal times are never parted"
            + (", and boundaries never move back." if commit.version > 1 else ".")
        )

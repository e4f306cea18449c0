"""The checks of an audit, in the order in which they run."""

from collections.abc import Callable, Iterable

from freshsplit._model.findings import LEAK
from freshsplit._operations.audit import contained, copies, makeup, paths, structure
from freshsplit._operations.audit.subject import Fault, Subject

_Check = Callable[[Subject], Iterable[Fault]]
_CHECKS: tuple[_Check, ...] = (
    *(copies.shared_ids, copies.duplicates, contained.contained),
    *(structure.groups, structure.time, structure.neighbours, structure.giveaways),
    paths.parted,
    *(makeup.classes, makeup.sizes, makeup.drift),
)


def find_faults(subject: Subject, skipped: Iterable[_Check] = ()) -> list[Fault]:
    """Leaks first."""
    faults = [fault for check in _CHECKS if check not in skipped for fault in check(subject)]
    return sorted(faults, key=lambda fault: fault.severity != LEAK)

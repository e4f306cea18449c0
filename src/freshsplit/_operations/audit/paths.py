"""Files that their paths tie together, and that are in different splits."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from freshsplit._model.findings import WARNING
from freshsplit._model.settings import PATH
from freshsplit._operations.audit.subject import MANY, Fault, Subject, pairs
from freshsplit._operations.ingest.near import coded


def parted(subject: Subject) -> Iterator[Fault]:
    if not (hint := subject.profile.path_hint):
        return
    if hint.neighbours:
        steps = subject.parted(np.array(hint.neighbours).T)
        partner, least = subject.below_in_pairs(steps), 2 * len(subject.names)
        kind, what, cure = "neighbours", "a neighbour", "Split by their number, with a gap."
    else:
        codes = coded(pa.array(hint.groups, pa.string()))[0]
        partner, least = subject.below_in_any(codes[None]), 1
        kind, what = "undeclared_group", "their group"
        cure = "If the model is to meet new ones, keep each in one split."
    if (found := partner >= 0).sum() < max(MANY * subject.held_out, least):
        subject.is_parted |= not found.any()
        return
    message = f"{hint.sign} With {what} in a lower split: {subject.counted(found)}."
    if subject.snapshot or not hint.settings:  # a ledger's export has other folders
        cure += f" In a new {'ledger' if subject.snapshot else 'split'}, {hint.cure}."
    settings = None if subject.snapshot else hint.settings
    count = int(found.sum())
    yield Fault(kind, WARNING, count, message, [PATH], pairs(partner), cure, settings, (), partner)

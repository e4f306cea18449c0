"""What ties different examples together: groups, time, neighbours, and the label in disguise."""

from collections.abc import Iterator, Sequence

import numpy as np

from freshsplit._model.findings import LEAK, WARNING
from freshsplit._model.plan import Ints
from freshsplit._model.settings import OPEN_ENDED, REGRESSION
from freshsplit._model.words import counted, quoted
from freshsplit._operations.audit.proposals import by_group, by_sequence, by_time
from freshsplit._operations.audit.subject import MANY, Fault, Subject, pairs, singles
from freshsplit._rules.profile import roles, sequence
from freshsplit._rules.profile.likeness import Column, apart_by
from freshsplit._rules.profile.sampled import pools

_MOST_GROUPS = 3
_TELLS, _REPEATS = 0.97, 0.999


def groups(subject: Subject) -> Iterator[Fault]:
    profile = subject.profile
    declared = profile.settings.group
    for found in (declared, [each.name for each in profile.groups[:_MOST_GROUPS]]):
        pool_of = {
            name: pool for pool in pools([profile.sampled[n] for n in found]) for name in pool
        }
        for pool in dict.fromkeys(pool_of.get(name, (name,)) for name in found):
            yield from _group(subject, pool, pool[0] in declared)


def _group(subject: Subject, names: Sequence[str], is_declared: bool) -> Iterator[Fault]:
    """Columns that hold the same kind of thing share their values."""
    profile, codes = subject.profile, subject.profile.pooled(names)
    partner = subject.below_in_any(codes)
    found, name = partner >= 0, " and ".join(map(quoted, names))
    is_shared = (codes[:, None, found] == codes[None, :, partner[found]]).any(axis=1)
    values, shared = (len(np.unique(c[c >= 0])) for c in (codes, codes[:, found][is_shared]))
    where = f"{shared:,} of {'its' if len(names) == 1 else 'their'} {counted(values, 'value')}"
    where += f" are also in a lower split, which affects {subject.counted(found)}."
    if is_declared and found.any():
        kind, severity = "shared_groups", LEAK
        message, cure = f"Groups are shared in {name}: {where}", "Keep each group in one split."
    elif found.any() and found.sum() >= MANY * subject.held_out and not profile.settings.time:
        kind, severity = "undeclared_group", WARNING
        message = f"{name} behave{'s' * (len(names) == 1)} like a group: {where}"
        cure = "If the model is to meet new ones, keep each in one split."
    else:
        subject.is_parted |= not found.any()
        return
    settings = {key: each for n in names for key, each in by_group(profile.columns[n]).items()}
    settings["group"] = list(names)
    count = int(found.sum())
    yield Fault(kind, severity, count, message, names, pairs(partner), cure, settings, (), partner)


def time(subject: Subject) -> Iterator[Fault]:
    profile, settings = subject.profile, subject.profile.settings
    for error in profile.unread.values():
        cause = str(error).splitlines()[0]
        subject.notes.append(f"{cause} To check it, give --time and --time-format.")
    for column in () if settings.cycle else profile.times:
        partner = _not_later(subject, column)
        found, name = partner >= 0, quoted(column.name)
        overlap = f"By {name}, rows no later than one in a lower split: {subject.counted(found)}."
        if settings.time and found.any():
            kind, severity = "time_overlap", LEAK
            message, cure = f"The splits overlap in time. {overlap}", "Hold out the latest rows."
        elif found.sum() < max(MANY * subject.held_out, 1):
            subject.is_parted = True
            return
        elif sequence.depends_on(column, profile.label, profile.features):
            kind, severity = "undeclared_time", WARNING
            message = f"The data changes with time, and the splits overlap in it. {overlap}"
            cure = "If the model is to predict the future, hold out the latest rows."
        else:
            subject.notes.append(f"The splits overlap in {name}, but little depends on it.")
            continue
        yield Fault(
            kind,
            severity,
            int(found.sum()),
            message,
            [column.name],
            pairs(partner),
            cure,
            by_time(profile, column),
            partner=partner,
        )
        return


def _not_later(subject: Subject, column: Column) -> Ints:
    """For each row, the latest row of the splits below, unless that is earlier."""
    partner = np.full(len(subject.level), -1)
    for level in range(1, len(subject.names)):
        is_lower = (subject.level >= 0) & (subject.level < level)
        latest = int(np.where(is_lower, column.ranks, -1).argmax())
        is_early = (column.ranks >= 0) & (column.ranks <= column.ranks[latest])
        partner[(subject.level == level) & is_early & is_lower[latest]] = latest
    return partner


def neighbours(subject: Subject) -> Iterator[Fault]:
    if not (run := subject.profile.run):
        return
    steps = subject.parted(apart_by(run.order, 1))
    partner = subject.below_in_pairs(steps[:, run.are_close(steps)])
    if (found := partner >= 0).sum() < max(MANY * subject.held_out, 2 * len(subject.names)):
        return
    is_leak = run.likeness >= sequence.NEARLY_THE_SAME
    by = [each.name for each in (run.within, run.by) if each]
    yield Fault(
        "neighbours",
        LEAK if is_leak else WARNING,
        int(found.sum()),
        f"In the order of {' and '.join(map(quoted, by))}, neighbouring rows are "
        f"{'nearly the same' if is_leak else 'much alike'}. "
        f"With such a neighbour in a lower split: {subject.counted(found)}.",
        by,
        pairs(partner),
        "Keep each sequence in one split." if run.within else "Split by time, with a gap.",
        by_sequence(subject.profile, run, subject.held_out // (len(subject.names) - 1)),
        [*by, *(each.name for each in run.columns)],
        partner,
    )


def giveaways(subject: Subject) -> Iterator[Fault]:
    """A column that only separates the classes well may be honest, so that is no leak."""
    profile, label = subject.profile, subject.profile.label
    if label is None or profile.settings.task == OPEN_ENDED:  # each question has its own answer
        return
    for column in profile.features:
        if column in profile.groups or (told := roles.tells_label(column, label)) < _TELLS:
            continue
        is_copy = told >= _REPEATS and (
            profile.settings.task == REGRESSION or len(column.sizes) <= 2 * len(label.sizes)
        )
        name, labelled = quoted(column.name), label.codes >= 0
        yield Fault(
            "label_giveaway",
            LEAK if is_copy else WARNING,
            int(labelled.sum()),
            f"{name} gives the label away: "
            + (
                "it is the label in another form."
                if is_copy
                else "it is nearly enough to predict it."
            ),
            [column.name, label.name],
            singles(labelled),
            f"Unless {name} is known before the label is, drop it. No split can cure this.",
        )

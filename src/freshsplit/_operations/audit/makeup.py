"""What each split is made of: its classes, its size, and how far it is from the lowest."""

import json
from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.stats import chi2_contingency

from freshsplit._model.findings import WARNING
from freshsplit._model.plan import Flags, Ints, ValueCount
from freshsplit._model.settings import EMBEDDING, PICTURE, REGRESSION
from freshsplit._model.words import counted, listed, quoted, quoted_list
from freshsplit._operations.audit.subject import EXAMPLES, Fault, Subject, singles
from freshsplit._operations.evaluate.precision import recorded_spread
from freshsplit._rules import odds
from freshsplit._rules.drift import measure, sample_size
from freshsplit._rules.profile.likeness import Column, shuffled

_TOO_WIDE, _WIDE = 0.1, 0.05
_BY_CHANCE, _POINTS, _TIMES = 0.001, 0.05, 2
_DRIFTED = 0.1


def classes(subject: Subject) -> Iterator[Fault]:
    label, settings = subject.profile.label, subject.profile.settings
    if label is None:
        subject.notes.append("Labels were not checked. Name the column with --label.")
        return
    has_label = (label.codes >= 0) & (subject.level >= 0)
    labelled = np.bincount(subject.level[has_label], minlength=len(subject.names))
    if blind := [name for name, rows in zip(subject.names, labelled, strict=True) if not rows]:
        cause = "are sealed" if subject.snapshot and subject.snapshot.hidden else "are not there"
        subject.notes.append(f"The labels of {listed(blind)} {cause}, so they were not checked.")
    if not settings.has_classes or not labelled[0]:
        return
    values = subject.profile.values[label.name].to_pylist()
    members = [json.loads(each) if settings.has_several_labels else [each] for each in values]

    def tally(level: int) -> Counter[str]:
        found: Counter[str] = Counter()
        codes = label.codes[(subject.level == level) & (label.codes >= 0)]
        for code, rows in Counter(codes.tolist()).items():
            found.update(dict.fromkeys(members[code], rows))
        return found

    def having(names: list[str]) -> Flags:
        return np.isin(label.codes, [at for at, each in enumerate(members) if {*each} & {*names}])

    tallies = {subject.names[level]: tally(level) for level in np.flatnonzero(labelled).tolist()}
    everything = sum(tallies.values(), Counter[str]())
    stratify = None if settings.time or settings.group or subject.snapshot else dict[str, str]()
    for split, found in tallies.items():
        if missing := sorted(everything.keys() - found.keys()):
            rows, is_rare = (
                having(missing),
                all(everything[name] < len(subject.names) for name in missing),
            )
            yield Fault(
                "missing_classes",
                WARNING,
                int(rows.sum()),
                f"{split} lacks {counted(len(missing), 'class', 'classes')}: "
                f"{quoted_list(missing)}.",
                [label.name],
                singles(rows),
                "Collect more rows of them, or merge them with others."
                if is_rare or stratify is None
                else "Split class by class.",
                None if is_rare else stratify,
            )
    (lowest, base), *others = tallies.items()
    for split, found in others:
        totals = labelled[[0, subject.names.index(split)]]
        if off := _unbalanced(base, found, totals):
            was, now = np.array([base[off[0]], found[off[0]]]) / totals
            rows = having(off) & (subject.level == subject.names.index(split))
            yield Fault(
                "class_imbalance",
                WARNING,
                int(rows.sum()),
                f"{counted(len(off), 'class is', 'classes are')} out of balance in {split}. "
                f"{quoted(off[0])} is {now:.1%} of it, and {was:.1%} of {lowest}.",
                [label.name],
                singles(rows),
                "Unless the model will meet such a mix, split class by class."
                if stratify is not None
                else "Read the score class by class, with score --slices.",
                stratify,
            )


def _unbalanced(base: Counter[str], found: Counter[str], totals: Ints) -> list[str]:
    """The classes whose share differs by much, and by more than chance; the worst first."""
    off = {}
    for name in base.keys() & found.keys():
        rows = np.array([base[name], found[name]])
        low, high = sorted(rows / totals)
        is_large = high - low >= _POINTS or high >= _TIMES * low
        if is_large and chi2_contingency([rows, totals - rows]).pvalue < _BY_CHANCE / len(base):
            off[name] = high - low
    return sorted(off, key=lambda name: (-off[name], name))


def sizes(subject: Subject) -> Iterator[Fault]:
    wanted = subject.margin or _TOO_WIDE
    total = len(subject.level)
    for name in subject.names[1:]:
        rows, spread = subject.sizes[name], recorded_spread(subject.snapshot, name)
        needed = odds.rows_for(wanted, spread)
        points = f"{odds.margin(max(rows, 1), spread) * 100:.1f} points either way"
        told = f"With {counted(rows)}, {spread.of} on {name} is good to {points}"
        if rows < needed:
            fits = needed * len(subject.names) <= total
            yield Fault(
                "small_split",
                WARNING,
                rows,
                f"{told}: too few to tell close models apart." if rows else f"{name} has no rows.",
                (),
                (),
                f"Hold out {needed:,} for {wanted * 100:g} points."
                + " That takes more data." * (not fits),
                {"held_out": needed} if fits else None,
            )
        elif not subject.margin and odds.margin(rows, spread) > _WIDE:
            subject.notes.append(f"{told}.")


def drift(subject: Subject) -> Iterator[Fault]:
    """Splits by group or time are meant to differ, so there it is only a note."""
    profile, settings = subject.profile, subject.profile.settings
    columns = [each for each in profile.features if each.kind not in (EMBEDDING, PICTURE)]
    columns = [
        each
        for each in columns
        if each not in profile.groups and each.name not in settings.counters
    ]
    if profile.label and settings.task == REGRESSION:
        columns.append(profile.label)
    if not columns:
        return
    order = shuffled(len(subject.level))
    if len(subject.sets):  # duplicates are one draw, not many
        sets = (subject.sets * len(subject.names) + subject.level)[order]
        order = order[np.sort(np.unique(sets, return_index=True)[1])]
    base, *others = (
        order[subject.level[order] == at][: sample_size(len(columns))]
        for at in range(len(subject.names))
    )
    for name, rows in zip(subject.names[1:], others, strict=True):
        found = measure({each.name: _counts(subject, each, rows, base) for each in columns})
        if not found or found.divergence < _DRIFTED:
            continue
        moved = listed([f"{quoted(column)} ({size:g})" for column, size in found.columns.items()])
        message = f"{name} has drifted from {subject.names[0]}. KL divergence: {moved}."
        if settings.group or settings.time or subject.is_parted:
            subject.notes.append(message)
            continue
        column = next(each for each in columns if each.name == next(iter(found.columns)))
        yield Fault(
            "drift",
            WARNING,
            subject.sizes[name],
            message,
            list(found.columns),
            [(int(row),) for row in _least_usual(column, rows, base)],
            f"That is right if {name} is what the model will meet. If not, mix the rows.",
            {},
        )


def _counts(subject: Subject, column: Column, new: Ints, old: Ints) -> list[ValueCount]:
    rows = np.concatenate([new, old])
    is_new = np.arange(len(rows)) < len(new)
    if column is subject.profile.label:  # a sealed label is not one that drifted to empty
        rows, is_new = rows[column.codes[rows] >= 0], is_new[column.codes[rows] >= 0]
    codes, first, index = np.unique(column.codes[rows], return_index=True, return_inverse=True)
    news, olds = (
        np.bincount(index[side], minlength=len(codes)).tolist() for side in (is_new, ~is_new)
    )
    values = subject.profile.values[column.name]
    texts = [None if code < 0 else values[code].as_py() for code in codes.tolist()]
    numbers = (
        [None] * len(codes) if column.numbers is None else column.numbers[rows[first]].tolist()
    )
    return list(map(ValueCount, texts, numbers, news, olds))


def _least_usual(column: Column, rows: Ints, base: Ints) -> Ints:
    """The rows that are furthest from those of the lowest split."""
    others = base[:50]
    apart = column.distances(np.array([np.repeat(rows, len(others)), np.tile(others, len(rows))]))
    totals = np.nan_to_num(apart).reshape(len(rows), -1).sum(axis=1)
    return rows[np.argsort(-totals, kind="stable")[:EXAMPLES]]

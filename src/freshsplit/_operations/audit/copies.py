"""The same example twice: by its id, by its content, or nearly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from freshsplit._model.findings import LEAK, WARNING
from freshsplit._model.plan import Ints
from freshsplit._model.settings import PICTURE, REGRESSION
from freshsplit._model.words import counted, listed, quoted
from freshsplit._operations.audit.subject import Fault, Subject, pairs
from freshsplit._operations.near import giant_warning
from freshsplit._operations.profile import equal
from freshsplit._rules.near.matches import NO_MATCH, Matches, chained, lowest
from freshsplit._rules.near.sets import giant
from freshsplit._rules.profile.likeness import Column
from freshsplit.errors import InputError

_COARSE = 5


def shared_ids(subject: Subject) -> Iterator[Fault]:
    profile = subject.profile
    if unused := [quoted(each.name) for each in profile.ids if not profile.settings.content]:
        subject.notes.append(f"Taken for ids, and so not compared as content: {listed(unused)}.")
    if not (ids := profile.settings.id) or subject.history:
        return
    partner = subject.below([equal([profile.columns[name] for name in ids])])
    if (found := partner >= 0).any():
        yield Fault(
            *("shared_ids", LEAK, int(found.sum())),
            f"Ids shared with a lower split: {subject.counted(found)}.",
            *(ids, pairs(partner)),
            "Keep the rows of an id together. If each file numbers its own rows, leave out --id.",
            {},
            [each.name for each in profile.content],
        )


def duplicates(subject: Subject) -> Iterator[Fault]:
    profile = subject.profile
    if profile.settings.duplicates == "ignore" or not profile.content:
        return
    names = list(profile.kinds) or [each.name for each in profile.content]
    texts = profile.equal_texts()
    exact = [equal(profile.content), *texts]
    partner = subject.below(exact)
    found = partner >= 0
    if not profile.kinds and found.any() and found.sum() <= 2 * _by_chance(subject):
        subject.notes.append("Rows repeat across splits, but no more than so few values make them.")
        return
    # A ledger may ignore duplicates on purpose, and in a split by time a row may well recur.
    is_allowed = profile.settings.time or (
        subject.history and subject.history.head.settings.duplicates == "ignore"
    )
    severity = WARNING if is_allowed and not subject.given.get("duplicates") else LEAK
    content = {"content": names} if profile.kinds else {}
    if found.any():
        yield Fault(
            *("duplicates", severity, int(found.sum())),
            f"Duplicates of rows in a lower split: {subject.counted(found)}.",
            *(names, pairs(partner), "Keep duplicates together."),
            content | {"duplicates": "exact"},
        )
    if profile.settings.duplicates == "near":
        for fault in _near(subject, partner):
            yield replace(fault, severity=severity)
    yield from _conflicts(subject, exact, names)


def _by_chance(subject: Subject) -> int:
    """The duplicates that there would be if coarse columns had nothing to do with each other."""
    columns, generator = subject.profile.content, np.random.RandomState(0)
    if any(_COARSE * len(each.sizes) > len(each.codes) for each in columns):
        return 0
    mixed = [Column(each.name, each.kind, generator.permutation(each.codes)) for each in columns]
    return int((subject.below([equal(mixed)]) >= 0).sum())


def _near(subject: Subject, exact: Ints) -> Iterator[Fault]:
    profile = subject.profile
    kinds = profile.kinds
    try:
        matches = profile.near_matches(kinds)
    except InputError as error:
        if profile.settings.content or PICTURE not in kinds.values():
            raise
        subject.notes.append(f"Pictures were not compared. {' '.join(str(error).splitlines())}")
        kinds = {name: kind for name, kind in kinds.items() if kind != PICTURE}
        matches = profile.near_matches(kinds)
    partner = np.where(exact < 0, subject.below(matches), -1)
    if not (found := partner >= 0).any():
        return
    message = f"Near duplicates of rows in a lower split: {subject.counted(found)}."
    if rows := giant(chained(matches, np.ones(len(found), dtype=bool))):
        message += " " + giant_warning(rows, len(found))
    settings = {"content": list(kinds), "duplicates": "near"}
    if similarity := profile.settings.similarity:
        settings["similarity"] = str(similarity)
    yield Fault(
        *("near_duplicates", LEAK, int(found.sum()), message, list(kinds), pairs(partner)),
        "Keep near duplicates together. If these are not the same example, raise --similarity.",
        settings,
    )


def _conflicts(subject: Subject, exact: Sequence[Matches], names: Sequence[str]) -> Iterator[Fault]:
    label = subject.profile.label
    if label is None or (subject.profile.settings.task == REGRESSION and not subject.profile.kinds):
        return
    rows, known = len(label.codes), label.codes >= 0
    low = lowest(exact, np.where(known, label.codes * rows + np.arange(rows), NO_MATCH))
    high = -lowest(exact, -label.codes)
    if count := int((known & (low // rows != high)).sum()):
        yield Fault(
            *("conflicting_labels", WARNING, count),
            f"Duplicates whose labels disagree: {counted(count)}.",
            [label.name],
            pairs(np.where(known & (low // rows != label.codes), low % rows, -1)),
            "Correct the labels. No split can: a model must be wrong on some of these rows.",
            shown=[label.name, *names],
        )

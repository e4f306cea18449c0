"""The same example twice: by its id, by its content, or nearly."""

from collections.abc import Iterator, Sequence

import numpy as np

from freshsplit._model.findings import LEAK, WARNING
from freshsplit._model.plan import Ints
from freshsplit._model.settings import PICTURE, REGRESSION
from freshsplit._model.words import counted, listed, quoted, quoted_list
from freshsplit._operations.audit.subject import EXAMPLES, Fault, Subject, pairs
from freshsplit._operations.near import WHERE_PATHS_START, giant_warning, unread_warning
from freshsplit._operations.profile import equal
from freshsplit._rules.near.matches import NO_MATCH, Matches, chained, lowest
from freshsplit._rules.near.sets import giant
from freshsplit._rules.profile.chance import is_chance
from freshsplit._rules.profile.likeness import Column


def shared_ids(subject: Subject) -> Iterator[Fault]:
    profile = subject.profile
    if unused := [quoted(each.name) for each in profile.ids if not profile.settings.content]:
        subject.notes.append(f"Taken for ids, and so not compared as content: {listed(unused)}.")
    if subject.history:
        return
    ids = [profile.columns[name] for name in profile.settings.id]
    for columns in [ids] if ids else [[each] for each in profile.ids]:
        partner = subject.below([equal(columns)])
        found, names = partner >= 0, [each.name for each in columns]
        # Where nearly all are shared, each file has most likely numbered its own rows.
        if found.any() and (ids or 2 * found.sum() < subject.held_out):
            yield Fault(
                "shared_ids",
                LEAK if ids else WARNING,
                int(found.sum()),
                f"Ids in {quoted_list(names)} are shared with a lower split: "
                f"{subject.counted(found)}.",
                names,
                pairs(partner),
                "Keep the rows of an id together, unless each file numbers its own rows.",
                {} if ids else {"group": names},
                [*names, *(each.name for each in profile.content)],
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

    def count(columns: Sequence[Column]) -> int:
        return int((subject.below([equal(columns)]) >= 0).sum())

    if (
        not profile.kinds
        and found.any()
        and is_chance(found.sum(), profile.content, subject.level, count)
    ):
        subject.notes.append(
            f"Equal to a row in a lower split, but no more often than so few values "
            f"make by chance: {subject.counted(found)}."
        )
        return
    subject.sets = chained(exact, np.ones(len(found), dtype=bool))
    # A ledger may ignore duplicates on purpose, and in a split by time a row may well recur.
    is_allowed = profile.settings.time or (
        subject.history and subject.history.head.settings.duplicates == "ignore"
    )
    severity = WARNING if is_allowed and not subject.given.get("duplicates") else LEAK
    content = {"content": names} if profile.kinds else {}
    if found.any():
        yield Fault(
            "duplicates",
            severity,
            int(found.sum()),
            f"Duplicates of rows in a lower split: {subject.counted(found)}.",
            names,
            pairs(partner),
            "Keep duplicates together.",
            content | {"duplicates": "exact"},
        )
    if profile.settings.duplicates == "near":
        yield from _near(subject, partner, severity)
        yield from _unread(subject)
    yield from _conflicts(subject, exact, names)


def _near(subject: Subject, exact: Ints, severity: str) -> Iterator[Fault]:
    profile = subject.profile
    kinds = profile.kinds
    matches = profile.near_matches()
    if matches:
        subject.sets = chained(matches, np.ones(len(exact), dtype=bool))
    partner = np.where(exact < 0, subject.below(matches), -1)
    if not (found := partner >= 0).any():
        return
    message = f"Near duplicates of rows in a lower split: {subject.counted(found)}."
    if rows := giant(subject.sets):
        message += " " + giant_warning(rows, len(found))
    settings = {"content": list(kinds), "duplicates": "near"}
    if similarity := profile.settings.similarity:
        settings["similarity"] = str(similarity)
    yield Fault(
        "near_duplicates",
        severity,
        int(found.sum()),
        message,
        list(kinds),
        pairs(partner),
        "Keep near duplicates together. If these are not the same example, raise --similarity.",
        settings,
    )


def _unread(subject: Subject) -> Iterator[Fault]:
    if unread := subject.profile.pictures[1]:
        yield Fault(
            "unread_pictures",
            WARNING,
            len(unread),
            f"{unread_warning(unread)} A leak among those would not show.",
            [name for name, kind in subject.profile.kinds.items() if kind == PICTURE],
            [(row,) for row in list(unread)[:EXAMPLES]],
            f"{WHERE_PATHS_START} Run the audit from where they start.",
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
            "conflicting_labels",
            WARNING,
            count,
            f"Duplicates whose labels disagree: {counted(count)}.",
            [label.name],
            pairs(np.where(known & (low // rows != label.codes), low % rows, -1)),
            "Correct the labels. No split can: a model must be wrong on some of these rows.",
            shown=[label.name, *names],
        )

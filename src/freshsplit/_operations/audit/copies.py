"""The same example twice: by its id, by its content, or nearly."""

from collections.abc import Iterator, Sequence

import numpy as np

from freshsplit._model.findings import LEAK, WARNING
from freshsplit._model.plan import Flags, Ints
from freshsplit._model.settings import PICTURE, REGRESSION, TEXT
from freshsplit._model.words import counted, quoted_list
from freshsplit._operations.audit.profile import equal
from freshsplit._operations.audit.subject import EXAMPLES, Fault, Subject, pairs, themselves
from freshsplit._operations.ingest.near import WHERE_PATHS_START, giant_warning, unread_warning
from freshsplit._rules.near.matches import NO_MATCH, Matches, chained, lowest
from freshsplit._rules.near.sets import giant
from freshsplit._rules.profile.chance import is_chance
from freshsplit._rules.profile.likeness import Column
from freshsplit._rules.profile.names import ANSWER
from freshsplit._rules.profile.sampled import PROSE

_RARE = 0.001


def shared_ids(subject: Subject) -> Iterator[Fault]:
    profile = subject.profile
    if subject.snapshot:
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
                partner,
            )


def duplicates(subject: Subject) -> Iterator[Fault]:
    profile = subject.profile
    if profile.settings.duplicates == "ignore" or not profile.content:
        return
    names, exact = [each.name for each in profile.content], profile.exact
    partner = subject.below(exact)
    found = partner >= 0
    if blank := int(profile.is_blank.sum()):
        subject.notes.append(
            f"The content is empty or a placeholder, and matches nothing, in {counted(blank)}."
        )
    if found.any() and _is_chance(subject, partner):
        subject.notes.append(
            f"Equal to a row in a lower split, but no more often than so few values "
            f"make by chance: {subject.counted(found)}."
        )
        return
    subject.sets = chained(exact, np.ones(len(found), dtype=bool))
    severity = WARNING if _is_allowed(subject) and not subject.given.get("duplicates") else LEAK
    if found.any():
        yield Fault(
            "duplicates",
            severity,
            int(found.sum()),
            f"Duplicates of rows in a lower split: {subject.counted(found)}.",
            names,
            pairs(partner),
            "Keep duplicates together.",
            {"duplicates": "exact"},
            partner=partner,
        )
    if profile.settings.ties_near:
        yield from _near(subject, partner, severity)
        yield from _unread(subject)
    yield from _shared_texts(subject, found)
    yield from _conflicts(subject, exact, names)


def _is_chance(subject: Subject, partner: Ints) -> bool:
    profile, found = subject.profile, np.flatnonzero(partner >= 0)

    def count(columns: Sequence[Column]) -> int:
        return int((subject.below([equal(columns)]) >= 0).sum())

    if profile.kinds or profile.chosen.kind:
        return False
    if len(profile.content) == 1 and len(np.unique(profile.content[0].codes)) <= 2:
        return True  # a flag is no example, however few the rows
    # In a long series, a few readings recur at other times.
    recur = any((each.codes[found] != each.codes[partner[found]]).all() for each in profile.times)
    if recur and len(found) <= _RARE * subject.held_out:
        return True
    return is_chance(len(found), profile.content, subject.level, count)


def _is_allowed(subject: Subject) -> bool:
    """In a split by time a row may well recur, and a ledger may ignore duplicates on purpose.

    One in which most rows repeat may have been set to ignore them without being asked.
    """
    if subject.profile.settings.time:
        return True
    is_ignored = subject.snapshot and subject.snapshot.head.settings.duplicates == "ignore"
    return bool(is_ignored) and 2 * len(np.unique(subject.sets)) >= len(subject.sets)


def _shared_texts(subject: Subject, duplicates: Flags) -> Iterator[Fault]:
    """A text may come back in another column, or beside another text."""
    profile = subject.profile
    content = {each.name for each in profile.content}
    names = [
        name
        for name, each in profile.sampled.items()
        if (name in content and profile.chosen.kind == TEXT)
        or (name in profile.uneven and each.length >= PROSE and not each.words & ANSWER)
    ]
    if len(names) < 2:
        return
    codes = np.where([profile.is_empty(name) for name in names], -1, profile.pooled(names))
    partner = np.where(duplicates, -1, subject.below_in_any(codes))
    if (found := partner >= 0).any():
        # Where the files' columns differ, no rule says which texts make a whole row.
        is_matched = {*names} <= content and not any(subject.renamed)
        yield Fault(
            "shared_texts",
            WARNING if is_matched else LEAK,
            int(found.sum()),
            f"With one of their texts in a lower split: {subject.counted(found)}.",
            names,
            pairs(partner),
            "If the model is to meet new texts, keep each in one split.",
            {"group": names} | ({"missing_group": "own"} if codes.min() < 0 else {}),
            partner=partner,
        )


def _near(subject: Subject, exact: Ints, severity: str) -> Iterator[Fault]:
    profile = subject.profile
    kinds = profile.kinds
    matches = profile.near_matches
    if matches:
        subject.sets = chained(matches, np.ones(len(exact), dtype=bool))
    partner = np.where(exact < 0, subject.below(matches), -1)
    if not (found := partner >= 0).any():
        return
    message = f"Near duplicates of rows in a lower split: {subject.counted(found)}."
    if rows := giant(subject.sets):
        message += " " + giant_warning(rows, len(found))
    settings = {"duplicates": str(profile.settings.duplicates)}
    if encoder := profile.settings.encoder:
        settings["encoder"] = encoder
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
        partner=partner,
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
            partner=themselves(np.isin(np.arange(len(subject.level)), list(unread))),
        )


def _conflicts(subject: Subject, exact: Sequence[Matches], names: Sequence[str]) -> Iterator[Fault]:
    label = subject.profile.label
    if label is None or (subject.profile.settings.task == REGRESSION and not subject.profile.kinds):
        return
    rows, known = len(label.codes), label.codes >= 0
    low = lowest(exact, np.where(known, label.codes * rows + np.arange(rows), NO_MATCH))
    high = -lowest(exact, -label.codes)
    partner = np.where(known & (low // rows != label.codes), low % rows, -1)
    if count := int((known & (low // rows != high)).sum()):
        yield Fault(
            "conflicting_labels",
            WARNING,
            count,
            f"Duplicates whose labels disagree: {counted(count)}.",
            [label.name],
            pairs(partner),
            "Correct the labels. No split can: a model must be wrong on some of these rows.",
            shown=[label.name, *names],
            partner=np.where(partner < 0, themselves(known & (low // rows != high)), partner),
        )

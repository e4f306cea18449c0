"""What an audit compared. Where that is nothing, it has no result."""

from collections.abc import Sequence

from freshsplit._model.duplicates import some_of
from freshsplit._model.findings import LEAK
from freshsplit._model.settings import PICTURE
from freshsplit._model.words import listed, quoted, quoted_list
from freshsplit._operations.audit.subject import Fault, Subject
from freshsplit._operations.ingest.near import WHERE_PATHS_START, unread_warning
from freshsplit._rules.profile.content import is_telling
from freshsplit.errors import InputError


def summary(subject: Subject) -> str:
    profile, settings = subject.profile, subject.profile.settings
    every = [*profile.columns, *settings.labels]
    if settings.duplicates == "ignore":
        text = "Duplicates were not looked for."
    elif not profile.content:
        text = "No column says what a row is, so duplicates could not be looked for."
    else:
        what = "the files in " * (profile.chosen.kind == PICTURE)
        text = f"Compared {what}{some_of([each.name for each in profile.content], every)}"
        near = [*profile.kinds] * (settings.ties_near)
        if {*near} == {each.name for each in profile.content}:
            text += ", for equal and nearly equal rows."
        else:
            text += (
                ", for equal rows" + f", and {quoted_list(near)} for near ones" * bool(near) + "."
            )
        if near and settings.duplicates == "semantic":
            text += " Rewordings and redrawn pictures count as nearly equal."
    roles = {"id": settings.id, "group": settings.group, "time": [*filter(None, [settings.time])]}
    if held := [f"the {role} {quoted_list(names)}" for role, names in roles.items() if names]:
        text += f" Also checked {' and '.join(held)}."
    pairs = {
        f"{quoted(own)} with {quoted(name)}": 0 for r in subject.renamed for name, own in r.items()
    }
    if pairs:
        text += f" Matched by what they hold: {listed([*pairs])}."
    if lone := [name for name in profile.uneven if name not in settings.labels]:
        text += f" Not in every split: {quoted_list(lone)}."
    return text


def refuse_groundless(
    subject: Subject, faults: Sequence[Fault], headers: Sequence[tuple[str, Sequence[str]]]
) -> None:
    profile, settings = subject.profile, subject.profile.settings
    if settings.duplicates == "ignore" or any(fault.severity == LEAK for fault in faults):
        return
    is_declared = bool(settings.id or settings.group or settings.time)
    lone = [name for name in profile.uneven if name not in settings.labels]
    compared = [
        each
        for each in profile.chosen.columns
        if len(each.values) > 1 and not (each.counts_rows and lone) and each.name not in lone
    ]
    # Beside a text that has no match, a language or a category says nothing of the rows.
    has_main = any(profile.sampled[name].length >= 2 for name in lone if name in profile.sampled)
    is_thin = not profile.chosen.kind and not is_telling(profile.chosen.columns)
    if (not compared and (lone or not is_declared)) or (is_thin and has_main and len(lone) > 1):
        own = "; ".join(f"{source} has {quoted_list(header)}" for source, header in headers)
        raise InputError(
            f"Nothing could be compared, since the splits share no telling column: {own}.",
            "Give the same name to the columns that hold the same thing, or name them with "
            "--content, --id or --group.",
        )
    if settings.ties_near and not (is_declared or settings.files):
        unread = profile.pictures[1]
        if {*profile.kinds.values()} == {PICTURE} and len(unread) >= (~profile.is_blank).sum():
            raise InputError(
                f"Nothing could be compared: {unread_warning(unread)}", WHERE_PATHS_START
            )

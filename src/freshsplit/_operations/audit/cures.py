"""The command that splits the same rows again, without some faults."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from freshsplit._inputs.sources import FRAME
from freshsplit._inputs.splits import Given
from freshsplit._model import calls
from freshsplit._model.commit import ROW_ID, History
from freshsplit._model.reading import file_arguments
from freshsplit._model.settings import Settings
from freshsplit._model.splits import parse_splits
from freshsplit._model.words import quoted_list
from freshsplit._operations.audit.subject import Fault, Subject
from freshsplit._operations.profile import equal

Writer = Callable[[Sequence[Fault]], str | None]
_NOT_FLAGS = ("bins", "near", "files", "split_column")


def for_files(subject: Subject, given: Given) -> Writer:
    base = cache(lambda: _of_files(subject))

    def write(faults: Sequence[Fault]) -> str | None:
        if uneven := subject.profile.uneven:
            names = quoted_list(uneven)
            _note(
                subject,
                f"No command is given, since not every split has {names}, "
                "and a new one would mix the rows. Drop the leaking rows from the lower split.",
            )
            return None
        settings = _with_cures(base(), subject, faults)
        if given.paths:
            return calls.shell(
                "split",
                given.paths,
                {"out": "resplit", **settings, **file_arguments(subject.given)},
            )
        frames = parse_splits(settings["splits"]).names if len(given.sources) > 1 else ["data"]
        return calls.python("split", f"[{', '.join(frames)}]", settings)

    return write


def for_ledger(subject: Subject, history: History) -> Writer:
    """A ledger never moves a row up, so the cure is a new one."""
    kept, folder = history.head.settings, history.folder
    changes = kept.changes_from(Settings())
    own = {name: now for name, (_, now) in changes.items() if name not in _NOT_FLAGS}
    own |= {"cuts": ",".join(map(str, kept.cuts)) or [], "sealed": list(kept.sealed or ["none"])}
    is_whole = sum(subject.sizes.values()) == sum(history.head.sizes.values())
    export = {"unseal": True, "format": "parquet", "ledger": str(folder)}

    def write(faults: Sequence[Fault]) -> str:
        settings = _with_cures(own, subject, faults) | {"ledger": f"{folder}-new"}
        _note(
            subject,
            "A command starts a new ledger. Models trained on this one must be trained anew.",
        )
        if is_whole and set(history.kinds.values()) == {"sample"}:
            files = [f"rows/{name}.parquet" for name in kept.splits.names]
            start = calls.shell("init", files, {"id": list(kept.id or [ROW_ID])} | settings)
            return f"{calls.shell('export', ['rows'], export)} && {start}"
        _note(
            subject,
            "An export would lose rows that are in no split, and the kinds of the batches. So the "
            "command starts from the first batch's own files; add the later ones as before.",
        )
        files = [part.source for part in history.commits[0].parts]
        reading = history.commits[0].parts[0].reading.flags()
        return (
            calls.python("init", "data", settings)
            if FRAME in files
            else calls.shell("init", files, settings | reading)
        )

    return write


def _note(subject: Subject, note: str) -> None:
    subject.notes += [note] * (note not in subject.notes)


def _of_files(subject: Subject) -> dict[str, Any]:
    """The flags that were given, and the sizes that the splits have."""
    profile, known = subject.profile, subject.profile.settings
    settings = {name: value for name, value in known.plain().items() if subject.given.get(name)}
    rows, unique = len(subject.level), [c.name for c in profile.ids if len(c.sizes) == len(c.codes)]
    settings["id"] = ids = list(known.id) or unique[:1]
    if ids and len(np.unique(equal([profile.columns[name] for name in ids]).item)) < rows:
        # A ledger would refuse an id with two sets of values, so the id becomes a group.
        settings |= {"id": [], "group": [*known.group, ids[-1]]}
    content = [each.name for each in profile.content]
    by_default = profile.columns.keys() - {*settings["id"], *settings.get("group", ()), known.time}
    if known.duplicates != "ignore" and by_default != set(content):
        settings["content"] = content
    shares = [max(round(100 * size / rows), 1) for size in subject.sizes.values()]
    shares[int(np.argmax(shares))] += 100 - sum(shares)
    return settings | {"splits": "/".join(map(str, shares))}


def _with_cures(base: dict[str, Any], subject: Subject, faults: Sequence[Fault]) -> dict[str, Any]:
    settings = dict(base)
    for fault in faults:
        new = dict(fault.settings or {})
        if rows := new.pop("held_out", None):
            lowest, *others = parse_splits(settings.get("splits", "auto")).names
            sizes = [max(rows, subject.sizes[name]) for name in subject.names[1:]]
            new["splits"] = ",".join([lowest, *map("{}={}".format, others, sizes)])
        if settings.get("duplicates") == "near":
            new.pop("duplicates", None)
        if "group" in new:
            new["group"] = list(dict.fromkeys([*settings.get("group", []), *new["group"]]))
        settings |= new
    return {name: value for name, value in settings.items() if value != []}

"""The command that splits the same rows again, without some faults."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from freshsplit._inputs.splits import Given
from freshsplit._model import calls
from freshsplit._model.commit import ROW_ID, History
from freshsplit._model.settings import Settings
from freshsplit._model.splits import parse_splits
from freshsplit._operations.audit.subject import Fault, Subject
from freshsplit._operations.profile import equal

Writer = Callable[[Sequence[Fault]], str]
_SETTLED = ("bins", "near", "task", "metric", "sealed", "time_format")


def for_files(subject: Subject, given: Given) -> Writer:
    def write(faults: Sequence[Fault]) -> str:
        settings = _with_cures(_of_files(subject), subject, faults)
        if given.paths:
            return calls.shell("split", given.paths, {"out": "resplit", **settings})
        frames = parse_splits(settings["splits"]).names if len(given.sources) > 1 else ["data"]
        return calls.python("split", f"[{', '.join(frames)}]", settings)

    return write


def for_ledger(subject: Subject, history: History) -> Writer:
    """A ledger never moves a row up, so the cure is a new one."""
    kept, folder = history.head.settings, history.folder
    own = {
        name: now
        for name, (_, now) in kept.changes_from(Settings()).items()
        if name not in _SETTLED
    }
    own |= {"id": list(kept.id or [ROW_ID])} | ({"task": kept.task} if kept.task else {})
    if "cuts" in own:
        own["cuts"] = ",".join(map(str, kept.cuts))
    if kept.time_format:
        own["time_format"] = kept.time_format
    files = [f"rows/{name}.parquet" for name in kept.splits.names]
    export = calls.shell(
        "export", ["rows"], {"unseal": True, "format": "parquet", "ledger": str(folder)}
    )

    def write(faults: Sequence[Fault]) -> str:
        settings = _with_cures(own, subject, faults) | {"ledger": f"{folder}-new"}
        return f"{export} && {calls.shell('init', files, settings)}"

    return write


def _of_files(subject: Subject) -> dict[str, Any]:
    """The flags that were given, and the sizes that the splits have."""
    profile, known = subject.profile, subject.profile.settings
    settings = {name: value for name, value in known.plain().items() if subject.given.get(name)}
    labelled = subject.level[profile.label.codes >= 0] if profile.label else subject.level
    if len(np.unique(labelled)) < len(subject.names):
        for name in ("label", "task", "label_separator"):
            settings.pop(name, None)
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

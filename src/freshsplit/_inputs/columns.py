"""Match a source's column names to the ledger's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from freshsplit._model.commit import ROW_ID, History
from freshsplit._model.settings import Settings
from freshsplit._model.words import fold, listed, quoted, suggestion, warn
from freshsplit.errors import InputError


@dataclass(frozen=True)
class Layout:
    """The ledger's columns with a batch in, and what each is for, by position."""

    names: tuple[str, ...]
    sources: tuple[tuple[int, ...], ...]
    """For each source, where its columns are among `names`."""
    id: tuple[int, ...]
    label: int | None
    digested: tuple[int, ...]
    """What a generated id is a digest of, in the order of the folded names."""
    content: tuple[int, ...]
    """What makes two rows duplicates, in the same order."""
    passed_over: tuple[int, ...] = ()
    """What an audit leaves alone: the column that names the splits, and any that one lacks."""

    @property
    def compared(self) -> list[int]:
        """Where drift is looked for: the content and the label."""
        return sorted({*self.content, *([] if self.label is None else [self.label])})

    def index(self, name: str) -> int:
        return list(map(fold, self.names)).index(fold(name))

    def spelled(self, settings: Settings) -> Settings:
        """The settings, with their columns spelled as the data spells them."""
        changes: dict[str, Any] = {
            role: tuple(dict.fromkeys(self.names[self.index(name)] for name in names))
            for role, names in _roles(settings).items()
        }
        single = {role: changes[role][0] if changes[role] else None for role in ("label", "time")}
        return replace(settings, **{**changes, **single})


def lay_out(
    headers: Sequence[tuple[str, Sequence[str]]],
    settings: Settings,
    history: History,
) -> Layout:
    """Fit each source, given as its name and header, to the ledger's columns."""
    first = history.commits[0].columns if history.commits else ()
    known = history.head.columns if history.commits else ()
    names = {fold(name): name for name in known}
    for source, header in headers:
        _refuse_repeats(source, header)
        for name in header:
            names.setdefault(fold(name), name.strip())
    position = {folded: index for index, folded in enumerate(names)}

    label = None if settings.label is None else fold(settings.label)
    roles, original = _roles(settings), set(map(fold, first or names))
    needed = [(name, f"--{role}") for role, columns in roles.items() for name in columns]
    digested = [] if settings.id else sorted(original - {label})
    needed += [(names[folded], "part of the generated id") for folded in digested]
    apart = {fold(name) for role in ("id", "label", "group", "time") for name in roles[role]}
    content = sorted(set(map(fold, settings.content)) or original - apart)
    for source, header in headers:
        _require(source, header, needed)
    if not settings.id and ROW_ID in names:
        raise InputError(
            f"The data has a column {ROW_ID}, which is also the name of a generated id.",
            "Drop or rename that column." if known else f"To use it as the id, add --id {ROW_ID}.",
        )
    _note_differences(headers, known or headers[0][1])
    return Layout(
        names=tuple(names.values()),
        sources=tuple(tuple(position[fold(name)] for name in header) for _, header in headers),
        id=tuple(position[fold(name)] for name in settings.id),
        label=None if label is None else position[label],
        digested=tuple(position[folded] for folded in digested),
        content=tuple(position[folded] for folded in content),
    )


def lay_over(
    headers: Sequence[tuple[str, Sequence[str]]], settings: Settings, split: str | None = None
) -> Layout:
    """Fit sources that are only to be looked at. A held-out one may well lack the label."""
    names: dict[str, str] = {}
    roles = _roles(settings) | {"split-column": () if split is None else (split,)}
    needed = [(name, f"--{role}") for role, columns in roles.items() for name in columns]
    for number, (source, header) in enumerate(headers):
        _refuse_repeats(source, header)
        _require(source, header, [each for each in needed if each[1] != "--label" or not number])
        names = names | {fold(name): name.strip() for name in header if fold(name) not in names}
    position = {folded: index for index, folded in enumerate(names)}
    shared = set(names).intersection(*(map(fold, header) for _, header in headers))
    apart = {fold(name) for name, role in needed if role != "--stratify"}
    content = set(map(fold, settings.content)) or shared - apart
    return Layout(
        names=tuple(names.values()),
        sources=tuple(tuple(position[fold(name)] for name in header) for _, header in headers),
        id=tuple(position[fold(name)] for name in settings.id),
        label=None if settings.label is None else position[fold(settings.label)],
        digested=(),
        content=tuple(sorted(position[folded] for folded in content)),
        passed_over=tuple(
            position[each]
            for each in names
            if each not in shared or each in map(fold, roles["split-column"])
        ),
    )


def _roles(settings: Settings) -> dict[str, tuple[str, ...]]:
    """The columns that the settings name."""
    return {
        "id": settings.id,
        "label": () if settings.label is None else (settings.label,),
        "stratify": settings.stratify,
        "group": settings.group,
        "time": () if settings.time is None else (settings.time,),
        "content": settings.content,
    }


def _refuse_repeats(source: str, header: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in header:
        if fold(name) in seen:
            raise InputError(
                f"{source} has two columns of one name: {quoted(seen[fold(name)])} and "
                f"{quoted(name)}.",
                "Rename one; case and spaces do not tell names apart. "
                "If these are values, the file needs a header.",
            )
        seen[fold(name)] = name


def _require(source: str, header: Sequence[str], needed: list[tuple[str, str]]) -> None:
    present = set(map(fold, header))
    for name, role in needed:
        if fold(name) not in present:
            raise InputError(
                f"{source} has no column {quoted(name)} ({role}).",
                suggestion(name, header, "columns in its header"),
            )


def _note_differences(headers: Sequence[tuple[str, Sequence[str]]], usual: Sequence[str]) -> None:
    for source, header in headers:
        if new := _not_in(header, usual):
            warn(f"{source} brings new columns, which are empty for other rows: {new}.")
        if lacking := _not_in(usual, header):
            warn(f"{source} lacks columns, which are empty for its rows: {lacking}.")


def _not_in(names: Sequence[str], others: Sequence[str]) -> str:
    folded = set(map(fold, others))
    return listed([quoted(name) for name in names if fold(name) not in folded])

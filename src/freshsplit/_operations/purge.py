"""Erase the values of removed rows, by writing their files again without them."""

from collections.abc import Sequence
from dataclasses import replace

from freshsplit._engines import open_engine
from freshsplit._engines.protocol import Engine
from freshsplit._model.commit import Commit, History, Part, Values
from freshsplit._store import values
from freshsplit._store.draft import Draft
from freshsplit._store.format import VALUES
from freshsplit.errors import LedgerError


def parts_of(history: History, versions: Sequence[int]) -> list[Part]:
    """A file is written again only if it is whole, or the new digest would vouch for damage."""
    parts = [part for version in versions for part in history.written[version]]
    for part in parts:
        if not values.is_whole(history.folder, part.values.file):
            raise LedgerError(
                f"A purge writes the rows of {part.source} again, and in this copy of the ledger "
                "they are missing or damaged.",
                "Purge in a copy that has them, or bring them back with `freshsplit restore`.",
            )
    return parts


def with_replacements(
    draft: Draft, engine: Engine, history: History, commit: Commit, parts: Sequence[Part]
) -> Commit:
    assert commit.ended_file
    ended, replaced = history.folder / commit.ended_file.path, dict[str, Values | None]()
    for part in parts:
        path = draft.new_file(VALUES)
        digest = engine.write_rest(ended, history.path_of(part), part, commit.local_columns, path)
        replaced[part.values.file.path] = Values(draft.finish(path), digest) if digest else None
    return replace(commit, replaced=replaced)


def catch_up(history: History) -> None:
    """Repeat here the purges that another copy made, or that a crash cut short."""
    if not values.purged_but_present(history):
        return
    with open_engine(history) as engine:
        for commit in history.commits:
            if commit.replaced:
                _repeat(engine, replace(history.at(commit.version - 1), later=()), commit)
    values.sweep(history)


def _repeat(engine: Engine, before: History, purge: Commit) -> None:
    assert purge.ended_file
    folder, ended = before.folder, before.folder / purge.ended_file.path
    for part in before.all_parts:
        old, rest = before.path_of(part), purge.replaced.get(part.values.file.path)
        if rest and old.exists() and not values.is_whole(folder, rest.file):
            with values.restoring(folder / rest.file.path) as path:
                if engine.write_rest(ended, old, part, purge.local_columns, path) != rest.digest:
                    path.unlink(missing_ok=True)

"""Write a change's moves, and the editions that it ends."""

from dataclasses import replace

from freshsplit._engines.protocol import Placer
from freshsplit._model.commit import Commit
from freshsplit._store.draft import Draft
from freshsplit._store.format import MOVES


def with_moves(draft: Draft, commit: Commit, placer: Placer) -> Commit:
    placer.write_moves(path := draft.new_file(MOVES))
    commit = replace(commit, moves_file=draft.finish(path))
    if placer.ends_editions():
        spent = placer.write_ended(path := draft.new_file(MOVES))
        commit = replace(commit, ended_file=draft.finish(path), spent=spent)
    return commit

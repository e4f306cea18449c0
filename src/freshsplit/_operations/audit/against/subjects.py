"""Audit test files, or a ledger, against a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from freshsplit._backends import open_backend
from freshsplit._batch.loaded import load
from freshsplit._batch.source import open_joined
from freshsplit._inputs.corpus.parts import are_rows
from freshsplit._model.findings import Audit
from freshsplit._model.keywords import AuditArguments
from freshsplit._model.settings import Settings
from freshsplit._model.splits import RESERVE, usual_level
from freshsplit._model.words import listed
from freshsplit._operations.audit.against.held_out import held_out
from freshsplit._operations.audit.against.request import CorpusRequest
from freshsplit._operations.audit.against.search import search
from freshsplit._operations.audit.opening import (
    audit_settings,
    profile_of_files,
    profile_of_ledger,
    refuse_ledgers_own,
    sources_of_splits,
    splits_of_files,
    withheld,
)
from freshsplit._operations.audit.subject import Subject
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import InputError


def of_files(splits: Sequence[object], request: CorpusRequest) -> Audit:
    """A split that is named like `train` is not held out, unless it is all there is."""
    given, column = request.given, request.split_column
    settings = _settings(Settings(), given)
    splits = [_as_table(each) if are_rows(each) else each for each in splits]
    named = sources_of_splits(splits, settings, given, column, is_held_out=True)
    with open_backend(Snapshot()) as backend:
        profile, renamed = profile_of_files(load(backend, named.sources), settings, given, column)
        names, level, files, by_split = splits_of_files(profile, named, column)
        kept = [name for name in names if usual_level(name) != 0] or [*names]
        level = np.array([kept.index(name) if name in kept else -1 for name in names])[level]
        subject = Subject(profile, kept, level, given, None, renamed=renamed)
        if others := [name for name in names if name not in kept]:
            subject.notes.append(
                f"The rows of {listed(others)} are not held out, so not looked for."
            )
        result, _ = search(held_out(subject, files, named.paths or ()), request)
        return replace(result, files={name: by_split[name] for name in kept})


def of_ledger(snapshot: Snapshot, request: CorpusRequest) -> tuple[Audit, list[str]]:
    """Also returns the ids that were found."""
    given, kept, sizes = request.given, snapshot.head.settings, snapshot.head.sizes
    refuse_ledgers_own(given, {*AuditArguments.__annotations__, "encoding"})
    if not (places := [name for name in (*kept.held_out, RESERVE) if sizes[name]]):
        raise InputError("The ledger holds no row out, so there is nothing to look for.")
    with open_joined(snapshot) as backend:
        profile = profile_of_ledger(index := backend.index, places, _settings(kept, given), given)
        subject = Subject(
            profile, places, profile.part, given, None, snapshot, withheld=withheld(index)
        )
        result, rows = search(held_out(subject), request)
        return result, [*map(subject.id_of, rows)]


def _settings(before: Settings, given: Mapping[str, Any]) -> Settings:
    """How deep to search has no bearing on what a row is."""
    depth = ("duplicates", "similarity", "encoder")
    return audit_settings(before, {name: given[name] for name in given if name not in depth})


def _as_table(rows: Any) -> pd.DataFrame:
    return pd.DataFrame([row if isinstance(row, dict) else {"text": row} for row in rows])

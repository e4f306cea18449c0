"""Split once, as `init` would, and keep no ledger."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from freshsplit._engines import open_engine
from freshsplit._engines.facts import UNSEALED
from freshsplit._inputs import frames, hugging_face
from freshsplit._model import duplicates
from freshsplit._model.commit import History
from freshsplit._model.results import Export
from freshsplit._model.runner import Runner
from freshsplit._model.settings import flag
from freshsplit._model.splits import RESERVE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed
from freshsplit._operations.export import write_files
from freshsplit._operations.intake import first_batch, place
from freshsplit.errors import UsageError

_FOR_SCORING = ("sealed", "feedback", "metric", "pass_mark", "strict", "refresh_on_look")


def split(
    data: object, given: Mapping[str, Any], out: Path | None, format: str | None, runner: Runner
) -> Export | tuple[Any, ...]:
    """Files also go to the rows in no split, since nothing else records them."""
    history = History(Path(), runner=runner)
    if format is not None and out is None:
        raise UsageError("format is that of the files in out.", "Give a folder as out.")
    if idle := [flag(name) for name in _FOR_SCORING if given.get(name) not in (None, False)]:
        raise UsageError(
            f"Without a ledger nothing is sealed or scored, so this cannot apply: {listed(idle)}.",
            "Leave it out, or use `freshsplit init`.",
        )
    data = frames.in_memory(data)
    is_one_frame = out is None and not isinstance(data, str | list | tuple | PathLike | Mapping)
    sources, request = first_batch(data, given, is_stored=not is_one_frame)
    with open_engine(history) as engine:
        _, placed = place(engine, history, sources, replace(request, is_stored=False))
        assert placed, "a first batch has new rows, or is refused"
        commit = placed.commit
        if out is not None:
            places = [name for name, rows in commit.sizes.items() if rows]
            made = write_files(engine, commit.settings, places, out, format or sources[0].format)
            return replace(made, duplicates=duplicates.told(commit.settings, commit.columns))
        if waiting := commit.sizes[RESERVE]:
            warn(f"Left out {counted(waiting)} that a ledger would keep in its reserve.")
        names = commit.settings.splits.names
        if is_one_frame:
            return tuple(engine.part_of(data, name) for name in names)
        if isinstance(data, Mapping) and all(map(hugging_face.is_dataset, data.values())):
            features = hugging_face.merged(source.features for source in sources)
            return tuple(hugging_face.from_arrow(engine.rows([name]), features) for name in names)
        return tuple(engine.frame([name], UNSEALED, None) for name in names)

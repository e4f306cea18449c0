"""Write each split to a file."""

from collections.abc import Mapping
from pathlib import Path

from freshsplit._engines import open_engine
from freshsplit._engines.protocol import Engine
from freshsplit._inputs.formats import FORMATS
from freshsplit._model.arguments import parse_choice
from freshsplit._model.commit import History
from freshsplit._model.results import Export
from freshsplit._operations import look
from freshsplit._store.exports import replacing_export


def export(
    history: History, folder: Path, format: str | None, unseal: bool, with_reserve: bool
) -> Export:
    settings = history.head.settings
    places = settings.places if with_reserve else settings.splits.names
    sizes = {place: history.head.sizes[place] for place in places}
    with open_engine(history) as engine:
        return write_files(
            engine, sizes, folder, format or history.parts[0].format, history, unseal
        )


def write_files(
    engine: Engine,
    sizes: Mapping[str, int],
    folder: Path,
    format: str,
    history: History | None = None,
    unseal: bool = False,
) -> Export:
    """Without a ledger, nothing is sealed."""
    format = parse_choice(format, FORMATS, "--format")
    names = {place: f"{place}.{format}" for place in sizes}
    sealed, opened = look.seals(history, list(sizes), unseal) if history else ([], [])
    with replacing_export(folder, list(names.values()), history) as staging:
        for place, name in names.items():
            engine.export(place, staging / name, format, sealed)
        if history and opened:
            look.unseal(history, engine.count_entries(), opened)
    if history:
        look.pay(history, opened)
    return Export(
        version=history.version if history else None,
        folder=str(folder),
        format=format,
        files={place: str(folder / name) for place, name in names.items()},
        rows=dict(sizes),
        sealed=tuple(sealed),
    )

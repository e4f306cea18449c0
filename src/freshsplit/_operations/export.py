"""Write each split to a file."""

from pathlib import Path

from freshsplit._engines import open_engine
from freshsplit._inputs.sources import FORMATS
from freshsplit._model.commit import History
from freshsplit._model.results import Export
from freshsplit._model.settings import parse_choice
from freshsplit._store.exports import replacing_export


def export(history: History, folder: Path, format: str | None) -> Export:
    format = parse_choice(format or history.parts[0].format, FORMATS, "--format")
    names = {split: f"{split}.{format}" for split in history.head.settings.splits.names}
    with (
        open_engine(history) as engine,
        replacing_export(folder, list(names.values()), history) as staging,
    ):
        for split, name in names.items():
            engine.export(split, staging / name, format)
    return Export(
        version=history.version,
        folder=str(folder),
        format=format,
        files={split: str(folder / name) for split, name in names.items()},
        rows={split: history.head.sizes[split] for split in names},
    )

"""The predictions of the models that have led a ladder, for a paired step.

They come close to the labels, so they lie among the values, where a purge clears them.
"""

from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from freshsplit._model.commit import History
from freshsplit._model.looks import Look
from freshsplit._scoring.ladder import Kept
from freshsplit._store import files, format


def keep(history: History, look: Look, kept: Kept) -> None:
    path = _path(history, look)
    with files.writing_to(path.parent):
        path.parent.mkdir(exist_ok=True)
        with files.replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, **kept)  # type: ignore[arg-type]


def kept(history: History, look: Look) -> Kept | None:
    with suppress(OSError, ValueError, BadZipFile), np.load(_path(history, look)) as arrays:
        return dict(arrays)
    return None


def _path(history: History, look: Look) -> Path:
    name = format.digest(str(look.fingerprint).encode())[:32]
    return history.folder / format.VALUES / "cache-ladder" / f"{name}.npz"

"""The predictions of the models that have led a ladder, for a paired step.

They come close to the labels, so they lie among the values, where a purge clears them.
"""

import io
from contextlib import suppress
from zipfile import BadZipFile

import numpy as np

from freshsplit._model.looks import Look
from freshsplit._scoring.ladder import Kept
from freshsplit._store import files, format
from freshsplit._store.snapshot import Snapshot


def keep(snapshot: Snapshot, look: Look, kept: Kept) -> None:
    with (
        files.writing_to(snapshot.folder),
        snapshot.storage.upload(_name(look)) as path,
        path.open("wb") as file,
    ):
        np.savez_compressed(file, **kept)  # type: ignore[arg-type]


def kept(snapshot: Snapshot, look: Look) -> Kept | None:
    with suppress(OSError, ValueError, BadZipFile):
        return dict(np.load(io.BytesIO(snapshot.storage.read(_name(look)))))
    return None


def _name(look: Look) -> str:
    return f"{format.VALUES}/cache-ladder/{format.digest(str(look.fingerprint).encode())[:32]}.npz"

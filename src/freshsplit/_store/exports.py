"""An export's folder: replace what an earlier export wrote, and touch nothing else."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from freshsplit._inputs.folders import sha256
from freshsplit._model.commit import History
from freshsplit._store import files, format
from freshsplit.errors import LedgerError

MANIFEST = ".freshsplit-export.json"


@contextmanager
def replacing_export(folder: Path, names: Sequence[str], history: History | None) -> Iterator[Path]:
    """Yield a place to write the named files, and then swap them for the earlier export's."""
    if history and folder.resolve().is_relative_to(history.folder.resolve()):
        raise LedgerError(f"{folder} is inside the ledger.", "Export to a folder of its own.")
    with files.writing_to(folder):
        earlier = check_replaceable(folder, names)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".freshsplit-", dir=folder) as scratch:
            staging = Path(scratch).absolute()
            yield staging
            digests = {name: sha256(staging / name) for name in names}
            origin = {"version": history.version, "digest": history.digest} if history else {}
            record = {**origin, "files": digests}
            (staging / MANIFEST).write_bytes(format.to_json(record))
            # The old go first: a crash must not leave an old test set beside a new training set.
            for name in earlier:
                (folder / name).unlink(missing_ok=True)
            for name in (MANIFEST, *names):
                (staging / name).replace(folder / name)


def check_replaceable(folder: Path, names: Sequence[str]) -> dict[str, str]:
    """Returns the files of the earlier export, with their digests."""
    earlier = _read_manifest(folder)
    for name in {*names, *earlier}:
        path = folder / name
        if path.exists() and (not path.is_file() or sha256(path) != earlier.get(name)):
            how = "has been changed since it was exported" if name in earlier else "exists"
            raise LedgerError(
                f"{path} {how}, and freshsplit replaces only what it wrote.",
                "Move or delete that file, or export to another folder.",
            )
    return earlier


def _read_manifest(folder: Path) -> dict[str, str]:
    path = folder / MANIFEST
    if not path.exists():
        return {}
    try:
        listed = json.loads(path.read_bytes())["files"]
        return {name: digest for name, digest in listed.items() if Path(name).name == name}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise LedgerError(
            f"{path} is damaged, so the files of the last export are not known.",
            "Delete it along with those files, or export to another folder.",
        ) from error

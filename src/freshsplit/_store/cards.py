"""What tells Hugging Face's `load_dataset` how to read an export, where it would guess wrong."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from freshsplit._model.splits import USUAL
from freshsplit._store.format import to_json

CARD = ".huggingface.yaml"


def is_needed(splits: Sequence[str]) -> bool:
    """It knows only the usual names, and would take `test2` for more of `test`."""
    return not set(splits) <= set(USUAL)


def listing(split: str) -> str:
    """The name of the table that gives a folder's files their ids and labels."""
    return f".{split}.parquet"


def write_card(folder: Path, files: Mapping[str, str], has_listings: bool) -> None:
    """`files` has each split's file or folder. JSON is YAML too."""
    paths = {
        split: [
            f"{name}/**" if (folder / name).is_dir() else name,
            *[listing(split)] * has_listings,
        ]
        for split, name in files.items()
    }
    # Its names cannot have a hyphen.
    splits = [{"split": split.replace("-", "_"), "path": path} for split, path in paths.items()]
    config = {"config_name": "default", "data_files": splits}
    if has_listings:
        config["metadata_filenames"] = list(map(listing, files))
    (folder / CARD).write_bytes(to_json({"configs": [config]}))

"""Pictures that have no annotations yet."""

from collections.abc import Sequence

from freshsplit._inputs.annotated.dataset import Dataset, Folder, Picture
from freshsplit._inputs.formats import COCO


def find(folder: Folder) -> list[str]:
    """Any other file may be an annotation that was not understood."""
    return folder.pictures if len(folder.pictures) == len(folder.files) else []


def read(folder: Folder, files: Sequence[str]) -> Dataset:
    return Dataset(COCO, [Picture(path, None) for path in files], [])

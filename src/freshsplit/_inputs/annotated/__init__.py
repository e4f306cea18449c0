"""Pictures with boxes or masks. Each format has a file, with `find`, `read` and mostly `write`."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from freshsplit._inputs import folders
from freshsplit._inputs.annotated.dataset import Folder
from freshsplit._inputs.formats import ANNOTATED
from freshsplit._inputs.memo import Memo
from freshsplit._model.extras import require
from freshsplit._rules.profile.names import ANNOTATION, words

if TYPE_CHECKING:
    from freshsplit._inputs.sources import Hints

_MASKS, _BARE, _FEW_FILES = "masks", "bare", 20
__all__ = ["Folder"]


class Found(NamedTuple):
    """A dataset that has not been read yet."""

    format: str
    folder: Folder
    files: Sequence[str]


def format_named(name: str) -> Any:
    return import_module(f"{__name__}.{name}")


def in_folder(folder: Folder, before_classes: bool, may_be_bare: bool = False) -> Found | None:
    """Masks count only `before_classes`, or where no subfolder is a class."""
    if not (folder.pictures or len(folder.files) <= _FEW_FILES):
        return None
    for name in ANNOTATED:
        if files := format_named(name).find(folder):
            if folder.pictures:
                return Found(name, folder, files)
            return of_file(Path(files[0]), folder.memo, files)
    files = folder.pictures and format_named(_MASKS).find(folder, before_classes)
    if files:
        return Found(_MASKS, folder, files)
    files = may_be_bare and format_named(_BARE).find(folder)
    return Found(_BARE, folder, files) if files else None


def of_file(path: Path, memo: Memo, files: Sequence[str] = ()) -> Found | None:
    """For COCO's JSON or YOLO's YAML. The pictures lie beside it, or beside its folder."""
    from freshsplit._inputs.annotated import coco, yolo

    if path.suffix.lower() == ".json" and coco.is_coco(str(path)):
        root = path.parent.parent if words(path.parent.name) & ANNOTATION else path.parent
        return Found(
            "coco", Folder(root, folders.names_in(root), memo, is_named=False), files or [str(path)]
        )
    if path.suffix.lower() in yolo.YAML and yolo.is_config(str(path)):
        require("pictures", "Reading YOLO")
        listed = yolo.listed_by(path)
        root = Path(os.path.commonpath([path.parent, *listed]))
        return Found("yolo", Folder(root, listed, memo), [str(path)])
    return None


def read(found: Found, hints: "Hints") -> tuple[Any, dict[str, Any]]:
    """Its table, and what it says of itself."""
    require("pictures", "Reading annotations")
    from freshsplit._inputs.annotated.table import as_table

    with without_collector():
        dataset = format_named(found.format).read(found.folder, found.files)
        table, about = as_table(dataset, found.folder, hints), dataset.about
        del dataset  # before the collector is back
    return table, about


@contextmanager
def without_collector() -> Iterator[None]:
    """Annotations are millions of objects without a cycle, and a search for one takes longest."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()

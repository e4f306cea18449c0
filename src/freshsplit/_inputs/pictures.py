"""The perceptual hashes of the pictures that a column names."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from freshsplit._inputs.sources import Source
from freshsplit._model.extras import require

_ENOUGH_PIXELS = (128, 128)


def locate(name: str, source: Source | None) -> Path:
    """A path is looked for beside the file that lists it, and then in the working folder."""
    if source and isinstance(source.content, Path):
        beside = source.content.parent / name.strip()
        if beside.is_file():
            return beside
    return Path(name.strip())


def hash_pictures(paths: Sequence[Path]) -> list[int | None]:
    """None for a file that is missing, or is no picture."""
    require("pictures", "Comparing pictures")
    import imagehash
    from PIL import Image, ImageOps

    def hashed(path: Path) -> int | None:
        try:
            with Image.open(path) as picture:
                picture.draft("L", _ENOUGH_PIXELS)
                return int(str(imagehash.phash(ImageOps.exif_transpose(picture))), 16)
        except (OSError, ValueError, Image.DecompressionBombError):
            return None

    with ThreadPoolExecutor() as pool:
        return list(pool.map(hashed, paths))

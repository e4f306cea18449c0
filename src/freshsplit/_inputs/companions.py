"""Tell annotations, masks and captions from the pictures and recordings that they belong to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from freshsplit._model.splits import usual_level
from freshsplit._rules.near.kinds import is_media
from freshsplit._rules.profile.names import ANNOTATION, words

MAIN_FOLDERS = {
    *("image", "images", "img", "imgs", "jpegimages", "photos", "pictures", "frames", "scans"),
    *("rgb", "input", "inputs", "imagestr", "img_dir", "audio", "wav", "wavs", "clips", "videos"),
}
_ENDING = re.compile(r"(.+)[-_. ]([^\W\d_]+)\d*")


def find_companions(files: Sequence[Path]) -> tuple[dict[Path, list[Path]], list[Path]]:
    """Each row's file with its companions; and the annotations that belong to none of them.

    >>> names = "images/1.png", "labels/1.txt", "labels/classes.txt"
    >>> rows, strays = find_companions([*map(Path, names)])
    >>> [[str(path), *map(str, rows[path])] for path in rows], strays[0].name
    ([['images/1.png', 'labels/1.txt']], 'classes.txt')
    """
    rows: dict[Path, list[Path]] = {path: [] for path in files}
    # Without a folder such as `images`, one named `mask` is a class.
    has_main = any(step.lower() in MAIN_FOLDERS for path in files for step in path.parts[:-1])
    stems = {path.stem for path in files if is_media(path.name)}

    def is_side(path: Path) -> bool:
        is_named = any(base in stems for base in _bases(path.stem))
        return not is_media(path.name) or is_named or (has_main and _is_filed_apart(path))

    sides, by_stem = list[Path](), defaultdict[str, list[Path]](list)
    for path in files:
        (sides if is_side(path) else by_stem[path.stem]).append(path)
    if not by_stem:
        return rows, []
    owners = {side: _owner(side, by_stem) for side in sides}
    strays = [side for side in sides if not owners[side]]
    if 2 * len(strays) > len(sides) and not all(map(_is_filed_apart, strays)):
        if all(not is_media(side.name) for side in sides if owners[side]):
            return rows, []  # names that happen to agree, in classes of several kinds of file
        strays = []
    for side, owner in owners.items():
        if owner:
            rows[owner].append(side)
    gone = {*strays, *(side for side in sides if owners[side])}
    return {path: others for path, others in rows.items() if path not in gone}, strays


def is_layout(step: str) -> bool:
    """Whether a folder only says what kind of file it holds, or of which split."""
    return step.lower() in MAIN_FOLDERS or usual_level(step) is not None


def _is_filed_apart(path: Path) -> bool:
    return any(words(step) & ANNOTATION for step in path.parts[:-1])


def _bases(stem: str) -> Iterator[str]:
    """Without an ending such as `_mask`, or the `.jpg` of `1.jpg.json`."""
    if (found := _ENDING.fullmatch(stem)) and (words(found[2]) & ANNOTATION or is_media(stem)):
        yield found[1]


def _owner(side: Path, by_stem: dict[str, list[Path]]) -> Path | None:
    """Of the files with its name, that whose folders are most like its own."""
    able = [path for stem in (side.stem, *_bases(side.stem)) for path in by_stem.get(stem, ())]
    return min(able, key=lambda path: len({*path.parts[:-1]} ^ {*side.parts[:-1]}), default=None)

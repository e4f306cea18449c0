"""Tell annotations, masks and captions from the pictures and recordings that they belong to."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from freshsplit._model.splits import usual_level
from freshsplit._rules.near.kinds import is_media
from freshsplit._rules.profile.names import ANNOTATION, words

MAIN_FOLDERS = {
    *("image", "images", "img", "imgs", "jpegimages", "photos", "pictures", "frames", "scans"),
    *("rgb", "input", "inputs", "imagestr", "img_dir", "audio", "wav", "wavs", "clips", "videos"),
    "leftimg8bit",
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
        is_apart = _is_filed_apart(path) and (has_main or any(map(_is_of_split, path.parts[:-1])))
        return not is_media(path.name) or is_named or is_apart

    sides, by_stem = list[Path](), defaultdict[str, list[Path]](list)
    for path in files:
        (sides if is_side(path) else by_stem[path.stem]).append(path)
    if not by_stem:
        return rows, []
    by_stem |= {
        stem.removesuffix(ending): by_stem[stem]
        for ending in _ending_of(by_stem)
        for stem in by_stem
    }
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


def _is_of_split(step: str) -> bool:
    """As `train_labels` is."""
    return bool(words(step) & ANNOTATION) and usual_level(step) is not None


def _ending_of(stems: Collection[str]) -> list[str]:
    """The last word of the names, if all have the same, as with Cityscapes' `_leftImg8bit`."""
    endings = {"".join(stem.rpartition("_")[1:]) for stem in stems}
    return [*endings] if len(endings) == 1 and len(stems) > 1 else []


def _bases(stem: str) -> Iterator[str]:
    """Without an ending such as `_mask`, or the `.jpg` of `1.jpg.json`."""
    if (found := _ENDING.fullmatch(stem)) and (words(found[2]) & ANNOTATION or is_media(stem)):
        yield found[1]


def _owner(side: Path, by_stem: dict[str, list[Path]]) -> Path | None:
    """Of the files with its name, that whose folders are most like its own."""
    able = [path for stem in (side.stem, *_bases(side.stem)) for path in by_stem.get(stem, ())]
    stem = side.stem
    while not able and _is_filed_apart(side) and (found := _ENDING.fullmatch(stem)):
        able = by_stem.get(stem := found[1], [])
    return min(able, key=lambda path: len({*path.parts[:-1]} ^ {*side.parts[:-1]}), default=None)

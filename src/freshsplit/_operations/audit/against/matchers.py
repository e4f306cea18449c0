"""The searches for texts and for pictures, each on a handful of a corpus's cells at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from freshsplit._inputs import pictures
from freshsplit._inputs.encoders import open_encoder, usual_encoder
from freshsplit._inputs.pictures import File
from freshsplit._model import extras
from freshsplit._operations.audit.against.request import Depth
from freshsplit._rules.copies.contained import Contained
from freshsplit._rules.copies.match import REDRAWN, Likeness, Match, best_of
from freshsplit._rules.copies.sought import Sought
from freshsplit._rules.copies.words import Words

_SURE_BITS, _LIKELY_BITS = 2, 6
_Known = TypeVar("_Known")


class TextSearch:
    def __init__(self, texts: Sequence[str], depth: Depth, is_small: bool) -> None:
        """All of a corpus that `is_small` goes to the model, as does any to one that was named."""
        self._is_exact, sought = depth.duplicates == "exact", Sought(texts)
        self._contained, self._reworded = Contained(sought), None
        self.encoder: object = None
        self.sizes, self.own_text = sought.sizes, sought.own_text
        if depth.duplicates == "semantic":
            from freshsplit._rules.copies.meaning import Meaning
            from freshsplit._rules.copies.reworded import Reworded

            self.encoder = depth.encoder or usual_encoder(texts)
            meaning = Meaning(open_encoder(self.encoder), depth.similarity)
            self._reworded = Reworded(sought, meaning, is_small or bool(depth.encoder))

    def find(self, texts: Sequence[str]) -> Iterator[Match]:
        """Each one's `start` and `stop` are characters of its text, and no longer words."""
        matches = self._contained.find(words := Words(texts))
        if self._reworded:
            matches = best_of([*matches, *self._reworded.find(words)])
        for sought, within, likeness, start, stop in matches:
            if likeness.strength == 1 or not self._is_exact:
                yield Match(sought, within, likeness, *words.place(start, stop))


class PictureSearch:
    """Equal files always match. Beyond that it does what the installed extras allow."""

    def __init__(self, files: Sequence[File], depth: Depth) -> None:
        self._digests: dict[str | None, list[int]] = {}
        self._by_pixels = depth.duplicates == "exact" and extras.has("pictures")
        for number, digest in enumerate(pictures.digest_files(files, self._by_pixels)):
            self._digests.setdefault(digest, []).append(number)
        self.unread = self._digests.pop(None, [])
        self._redrawn = self._hashes = None
        if depth.duplicates == "semantic":
            from freshsplit._rules.copies.redrawn import Redrawn

            sketches = self._readable(pictures.sketch_pictures(files))
            self._redrawn = Redrawn(sketches) if sketches else None
        elif depth.duplicates == "near" and extras.has("pictures"):
            self._hashes = np.array(self._readable(pictures.hash_pictures(files)), np.uint64)

    def _readable(self, found: Sequence[_Known | None]) -> list[_Known]:
        self.unread = [number for number, each in enumerate(found) if each is None]
        self._numbers = [number for number, each in enumerate(found) if each is not None]
        return [each for each in found if each is not None]

    def find(self, files: Sequence[File]) -> tuple[list[Match], list[int]]:
        """Also returns those that cannot be read."""
        digests, alike = pictures.digest_files(files, self._by_pixels), self._alike(files)
        found, same = list[Match](), Likeness(REDRAWN, True, "the same picture", 1)
        for within, (digest, its) in enumerate(zip(digests, alike, strict=True)):
            likenesses = {self._numbers[at]: each for at, each in (its or {}).items()}
            likenesses |= dict.fromkeys(self._digests.get(digest, ()), same)
            found += (Match(sought, within, each) for sought, each in likenesses.items())
        return found, [at for at, its in enumerate(alike) if its is None or not digests[at]]

    def _alike(self, files: Sequence[File]) -> list[dict[int, Likeness] | None]:
        if redrawn := self._redrawn:
            with ThreadPoolExecutor() as pool:
                sketches = pictures.sketch_pictures(files)
                return [*pool.map(lambda each: each and redrawn.find(each), sketches)]
        if self._hashes is None:
            return [{}] * len(files)
        return [
            each if each is None else self._by_hash(each) for each in pictures.hash_pictures(files)
        ]

    def _by_hash(self, given: int) -> dict[int, Likeness]:
        assert self._hashes is not None
        apart = np.bitwise_count(self._hashes ^ np.uint64(given)).astype(int)
        return {
            at: Likeness(
                REDRAWN, bits <= _SURE_BITS, f"{64 - bits} of a hash's 64 bits", 1 - bits / 64
            )
            for at in np.flatnonzero(apart <= _LIKELY_BITS).tolist()
            for bits in [int(apart[at])]
        }

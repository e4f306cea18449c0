"""Many texts as arrays of words, whatever their case, accents, spacing and punctuation.

Nothing here is done word by word in Python, since a corpus has billions.
"""

import codecs
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freshsplit._model.plan import Ints

Hashes = NDArray[np.uint64]

CAPITAL, MARK, SENTENCE, LINE, TEXT = range(1, 6)
"""What may stand before a word, from the weakest break to the strongest."""

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_TAGS = rb"p|br|div|span|li|[uo]l|t[dhr]|h[1-6]|em|strong|a|code|pre"
_TAG = re.compile(rb'</?(?:%b)(?: [a-z-]+="[^"<>]{0,200}")* ?/?>' % _TAGS)
_ENTITY = re.compile(rb"&(?:amp|quot|apos|nbsp|[lg]t|[lr][sd]quo|#\d{2,4}|#x\w{2,4});")
_CLINGING = re.compile(r"[.?!%)]{1,3}")
_AS_ASCII = {0x2018: "'", 0x2019: "'", 0x2010: "-", 0x2212: "-", 0xD7: "*", 0xF7: "/", 0x3002: ". "}
_FOLDED = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256)).lower()
_BREAKS = np.zeros(256, np.uint8)
_BREAKS[[*b',;:"()[]{}<>|*`#\t']], _BREAKS[[*b".?!"]], _BREAKS[[*b"\n\r"]] = MARK, SENTENCE, LINE
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class _Forms(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = form = "".join(map(_form, unicodedata.normalize("NFKD", chr(code))))
        return form


def _form(char: str) -> str:
    kind = unicodedata.category(char)
    if char.isascii() or ord(char) in _AS_ASCII:
        return _AS_ASCII.get(ord(char), char)
    if kind == "Cf" or "\u0300" <= char <= "\u036f":  # invisible, or an accent
        return ""
    if kind[0] in "LNM":
        return f" {char} " if _UNSPACED.match(char) else char.casefold()
    return ";" if kind[0] == "P" else " "


_FORMS = _Forms()


def _in_forms(error: Any) -> tuple[bytes, int]:
    return error.object[error.start : error.end].translate(_FORMS).encode(), error.end


# An encoder finds the runs beyond ASCII several times as fast as a pattern does.
codecs.register_error(__name__, _in_forms)


def _plain(text: str) -> bytes:
    return text.encode("ascii", __name__)


def _folded(plain: bytes) -> bytes:
    """Words in lower case, among spaces. An apostrophe within a word is part of it."""
    found = np.frombuffer(bytearray(plain.translate(_FOLDED)), np.uint8)
    at = np.flatnonzero(np.frombuffer(plain, np.uint8) == ord("'"))
    found[at[(found[at - 1] != 32) & (found[at + 1] != 32)]] = ord("'")
    return found.tobytes()


class Words:
    """The words of all the texts, end to end. In a script without spaces, each letter is one.

    >>> words = Words(["Où est ma CARTE?", "", "ou est"])
    >>> words.first.tolist(), words.spelled(2, 4), words.written(0, 2)
    ([0, 4, 4, 6], [b'ma', b'carte'], 'Où est')
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, plains = texts, [*map(_plain, texts)]
        self._offsets = np.cumsum([1, *(len(each) + 1 for each in plains)])
        self._plain = b" ".join([b"", *plains, b" " * 8])
        for markup in (_TAG, _ENTITY):
            self._plain = markup.sub(lambda found: b";".ljust(len(found[0])), self._plain)
        self._folded = _folded(self._plain)
        edges = np.flatnonzero(np.diff(np.frombuffer(self._folded, np.uint8) != 32)) + 1
        self._starts, self._ends = edges[::2].copy(), edges[1::2].copy()
        self.first: Ints = np.searchsorted(self._starts, self._offsets)
        """Each text's first word, and then the number of words."""
        self.letters: Ints = self._ends - self._starts
        # A word is known by its length, and its first and last eight bytes.
        eights = np.ndarray(len(self._folded) - 7, "<u8", self._folded, strides=(1,))
        mask = _MASKS[np.minimum(self.letters, 8)]
        self._heads = eights[self._starts] & mask
        tails = eights[np.maximum(self._ends - 8, self._starts)] & mask
        self.hashes = mixed(mixed(self._heads) + tails + self.letters.astype(np.uint64))

    def __len__(self) -> int:
        return len(self.hashes)

    @cached_property
    def breaks(self) -> NDArray[np.uint8]:
        """The strongest before each word, and after the last."""
        plain, found = np.frombuffer(self._plain, np.uint8), np.zeros(len(self) + 1, np.uint8)
        is_capital = plain[self._starts] - np.uint8(ord("A")) < 26
        found[1:-1] = is_capital[1:] & ~is_capital[:-1]
        kinds = np.frombuffer(self._plain.translate(_BREAKS.tobytes()), np.uint8)
        at = np.flatnonzero(kinds)
        # The mark in 3.5 or 1,000 parts nothing.
        is_digit = [plain[at + step] - np.uint8(ord("0")) < 10 for step in (-1, 1)]
        at = at[~(is_digit[0] & is_digit[1]) | (kinds[at] == LINE)]
        np.maximum.at(found, np.searchsorted(self._starts, at), kinds[at])
        found[self.first] = TEXT
        return found

    @cached_property
    def sums(self) -> Hashes:
        """Two of these differ by a hash of the words between, in any order."""
        return np.concatenate([np.zeros(1, np.uint64), np.cumsum(self.hashes)])

    @cached_property
    def text_of(self) -> Ints:
        return np.repeat(np.arange(len(self.texts)), np.diff(self.first))

    @property
    def stems(self) -> Hashes:
        """The first five bytes of each."""
        return mixed(self._heads & _MASKS[5])

    def runs(self, size: int) -> Hashes:
        """A hash of so many words from each word on, as far as they last."""
        count = max(len(self) - size + 1, 0)
        found = self.hashes[:count].copy()
        for step in range(1, size):
            found *= _ODD
            found += self.hashes[step : count + step]
        return found

    def spelled(self, start: int, stop: int) -> list[bytes]:
        return self._folded[self._starts[start] : self._ends[stop - 1]].split()

    def punctuated(self, start: int, stop: int) -> bytes:
        return self._plain[self._starts[start] : self._ends[stop - 1]]

    def with_marks(self, start: int, stop: int, further: int = 0) -> bytes:
        """They run to the text's end if no word follows, and else so many bytes `further`."""
        low, high = self._starts[start], self._ends[stop - 1]
        end = self._offsets[self.text_of[start] + 1] - 1
        high = end if self.breaks[stop] == TEXT else min(high + further, end)
        return self._plain[low:high]

    def place(self, start: int, stop: int) -> tuple[int, int]:
        """Where some words of one text begin and end in it, with the marks that cling to them."""
        number = self.text_of[start]
        text = self.texts[number]
        edges = self._starts[start], self._ends[stop - 1]
        low, high = (int(at - self._offsets[number]) for at in edges)
        if not text.isascii():
            ends = _ends_of_forms(text)
            low, high = int(ends.searchsorted(low, "right")), int(ends.searchsorted(high)) + 1
        marks = _CLINGING.match(text, high)
        return low - (text[low - 1 : low] in ("$", "(")), marks.end() if marks else high

    def written(self, start: int, stop: int) -> str:
        low, high = self.place(start, stop)
        return self.texts[int(self.text_of[start])][low:high]


@lru_cache(maxsize=2)
def _ends_of_forms(text: str) -> Ints:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    different, which = np.unique(codes, return_inverse=True)
    return np.cumsum(np.array([len(_plain(chr(code))) for code in different.tolist()])[which])


def mixed(values: Hashes) -> Hashes:
    values = values * _ODD
    values ^= values >> np.uint64(32)
    values *= _OTHER_ODD
    values ^= values >> np.uint64(29)
    return values

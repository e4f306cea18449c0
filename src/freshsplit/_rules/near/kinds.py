"""What a column holds that can be nearly the same: text, pictures or embeddings."""

import re
from collections import Counter
from collections.abc import Sequence

from freshsplit._model.settings import EMBEDDING, PICTURE, TEXT

USUAL_SIMILARITY = {TEXT: 0.7, PICTURE: 0.9, EMBEDDING: 0.95}

_PICTURE = re.compile(r"(?!\w+://).*\.(jpe?g|png|gif|bmp|tiff?|webp)", re.IGNORECASE)
_MEDIA = re.compile(
    rf"{_PICTURE.pattern}|(?!\w+://).*\.(dcm|nii(\.gz)?|wav|flac|mp3|ogg|m4a|mp4|avi|mov|mkv)",
    re.IGNORECASE,
)
_MAGIC = r"\\+x89PNG|\\+xFF\\+xD8\\+xFF|GIF8[79]a|II\*\\+x00|RIFF.{4,20}WEBP|BM.{0,24}\\+x00\\+x00"
_INSIDE = re.compile(rf'{_MAGIC}|\{{"(bytes":|path":.*,"bytes":)', re.IGNORECASE)
_PICTURE_INSIDE = re.compile(
    rf'(\{{.*"bytes":")?({_MAGIC})|\{{"bytes":null,"path":"{_PICTURE.pattern}"', re.IGNORECASE
)
_NUMBERS = re.compile(r"\[[-+\d.,\s]*(?:(?:e|nan|null)[-+\d.,\s]*)*\]", re.IGNORECASE)
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{2}|(?<!\S)[^\W\d_]")  # some scripts lack spaces
_MOST, _START = 0.9, 500
_FEWEST_NUMBERS, _FEWEST_WORDS = {True: 3, False: 8}, {True: 2, False: 5}
"""For a column that is all the content, and for one among others: no box, name or address."""


def is_picture(cell: str) -> bool:
    """By its path, or by its first bytes."""
    return bool(_PICTURE_INSIDE.match(cell[:_START]) or _PICTURE.fullmatch(cell))


def starts_like_picture(content: bytes) -> bool:
    return content.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")) or (
        content[8:12] == b"WEBP" or (content[:2] == b"BM" and content[6:10] == b"\0\0\0\0")
    )


def is_media(path: str) -> bool:
    """A picture, a scan, a sound or a film."""
    return bool(_MEDIA.fullmatch(path))


def holds_file(cell: str) -> bool:
    """Whether it is the text of a picture's bytes, or of an object with any file's."""
    return bool(_INSIDE.match(cell))


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def kind_of(sample: Sequence[str], rows: int, different: int, is_alone: bool) -> str | None:
    """
    >>> cells = "a/1.JPG", "[0.1, 2e-3, 1]", "Mr. Owen Harris"
    >>> [[kind_of([cell], 1, 1, is_alone) for cell in cells] for is_alone in (True, False)]
    [['picture', 'embedding', 'text'], ['picture', None, None]]
    """
    most = _MOST * len(sample)
    if sum(map(is_picture, sample)) > most:
        return PICTURE
    if sum(bool(_NUMBERS.fullmatch(cell)) for cell in sample) > most:
        ((length, lists),) = Counter(
            len(re.findall(r"[^][,\s]+", cell)) for cell in sample
        ).most_common(1)
        # Lists of whole numbers are more likely tokens or codes, which have no direction.
        is_vector = lists > most and any("." in cell for cell in sample)
        return EMBEDDING if is_vector and length >= _FEWEST_NUMBERS[is_alone] else None
    words = sum(count_words(cell) for cell in sample) / max(len(sample), 1)
    is_varied = 3 * different >= rows or (different >= 50 and 10 * different >= rows)
    return TEXT if words >= _FEWEST_WORDS[is_alone] and is_varied else None

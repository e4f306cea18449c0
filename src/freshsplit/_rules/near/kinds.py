"""What a column holds that can be nearly the same: text, pictures or embeddings."""

import re
from collections.abc import Sequence

from freshsplit._model.settings import EMBEDDING, PICTURE, TEXT

USUAL_SIMILARITY = {TEXT: 0.7, PICTURE: 0.9, EMBEDDING: 0.95}

_PICTURE = re.compile(r"(?!\w+://).*\.(jpe?g|png|gif|bmp|tiff?|webp)", re.IGNORECASE)
_EMBEDDING = re.compile(r"\[\s*([-+]?[\d.]+(e[-+]?\d+)?[,\s]+){2,}[^\]]+\]", re.IGNORECASE)
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{2}|(?<!\S)[^\W\d_]")  # some scripts lack spaces
_MOST = 0.9
_WORDS_ALONE, _WORDS_AMONG_OTHERS, _LEAST_VARIETY = 2, 5, 1 / 3


def kind_of(sample: Sequence[str], variety: float, is_alone: bool) -> str | None:
    """`variety` is the different values per row. Beside other columns, a name is not a text.

    >>> [kind_of([cell], 1, False) for cell in ("a/1.JPG", "[0.1, 2e-3, 1]", "Mr. Owen Harris")]
    ['picture', 'embedding', None]
    """
    if not sample:
        return None
    for kind, pattern in ((PICTURE, _PICTURE), (EMBEDDING, _EMBEDDING)):
        if sum(bool(pattern.fullmatch(cell.strip())) for cell in sample) >= _MOST * len(sample):
            # Lists of whole numbers are more likely tokens or codes, which have no direction.
            return kind if kind == PICTURE or any("." in cell for cell in sample) else None
    words = sum(len(_WORD.findall(cell)) for cell in sample) / len(sample)
    is_text = words >= (_WORDS_ALONE if is_alone else _WORDS_AMONG_OTHERS)
    return TEXT if is_text and variety >= _LEAST_VARIETY else None

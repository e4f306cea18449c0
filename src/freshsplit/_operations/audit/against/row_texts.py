"""Of all the texts in a held-out row, which to look for, and which of those tell the row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from freshsplit._inputs.corpus.records import are_tokens
from freshsplit._model.nested import parsed
from freshsplit._rules.copies.sought import SEED, TELLING
from freshsplit._rules.near.kinds import count_words
from freshsplit._rules.profile import names

SUPPORTING = {"context", "passage", "choice", "choices", "option", "options", "endings", "system"}
"""Words in the name of a text that goes with the question, and is not it."""
_MOST_SHARERS = 4


class Text(NamedTuple):
    column: str
    text: str
    is_supporting: bool = False


def is_supporting(name: str) -> bool:
    """A single letter is that of an option."""
    return bool(names.words(name) & SUPPORTING) or name.strip().lower() in tuple("abcdefghij")


def texts_in_cell(column: str, cell: str, label: str | None) -> list[Text]:
    """Each field of a nested one, apart from the `label` and the answers.

    >>> cell = '{"q": ["Why", "is", "it", "so"], "choices": ["A b"], "answer": "A b", "gold": "x"}'
    >>> [each[1:] for each in texts_in_cell("item", cell, "item.gold")]
    [('Why is it so', False), ('A b', True)]
    """

    def within(value: Any, path: str, supports: bool) -> Iterator[Text]:
        if isinstance(value, str) and value.strip():
            yield Text(column, value, supports)
        elif isinstance(value, list):
            for each in [" ".join(value)] if are_tokens(value) else value:
                yield from within(each, path, supports)
        elif isinstance(value, dict):
            for key in map(str, value):
                if f"{path}.{key}" != label and not names.words(key) & names.ANSWER:
                    yield from within(
                        value.get(key), f"{path}.{key}", supports or is_supporting(key)
                    )

    supports = is_supporting(column)
    inner = parsed(cell)
    found = [*within(inner, column, supports)]
    return found if found or isinstance(inner, dict) else [Text(column, cell, supports)]


def telling(rows: Mapping[int, Sequence[Text]]) -> Iterator[tuple[int, Text, bool]]:
    """With each text's row, and whether to find it is to find that row.

    An instruction that many rows have is left out, as is a word or two beside a longer text.
    """
    different = {frozenset(each.text for each in texts) for texts in rows.values()}
    sharers = Counter(text for texts in different for text in texts)
    most = min(_MOST_SHARERS, max(len(different) - 1, 1))
    for row, texts in rows.items():
        own = [each for each in texts if sharers[each.text] <= most] or texts
        ranks = [(sharers[each.text] == 1, not each.is_supporting, len(each.text)) for each in own]
        best = max(ranks, default=None)
        for each, rank in zip(own, ranks, strict=True):
            words = count_words(each.text) if len(own) > 1 else 0
            if rank == best:
                yield row, each, rank[0] and (rank[1] or len(own) == 1)
            elif words >= SEED:
                yield row, each, rank[0] and rank[1] and words >= TELLING

"""A shell turns `--against shards/*` into many words, and the flag would take only the first."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePath

from freshsplit._model.splits import usual_level

_FLAG = "--against"


def with_whole_corpus(words: Sequence[str], switches: Collection[str]) -> list[str]:
    """The words that follow a corpus are more of it, unless the test files are still to come.

    >>> " ".join(with_whole_corpus("test.csv --against web.txt books.txt".split(), []))
    'test.csv --against web.txt --against books.txt'
    >>> " ".join(with_whole_corpus("--against part-1.csv part-2.csv test.csv".split(), []))
    '--against part-1.csv --against part-2.csv test.csv'
    """
    found: list[str] = []
    has_subject, flag, corpus = any(each.startswith("--ledger") for each in words), "", ""
    for word in words:
        if word.startswith("-") and word != "-":
            flag, corpus = "" if "=" in word or word in switches else word, ""
        elif flag:
            flag, corpus = "", word if flag == _FLAG else ""
        elif corpus and (has_subject or not _may_be_held_out(word, corpus)):
            found.append(_FLAG)
        else:
            has_subject, corpus = True, ""
        found.append(word)
    return found


def _may_be_held_out(word: str, corpus: str) -> bool:
    """Shards differ in their numbers, or lie in one folder and are not named like a split."""
    one, other = PurePath(word), PurePath(corpus)
    if re.sub(r"\d", "", word) == re.sub(r"\d", "", corpus):
        return False
    return bool(usual_level(one.name)) or one.parent != other.parent or one.parent == PurePath()

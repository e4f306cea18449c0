"""The usual check, in plain Python. As a script, it takes the test file and the corpus."""

import json
import string
import sys
from pathlib import Path

NO_MARKS = str.maketrans("", "", string.punctuation)


def thirteens(text: str):
    words = text.lower().translate(NO_MARKS).split()
    return zip(*(words[at:] for at in range(13)), strict=False)


def by_13_grams(test, corpus) -> set[int]:
    """As in the report on GPT-3 (Brown et al., 2020): a run of 13 words in common."""
    known = {run for text in test for run in thirteens(text)}
    found = set()
    for text in corpus:
        found |= known.intersection(thirteens(text))
    return {at for at, text in enumerate(test) if not found.isdisjoint(thirteens(text))}


def column(path, name: str):
    with Path(path).open(encoding="utf-8") as lines:
        yield from (json.loads(line)[name] for line in lines)


if __name__ == "__main__":
    found = by_13_grams([*column(sys.argv[1], "question")], column(sys.argv[2], "text"))
    print(len(found), "rows in the corpus")

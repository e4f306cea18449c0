"""Repeat the paraphrase study of Raykar and Saha (2015), section 7, on tweets.

    python examples/paraphrase.py PATH --out DIR

PATH is pit2015_dev.tsv of SemEval-2015 Task 1 (Xu, Callison-Burch and Dolan), or its folder.
"""

import argparse
import csv
import math
import re
from collections import Counter
from pathlib import Path

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import freshsplit

TOPICS = 6
MAJORITY = 3  # of the five people who labelled each pair
TREE = DecisionTreeClassifier(min_samples_leaf=2)
GRID = {"max_depth": [1, 2, 3, 5, 8]}
SETTINGS = {
    "label": "paraphrase",
    "duplicates": "ignore",  # different pairs can have the same features
    "splits": "60/20/20",
    "trickle": "reserve=0.5,test=0.3,validation=0.2",
    "dump_share": 0.5,
}


def grams(items, length: int) -> Counter:
    return Counter(tuple(items[at : at + length]) for at in range(len(items) - length + 1))


def found_in(part: Counter, whole: Counter) -> float:
    return (part & whole).total() / max(part.total(), 1)


def overlap(first: str, second: str) -> dict[str, float]:
    """Fourteen features in the manner of BLEU (Papineni and others, 2002)."""
    short, long = sorted((re.findall(r"\w+", text.lower()) for text in (first, second)), key=len)
    features = {"brevity": math.exp(1 - len(long) / max(len(short), 1))}
    for length in range(1, 5):
        ours, theirs = grams(short, length), grams(long, length)
        features[f"precision_{length}"] = found_in(ours, theirs)
        features[f"recall_{length}"] = found_in(theirs, ours)
        so_far = math.prod(features[f"precision_{each}"] for each in range(1, length + 1))
        features[f"bleu_{length}"] = features["brevity"] * so_far ** (1 / length)
    features["letters"] = found_in(grams(" ".join(short), 3), grams(" ".join(long), 3))
    return features


def load(path: Path) -> pd.DataFrame:
    """The pairs of the six largest topics, as features."""
    pairs = pd.read_csv(
        path / "pit2015_dev.tsv" if path.is_dir() else path,
        sep="\t",
        quoting=csv.QUOTE_NONE,
        usecols=range(1, 5),
        header=None,
    ).set_axis(["topic", "first", "second", "votes"], axis=1)
    largest = pairs.groupby("topic").size().nlargest(TOPICS).index
    pairs = pairs[pairs["topic"].isin(largest)].reset_index(drop=True)
    votes = pairs["votes"].str.extract(r"(\d+)", expand=False).astype(int)
    features = pd.DataFrame(map(overlap, pairs["first"], pairs["second"]))
    return features.assign(topic=pairs["topic"], paraphrase=votes >= MAJORITY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path)
    parser.add_argument("--orders", type=int, default=50)
    parser.add_argument("--out", type=Path, help="a folder for figure 8 and the numbers")
    given = parser.parse_args()
    result = freshsplit.replay(
        load(given.path),
        batch_by="topic",
        estimator=TREE,
        grid=GRID,
        orders=given.orders,
        out=given.out,
        **SETTINGS,
    )
    print(f"{result.rows} pairs of {result.batches} topics, in {result.orders} orders")
    for name, found in result.workflows.items():
        print(
            f"{name:<10} true error {found.mean_true_error:.3f}, bias {found.mean_bias:+.3f}, "
            f"RMSE {found.mean_rmse:.3f}"
        )
    print(result.verdict)


if __name__ == "__main__":
    main()

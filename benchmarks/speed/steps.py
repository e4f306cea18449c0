"""Work that the benchmark runs in a process of its own: `steps.py NAME ARGUMENT...`."""

import statistics
import sys
import time
import warnings
from pathlib import Path

import table

import freshsplit
from freshsplit._operations import intake


def write(path: str, rows: str, first: str) -> None:
    table.write(Path(path), int(rows), int(first))


def grow(ledger: str, version: str, rows: str) -> None:
    """Add batches of so many rows, up to a version."""
    intake._drift = lambda *_: None  # it is only told, and would double the wait
    opened = freshsplit.open(ledger)
    for number in range(opened.version, int(version)):
        opened.add(table.chunk(10**9 + number * int(rows), int(rows)))


def frame() -> None:
    """Print the seconds of the first call and of later ones, for freshsplit and scikit-learn."""
    from sklearn.model_selection import train_test_split

    rows = table.chunk(0, 10_000).to_pandas()

    def twice() -> None:
        _, rest = train_test_split(rows, test_size=0.2, stratify=rows["label"])
        train_test_split(rest, test_size=0.5, stratify=rest["label"])

    for split in (lambda: freshsplit.split(rows, id="id", label="label"), twice):
        seconds = []
        for _ in range(10):
            start = time.perf_counter()
            split()
            seconds.append(time.perf_counter() - start)
        print(seconds[0], statistics.median(seconds[1:]))


if __name__ == "__main__":
    warnings.simplefilter("ignore", freshsplit.FreshsplitWarning)
    {"write": write, "grow": grow, "frame": frame}[sys.argv[1]](*sys.argv[2:])

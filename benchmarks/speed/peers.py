"""The other ways to split a Parquet file 80/10/10 by class: `peers.py NAME FILE FOLDER`.

Each imports its library itself, since that is part of its time.
"""

import sys
from pathlib import Path

NAMES = "train", "validation", "test"


def with_pandas(file: str, out: Path) -> None:
    import pandas as pd
    from sklearn.model_selection import train_test_split

    rows = pd.read_parquet(file)
    train, rest = train_test_split(rows, test_size=0.2, stratify=rows["label"], random_state=0)
    held_out = train_test_split(rest, test_size=0.5, stratify=rest["label"], random_state=0)
    for name, part in zip(NAMES, [train, *held_out], strict=True):
        part.to_parquet(out / f"{name}.parquet", index=False)


def with_datasets(file: str, out: Path) -> None:
    import datasets

    datasets.disable_progress_bars()
    rows = datasets.Dataset.from_parquet(file, cache_dir=str(out / "cache"))
    rows = rows.class_encode_column("label")
    first = rows.train_test_split(0.2, stratify_by_column="label", seed=0)
    held_out = first["test"].train_test_split(0.5, stratify_by_column="label", seed=0)
    for name, part in zip(NAMES, [first["train"], *held_out.values()], strict=True):
        part.to_parquet(out / f"{name}.parquet")


def with_polars(file: str, out: Path) -> None:
    import polars as pl

    share = (pl.int_range(pl.len()).shuffle(seed=0) / pl.len()).over("label")
    rows = pl.read_parquet(file).with_columns(level=(share >= 0.8).cast(pl.Int8) + (share >= 0.9))
    for level, name in enumerate(NAMES):
        part = rows.filter(level=level).drop("level")
        part.write_parquet(out / f"{name}.parquet", compression="snappy")


def copy(file: str, out: Path) -> None:
    import duckdb

    duckdb.execute("COPY (FROM read_parquet($1)) TO $2", [file, str(out / "copy.parquet")])


if __name__ == "__main__":
    ways = {"pandas": with_pandas, "datasets": with_datasets, "polars": with_polars, "copy": copy}
    way, file, folder = sys.argv[1:]
    Path(folder).mkdir()
    ways[way](file, Path(folder))

"""A study's folder of figures and numbers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from freshsplit._store.exports import check_replaceable, replacing_export
from freshsplit._studies.charts import Chart


def check_folder(folder: Path | None, names: Sequence[str]) -> None:
    """Refuse before the work, and not after it."""
    if folder:
        check_replaceable(folder, names)


def write_study(folder: Path, contents: Mapping[str, Chart | pd.DataFrame]) -> tuple[str, ...]:
    with replacing_export(folder, list(contents), None) as staging:
        for name, content in contents.items():
            if isinstance(content, pd.DataFrame):
                content.to_csv(staging / name, index=False)
            else:
                content.save(staging / name, scale_factor=1.5)
    return tuple(str(folder / name) for name in contents)

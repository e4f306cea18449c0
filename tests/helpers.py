"""Small data, and short ways to look at a ledger."""

import gzip
import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import Image
from typer.testing import CliRunner

import freshsplit
from freshsplit._cli import app

MARKUP = '<img src=x onerror=alert(1)><b id="bad">{{7*7}}</b>&amp;\''
ALL = ["train", "validation", "test"]
quiet = pytest.mark.filterwarnings("ignore::freshsplit.FreshsplitWarning")


def examples(usual):
    """How many examples a property test runs. EXPLORE=20 runs 20 times as many, unseeded."""
    return usual * int(os.environ.get("EXPLORE", "1"))


def run(line, status=0, given=None):
    """`given` is the file for standard input."""
    piped = given and given.read_bytes()
    result = CliRunner().invoke(app, shlex.split(line), piped, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def paste(command):
    """Run it in a shell, as a user would."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-c", command], capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert done.returncode == 0, done.stderr


def crossing(parts, *columns):
    """How many rows equal one of a lower split in these columns, counted without the product."""
    seen, found = set(), 0
    for part in parts:
        cells = [
            tuple(" ".join(str(c).lower().split()) for c in row)
            for row in part[[*columns]].to_numpy()
        ]
        found += sum(row in seen for row in cells)
        seen |= set(cells)
    return found


def parts_of(ledger):
    return [ledger.read(name) for name in ledger.status().splits]


def picture(seed, depth=8):
    """Smooth, so that it survives resizing. A deep one has values from 1,000 to 4,000."""
    coarse = np.random.default_rng(seed).random((8, 8)).astype(np.float32)
    shades = np.asarray(Image.fromarray(coarse).resize((64, 64), Image.Resampling.BILINEAR))
    if depth == 8:
        return Image.fromarray((shades * 255).astype(np.uint8))
    return Image.fromarray((1000 + shades * 3000).astype(np.uint16))


def rows(start=0, **classes):
    labels = [label for label, count in classes.items() for _ in range(count)]
    ids = range(start, start + len(labels))
    return pd.DataFrame({"id": ids, "x": [number / 8 for number in ids], "label": labels})


def start(data, ledger="splits", **settings):
    """A ledger in which nothing is sealed, so that a test can see every label."""
    return sealed(data, ledger, **{"sealed": "none", **settings})


def sealed(data, ledger="splits", **settings):
    return freshsplit.init(data, ledger, **{"id": "id", "label": "label", **settings})


_BUILT = {}


def copy_of(data, ledger="splits", **settings):
    """As `sealed`, but built once for all the tests that ask for the same."""
    key = data.to_csv(), repr(settings)
    if key not in _BUILT:
        folder = tempfile.TemporaryDirectory()
        _BUILT[key] = folder, sealed(data, Path(folder.name, "splits"), **settings).path
    return freshsplit.open(shutil.copytree(_BUILT[key][1], ledger))


def sizes(ledger):
    return [split.rows for split in ledger.status().splits.values()]


def by_class(ledger):
    splits = list(ledger.status().splits.values())
    return {name: [split.classes[name] for split in splits] for name in splits[0].classes}


def by_batch(ledger):
    return {
        batch.name: [rows for place, rows in batch.places.items() if place != "aside"]
        for batch in ledger.status().batches
    }


def places(ledger, at=None):
    table = ledger.assignments(at=at)
    return dict(zip(table["id"], table["split"], strict=True))


def moved(change):
    return {(move.source, move.target): move.rows for move in change.moves}


def contents(folder="."):
    """Every file and folder, to show that nothing changed."""
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return name


def save(frame, name):
    """Write a frame as pandas would, in the format of the name's suffix."""
    match Path(name).suffix:
        case ".parquet":
            frame.to_parquet(name, index=False)
        case ".jsonl":
            frame.to_json(name, orient="records", lines=True, double_precision=15)
        case ".xlsx":
            frame.to_excel(name, index=False, engine="xlsxwriter")
        case suffix:
            frame.to_csv(name, sep="\t" if suffix == ".tsv" else ",", index=False)
    return name


def grouped(*groups, start=0):
    """Rows from one text a group, in which each letter is a row of that class."""
    cells = [(f"g{start + number}", label) for number, text in enumerate(groups) for label in text]
    return rows(start, a=len(cells)).assign(
        group=[group for group, _ in cells], label=[label for _, label in cells]
    )


def daily(first, last, start=0):
    days = pd.date_range(first, last)
    return rows(start, a=len(days)).assign(day=days.strftime("%Y-%m-%d"))


def sentences(count, seed=0, words=15):
    """Of made-up words, so that no two are alike."""
    letters = np.random.default_rng(seed).choice(list(ascii_lowercase), (count, words, 5))
    return [" ".join(map("".join, line)) for line in letters]


def video(frames=1500, seed=0):
    """Each frame differs little from the one before."""
    walk = np.random.default_rng(seed).normal(size=(frames, 6)).cumsum(axis=0).round(4)
    label = np.where(np.arange(frames) // 20 % 2, "a", "b")
    return pd.DataFrame(walk).add_prefix("f").assign(frame=range(frames), label=label)


def values(ledger, column):
    """The column's different values in each split, in order."""
    return [sorted(set(ledger.read(name)[column])) for name in ledger.status().splits]


def spans(ledger, column="day"):
    return [(found[0], found[-1]) for found in values(ledger, column)]


def reasons(ledger):
    return ledger.status().aside_reasons


def guesses(data, wrong=()):
    """Predictions that are right, except for the given ids, where a and b change places."""
    swapped = data["label"].map({"a": "b", "b": "a"})
    right = ~data["id"].isin(wrong)
    return pd.DataFrame({"id": data["id"], "prediction": data["label"].where(right, swapped)})


def ids(ledger, split="test", at=None):
    return sorted(int(id) for id, place in places(ledger, at).items() if place == split)


def wear(ledger, split="test"):
    return ledger.status().splits[split].freshness


def fits(tab):
    """Whether a page needs no scrolling sideways."""
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def holds(folder, text):
    """Whether any file below a folder has the text, be it Parquet, ZIP or gzip."""

    def is_in(content):
        if content.startswith(b"PAR1"):
            return text in str(pq.read_table(io.BytesIO(content)).to_pydict())
        if content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            return any(is_in(archive.read(name)) for name in archive.namelist())
        is_packed = content.startswith(b"\x1f\x8b")
        return text.encode() in (gzip.decompress(content) if is_packed else content)

    return any(is_in(held) for held in contents(folder).values() if held)

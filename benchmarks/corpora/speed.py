"""The time and memory of a search of 1 GB, and of a small `add`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

import freshsplit
from benchmarks.corpora import thirteen_grams
from benchmarks.corpora.texts import comments
from benchmarks.corpora.thirteen_grams import column

random = np.random.default_rng(19)


def timed(name: str, *command: object) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(
        [*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    told = process.stdout.read().splitlines()[0]
    peak = os.wait4(process.pid, 0)[2].ru_maxrss / 2**20
    print(f"{name}: {time.perf_counter() - start:.0f} s, {peak:.2f} GB, {told}", flush=True)


def write_corpus(path: Path, size: int, paragraphs: list[str], planted: list[str]) -> None:
    """Documents of about 3 KB. The planted texts are spread over the first few thousand."""
    with path.open("w", encoding="utf-8") as out:
        for number in count():
            parts = [paragraphs[at] for at in random.integers(len(paragraphs), size=25)]
            parts[12:12] = planted[number // 20 : number // 20 + (number % 20 == 0)]
            out.write(
                json.dumps({"id": number, "text": "\n".join(parts)}, ensure_ascii=False) + "\n"
            )
            if out.tell() >= size:
                return


def search(folder: Path) -> None:
    """The corpus is real sentences, among them GSM8K's training questions, drawn over and over."""
    test, command = folder / "gsm8k" / "test.jsonl", Path(sys.executable).with_name("freshsplit")
    paragraphs = [*column(folder / "gsm8k" / "train.jsonl", "question"), *comments(folder)]
    paragraphs += [*pd.read_csv(folder / "banking77" / "train.csv")["text"]]
    with tempfile.TemporaryDirectory() as scratch:
        corpus, short = Path(scratch, "corpus.jsonl"), Path(scratch, "short.jsonl")
        write_corpus(corpus, 10**9, paragraphs, [*column(test, "question")][:100])
        timed("13-grams", sys.executable, thirteen_grams.__file__, test, corpus)
        flags = "--against", corpus, "--duplicates", "near"
        timed("freshsplit", command, "audit", test, *flags)
        tweets = pd.read_csv(
            folder / "paraphrase" / "pit2015_dev.tsv", sep="\t", header=None, quoting=3
        )
        tweets[3].drop_duplicates().to_frame("question").to_json(
            short, orient="records", lines=True
        )
        timed("freshsplit, for short tweets", command, "audit", short, *flags)
        write_corpus(corpus, 10**7, comments(folder), [])
        timed("freshsplit with rewordings, 10 MB of comments", command, "audit", test, *flags[:2])


def adds(folder: Path) -> None:
    words = np.array(" ".join(comments(folder)).split(), dtype=object)
    made = [*map(" ".join, random.choice(words, (100_010, 15)))]
    banking = pd.read_csv(folder / "banking77" / "train.csv")["text"].sample(frac=1, random_state=0)
    for duplicates, texts in (("exact", made), ("near", made), ("semantic", [*banking])):
        rows = pd.DataFrame({"id": range(len(texts)), "text": texts})
        with tempfile.TemporaryDirectory() as scratch:
            start = time.perf_counter()
            ledger = freshsplit.init(
                rows[:-10], Path(scratch, "splits"), id="id", duplicates=duplicates
            )
            middle = time.perf_counter()
            ledger.add(rows[-10:])
            seconds = f"{middle - start:.1f} s, add {time.perf_counter() - middle:.1f} s"
            print(f"{duplicates}, {len(rows) - 10:,} rows: init {seconds}", flush=True)

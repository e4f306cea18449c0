"""Streams of batches, walked through a real ledger with a model fitted at each step."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from examples import paraphrase
from freshsplit._studies import gaussians, simulation
from freshsplit._studies.default_model import default_model
from freshsplit._studies.learner import Learner
from freshsplit._studies.replaying import draw_order
from freshsplit._studies.table import read_table

TEST, FRESH_DRAWS = 2, 5


@dataclass(frozen=True)
class Run:
    levels: np.ndarray
    """By step and row, as `walk` gives them."""
    batch: np.ndarray
    """The step at which each row arrives."""
    labels: np.ndarray
    predicted: np.ndarray
    so_far: list[float]
    """By step, the model's true error on data like that which has arrived."""
    following: list[float | None]
    """The same on the next batch."""
    overall: list[float]
    """The same on all batches, those to come included."""


def measured(levels, batch, labels, predicted, wrong, unseen) -> Run:
    """`wrong` is by step and row, and `unseen` marks the rows that may stand for the truth."""
    steps = list(enumerate(wrong))
    return Run(
        levels,
        batch,
        labels,
        predicted,
        [each[unseen & (batch <= step)].mean() for step, each in steps],
        [each[batch == step + 1].mean() if step < batch.max() else None for step, each in steps],
        [each[unseen].mean() for each in wrong],
    )


def real_tables(folder: Path):
    """By name: the table, a learner, and the rows in the form that it takes."""
    warnings.simplefilter("ignore")
    heart = pd.read_csv(folder / "heart" / "heart_disease_uci.csv")
    heart = read_table(heart.assign(num=heart["num"] > 0), "dataset", {"id": "id", "label": "num"})
    videos = sorted((folder / "youtube_spam").glob("Youtube*.csv"))
    spam = read_table(videos, None, {"id": "COMMENT_ID", "label": "CLASS", "content": "CONTENT"})
    settings = {key: paraphrase.SETTINGS[key] for key in ("label", "duplicates", "splits")}
    pairs = read_table(paraphrase.load(folder / "paraphrase"), "topic", settings)
    tree = Learner("a tree", paraphrase.TREE, paraphrase.GRID)
    return {
        "heart": (heart, *default_model(heart.understood(heart.content), False)),
        "youtube_spam": (spam, *default_model(spam.understood(spam.content), False)),
        "paraphrase": (pairs, tree, pairs.rows[pairs.content]),
    }


def on_gaussians(levels, number: int) -> Run:
    """The paper's stream. The truth is measured on fresh draws of the same rows."""
    draws = [simulation.draw(1 + each, number) for each in range(1 + FRESH_DRAWS)]
    (points, labels), rows = draws[0], levels.shape[1]
    batch = np.maximum(np.arange(rows) - 2 * gaussians.CLUSTER_ROWS + gaussians.BATCH_ROWS, 0)
    batch //= gaussians.BATCH_ROWS
    everything = np.vstack([each for each, _ in draws])
    predicted, wrong = [], []
    for places in levels:
        model = simulation.NETWORK.fit(points, labels, places == 0, places == 1, number)
        guesses = model.predict(everything).reshape(-1, rows)
        predicted.append(guesses[0])
        wrong.append((guesses[1:] != labels).mean(axis=0))
    return measured(levels, batch, labels, np.array(predicted), wrong, np.ones(rows, dtype=bool))


def on_table(table, learner, rows, settings, number: int, in_order: bool = False) -> Run:
    """As `replay` does: the truth is the oracle's rows, or all rows of the next batch."""
    order = draw_order(table, number, in_order)
    levels = order.walk(**settings)
    arrives = {
        at: step for step, each in enumerate(order.batches) for at in set(table.batch[each.index])
    }
    batch, labels = np.array([arrives[at] for at in table.batch]), table.labels.astype(int)
    predicted = np.array(list(learner.predictions(rows, labels, levels, TEST + 1, number)))
    return measured(levels, batch, labels, predicted, predicted != labels, order.oracle)

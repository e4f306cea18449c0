"""Held-out texts and pictures, and corpora to find them in."""

import json
import zlib

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import freshsplit
from freshsplit._inputs.encoders import ENGLISH
from tests.helpers import write

BAKER = "A baker sells twelve loaves each morning and nine each evening; how many in a week?"
RIVERS = "Name three rivers that flow north through a desert"
FERRY = "The ferry leaves at dawn when the tide allows it"
TEST = pd.DataFrame({"question": [BAKER, RIVERS]})
REWORDED = {
    "Tom has 14 marbles and gives 5 to Ann. How many marbles does he have left?": (
        "After handing five of his 14 marbles to Ann, how many remain with Tom?"
    ),
    "Why did the Western Roman Empire collapse?": (
        "What were the causes of the fall of the Western Roman Empire?"
    ),
}
OTHER_NUMBERS = "Tom has 31 marbles and gives 8 to Ann. How many marbles does he have left?"


def need_model():
    hub = pytest.importorskip("huggingface_hub")
    if not isinstance(hub.try_to_load_from_cache(ENGLISH, "model.safetensors"), str):
        pytest.skip("the language model is not there; `make model` downloads it")


def hits(test, corpus, **flags):
    """The list of hits; by words alone, unless the flags say otherwise."""
    if "encoder" not in flags:
        flags = {"duplicates": "near"} | flags
    test = pd.DataFrame({"question": test}) if isinstance(test, list) else test
    freshsplit.audit(test, against=corpus, hits="hits.csv", **flags)
    return pd.read_csv("hits.csv", keep_default_na=False)


def as_corpus(*texts):
    return pd.DataFrame({"text": texts})


def write_lines(name, rows):
    return write(name, "".join(json.dumps(row) + "\n" for row in rows))


def bag_of_words(texts):
    """An encoder to which the order of words is nothing."""
    found = np.zeros((len(texts), 256))
    for at, text in enumerate(texts):
        for word in text.lower().split():
            found[at, zlib.crc32(word.strip(".?").encode()) % 256] += 1
    return found


def photo(seed):
    """Colourful, with detail at several scales."""
    generator, size = np.random.default_rng(seed), (240, 180)
    coarse = (generator.integers(0, 256, (n, n, 3), np.uint8) for n in (5, 12, 30))
    layers = [Image.fromarray(each).resize(size, Image.Resampling.BICUBIC) for each in coarse]
    return Image.fromarray(np.mean(layers, axis=0).astype(np.uint8))

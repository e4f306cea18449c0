"""Each public data set, saved by pandas and split by default, has no example in two splits.

What an example is, is written down here for each set, and pandas and Pillow do the counting.
"""

import csv
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import freshsplit
from tests.helpers import crossing, quiet

pytestmark = quiet


def files(pattern, read=pd.read_csv, **how):
    return lambda shared: pd.concat(read(file, **how) for file in sorted(shared.glob(pattern)))


def tabs(pattern, *names):
    return files(pattern, sep="\t", names=names, quoting=csv.QUOTE_NONE)


def air_quality(shared):
    data = pd.read_csv(shared / "air_quality/AirQualityUCI.csv", sep=";", decimal=",")
    data = data.dropna(how="all").dropna(how="all", axis=1)
    return data[data["T"] != -200]  # the station was off, and its readings are no example


def all_but(*names):
    return lambda data: [name for name in data if name not in names]


def only(*names):
    return lambda data: names


SETS = {
    "air_quality": (air_quality, {"label": "T"}, all_but("Date", "Time", "T")),
    "banking77": (files("banking77/*.csv"), {"label": "category"}, only("text")),
    "bike": (files("bike/hour.csv"), {"label": "cnt"}, all_but("instant", "cnt")),
    "goemotions": (tabs("goemotions/dev.tsv", "text", "mood", "id"), {"id": "id"}, only("text")),
    "gsm8k": (files("gsm8k/train.jsonl", pd.read_json, lines=True), {}, only("question")),
    "heart": (files("heart/*.csv"), {"label": "num"}, all_but("id", "dataset", "num")),
    "mmlu_pro": (files("mmlu_pro/questions.csv"), {"label": "answer"}, only("question")),
    "paraphrase": (
        tabs("paraphrase/*.tsv", "topic_id", "topic", "one", "two", "votes", "tags1", "tags2"),
        {"label": "votes"},
        only("one", "two"),
    ),
    "parkinsons": (files("parkinsons/*.data"), {"label": "total_UPDRS"}, all_but("total_UPDRS")),
    "sms_spam": (tabs("sms_spam/SMSSpam*", "label", "text"), {"label": "label"}, only("text")),
    "wine": (files("wine/*.csv", sep=";"), {"label": "quality"}, all_but("quality")),
    "youtube_spam": (files("youtube_spam/*.csv"), {"label": "CLASS"}, only("CONTENT")),
}


def split(data, kind, index, **settings):
    """With a tenth of the rows twice, so that a set with no copies of its own can fail too."""
    data = pd.concat([data, data.sample(frac=0.1, random_state=0)], ignore_index=True)
    if "id" in data:
        data["id"] = [f"r{number}" for number in range(len(data))]
    getattr(data.sample(frac=1, random_state=1), f"to_{kind}")(f"saved.{kind}", index=index)
    written = freshsplit.split(
        f"saved.{kind}", out="out", format="parquet", splits="70/15/15", **settings
    )
    parts = [pd.read_parquet(file) for file in written.files.values()]
    assert sum(map(len, parts)) == len(data)
    assert [len(part) / len(data) for part in parts] == pytest.approx([0.7, 0.15, 0.15], abs=0.02)
    return parts


saved = pytest.mark.parametrize(
    ("kind", "index"), [("csv", False), ("csv", True), ("parquet", True)]
)


@saved
@pytest.mark.parametrize("name", SETS)
def test_no_row_of_a_table_crosses_or_goes_aside(shared, name, kind, index):
    read, settings, example = SETS[name]
    data = read(shared)
    assert crossing(split(data, kind, index, **settings), *example(data)) == 0


@saved
@pytest.mark.parametrize("name", ["bccd", "grocery_images", "tiny_coco"])
def test_no_picture_crosses_or_goes_aside(shared, name, kind, index):
    Path("photos").mkdir()
    pictures = sorted((shared / name).rglob("*.jpg"))
    again = enumerate([*pictures, *pictures[::5]])
    paths = [shutil.copy(file, f"photos/{number}.jpg") for number, file in again]
    parts = split(pd.DataFrame({"path": paths}), kind, index)
    pixels = [{hash(Image.open(path).tobytes()) for path in part["path"]} for part in parts]
    assert len(set().union(*pixels)) == sum(map(len, pixels))

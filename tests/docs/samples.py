"""Made-up files, a ledger and variables, under the names that the examples use."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import freshsplit
from tests.evaluation import QUESTIONS, answers
from tests.helpers import run, save, sentences, write
from tests.pictures.scenes import coco, detections, draw, scenes

FEATURES = ["age", "pulse"]


def visits(count, start=0):
    generator, ids = np.random.default_rng(start), np.arange(start, start + count)
    age = generator.uniform(20, 100, count).round(3)
    return pd.DataFrame(
        {
            "id": ids,
            "patient": [f"patient-{number // 4}" for number in ids],
            "site": generator.choice(["north", "south", "east"], count),
            "age": age,
            "pulse": generator.normal(70, 9, count).round(3),
            "diagnosis": (age + generator.normal(0, 3, count) > 60).astype(int),
        }
    )


def comments(count, seed):
    authors = [f"author-{seed}-{number // 2}" for number in range(count)]
    spam = np.arange(count) // 2 % 2
    return pd.DataFrame({"author": authors, "text": sentences(count, seed, 6), "spam": spam})


def write_files():
    first, second, third = visits(400), visits(200, 4000), visits(100, 5000)
    every, rows = pd.concat([first, second, third]), visits(400, 6000)
    late = visits(200, 7000)
    parts = np.repeat(["train", "validation", "test"], [240, 80, 80])
    days = pd.date_range("2024-01-01", "2024-12-31").strftime("%Y-%m-%d")
    tables = {
        "hospital-1": first,
        "hospital-2": second,
        "hospital-3": third,
        "visits": first,
        "patients": first.rename(columns={"site": "hospital"}),
        "rows": visits(8000).assign(split=np.tile(["train", "test"], 4000)),
        "all": rows.assign(part=parts),
        **{name: rows[parts == name] for name in set(parts)},
        "fixes": first[:3].assign(pulse=60.5),
        "arrivals": late.drop(columns="diagnosis"),
        "labels": late[["id", "diagnosis"]],
        "chances": late[["id"]].assign(probability_1=late["age"] / 100),
        "export": pd.concat([first, second]),
        "sales": pd.DataFrame({"date": days, "sold": np.arange(len(days)) * 7 % 101}),
        "comments": comments(80, 0),
        "video-1": comments(80, 1),
        "video-2": comments(80, 2),
    }
    models = ["tuning", "final", "forest", "boosted", "last-model", "predictions"]
    for number, name in enumerate(models):
        guess = (every["age"] > 60 + number / 2).astype(int)
        tables[name] = pd.DataFrame({"id": every["id"], "prediction": guess})
    for name, table in tables.items():
        save(table, f"{name}.csv")
    save(QUESTIONS.assign(tags=[[each, "short"] for each in QUESTIONS["topic"]]), "questions.jsonl")
    save(answers(range(20)), "answers.csv")
    save(every[["id"]].assign(score=(every["age"] > 30).astype(int)), "judged.csv")
    Path("corpus").mkdir()
    save(comments(80, 3), "corpus/part-1.jsonl")
    noise = np.random.default_rng(0).integers(0, 256, (24, 16, 16), dtype=np.uint8)
    for number, pixels in enumerate(noise):
        path = Path("photos", ["cat", "dog"][number % 2], f"{number}.jpg")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
        draw(f"scans/{['well', 'sick'][number % 2]}/p{number % 12}/{number}.png", number)
    coco("animals", scenes(48)), coco("new-farm", scenes(12, 48))
    write("results.json", json.dumps(detections("animals/annotations/instances_all.json")))
    write("farms.csv", "file,farm\n" + "".join(f"scene{n}.png,{n // 4}\n" for n in range(48)))


def start_ledger():
    run("init hospital-1.csv --id id --label diagnosis --group patient --reserve 40")
    run("add hospital-2.csv --name week-12")


def variables():
    rows = visits(400)
    model = LogisticRegression().fit(rows[FEATURES], rows["diagnosis"])
    return {
        "freshsplit": freshsplit,
        "GridSearchCV": GridSearchCV,
        "ledger": freshsplit.open("splits"),
        "visits": rows,
        "rows": rows[[*FEATURES, "diagnosis"]].assign(site=rows["site"]),
        "train": pd.read_csv("train.csv"),
        "test": pd.read_csv("test.csv"),
        "model": model,
        "grid": {"C": [1]},
        "tree": DecisionTreeClassifier(),
        "ask": lambda prompt: "yes",
        "oracle": lambda rows: (rows["age"] > 60).astype(int),
        "rule": lambda sites: sites == "north",
    }

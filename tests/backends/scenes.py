"""Random sequences of changes, to be made in several ways and compared."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

import freshsplit
from tests.helpers import save

# Where the engines' own text functions would differ: case, Unicode forms, and how floats print.
WORDS = ["İstanbul", "ΟΔΟΣ", "οδος", "Straße", "STRASSE", "é", "e\u0301", " a  b", "A B", "1.50"]
SCENES = {
    "classes": {"id": "id", "label": "label", "content": "text", "reserve": "10%"},
    "generated ids": {"label": "label", "workflow": "waterfall", "retire": "oldest"},
    "groups": {"id": "id", "label": "label", "group": "user", "content": "x", "reserve": 20},
    "crossed groups": {"id": "id", "group": ["user", "item"], "duplicates": "ignore"},
    "quantities": {"id": ["item", "id"], "label": "x", "stratify": "label", "dump_share": "auto"},
    "several labels": {"id": "id", "label": "tags", "label_separator": "|", "trickle": "rule"},
    "time": {"id": "id", "time": "day", "group": "visit", "gap": "1d", "reserve": "10%"},
    "time alone": {"id": "id", "time": "day", "splits": "train,validation=1w,test=1w"},
    "plain": {
        "id": "id",
        "label": "label",
        "duplicates": "ignore",
        "splits": "train,validation=30,test=30",
    },
    "late labels": {"id": "id", "label": "label", "content": "text", "splits": "60/20/20"},
    "cycles": {"id": "id", "time": "day", "cycle": "week", "cuts": "4,6", "missing_time": "aside"},
}


def batch(random, first, rows):
    ids = np.arange(first, first + rows)
    frame = pd.DataFrame(
        {
            "id": ids,
            "label": random.choice(["a", "b", "c", "B"], rows, p=[0.5, 0.3, 0.15, 0.05]),
            "tags": ["|".join(random.choice(list("pqrs"), random.integers(1, 3))) for _ in ids],
            "user": random.integers(first // 8, first // 8 + rows // 2, rows),
            "item": random.integers(first + rows, size=rows).astype(str),
            "visit": (ids + random.integers(9, size=rows)) // 3,
            "day": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(ids // 4 - 3 * (ids % 11 == 0), "D"),
            "x": random.integers(4000, size=rows) * random.choice([1e-7, 0.1, 1e18], rows),
            "text": [f"{random.choice(WORDS)} {random.integers(100)}" for _ in ids],
        }
    )
    copies = frame.sample(4, random_state=random).assign(id=ids[:4] + 10**6)
    return pd.concat([frame, copies, frame[:2]]).sample(frac=1, random_state=random)


def steps(random, settings, model):
    """Each takes a ledger's folder and an engine. `model` is one of those folders."""
    frames = []

    def file(*others):
        frames.append(batch(random, 200 * len(frames), 160 if not frames else 50))
        name = f"batch{len(frames)}.{random.choice(['csv', 'parquet'])}"
        return save(pd.concat([frames[-1], *others]), name)

    def method(name, *given, **keywords):
        return lambda at, engine: getattr(freshsplit.open(at, engine=engine), name)(
            *given, **keywords
        )

    first, seed = file(), int(random.integers(100))
    yield lambda at, engine: freshsplit.init(first, at, engine=engine, seed=seed, **settings).log()[
        0
    ]
    yield method("look", "test", times=int(random.integers(1, 4)))
    if settings is SCENES["late labels"]:
        late = batch(random, 200, 150).drop_duplicates("id")
        doubts = save(late[["id"]].assign(confidence=late["x"]), "doubts.csv")
        yield method("add", save(late.drop(columns="label"), "late.parquet"))
        yield method("add", save(late[["id", "label"]][:30], "first.csv"))
        yield method("pick", 40, predictions=doubts)
        yield method("add", save(late.drop(columns="label")[30:40], "pretrain.csv"), to="train")
        yield method("add", save(late[["id", "label"]][:120], "more.parquet"))
        return
    for choice in random.permutation(
        ["add", "return", "update", random.choice(["refresh", "other kind"])]
    ):
        if choice == "add":
            yield method("add", file(frames[0][:20]))
        elif choice == "return":
            ids = freshsplit.open(model).assignments()["id"].sample(30, random_state=random)
            yield method("remove", list(ids))
            yield method("add", file(frames[0]))
        elif choice == "update":
            known = frames[0].drop_duplicates("id")[:15]
            changed = ["label", "text", "user"] if "id" in settings else ["label"]
            known = known.assign(**{name: np.roll(known[name], 1) for name in changed})
            yield method("add", save(known, "update.parquet"), update=True)
        elif choice == "refresh" and "reserve" in settings:
            yield method("refresh")
        else:
            yield method("add", file(), **random.choice([{"targeted": True}, {"to": "train"}]))


def outcome(step, folder, engine):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = step(folder, engine)
        except freshsplit.InputError as error:
            result = str(error)
    told = [str(w.message) for w in caught if w.category is freshsplit.FreshsplitWarning]
    return replace(result, time="") if isinstance(result, freshsplit.Change) else result, told


def state(folder):
    ledger = freshsplit.open(folder)
    rows = ledger.assignments().fillna("").to_numpy().tolist()
    return rows, replace(
        status := ledger.status(), digest="", waiting=status.waiting and status.waiting.picked
    )

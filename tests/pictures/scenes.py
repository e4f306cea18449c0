"""Small pictures with boxes, written in each format without the product."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from tests.helpers import picture, write

CLASSES = ["cat", "dog", "hen"]
SIDE = 64


def scenes(count, start=0, classes=CLASSES):
    """By the seed of each picture, its objects. About one in six has none."""
    found = {}
    for seed in range(start, start + count):
        rng = np.random.default_rng(seed)
        found[seed] = [
            (str(rng.choice(classes, p=_odds(classes))), rng.integers(8, 32, 4).tolist())
            for _ in range(rng.integers(0, 6))
        ]
    return found


def _odds(classes):
    odds = 1 / np.arange(1, len(classes) + 1) ** 2
    return odds / odds.sum()


def name(seed):
    return f"scene{seed}"


def draw(path, seed):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    picture(seed).save(path)


def outline(box):
    left, top, width, height = box
    return [[left, top, left + width, top, left + width, top + height, left, top + height]]


def coco(folder, given, classes=CLASSES, split="all", first=1, **fields):
    """`fields` go to every picture."""
    images, objects = [], []
    for seed, its in given.items():
        draw(f"{folder}/{split}/{name(seed)}.png", seed)
        own = {"id": seed + 1, "file_name": f"{name(seed)}.png", "width": SIDE, "height": SIDE}
        images.append(own | fields)
        objects += [
            {"id": 10 * seed + at + 1, "image_id": seed + 1, "bbox": box, "iscrowd": 0}
            | {"category_id": classes.index(kind) + first, "area": box[2] * box[3]}
            | {"segmentation": outline(box)}
            for at, (kind, box) in enumerate(its)
        ]
    categories = [{"id": at, "name": kind} for at, kind in enumerate(classes, first)]
    whole = {"info": {}, "images": images, "annotations": objects, "categories": categories}
    write(f"{folder}/annotations/instances_{split}.json", json.dumps(whole))
    return folder


def line(number, box, *more):
    left, top, width, height = (each / SIDE for each in box)
    values = [number, left + width / 2, top + height / 2, width, height, *more]
    return " ".join(map(str, values)) + "\n"


def yolo(folder, given, classes=CLASSES, split="all"):
    for seed, its in given.items():
        draw(f"{folder}/images/{split}/{name(seed)}.png", seed)
        lines = (line(classes.index(kind), box) for kind, box in its)
        write(f"{folder}/labels/{split}/{name(seed)}.txt", "".join(lines))
    homes = sorted(path.name for path in Path(folder, "images").iterdir())
    entries = "".join(f"{home.replace('all', 'train')}: images/{home}\n" for home in homes)
    write(f"{folder}/data.yaml", f"path: /on/another/machine\n{entries}names: {classes}\n")
    return folder


def voc(folder, given, classes=CLASSES, split=None):
    for seed, its in given.items():
        draw(f"{folder}/JPEGImages/{name(seed)}.png", seed)
        objects = "".join(
            f"<object><name>{kind}</name><difficult>0</difficult><bndbox><xmin>{x}</xmin>"
            f"<ymin>{y}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>"
            for kind, (x, y, w, h) in its
        )
        size = f"<size><width>{SIDE}</width><height>{SIDE}</height><depth>1</depth></size>"
        text = f"<annotation><filename>{name(seed)}.png</filename>{size}{objects}</annotation>"
        write(f"{folder}/Annotations/{name(seed)}.xml", text)
    if split:
        write(f"{folder}/ImageSets/Main/{split}.txt", "\n".join(map(name, given)))
    return folder


def mask(objects, value=lambda kind: CLASSES.index(kind) + 1):
    pixels = np.zeros((SIDE, SIDE), np.uint8)
    for kind, (left, top, width, height) in objects:
        pixels[top : top + height, left : left + width] = value(kind)
    return pixels


def save_mask(path, pixels):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def masks(folder, given, **how):
    for seed, its in given.items():
        draw(f"{folder}/images/{name(seed)}.png", seed)
        save_mask(f"{folder}/masks/{name(seed)}.png", mask(its, **how))
    return folder


WRITERS = {"coco": coco, "yolo": yolo, "voc": voc}


def boxes_in(ledger):
    """As `scenes` gives them, for the open splits."""
    table = ledger.read(list(ledger.status().splits))
    return {
        int(Path(path).stem.removeprefix("scene")): [
            (each["class"], each["bbox"]) for each in json.loads(text)
        ]
        for path, text in zip(table["path"], table["annotations"], strict=True)
    }


def detections(truth, seed=0, noise=2.0):
    """COCO's results for a file of COCO: most objects a little off, some false, and many ties."""
    rng, whole = np.random.default_rng(seed), json.loads(Path(truth).read_text())
    kinds = [each["id"] for each in whole["categories"]]
    false = [
        {"image_id": each["id"], "category_id": int(rng.choice(kinds)), "bbox": [5, 5, 20, 20]}
        for each in whole["images"]
    ]
    return [
        {key: each[key] for key in ("image_id", "category_id")}
        | {"bbox": np.abs(each["bbox"] + rng.normal(0, noise, 4)).round(2).tolist()}
        | {"score": round(rng.uniform(0, 0.5) + 0.4 * ("id" in each), 1)}
        for each in [*whole["annotations"], *false]
        if "id" not in each or rng.random() < 0.9
    ]

"""Annotations like COCO's, on pictures of a few bytes."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

import freshsplit

WIDTH, HEIGHT = 640, 480


def generate(pictures, boxes_a_picture, classes, seed, corners=0):
    """Classes of falling frequency, which come in flocks. An outline has so many `corners`."""
    rng, odds = np.random.default_rng(seed), 1 / np.arange(1, classes + 1)
    flocks = round(pictures * boxes_a_picture / 2.5)
    sizes = rng.geometric(1 / 2.5, flocks)
    owners = np.repeat(rng.integers(pictures, size=flocks), sizes)
    kinds = np.repeat(rng.choice(classes, flocks, p=odds / odds.sum()), sizes)
    boxes = rng.uniform(10, 230, (len(owners), 4)).round(2)
    objects = [
        {"id": at, "image_id": owner, "category_id": kind + 1, "bbox": box}
        | {"area": round(box[2] * box[3], 2), "iscrowd": 0}
        for at, (owner, kind, box) in enumerate(
            zip(owners.tolist(), kinds.tolist(), boxes.tolist(), strict=True), start=1
        )
    ]
    for each in objects if corners else ():
        each["segmentation"] = [rng.uniform(10, 460, 2 * corners).round(2).tolist()]
    size = {"width": WIDTH, "height": HEIGHT}
    return {
        "images": [{"id": at, "file_name": f"{at:012}.png"} | size for at in range(pictures)],
        "annotations": objects,
        "categories": [{"id": at, "name": f"class {at}"} for at in range(1, classes + 1)],
    }


def write(whole, folder):
    """The pictures are far smaller than the annotations state, and each is different."""
    Path(folder, "images").mkdir(parents=True, exist_ok=True)
    for each in whole["images"]:
        if not (path := Path(folder, "images", each["file_name"])).exists():
            Image.frombytes("L", (4, 3), each["id"].to_bytes(12)).save(path)
    Path(folder, "instances.json").write_text(json.dumps(whole))
    return folder


def as_coco(dataset, scratch):
    """The annotations of a dataset in any format."""
    files = freshsplit.split(dataset, out=Path(scratch, "coco"), format="coco").files.values()
    parts = [json.loads(Path(file).read_text()) for file in files]
    return {
        "images": [each for part in parts for each in part["images"]],
        "annotations": [each for part in parts for each in part["annotations"]],
        "categories": parts[0]["categories"],
    }

"""Photos that are cropped, mirrored, turned or recoloured, and saved as JPEG again."""

import tempfile
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageEnhance, ImageOps

from benchmarks.corpora.methods import hits, tell

COSINE = 0.9
random = np.random.default_rng(19)


def cropped(photo):
    """By 5 to 20% of the width and of the height, shared between the sides at random."""
    cut = random.uniform(0.05, 0.2, 2) * photo.size
    corner = random.random(2) * cut
    return photo.crop([*corner, *(corner + photo.size - cut)])


def recoloured(photo):
    hue, *others = photo.convert("HSV").split()
    shift = int(random.integers(20, 236))
    photo = Image.merge("HSV", [hue.point(lambda x: (x + shift) % 256), *others]).convert("RGB")
    for enhancer in (ImageEnhance.Color, ImageEnhance.Brightness, ImageEnhance.Contrast):
        photo = enhancer(photo).enhance(random.uniform(0.7, 1.3))
    return photo


EDITS = {
    "cropped": cropped,
    "mirrored": ImageOps.mirror,
    "turned": lambda photo: photo.rotate(random.choice([-15, 7, 90, 180]), expand=True),
    "recoloured": recoloured,
    "cropped, mirrored and recoloured": lambda photo: recoloured(ImageOps.mirror(cropped(photo))),
}


def ours(test, corpus) -> set[int]:
    frames = (pd.DataFrame({"path": map(str, each)}) for each in (test, corpus))
    return {*hits(*frames)["row"]}


@cache
def dino():
    from transformers import AutoModel

    return AutoModel.from_pretrained("facebook/dinov2-small").eval()


@cache
def embedded(path: Path):
    import torch

    pixels = np.asarray(Image.open(path).convert("RGB").resize((224, 224)), np.float32) / 255
    pixels = (pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.inference_mode():
        found = dino()(torch.tensor(pixels).float().permute(2, 0, 1)[None]).pooler_output[0]
    return (found / found.norm()).numpy()


def by_cosine(test, corpus) -> set[int]:
    one, other = (np.array([*map(embedded, each)]) for each in (test, corpus))
    return {*np.flatnonzero((one @ other.T).max(axis=1) >= COSINE).tolist()}


def by_imagededup(test, corpus) -> set[int]:
    """Its perceptual hash, at its usual distance of ten bits."""
    from imagededup.methods import PHash

    method = PHash(verbose=False)
    one, other = ([method.encode_image(path) for path in each] for each in (test, corpus))
    return {
        at for at, a in enumerate(one) if any(method.hamming_distance(a, b) <= 10 for b in other)
    }


METHODS = {"freshsplit": ours, "DINOv2": by_cosine}
METHODS |= {"imagededup": by_imagededup} if find_spec("imagededup") else {}


def photos(folder: Path) -> None:
    sets = {
        "groceries": sorted(folder.glob("grocery_images/*/*.jpg")),
        "blood smears": sorted(folder.glob("bccd/JPEGImages/*"))[-100:],
    }
    for name, paths in sets.items():
        with tempfile.TemporaryDirectory() as scratch:
            for how, edit in EDITS.items():
                copies = [Path(scratch, f"{how}-{at}.jpg") for at in range(len(paths))]
                for path, copy in zip(paths, copies, strict=True):
                    edit(Image.open(path).convert("RGB")).save(copy, quality=80)
                found = {method: find(paths, copies) for method, find in METHODS.items()}
                tell(f"{name}, {how}", found, range(len(paths)))
        # Neighbours by name, which are the most alike, fall into different halves.
        found = {
            method: {
                2 * at + half
                for half in (0, 1)
                for at in find(paths[half::2], paths[1 - half :: 2])
            }
            for method, find in METHODS.items()
        }
        tell(f"{name}, among the others", found, range(len(paths)))
        print("freshsplit flagged", [paths[at].name for at in sorted(found["freshsplit"])])
    start = time.perf_counter()
    ours(sets["groceries"], paths := sorted(folder.glob("bccd/JPEGImages/*")))
    print(f"{len(paths) / (time.perf_counter() - start):.0f} pictures a second")

"""A picture as what survives cropping, turning and recolouring: its grey, and its SIFT features."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]

_AREA, _LONGEST, _FEATURES, _CONTRAST = 192**2, 512, 120, 0.01
_CELLS = np.arange(128).reshape(4, 4, 8)
_MIRRORED = _CELLS[::-1][:, :, -np.arange(8)].ravel()


class Sketch(NamedTuple):
    grey: Grey
    points: NDArray[np.float32]
    descriptors: NDArray[np.uint8]

    def features(self, is_mirrored: bool = False) -> NDArray[np.float32]:
        """RootSIFT (Arandjelović and Zisserman, 2012). A mirror only reorders the numbers."""
        found = self.descriptors[:, _MIRRORED if is_mirrored else slice(None)].astype(np.float32)
        return np.ascontiguousarray(np.sqrt(found / np.maximum(found.sum(1, keepdims=True), 1)))

    def to_bytes(self) -> bytes:
        shape = np.array([*self.grey.shape, len(self.points)], "<u2")
        parts = shape, self.points.astype("<f4"), self.descriptors, self.grey
        return b"".join(each.tobytes() for each in parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Sketch":
        height, width, count = np.frombuffer(data, "<u2", 3).tolist()
        points = np.frombuffer(data, "<f4", 2 * count, offset=6).reshape(count, 2)
        rest = np.frombuffer(data, np.uint8, offset=6 + points.nbytes)
        descriptors, grey = np.split(rest, [128 * count])
        return cls(grey.reshape(height, width), points, descriptors.reshape(count, 128))


def sketch(picture: Any) -> Sketch:
    """Of a grey Pillow picture."""
    from PIL import Image, ImageOps

    scale = min((_AREA / (picture.width * picture.height)) ** 0.5, _LONGEST / max(picture.size))
    size = [max(round(side * scale), 8) for side in picture.size]
    grey = np.asarray(ImageOps.autocontrast(picture.resize(size, Image.Resampling.LANCZOS)))
    sift = cv2.SIFT.create(contrastThreshold=_CONTRAST, enable_precise_upscale=True)
    found = sorted(sift.detect(grey), key=lambda each: -each.response * each.size**0.5)
    if not found:
        return Sketch(grey, np.empty((0, 2), np.float32), np.empty((0, 128), np.uint8))
    kept, descriptors = sift.compute(grey, found[:_FEATURES])
    points = np.array([each.pt for each in kept], np.float32)
    return Sketch(grey, points, descriptors.astype(np.uint8))

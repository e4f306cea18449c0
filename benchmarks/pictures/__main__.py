"""Annotated pictures: balance over appends, speed, intervals, and who can load an export."""

import argparse
import warnings
from importlib import import_module

PARTS = ("growth", "speed", "intervals", "loading")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", choices=PARTS)
parser.add_argument("datasets", nargs="*", help="folders of COCO, YOLO or Pascal VOC")
arguments = parser.parse_args()
warnings.simplefilter("ignore")
import_module(arguments.part).main(*arguments.datasets)

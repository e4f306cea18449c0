"""Labels that come late: a week's delay, labels that are no sample, rounds of picks, and speed."""

import argparse
from importlib import import_module

PARTS = ("nights", "selection", "rounds", "speed")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folder", nargs="?", help="with banking77, sms_spam and mmlu_pro")
    parser.add_argument("--seeds", type=int, default=30)
    arguments = parser.parse_args()
    import_module(arguments.part).main(arguments.folder, arguments.seeds)

"""Sizes past which input is refused at once. docs/files.md lists them."""

MOST_COLUMNS = 10_000
MOST_SPLITS = 20
MOST_CLASSES = 100_000
LONGEST_CELL = 16 * 2**20
"""In bytes. In CSV and JSON Lines it holds for a whole row."""

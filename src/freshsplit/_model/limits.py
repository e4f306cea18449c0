"""Sizes past which input is refused at once. docs/files.md lists them."""

MOST_COLUMNS = 10_000
MOST_SPLITS = 20
MOST_CLASSES = 100_000
MOST_SHEET_CELLS = 50_000_000
DEEPEST_JSON, DEEPEST_TYPE = 200, 30
"""Levels of lists and objects. JSON that is deeper than a type can be is kept as text."""
LARGEST_DOCUMENT = 100 * 2**20
"""In bytes, of a file that is one JSON object."""
LONGEST_CELL = 16 * 2**20
"""In bytes. In CSV and JSON Lines it holds for a whole row."""

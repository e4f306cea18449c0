"""Train, validation and test splits that stay honest while a dataset grows."""

from freshsplit._ledger import Ledger, init, open, split
from freshsplit._model.results import Change, Diff, Export, Status, Tag, Why
from freshsplit.errors import (
    FreshsplitError,
    FreshsplitWarning,
    InputError,
    LedgerError,
    UsageError,
)

__all__ = [
    "Change",
    "Diff",
    "Export",
    "FreshsplitError",
    "FreshsplitWarning",
    "InputError",
    "Ledger",
    "LedgerError",
    "Status",
    "Tag",
    "UsageError",
    "Why",
    "init",
    "open",
    "split",
]

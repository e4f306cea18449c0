"""What freshsplit raises and warns."""


class FreshsplitError(Exception):
    """Base of every error. The first line states the cause, and the second the cure."""

    def __init__(self, cause: str, cure: str = "") -> None:
        super().__init__(f"{cause}\n{cure}" if cure else cause)


class UsageError(FreshsplitError):
    """A setting or argument is wrong, whatever the data."""


class InputError(FreshsplitError):
    """The rows given cannot be read, or cannot be split as asked."""


class LedgerError(FreshsplitError):
    """The ledger is missing or damaged, lacks what was asked for, or cannot be written."""


class FreshsplitWarning(UserWarning):
    """The work is done, but something about it deserves a look."""

"""What `print` and a notebook ask of a result."""

from typing import TypeVar

_Item = TypeVar("_Item")


class Shown:
    def __str__(self) -> str:
        from freshsplit._report.notebook import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from freshsplit._report.notebook import as_html

        return as_html(self)


class ShownList(Shown, list[_Item]):
    """The log, or the leaderboards."""

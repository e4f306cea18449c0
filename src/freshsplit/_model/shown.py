"""What a notebook asks of a result."""

from typing import TypeVar

_Item = TypeVar("_Item")


class Shown:
    def _repr_html_(self) -> str:
        from freshsplit._report.notebook import as_html

        return as_html(self)


class ShownList(list[_Item], Shown):
    """The log, or the leaderboards."""

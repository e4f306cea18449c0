"""Who may use a server, and how a contest stands."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from freshsplit._model.scores import Leaderboard
from freshsplit._model.urls import Location
from freshsplit._model.words import quoted
from freshsplit.errors import UsageError

KEEPER, MODELLER = "keeper", "modeller"
SERVE = "serve"
"""The operation that moves down the sealed rows whose class could be worked out."""
USUAL_QUOTA = "10/day"
_NAME = re.compile(r"\w[\w.@-]{0,39}")
_QUOTA = re.compile(r"(\d{1,9})\s*(/\s*day)?")


@dataclass(frozen=True)
class Holder:
    """Of a token."""

    name: str
    role: str
    quota: str | None
    issued: str
    revoked: str | None = None

    @property
    def is_keeper(self) -> bool:
        return self.role == KEEPER


@dataclass(frozen=True)
class Standing:
    """The contest, as one holder sees it."""

    name: str
    role: str
    quota: str | None
    quota_left: int | None
    scored: str
    """The highest split on which modellers are scored."""
    final: str | None
    """The split of the final ranking, if there is one above that."""
    closed: bool
    entry: str | None
    """The model that will be ranked for this holder."""
    entry_is_outdated: bool
    """Whether rows have been added since it was submitted."""


@dataclass(frozen=True)
class Closing:
    split: str
    ranked: tuple[str, ...]
    unranked: dict[str, str]
    """Why each of the other entries cannot be ranked."""
    ranking: Leaderboard | None
    """None in a dry run."""
    dry_run: bool


class Quota(NamedTuple):
    looks: int
    is_daily: bool

    def __str__(self) -> str:
        return f"{self.looks}{'/day' * self.is_daily}"


def parse_quota(value: str) -> Quota | None:
    """
    >>> parse_quota("5 / Day"), parse_quota("20"), parse_quota("none")
    (Quota(looks=5, is_daily=True), Quota(looks=20, is_daily=False), None)
    """
    if (text := value.strip().lower()) == "none":
        return None
    if not (match := _QUOTA.fullmatch(text)):
        raise UsageError(
            f"--quota is {quoted(value)}.", "Give 5/day, 20 for so many in all, or none."
        )
    return Quota(int(match[1]), bool(match[2]))


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"A token cannot be named {quoted(name)}.",
            "Use up to 40 letters and digits, with . @ - or _ between them.",
        )


@dataclass(frozen=True)
class Contest:
    folder: Location
    scored: str
    """The highest split on which modellers are scored."""
    final: str | None

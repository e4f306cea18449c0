"""A place in a bucket."""

import os
import re
import tempfile
from pathlib import Path
from typing import TypeAlias

from freshsplit.errors import UsageError

SCHEMES = ("s3", "gs", "az")
COPY = "freshsplit-copy-"
"""Begins the name of each folder on this machine that stands in for places in a bucket."""
# A Path keeps only one of the two slashes. A drive's letter is no scheme.
_URL = re.compile(r"([a-z][a-z0-9+.-]+):/+(.*)", re.IGNORECASE | re.DOTALL)


class Url(str):
    """It joins and splits as a Path does.

    >>> (Url("s3://data/splits") / "tags").key
    'splits/tags'
    """

    def __truediv__(self, name: str) -> "Url":
        return Url(f"{self}/{name}" if name else self)

    @property
    def scheme(self) -> str:
        return self.partition(":")[0]

    @property
    def bucket(self) -> str:
        return self.split("/")[2]

    @property
    def top(self) -> "Url":
        return Url(f"{self.scheme}://{self.bucket}")

    @property
    def key(self) -> str:
        return "/".join(self.split("/")[3:])

    @property
    def name(self) -> str:
        return self.rpartition("/")[2]

    @property
    def parent(self) -> "Url":
        return Url(self.rpartition("/")[0]) if self.key else self


Location: TypeAlias = Path | Url


def bucket_url(given: object) -> Url | None:
    """
    >>> bucket_url(Path("S3://data/splits/")), bucket_url("splits")
    ('s3://data/splits', None)
    """
    found = _match(given)
    if not found or (scheme := found[1].lower()) not in SCHEMES:
        return None
    steps = [step for step in found[2].split("/") if step]
    if not (steps and re.fullmatch(r"\w[\w.-]*", steps[0], re.ASCII)) or {".", ".."} & {*steps}:
        raise UsageError(
            f"That {scheme}:// address does not name a bucket and a path in it.",
            f"Write it as {scheme}://BUCKET/PATH. Credentials come from the environment.",
        )
    return Url(f"{scheme}://{'/'.join(steps)}")


def refuse_other_scheme(given: object) -> None:
    """It would pass for the name of a folder."""
    if (found := _match(given)) and found[1].lower() not in SCHEMES:
        raise UsageError(
            f"{found[1]}:// is not an address that freshsplit can use here.",
            "Give a path, or a place in a bucket that begins with s3://, gs:// or az://.",
        )


def is_copy(path: Path) -> bool:
    return any(step.startswith(COPY) for step in path.parts)


def copy_in(scratch: Path, url: Url) -> Path:
    return scratch / url.scheme / url.bucket / url.key


def as_typed(text: str) -> str:
    """With the address in place of each path that `copy_in` has given."""
    if COPY not in text:
        return text
    scratch = re.escape(str(Path(tempfile.gettempdir(), COPY)))
    return re.sub(rf"{scratch}\w+[/\\]({'|'.join(SCHEMES)})[/\\]", r"\1://", text)


def _match(given: object) -> re.Match[str] | None:
    return _URL.fullmatch(os.fsdecode(given)) if isinstance(given, str | os.PathLike) else None

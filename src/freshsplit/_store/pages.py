"""A page's file: it appears whole, and replaces only an earlier page."""

import os
from pathlib import Path

from freshsplit._store import files
from freshsplit.errors import LedgerError

MARK = '<meta name="generator" content="freshsplit">'


def page_at(file: str | os.PathLike[str]) -> Path:
    """Refuse before the work, and not after it."""
    if not (path := Path(file).expanduser()).exists():
        return path
    if path.is_file():
        with path.open("rb") as page:
            if not (start := page.read(500)) or MARK.encode() in start:
                return path
    raise LedgerError(
        f"{path} exists, and freshsplit replaces only a page that it wrote.",
        "Name another file, such as report.html.",
    )


def write_page(path: Path, html: str) -> None:
    with files.writing_to(path):
        page_at(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(path) as draft:
            draft.write_text(html, encoding="utf-8", errors="backslashreplace")

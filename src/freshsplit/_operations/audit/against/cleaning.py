"""Write a corpus again without its hits: a folder that appears whole, or not at all."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from freshsplit._inputs.corpus.parts import Part, items_of
from freshsplit._inputs.corpus.records import Members
from freshsplit._model import progress
from freshsplit._model.reading import Reading
from freshsplit._store import files
from freshsplit.errors import LedgerError, UsageError


def check_vacant(out: Path, corpus: object, parts: Sequence[Part], others: Sequence[Path]) -> None:
    """The `others` are files that the audit reads or writes."""
    if fleeting := [part.name for part in parts if not part.is_lasting]:
        raise UsageError(
            f"--clean-out reads the corpus a second time, and {fleeting[0]} can be read only once.",
            "Save it as a file first.",
        )
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise LedgerError(f"{out} exists, and is not empty.", "Name a new folder for --clean-out.")
    for path in (path for path in others if path.resolve().is_relative_to(out.resolve())):
        raise UsageError(
            f"{path} would be part of the clean corpus.", f"Name a file outside {out}."
        )
    for item in items_of(corpus):
        if isinstance(item, str | Path) and out.resolve().is_relative_to(Path(item).resolve()):
            raise UsageError(f"{out} is inside the corpus.", "Name a folder beside it.")


def write_clean(
    out: Path,
    parts: Sequence[Part],
    reading: Reading,
    dropped: Mapping[int, Mapping[Members, Sequence[int]]],
) -> None:
    with files.writing_to(out):
        (out := out.resolve()).parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(out) as draft:
            draft.mkdir()
            for number, part in enumerate(parts):
                progress.report(f"Writing {part.inside}", number / len(parts))
                rows = {members: set(each) for members, each in dropped.get(number, {}).items()}
                part.copy(reading, rows, draft)

"""The layout of the folder, and a version as JSON."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from freshsplit._model.arguments import restored
from freshsplit._model.commit import Batch, Column, Commit, File, Part
from freshsplit._model.results import Move
from freshsplit._rules import RULES_VERSION
from freshsplit.errors import LedgerError

FORMAT = 1
VERSIONS, MOVES, VALUES, TAGS, LOOKS = "versions", "moves", "values", "tags", "looks"

GIT_FILES = {
    ".gitignore": f"# Values hold the data and its labels.\n/{VALUES}/\n*.tmp\n",
    ".gitattributes": "# Digests cover line ends, so git must not convert them.\n* -text\n",
}


def version_path(folder: Path, version: int) -> Path:
    return folder / VERSIONS / f"{version:06}.json"


def encode(commit: Commit) -> bytes:
    record = {"format": FORMAT, **asdict(commit), "settings": commit.settings.plain()}
    return to_json(record)


def to_json(record: dict[str, Any]) -> bytes:
    return json.dumps(record, indent=1).encode() + b"\n"


def decode(content: bytes) -> Commit:
    record = json.loads(content)
    for what, known in (("format", FORMAT), ("rules", RULES_VERSION)):
        if record[what] > known:
            raise LedgerError(
                f"This ledger has {what} version {record[what]}; this freshsplit knows {known}.",
                "Upgrade freshsplit.",
            )
    return Commit(
        version=record["version"],
        parent=record["parent"],
        rules=record["rules"],
        time=record["time"],
        operation=record["operation"],
        settings=restored(record["settings"]),
        columns=tuple(record["columns"]),
        batch=record["batch"] and _batch(record["batch"]),
        moves_file=record["moves_file"] and _file(record["moves_file"], MOVES),
        moves=tuple(Move(**move) for move in record["moves"]),
        sizes=record["sizes"],
        carry={name: tuple(remainders) for name, remainders in record["carry"].items()},
        boundaries=tuple(map(float, record["boundaries"])),
        salt=record["salt"],
    )


def _batch(record: dict[str, Any]) -> Batch:
    parts = tuple(
        Part(
            part["source"],
            part["format"],
            tuple(Column(**{**c, "index": int(c["index"])}) for c in part["columns"]),
            _file(part["values"], VALUES),
        )
        for part in record["parts"]
    )
    return Batch(**{**record, "parts": parts})


def _file(record: dict[str, Any], subfolder: str) -> File:
    file = File(**record)
    if Path(file.path).parent != Path(subfolder):
        raise ValueError(f"{file.path} is not in {subfolder}")
    return file

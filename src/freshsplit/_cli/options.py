"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from freshsplit._cli.completion import words

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="CSV, TSV, JSON Lines, Parquet or workbooks; folders; - for standard input.",
    ),
]
Folder = Annotated[
    str | None,
    typer.Option(
        metavar="DIR",
        help="The ledger, here or in a bucket. By default $FRESHSPLIT_LEDGER, or ./splits.",
    ),
]
Served = Annotated[
    str | None,
    typer.Option(
        metavar="DIR|URL",
        help="The ledger, here or in a bucket, or its server with $FRESHSPLIT_TOKEN. "
        "By default $FRESHSPLIT_LEDGER, or ./splits.",
    ),
]
Name = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The batch's name. By default the first file's stem."),
]
At = Annotated[
    str | None, typer.Option(metavar="VERSION", help="A number or tag. By default the latest.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change, and write nothing.")]
Format = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="csv, tsv, parquet, jsonl or xlsx; for a folder of files also links or copies; "
        "for boxes or masks coco, yolo or voc. By default what came in.",
        autocompletion=words("format"),
    ),
]
Page = Annotated[
    Path | None, typer.Option("--report", metavar="FILE", help="Also write an HTML page.")
]
Source = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="For a ledger of keys: your table, with the other columns."),
]

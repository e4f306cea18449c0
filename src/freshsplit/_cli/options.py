"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _setting(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Settings")


Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="CSV, TSV, Parquet or JSON Lines; together one batch."),
]
Folder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The ledger. By default $FRESHSPLIT_LEDGER, or ./splits."),
]
Name = Annotated[
    str | None, typer.Option(help="The batch's name. By default the first file's stem.")
]
At = Annotated[
    str | None, typer.Option(metavar="VERSION", help="A number or tag. By default the latest.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change, and write nothing.")]

Id = Annotated[
    list[str] | None,
    _setting(
        "COL", "The column that names a row; repeat for several. By default ids are generated."
    ),
]
Label = Annotated[str | None, _setting("COL", "What is predicted; its classes are balanced.")]
NoStratify = Annotated[
    bool,
    typer.Option("--no-stratify", help="Do not balance the classes.", rich_help_panel="Settings"),
]
Splits = Annotated[
    str | None,
    _setting("SIZES", "auto (default), 80/10/10, or low to high: train,validation=10%,test=5000."),
]
Workflow = Annotated[
    str | None,
    _setting(
        "KIND",
        "dump deals new rows into every split; waterfall lets them in at the top and passes "
        "old rows down; hybrid (default) does both.",
    ),
]
DumpShare = Annotated[
    str | None, _setting("SHARE", "The part of a batch that hybrid dumps. By default 0.5.")
]
Trickle = Annotated[
    str | None,
    _setting(
        "HOW",
        "How many rows pass down: settle (default), rule, or reserve=0.5,test=0.3,validation=0.2.",
    ),
]
Retire = Annotated[
    str | None, _setting("WHO", "Who leaves a split: evenly from all batches (default), or oldest.")
]
Reserve = Annotated[
    str | None, _setting("SIZE", "Rows (200) or a share (10%) kept for refreshes. By default 0.")
]
Tolerance = Annotated[
    str | None,
    _setting("K", "Reuse bias to accept, in standard errors; less replaces more. By default 1."),
]
Seed = Annotated[int | None, _setting("N", "Fixes which rows go where. By default 0.")]

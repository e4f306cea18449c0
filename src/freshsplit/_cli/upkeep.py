"""Commands that take rows out, bring values back, and check a ledger."""

from pathlib import Path
from typing import Annotated, Any

import typer

import freshsplit
from freshsplit._cli import options
from freshsplit._cli.console import SAID_NO, show
from freshsplit._cli.settings import takes
from freshsplit._model.reading import FileArguments
from freshsplit._model.runner import RunArguments, part_running
from freshsplit._views import changes, upkeep


@takes(FileArguments, RunArguments)
def remove(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="As `assignments` prints them.")
    ] = None,
    more: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="The same, as a flag.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="A table with the ids.")
    ] = None,
    group: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="All rows of a group; COL=VALUE if there are several."),
    ] = None,
    batch: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="All rows that came with a batch.")
    ] = None,
    purge: Annotated[
        bool, typer.Option("--purge", help="Also erase their values from every version, for good.")
    ] = False,
    ledger: options.Folder = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    **files: Any,
) -> None:
    """Take rows out. Should they come back, they go no higher than they have been."""
    running, files = part_running(files)
    change = freshsplit.open(ledger, **running).remove(
        [*(ids or ()), *(more or ())],
        file=file,
        group=group,
        batch=batch,
        purge=purge,
        dry_run=dry_run,
        **files,
    )
    show(change, as_json, changes.change)


@takes(FileArguments, RunArguments)
def restore(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="The files and folders that were added."),
    ] = None,
    ledger: options.Folder = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Bring the values back into a clone. It exits with 1 while any are missing."""
    running, reading = part_running(reading)
    result = freshsplit.open(ledger, **running).restore(files, dry_run=dry_run, **reading)
    show(result, as_json, upkeep.restoration)
    if result.missing:
        raise typer.Exit(SAID_NO)


@takes(RunArguments)
def verify(
    repair: Annotated[
        bool,
        typer.Option("--repair", help="Mend a forked history or an adopted split's leaks."),
    ] = False,
    ledger: options.Folder = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    **running: Any,
) -> None:
    """Check digests, history and guarantees. A problem exits with 1."""
    result = freshsplit.open(ledger, **running).verify(repair=repair, dry_run=dry_run)
    show(result, as_json, upkeep.verification)
    if not result.ok:
        raise typer.Exit(SAID_NO)

"""Commands that change a ledger."""

from typing import Annotated

import typer

import freshsplit
from freshsplit._cli import options, views
from freshsplit._cli.console import show


def init(
    files: options.Files,
    id: options.Id = None,
    label: options.Label = None,
    no_stratify: options.NoStratify = False,
    splits: options.Splits = None,
    workflow: options.Workflow = None,
    dump_share: options.DumpShare = None,
    trickle: options.Trickle = None,
    retire: options.Retire = None,
    reserve: options.Reserve = None,
    tolerance: options.Tolerance = None,
    seed: options.Seed = None,
    name: options.Name = None,
    ledger: options.Folder = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Split the first batch, and start a ledger."""
    result = freshsplit.init(
        files,
        ledger,
        name=name,
        id=id,
        label=label,
        no_stratify=no_stratify,
        splits=splits,
        workflow=workflow,
        dump_share=dump_share,
        trickle=trickle,
        retire=retire,
        reserve=reserve,
        tolerance=tolerance,
        seed=seed,
        dry_run=dry_run,
    )
    show(
        result.log()[0] if isinstance(result, freshsplit.Ledger) else result, as_json, views.change
    )


def add(
    files: options.Files,
    name: options.Name = None,
    targeted: Annotated[
        bool,
        typer.Option("--targeted", help="Collected where the model fails: split it by itself."),
    ] = False,
    to: Annotated[
        str | None, typer.Option(metavar="train", help="Never hold these rows out.")
    ] = None,
    append: Annotated[
        bool, typer.Option("--append", help="With generated ids, keep rows that equal known ones.")
    ] = False,
    ledger: options.Folder = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Add a batch: new rows come in, and old ones trickle down."""
    change = freshsplit.open(ledger).add(
        files, name=name, targeted=targeted, to=to, append=append, dry_run=dry_run
    )
    show(change, as_json, views.change)


def refresh(
    rows: Annotated[
        int | None, typer.Option(help="How many. By default about the square root of its size.")
    ] = None,
    ledger: options.Folder = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Replace rows of the highest split from the reserve."""
    show(freshsplit.open(ledger).refresh(rows=rows, dry_run=dry_run), as_json, views.change)


def set(
    splits: options.Splits = None,
    workflow: options.Workflow = None,
    dump_share: options.DumpShare = None,
    trickle: options.Trickle = None,
    retire: options.Retire = None,
    reserve: options.Reserve = None,
    tolerance: options.Tolerance = None,
    ledger: options.Folder = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Change settings for the batches and refreshes to come."""
    change = freshsplit.open(ledger).set(
        splits=splits,
        workflow=workflow,
        dump_share=dump_share,
        trickle=trickle,
        retire=retire,
        reserve=reserve,
        tolerance=tolerance,
        dry_run=dry_run,
    )
    show(change, as_json, views.change)


def tag(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as release-1.")],
    at: options.At = None,
    ledger: options.Folder = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Give a version a name, to use with --at."""
    show(freshsplit.open(ledger).tag(name, at=at, dry_run=dry_run), as_json, views.tag)

"""The commands that judge a split, or advise on one."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import freshsplit
from freshsplit._cli import options
from freshsplit._cli.completion import words
from freshsplit._cli.console import SAID_NO, show
from freshsplit._cli.settings import takes
from freshsplit._model.findings import GOALS
from freshsplit._model.keywords import ColumnArguments
from freshsplit._views import findings
from freshsplit.errors import UsageError

_Margin = Annotated[
    str | None,
    typer.Option(metavar="SHARE", help="How precise a held-out accuracy must be, such as 2%."),
]
_QUESTION = """What will the model meet?
  1  new-rows     more rows from the sources that you have
  2  new-groups   new patients, users, sites or the like
  3  future       later rows"""


@takes(
    ColumnArguments,
    duplicates="Which to look for: exact, near (default), semantic, or ignore.",
)
def audit(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE...", help="A file a split, or their folder. Without any, the ledger."
        ),
    ] = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(metavar="CORPUS", help="Look for the held-out rows in this training data."),
    ] = None,
    clean_out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the corpus here, without the hits.")
    ] = None,
    repair: Annotated[
        bool, typer.Option("--repair", help="Let the rows that the corpus holds fall to train.")
    ] = False,
    split_column: Annotated[
        str | None, typer.Option(metavar="COL", help="What tells the splits of one file apart.")
    ] = None,
    margin: _Margin = None,
    report: options.Page = None,
    hits: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List every affected row, as CSV or .xlsx.")
    ] = None,
    source: options.Source = None,
    at: options.At = None,
    ledger: options.Folder = None,
    as_json: options.Json = False,
    **columns: Any,
) -> None:
    """Look for leaks and other faults in any split, or against a corpus. A leak exits with 1."""
    if (at or ledger or repair or source) if files else split_column:
        raise UsageError(
            "--at, --ledger, --repair and --source are for a ledger, and --split-column for files.",
            "Audit one or the other.",
        )
    columns |= {"margin": margin, "report": report, "hits": hits, "clean_out": clean_out}
    if files:
        result = freshsplit.audit(
            files, against=against or None, split_column=split_column, **columns
        )
    else:
        result = freshsplit.open(ledger).audit(
            against=against or None, repair=repair, at=at, source=source, **columns
        )
    show(result, as_json, findings.audit)
    if result.leaks and not result.repair:
        raise typer.Exit(SAID_NO)


def report(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    no_audit: Annotated[
        bool, typer.Option("--no-audit", help="Be quicker, quote no row, and find no leak.")
    ] = False,
    source: options.Source = None,
    at: options.At = None,
    ledger: options.Folder = None,
    as_json: options.Json = False,
) -> None:
    """Write one page with a verdict on a version, and its evidence."""
    result = freshsplit.open(ledger).report(out, at=at, audit=not no_audit, source=source)
    show(result, as_json, findings.report)


@takes(ColumnArguments)
def advise(
    files: options.Files,
    goal: Annotated[
        str | None,
        typer.Option(
            "--goal",
            metavar="GOAL",
            help="What the model will meet: new-rows, new-groups or future.",
            autocompletion=words("goal"),
        ),
    ] = None,
    margin: _Margin = None,
    models: Annotated[
        int | None, typer.Option(metavar="N", help="How many models you will compare.")
    ] = None,
    looks: Annotated[
        int | None, typer.Option(metavar="N", help="How often you will score on test.")
    ] = None,
    ledger: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", help="A ledger whose scores tell how many rows a margin takes."
        ),
    ] = None,
    as_json: options.Json = False,
    **columns: Any,
) -> None:
    """Propose the init command for a table, with reasons."""
    is_told = goal or columns["group"] or columns["time"]
    if not is_told and sys.stdin.isatty() and not as_json:
        typer.echo(_QUESTION, err=True)
        answer = typer.prompt("Goal", default="1", err=True).strip()
        goal = {str(number): name for number, name in enumerate(GOALS, 1)}.get(answer, answer)
    result = freshsplit.advise(
        files, goal=goal, margin=margin, models=models, looks=looks, ledger=ledger, **columns
    )
    show(result, as_json, findings.advice)

"""Commands that run a server, and say who may use it."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

import freshsplit
from freshsplit._cli import options
from freshsplit._cli.console import show
from freshsplit._model import progress
from freshsplit._model.amounts import parse_size
from freshsplit._model.extras import require

_Holder = Annotated[str, typer.Argument(metavar="NAME", help="Whose token it is.")]


def serve(
    split: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The highest split on which modellers are scored. By default the lowest sealed.",
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 opens it to the network.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free one.")] = 8000,
    max_upload: Annotated[str, typer.Option(metavar="SIZE", help="The largest request.")] = "100MB",
    strict: Annotated[bool, typer.Option(help="Refuse to score on a stale sealed split.")] = True,
    refresh_on_look: Annotated[bool, typer.Option(help="Pay for every look at once.")] = True,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Start even if most sealed rows have to fall to an open split."
        ),
    ] = False,
    ledger: options.Folder = None,
) -> None:
    """Keep the sealed labels here, and score modellers over HTTP."""
    require("server", "The server")
    from freshsplit._operations.contest.opening import open_contest
    from freshsplit._server import app
    from freshsplit._views.contest import serving

    folder = freshsplit.open(ledger).path
    most_bytes = parse_size(max_upload, "--max-upload", "10KB")
    with app.listening(host, port) as listener:
        contest, change = open_contest(folder, split, strict, refresh_on_look, force)
        show(contest, False, lambda _: serving(contest, change, app.url_of(listener)))
        sys.stdout.flush()
        progress.listener.set(None)
        app.run(app.create_app(contest, most_bytes), listener)


def close(
    force: Annotated[
        bool, typer.Option("--force", help="Leave out entries that lack rows added since.")
    ] = False,
    ledger: options.Served = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the entries; score none, and stay open.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Close a contest, and reveal its final ranking."""
    from freshsplit._views import contest

    show(freshsplit.open(ledger)._close(force, dry_run), as_json, contest.closing)


def issue(
    name: _Holder,
    quota: Annotated[
        str | None,
        typer.Option(metavar="LOOKS", help="Such as 20 in all, or none. By default 10/day."),
    ] = None,
    keeper: Annotated[
        bool, typer.Option("--keeper", help="It may add rows, unseal, and close the contest.")
    ] = False,
    ledger: options.Folder = None,
    as_json: options.Json = False,
) -> None:
    """Make a token, and print it this once."""
    from freshsplit._operations.contest import tokens

    token, holder = tokens.issue(freshsplit.open(ledger).path, name, keeper, quota)
    show({"token": token, **asdict(holder)}, as_json, lambda _: [token])
    if not as_json:
        limit = f", with a quota of {holder.quota}" if holder.quota else ""
        told = f"That is the token of {holder.name}, a {holder.role}{limit}. It is not shown again."
        print(told, file=sys.stderr)


def revoke(name: _Holder, ledger: options.Folder = None, as_json: options.Json = False) -> None:
    """End a token at once. Its holder's entry is not ranked."""
    from freshsplit._operations.contest import tokens

    holder = tokens.revoke(freshsplit.open(ledger).path, name)
    show(holder, as_json, lambda found: [f"Revoked the token of {found.name}"])


def holders(ledger: options.Folder = None, as_json: options.Json = False) -> None:
    """List who has a token, or had one."""
    from freshsplit._operations.contest import tokens
    from freshsplit._views import contest

    show(tokens.holders(freshsplit.open(ledger).path), as_json, contest.holders)

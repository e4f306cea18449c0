"""What the Spark engine does not do."""

from collections.abc import Callable
from typing import NoReturn

from freshsplit.errors import UsageError


def refuse(what: str) -> NoReturn:
    raise UsageError(
        f"The Spark engine cannot do {what}.",
        "Use --engine embedded, which works on the same ledger.",
    )


def refused(what: str) -> Callable[..., NoReturn]:
    """A method of the protocol, named by what the user asked for."""
    return lambda *_, **__: refuse(what)

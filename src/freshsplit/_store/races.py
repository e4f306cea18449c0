"""Where writers cannot wait their turn, the one who comes second does its work again."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from freshsplit._model.warnings import each_once
from freshsplit.errors import LedgerError

_Result = TypeVar("_Result")
_MOST_TRIES = 100


class OvertakenError(LedgerError):
    def __init__(
        self,
        cause: str = "Other writers kept changing the ledger first, so nothing was changed.",
        cure: str = "Run the command again.",
    ) -> None:
        super().__init__(cause, cure)


def retrying(work: Callable[[], _Result]) -> _Result:
    """The pauses are random, and grow with the work's own time, so that the writers spread out."""
    with each_once() as next_try:
        for tries in range(1, _MOST_TRIES):
            began = time.monotonic()
            try:
                return work()
            except OvertakenError:
                pause = min(tries, 8) * (time.monotonic() - began)
            time.sleep(random.SystemRandom().uniform(0, min(pause, 60)))
            next_try()
        return work()

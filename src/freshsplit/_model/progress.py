"""Long work says how far it has come, to whoever listens."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def report(step: str, done: float) -> None:
    """A step begins, with roughly this share of the work behind it."""
    if listen := listener.get():
        listen(step, done)

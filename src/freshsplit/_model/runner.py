"""What does the work of one call. It has no bearing on the result, and is not stored."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, TypedDict

from freshsplit._model.words import quoted, suggestion
from freshsplit.errors import UsageError

ENGINES = EMBEDDED, SPARK = "embedded", "spark"
_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])(I?)B?|B)?\s*", re.IGNORECASE)
_LEAST_MEMORY = 100 * 10**6


class RunArguments(TypedDict, total=False):
    engine: str | None
    master: str | None
    memory_limit: str | int | None


@dataclass(frozen=True)
class Runner:
    engine: str = EMBEDDED
    master: str | None = None
    memory_limit: int | None = None
    """In bytes."""
    caches: bool = True
    """Whether a change leaves a cache, which a study's ledger has no use for."""

    def for_data(self, data: object) -> "Runner":
        return replace(self, engine=SPARK) if _has_spark_frame(data) else self


def part_running(
    given: Mapping[str, Any], data: object = None
) -> tuple[RunArguments, dict[str, Any]]:
    """The run arguments among a call's keywords, and the others. A Spark frame asks for Spark."""
    others = dict(given)
    running: Any = {name: others.pop(name, None) for name in RunArguments.__annotations__}
    if _has_spark_frame(data):
        running["engine"] = running["engine"] or SPARK
    return running, others


def is_spark_frame(data: object) -> bool:
    return type(data).__module__.startswith("pyspark.sql") and hasattr(data, "sparkSession")


def _has_spark_frame(data: object) -> bool:
    return any(map(is_spark_frame, data if isinstance(data, list | tuple) else [data]))


def parse_runner(given: Mapping[str, Any]) -> Runner:
    known = RunArguments.__annotations__
    for name in given.keys() - known:
        raise UsageError(
            f"There is no argument {quoted(name)}.", suggestion(name, known, "arguments")
        )
    engine, master, limit = (given.get(name) for name in known)
    engine = str(engine or (SPARK if master else EMBEDDED)).lower()
    if engine not in ENGINES:
        raise UsageError(
            f"There is no engine {quoted(engine)}.", suggestion(engine, ENGINES, "engines")
        )
    if master and engine != SPARK:
        raise UsageError("--master is for --engine spark.", "Leave one of them out.")
    if limit is not None and engine == SPARK:
        raise UsageError(
            "--memory-limit is for the embedded engine.",
            "Spark has its own settings, such as spark.executor.memory.",
        )
    return Runner(engine, master, None if limit is None else parse_memory(limit))


def parse_memory(value: object) -> int:
    """
    >>> parse_memory("1.5 gb"), parse_memory("512MiB"), parse_memory(10**9)
    (1500000000, 536870912, 1000000000)
    """
    size = 0
    if match := _SIZE.fullmatch(str(value)):
        power = " KMGT".index((match[2] or " ").upper())
        size = int(Decimal(match[1]) * (1024 if match[3] else 1000) ** power)
    if size < _LEAST_MEMORY:
        raise UsageError(
            f"--memory-limit is {quoted(str(value))}.", "Give a size such as 2GB, of 100MB or more."
        )
    return size

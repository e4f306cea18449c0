"""What does the work of one call. It has no bearing on the result, and is not stored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from freshsplit._model.amounts import parse_size
from freshsplit._model.words import quoted, suggestion
from freshsplit.errors import UsageError

ENGINES = EMBEDDED, SPARK = "embedded", "spark"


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
    size = None if limit is None else parse_size(limit, "--memory-limit", "100MB")
    return Runner(engine, master, size)

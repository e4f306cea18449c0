"""Time whole processes, and take their peak memory."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from that of its parent, so the parent has to stay small.
FRESHSPLIT = [sys.executable, "-c", "from freshsplit._cli import main; main()"]


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 2 else 1}f} s, {self.gigabytes:.2f} GB"


def once(*command: object, exits_with: int = 0) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(
        [*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    told = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != exits_with:
        sys.exit(f"{command} failed:\n{told}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(
        time.perf_counter() - start, usage.ru_maxrss * unit / 1e9, usage.ru_utime + usage.ru_stime
    )


def in_turns(
    commands: Mapping[str, Sequence[object]], rounds: int, before: Callable[[], object]
) -> dict[str, Cost]:
    """The median times and the highest peak. Taking turns spreads the machine's moods evenly."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            before()
            costs[name].append(once(*command))
            print(f"  {name}: {costs[name][-1]}", file=sys.stderr)
    return {
        name: Cost(
            statistics.median(c.seconds for c in found),
            max(c.gigabytes for c in found),
            statistics.median(c.cpu for c in found),
        )
        for name, found in costs.items()
    }


def clear(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os.sync()


def copy_ledger(ledger: Path, copy: Path) -> None:
    """Its files are written once, so links will do."""
    clear(copy)
    shutil.copytree(ledger, copy, copy_function=os.link)


def megabytes(folder: Path, beside: Path | None = None) -> float:
    """Of the files that the other folder does not have."""
    files = (path for path in folder.rglob("*") if path.is_file())
    new = (path for path in files if not (beside and (beside / path.relative_to(folder)).exists()))
    return sum(path.stat().st_size for path in new) / 1e6

"""Results as lines of text. Splits are listed from the top down, the way that rows move."""

from collections.abc import Iterator, Sequence

from freshsplit._cli.console import table
from freshsplit._model.results import Change, Diff, Export, Flow, Tag, Why
from freshsplit._model.splits import NEW, RESERVE
from freshsplit._model.words import counted, listed

_DRY_RUN = "Dry run: nothing was written."


def change(result: Change) -> Iterator[str]:
    if not result.changed:
        known = f"Nothing new: skipped {counted(result.skipped)} already known"
        what = known if result.operation == "add" else "Nothing to change"
        yield f"{what} (still version {result.version})"
        return
    yield f"{_headline(result)} (version {result.version})"
    yield ""
    if result.operation == "set":
        yield from _settings(result)
        yield "No row moves until the next add or refresh."
    else:
        yield from flows(result)
    if result.dry_run:
        yield from ("", _DRY_RUN)


def flows(result: Change | Diff) -> list[str]:
    places = dict(result.splits)
    entered = sum(move.rows for move in result.moves if move.target == RESERVE)
    left = sum(move.rows for move in result.moves if move.source == RESERVE)
    if result.reserve or left:
        places[RESERVE] = Flow(result.reserve, entered, 0, left)
    lines = [
        [name, f"{flow.rows:,}", *map(_signed, (flow.new, flow.from_above, -flow.passed_down))]
        for name, flow in reversed(places.items())
    ]
    return table([["", "rows", "new", "from above", "passed down"], *lines])


def log(changes: Sequence[Change]) -> list[str]:
    reserve = any(entry.reserve for entry in changes)
    header = ["version", "time (UTC)", "change", *changes[0].splits, *[RESERVE] * reserve, "moved"]
    lines = [
        [
            " ".join([str(entry.version), *entry.tags]),
            entry.time[:16].replace("T", " "),
            _summary(entry),
            *(f"{flow.rows:,}" for flow in entry.splits.values()),
            *[f"{entry.reserve:,}"] * reserve,
            f"{sum(move.rows for move in entry.moves if move.source != NEW):,}",
        ]
        for entry in changes
    ]
    return table([header, *lines], text_columns=3)


def diff(result: Diff) -> Iterator[str]:
    added = sum(move.rows for move in result.moves if move.source == NEW)
    batches = f" ({listed(result.batches, most=3)})" if result.batches else ""
    yield f"From version {result.start} to {result.end}: {counted(added)} came in{batches}"
    yield from ("", *flows(result))
    moved = [[m.source, m.target, f"{m.rows:,}"] for m in result.moves if m.source != NEW]
    if moved:
        yield from ("", *table([["moved from", "to", "rows"], *moved], text_columns=2))
    if result.settings:
        yield from ("", *_settings(result))


def why(result: Why) -> Iterator[str]:
    yield f"Row {result.id}, of batch {result.batch}, is in {result.split}"
    steps = [[f"version {step.version}", step.split, step.reason] for step in result.steps]
    yield from ("", *table(steps, text_columns=3))


def export(result: Export) -> Iterator[str]:
    yield from (f"Exported version {result.version}", "")
    yield from table([[path, counted(result.rows[name])] for name, path in result.files.items()])


def tag(result: Tag) -> Iterator[str]:
    yield f"{'Would tag' if result.dry_run else 'Tagged'} version {result.version} as {result.name}"


def _headline(result: Change) -> str:
    done, would = {
        "init": ("Started a ledger with", "Would start a ledger with"),
        "add": ("Added", "Would add"),
        "refresh": ("Refreshed", "Would refresh"),
        "set": ("Changed", "Would change"),
    }[result.operation]
    if result.operation == "set":
        what = "the settings"
    elif result.operation == "refresh":
        highest, flow = list(result.splits.items())[-1]
        what = f"{highest}: {counted(flow.from_above)} replaced"
    else:
        known = f", and skipped {result.skipped:,} already known" if result.skipped else ""
        what = f"{result.batch}: {counted(result.added)}{known}"
    return f"{would if result.dry_run else done} {what}"


def _summary(entry: Change) -> str:
    if entry.batch:
        return f"{entry.operation} {entry.batch} ({counted(entry.added)})"
    changed = [f"{_flag(name)} {now}" for name, (_, now) in entry.settings.items()]
    return " ".join([entry.operation, *changed])


def _settings(result: Change | Diff) -> list[str]:
    return [f"{_flag(name)} was {was}, is {now}" for name, (was, now) in result.settings.items()]


def _flag(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def _signed(rows: int) -> str:
    return f"{rows:+,}" if rows else "-"

"""A ledger's status as lines of text."""

from collections import Counter
from collections.abc import Iterator

from freshsplit._cli.console import table
from freshsplit._model.results import Status
from freshsplit._model.splits import RESERVE
from freshsplit._model.words import counted

_MOST_LINES = 12
_KINDS = {"sample": "", "targeted": " (targeted)", "train": " (never held out)"}


def status(result: Status) -> Iterator[str]:
    tags = "".join(f", {name}" for name, at in result.tags.items() if at == result.version)
    batches = counted(len(result.batches), "batch", "batches")
    yield f"Version {result.version}{tags}: {counted(result.rows)} in {batches}"
    for section in (_sizes, _classes, _batches, _settings, _next):
        if lines := section(result):
            yield from ("", *lines)


def _sizes(result: Status) -> list[str]:
    lines = [
        [
            name,
            f"{split.rows:,}",
            f"{split.share:.1%}",
            f"{split.target:,.2f}".rstrip("0").rstrip("."),
        ]
        for name, split in reversed(result.splits.items())
    ]
    if result.reserve:
        lines.insert(0, [RESERVE, f"{result.reserve:,}", "", ""])
    return table([["", "rows", "share", "target"], *lines])


def _classes(result: Status) -> list[str]:
    by_split = [Counter(split.classes) for split in result.splits.values()]
    totals = sum(by_split, Counter[str]())
    if not totals:
        return []
    lines = [
        [
            name or "(empty)",
            *(f"{rows[name]:,} {f'({rows[name] / rows.total():.0%})':>6}" for rows in by_split),
        ]
        for name, _ in totals.most_common(_MOST_LINES)
    ]
    return table([["class", *result.splits], *lines]) + _more(len(totals), "smaller")


def _batches(result: Status) -> list[str]:
    places = [*result.splits, *[RESERVE] * bool(result.reserve)]
    lines = [
        [batch.name + _KINDS[batch.kind], *(f"{batch.places[place]:,}" for place in places)]
        for batch in result.batches[-_MOST_LINES:]
    ]
    return table([["batch", *places], *lines]) + _more(len(result.batches), "earlier")


def _settings(result: Status) -> list[str]:
    settings = result.settings
    label = f"{settings['label'] or 'none'}{' (not balanced)' if settings['no_stratify'] else ''}"
    workflow = settings["workflow"]
    if workflow == "hybrid":
        workflow += f", dump share {settings['dump_share']:g}"
    return table(
        [
            ["columns", f"id: {', '.join(settings['id']) or 'generated'}; label: {label}"],
            ["sizes", f"{settings['splits']}; reserve {settings['reserve']}"],
            ["workflow", f"{workflow}; trickle {settings['trickle']}; retire {settings['retire']}"],
        ],
        text_columns=2,
    )


def _next(result: Status) -> list[str]:
    lines = ["Next: `freshsplit export DIR` to train, or `freshsplit add FILE` when rows arrive."]
    if result.reserve:
        rows = counted(min(result.refresh_rows, result.reserve))
        lines.append(f"`freshsplit refresh` replaces {rows} of {list(result.splits)[-1]}.")
    return lines


def _more(count: int, which: str) -> list[str]:
    hidden = count - _MOST_LINES
    return [f"and {hidden:,} {which}; --json lists all"] if hidden > 0 else []

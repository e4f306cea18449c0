"""An audit and advice, as lines of text."""

import textwrap
from collections.abc import Iterator

from freshsplit._cli.console import table
from freshsplit._model.findings import Advice, Audit, Finding
from freshsplit._model.words import counted, listed

_WIDTH, _LONGEST_EXAMPLE = 100, 75


def audit(result: Audit) -> Iterator[str]:
    sizes = ", ".join(f"{name} {rows:,}" for name, rows in result.splits.items())
    warnings = len(result.findings) - result.leaks
    verdict = counted(result.leaks, "leak") if result.leaks else "No leak"
    also = f", and {counted(warnings, 'warning')}" if warnings else ""
    yield f"{verdict}{also}{'' if result.findings else ' or other fault'} ({sizes})"
    for finding, following in zip(result.findings, [*result.findings[1:], None], strict=False):
        yield from ("", *_finding(finding))
        if finding.command and not (following and following.command == finding.command):
            yield f"    {finding.command}"
        elif finding.command:
            yield "    (by the next command)"
    if result.notes:
        yield ""
    for note in result.notes:
        yield from _wrapped(f"Note: {note}")


def _finding(finding: Finding) -> Iterator[str]:
    yield from _wrapped(f"{finding.severity.title()}: {finding.message}")
    lines = [
        ["   " + " ~"[at > 0], row.split, row.row, _cut(row.text)]
        for example in finding.examples
        for at, row in enumerate(example)
    ]
    yield from table(lines, text_columns=4) if lines else ()
    yield from _wrapped(f"  Cure: {finding.cure}")


def advice(result: Advice) -> Iterator[str]:
    sizes = ", ".join(f"{name} {rows:,}" for name, rows in result.splits.items())
    yield from (f"For {counted(result.rows)} and the goal {result.goal}:", "")
    yield from (f"    {result.command}", "", f"That gives {sizes}.")
    for reason in result.reasons:
        yield from _wrapped(f"- {reason}")
    if found := [[role, listed(names)] for role, names in result.columns.items() if names]:
        yield from ("", *table([["likely", "columns"], *found], text_columns=2))
    yield ""
    for figure in _figures(result):
        yield from _wrapped(figure)
    for warning in result.warnings:
        yield from ("", *_wrapped(f"Warning: {warning}"))


def _figures(result: Advice) -> Iterator[str]:
    points = f"{result.margin * 100:.1f} points either way"
    yield f"An accuracy on test is good to {points}, if rows are independent."
    if result.rows_for_margin:
        yield f"The margin that you want takes {counted(result.rows_for_margin, 'held-out row')}."
    if (chance := result.missing_class_chance) is not None:
        yield f"A plain random split would leave a class out of test with a chance of {chance:.1%}."
    if result.winners_curse is not None:
        yield (
            "If your models are equally good, luck lifts the best one's accuracy on validation by "
            f"up to {result.winners_curse * 100:.1f} points. Report its score on test."
        )
    if result.lucky_rows:
        yield (
            f"The chance that one of them guesses {counted(result.lucky_rows, 'hard row')} right "
            f"is {result.lucky_chance:.1%}."
        )
    if result.rows_for_looks:
        needed = counted(result.rows_for_looks, "new row")
        yield f"To stay fresh through your looks, test needs {needed}, from add or --reserve."


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_EXAMPLE else text[: _LONGEST_EXAMPLE - 3] + "..."

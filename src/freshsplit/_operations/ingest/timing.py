"""Settle how a batch writes its times. Nothing that could mean two things is guessed."""

from freshsplit._inputs.dates import patterns_for
from freshsplit._model.times import DATE_ORDERS, ISO, NUMBER
from freshsplit._model.words import counted, quoted
from freshsplit._sql.sql import Found
from freshsplit._values.tally import Tally, TimeParser
from freshsplit.errors import InputError


def find_parser(times: Tally, format: str | None, where: str) -> TimeParser:
    """`format` is what was given or settled before; `where` names the column and the batch."""
    survey = times.survey_times()
    if format is None and survey.all_numbers:
        return TimeParser(NUMBER)
    plain = [] if format == NUMBER else patterns_for(survey.examples, None)

    def in_order(order: str) -> TimeParser:
        return TimeParser(order, (*patterns_for(survey.examples, order), *plain))

    if format in DATE_ORDERS:
        parsers = [in_order(format)]
    elif format in (None, ISO):
        ordered = (parser for parser in map(in_order, DATE_ORDERS) if parser.patterns != (*plain,))
        parsers = [*ordered] or [TimeParser(ISO, (*plain,))]
    else:
        parsers = [TimeParser(format, (format,) if "%" in format else (*plain,))]

    faults = {parser: times.unreadable_times(parser) for parser in parsers}
    fitting = [parser for parser in parsers if not faults[parser].rows]
    if not fitting:
        nearest = min(parsers, key=lambda parser: faults[parser].rows)
        raise _unreadable(faults[nearest], nearest, where)
    for other in fitting[1:]:
        if (found := times.differing_times(fitting[0], other)).rows:
            orders = [parser.format for parser in fitting]
            raise InputError(
                f"The dates in {where}, such as {quoted(found.example)}, could be "
                f"{' or '.join(orders)}.",
                f"Say which: {' or '.join(f'--time-format {order}' for order in orders)}.",
            )
    # Dates such as 1/1/2024 fit every order, and so settle none for later batches.
    return TimeParser(ISO, fitting[0].patterns) if len(fitting) > 1 else fitting[0]


def _unreadable(found: Found, parser: TimeParser, where: str) -> InputError:
    how = "a date" if parser.format == ISO else f"--time-format {parser.format}"
    return InputError(
        f"In {where}, {counted(found.rows, 'value')} cannot be read as {how}, "
        f"such as {quoted(found.example)}.",
        "Correct the values, or say how they are written with --time-format: day-first, "
        "month-first, unix, or a strptime pattern such as '%d/%m/%Y %H:%M'.",
    )

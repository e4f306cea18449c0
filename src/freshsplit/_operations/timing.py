"""Settle how a batch writes its times. Nothing that could mean two things is guessed."""

from freshsplit._engines.facts import Clock, Found
from freshsplit._engines.protocol import Engine
from freshsplit._inputs.dates import patterns_for
from freshsplit._model.times import DATE_ORDERS, ISO, NUMBER
from freshsplit._model.words import counted, quoted
from freshsplit.errors import InputError


def find_clock(engine: Engine, column: int, format: str | None, where: str) -> Clock:
    """`format` is what was given or settled before; `where` names the column and the batch."""
    survey = engine.survey_times(column)
    if format is None and survey.all_numbers:
        return Clock(NUMBER)
    plain = [] if format == NUMBER else patterns_for(survey.examples, None)

    def in_order(order: str) -> Clock:
        return Clock(order, (*patterns_for(survey.examples, order), *plain))

    if format in DATE_ORDERS:
        clocks = [in_order(format)]
    elif format in (None, ISO):
        ordered = (clock for clock in map(in_order, DATE_ORDERS) if clock.patterns != (*plain,))
        clocks = [*ordered] or [Clock(ISO, (*plain,))]
    else:
        clocks = [Clock(format, (format,) if "%" in format else (*plain,))]

    faults = {clock: engine.unreadable_times(column, clock) for clock in clocks}
    fitting = [clock for clock in clocks if not faults[clock].rows]
    if not fitting:
        nearest = min(clocks, key=lambda clock: faults[clock].rows)
        raise _unreadable(faults[nearest], nearest, where)
    for other in fitting[1:]:
        if (found := engine.differing_times(column, fitting[0], other)).rows:
            orders = [clock.format for clock in fitting]
            raise InputError(
                f"The dates in {where}, such as {quoted(found.example)}, could be "
                f"{' or '.join(orders)}.",
                f"Say which: {' or '.join(f'--time-format {order}' for order in orders)}.",
            )
    # Dates such as 1/1/2024 fit every order, and so settle none for later batches.
    return Clock(ISO, fitting[0].patterns) if len(fitting) > 1 else fitting[0]


def _unreadable(found: Found, clock: Clock, where: str) -> InputError:
    how = "a date" if clock.format == ISO else f"--time-format {clock.format}"
    return InputError(
        f"In {where}, {counted(found.rows, 'value')} cannot be read as {how}, "
        f"such as {quoted(found.example)}.",
        "Correct the values, or say how they are written with --time-format: day-first, "
        "month-first, unix, or a strptime pattern such as '%d/%m/%Y %H:%M'.",
    )

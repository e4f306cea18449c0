"""Look at one column of the new rows, to learn how it should be read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import duckdb

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Clock, Found, TimeSurvey
from freshsplit._model.times import EPOCHS, NUMBER
from freshsplit._rules.strata import Survey
from freshsplit.errors import UsageError

_MOST_SHAPES = 200
_ISO = r"\d{4}-\d\d?-\d\d?([T ]\d\d?:\d\d(:\d\d(\.\d+)?)?(Z| UTC|[-+]\d\d(:?\d\d)?)?)?"
_FROM, _UNTIL = "epoch_us(DATE '1000-01-01')", "epoch_us(DATE '9999-12-31' + 1)"


class Shapes(NamedTuple):
    """How some rows write their times."""

    rows: int
    numbers: int
    examples: Mapping[str, str]
    """By shape, the least of those that are not ISO 8601."""

    def survey(self) -> TimeSurvey:
        examples = sorted(self.examples.values())[:_MOST_SHAPES]
        return TimeSurvey(bool(self.rows) and self.numbers == self.rows, tuple(examples))


def tally(column: int) -> str:
    """The `rows` that have each `text`."""
    return tally_of(f"t{column}")


def tally_of(text: str) -> str:
    return f"(SELECT {text} AS text, count(*) AS rows FROM fresh GROUP BY ALL)"


def survey(connection: Connection, tally: str) -> Survey:
    connection.execute(f"""
        CREATE OR REPLACE TABLE tally AS
        SELECT *, quantity(text) AS number FROM (
            SELECT unpadded(text) AS text, sum(rows)::BIGINT AS rows FROM {tally} GROUP BY ALL)
        WHERE text <> ''""")
    word = "number IS NULL AND NOT is_missing(text)"
    query = f"""
        WITH pieces AS (
            SELECT text AS whole, unpadded(unnest(regexp_split_to_array(text, '[,;|]'))) AS text
            FROM tally WHERE regexp_matches(text, '[,;|]')
        ), combined AS (
            SELECT whole FROM pieces LEFT JOIN tally USING (text)
            GROUP BY whole HAVING count(rows) = count(*))
        SELECT coalesce(sum(rows), 0),
            coalesce(sum(rows) FILTER ({as_list("text")} IS NOT NULL), 0),
            coalesce(sum(rows) FILTER ({word}), 0), min(text) FILTER ({word}),
            (SELECT min(whole) FROM combined),
            coalesce(sum(rows) FILTER (number IS NOT NULL), 0), count(DISTINCT number),
            coalesce(bool_and(number = floor(number)), true),
            coalesce(min(number), 0), coalesce(max(number), 0),
            min(text) FILTER (NOT is_missing(text) AND coalesce({as_flag("text")}, 2) NOT IN (0, 1))
        FROM tally"""
    found = Survey(*sql.one_row(connection, query))
    is_all_lists = found.rows and found.lists == found.rows
    return replace(found, width=vector_width(connection, "tally")) if is_all_lists else found


def vector_width(connection: Connection, texts: str) -> int:
    """Their length, if all are vectors of 0 and 1 of one length, as lists of labels never are."""
    width, is_same = sql.one_row(
        connection,
        f"""SELECT min(len(cells)), min(len(cells)) = max(len(cells))
            AND bool_and(coalesce(list_has_all([0, 1], cells), false))
        FROM (SELECT {as_vector("text")} AS cells FROM {texts})""",
    )
    return int(width) if is_same and width > 1 else 0


def gaps_at(connection: Connection, tally: str, ranks: Sequence[int]) -> list[tuple[float, float]]:
    """For each rank, the nearest pair of neighbouring numbers with about so many rows below it."""
    query = f"""
        WITH steps AS (
            SELECT number, lead(number) OVER rising AS next, sum(rows) OVER rising AS below
            FROM (SELECT quantity(text) AS number, sum(rows) AS rows FROM {tally} GROUP BY ALL)
            WHERE number IS NOT NULL WINDOW rising AS (ORDER BY number))
        SELECT DISTINCT unnest(arg_min((number, next), 2 * abs(below - rank) + (below < rank)::INT))
        FROM steps, unnest({list(ranks)}::BIGINT[]) AS wanted(rank)
        WHERE next IS NOT NULL GROUP BY rank ORDER BY ALL"""
    return [(low, high) for low, high in connection.execute(query).fetchall()]


def time_shapes(connection: Connection, column: int) -> Shapes:
    texts = f"(SELECT unpadded(t{column}) AS text FROM fresh WHERE NOT is_missing(t{column}))"
    # A leading zero marks a code, such as 01032024, whose order is not that of its number.
    number = "quantity(text) IS NOT NULL AND NOT regexp_matches(text, '^0\\d{5}')"
    rows, numbers = sql.one_row(connection, f"SELECT count(*), count_if({number}) FROM {texts}")
    shapes = connection.execute(rf"""
        SELECT regexp_replace(regexp_replace(text, '\d{{4}}', 'y', 'g'), '\d+', '0', 'g'), min(text)
        FROM {texts} WHERE NOT regexp_full_match(text, '{_ISO}')
        GROUP BY 1 ORDER BY 2 LIMIT {_MOST_SHAPES}""").fetchall()
    return Shapes(rows, numbers or 0, dict(shapes))


def unreadable_times(connection: Connection, column: int, clock: Clock) -> Found:
    time = as_time(f"t{column}", clock)
    try:
        return find(connection, f"NOT is_missing(t{column}) AND {time} IS NULL", f"t{column}")
    except duckdb.InvalidInputException as error:
        raise UsageError(
            f"--time-format {clock.format} cannot be used: {sql.reason(error)}",
            "Give a strptime pattern, such as %d/%m/%Y %H:%M.",
        ) from error


def differing_times(connection: Connection, column: int, one: Clock, other: Clock) -> Found:
    text = f"t{column}"
    return find(connection, f"{as_time(text, one)} <> {as_time(text, other)}", text)


def find(connection: Connection, condition: str, example: str) -> Found:
    return sql.found(connection, f"FROM fresh WHERE {condition}", example)


def as_list(text: str) -> str:
    """A list cell, written as JSON or as Python prints it, or else NULL."""
    return f"""CASE WHEN prefix({text}, '[') THEN coalesce(
        try_cast(try_cast({text} AS JSON) AS VARCHAR[]), try_cast({text} AS VARCHAR[])) END"""


def as_flag(text: str) -> str:
    """A number, where true and yes are 1, and false and no are 0."""
    return f"""CASE lower(unpadded({text})) WHEN 'true' THEN 1 WHEN 'yes' THEN 1
        WHEN 'false' THEN 0 WHEN 'no' THEN 0 ELSE quantity({text}) END"""


def as_vector(text: str) -> str:
    """A list of numbers, as JSON, Python or NumPy prints it, or else NULL."""
    cells = rf"regexp_split_to_array(trim({text}, e'[] \n'), '[\s,]+')"
    numbers = f"list_transform({cells}, lambda each: {as_flag('each')})"
    whole = f"list_filter([{numbers}], lambda found: list_count(found) = len(found))[1]"
    return f"CASE WHEN prefix(unpadded({text}), '[') THEN {whole} END"


def as_time(text: str, clock: Clock) -> str:
    """A time, or NULL. ISO 8601 is read whatever else is, since typed dates arrive as that."""
    text = f"unpadded({text})"
    if clock.format == NUMBER:
        return f"quantity({text})"
    ways = [
        f"if(regexp_full_match({text}, '{_ISO}'), epoch_us(try_cast({text} AS TIMESTAMPTZ)), NULL)"
    ]
    if clock.format in EPOCHS:
        ways.append(f"round(quantity({text}) * {EPOCHS[clock.format]})")
    if clock.patterns:
        ways.insert(0, f"epoch_us(try_strptime({text}, {sql.literals(clock.patterns)}))")
    times = f"[coalesce({', '.join(ways)})::DOUBLE]"
    return f"list_filter({times}, lambda time: time >= {_FROM} AND time < {_UNTIL})[1]"

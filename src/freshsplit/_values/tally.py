"""What one column holds, from a count of its different texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import duckdb

from freshsplit._model.times import EPOCHS, NUMBER
from freshsplit._rules.strata import Survey, Wording
from freshsplit._sql import sql
from freshsplit._sql.labels import as_flag, as_list, as_vector
from freshsplit._sql.sql import Connection, Found
from freshsplit.errors import UsageError

_MOST_SHAPES = 200
_ISO = r"\d{4}-\d\d?-\d\d?([T ]\d\d?:\d\d(:\d\d(\.\d+)?)?(Z| UTC|[-+]\d\d(:?\d\d)?)?)?"
_WORKED = (
    r"(?i)(^|\n)(####|a:|(final )?answer:)\s*\$?-?[\d,.]+\s*$|\\boxed\{-?[\d,.]+\}\W*$|^-?[\d,.]+$"
)
_FROM, _UNTIL = "epoch_us(DATE '1000-01-01')", "epoch_us(DATE '9999-12-31' + 1)"


class TimeSurvey(NamedTuple):
    all_numbers: bool
    examples: tuple[str, ...]
    """One of each shape that is not ISO 8601."""


class TimeParser(NamedTuple):
    format: str
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tally:
    db: Connection
    table: str
    """The `rows` that have each `text`."""

    @classmethod
    def of(cls, db: Connection, counted: str) -> "Tally":
        """From a table in which a text may come several times."""
        query = f"SELECT text, sum(rows)::BIGINT AS rows FROM {counted} GROUP BY text"
        return cls(db, sql.keep(db, "tally", query))

    def survey(self) -> Survey:
        return self._survey

    @cached_property
    def _survey(self) -> Survey:
        word = "number IS NULL AND NOT is_missing(text)"
        query = f"""
            WITH tally AS MATERIALIZED (
                SELECT *, quantity(text) AS number, {as_flag("text")} AS flag, {word} AS is_word
                FROM {self._trimmed}
            ), pieces AS (
                SELECT text AS whole, unpadded(unnest(regexp_split_to_array(text, '[,;|]'))) AS text
                FROM tally WHERE regexp_matches(text, '[,;|]')
            ), combined AS (
                SELECT whole FROM pieces LEFT JOIN tally USING (text)
                GROUP BY whole HAVING count(rows) = count(*))
            SELECT coalesce(sum(rows), 0),
                coalesce(sum(rows) FILTER ({as_list("text")} IS NOT NULL), 0),
                coalesce(sum(rows) FILTER (is_word), 0), min(text) FILTER (is_word),
                (SELECT min(whole) FROM combined),
                coalesce(sum(rows) FILTER (number IS NOT NULL), 0), count(DISTINCT number),
                coalesce(bool_and(number = floor(number)), true),
                coalesce(min(number), 0), coalesce(max(number), 0),
                min(text) FILTER (NOT is_missing(text) AND coalesce(flag, 2) NOT IN (0, 1))
            FROM tally"""
        found = Survey(*sql.one_row(self.db, query))
        if not found.rows or found.lists < found.rows:
            return found
        return replace(found, width=vector_width(self.db, self._trimmed))

    def wording(self, survey: Survey) -> Wording:
        if not survey.words:
            return Wording(0, 0, 0, 0, 0)
        items = f"SELECT unnest(coalesce({as_list('text')}, [text])) AS text, rows"
        query = rf"""
            SELECT coalesce(sum(rows), 0), count(*) FILTER (rows = 1 AND quantity(text) IS NULL),
                coalesce(sum(rows) FILTER (regexp_matches(text, '^(\{{\s*["'']|\[.*\]$)')), 0),
                coalesce(sum(rows) FILTER (regexp_matches(text, {sql.literal(_WORKED)})), 0),
                coalesce(weighted_avg(len(split(text, ' ')), rows), 0)
            FROM (SELECT text, sum(rows) AS rows FROM ({items} FROM {self._trimmed}) GROUP BY text)
            """
        return Wording(*sql.one_row(self.db, query))

    def gaps_at(self, ranks: Sequence[int]) -> list[tuple[float, float]]:
        """For each rank, the neighbouring numbers that have most nearly so many rows below."""
        query = f"""
            WITH steps AS (
                SELECT number, lead(number) OVER rising AS next, sum(rows) OVER rising AS below
                FROM (SELECT quantity(text) AS number, sum(rows) AS rows FROM {self.table}
                    GROUP BY ALL)
                WHERE number IS NOT NULL WINDOW rising AS (ORDER BY number))
            SELECT DISTINCT
                unnest(arg_min((number, next), 2 * abs(below - rank) + (below < rank)::INT))
            FROM steps, unnest({list(ranks)}::BIGINT[]) AS wanted(rank)
            WHERE next IS NOT NULL GROUP BY rank ORDER BY ALL"""
        return [(low, high) for low, high in self.db.execute(query).fetchall()]

    def padded(self) -> list[str]:
        """The ways in which some text is written, if these differ in their outer spaces."""
        query = f"""
            SELECT list(text ORDER BY text) FROM {self.table}
            GROUP BY unpadded(text) HAVING count(*) > 1 AND unpadded(text) <> '' ORDER BY ALL"""
        return next((texts for (texts,) in self.db.execute(query).fetchall()), [])

    def survey_times(self) -> TimeSurvey:
        texts = f"(SELECT unpadded(text) AS bare FROM {self.table} WHERE NOT is_missing(text))"
        # A leading zero marks a code, such as 01032024, whose order is not that of its number.
        number = r"quantity(bare) IS NOT NULL AND NOT regexp_matches(bare, '^0\d{5}')"
        (all_numbers,) = sql.one_row(self.db, f"SELECT bool_and({number}) FROM {texts}")
        examples = self.db.execute(rf"""
            SELECT min(bare) FROM {texts} WHERE NOT regexp_full_match(bare, '{_ISO}')
            GROUP BY regexp_replace(regexp_replace(bare, '\d{{4}}', 'y', 'g'), '\d+', '0', 'g')
            ORDER BY 1 LIMIT {_MOST_SHAPES}""").fetchall()
        return TimeSurvey(bool(all_numbers), tuple(text for (text,) in examples))

    def unreadable_times(self, parser: TimeParser) -> Found:
        try:
            return self._find(f"NOT is_missing(text) AND {as_time('text', parser)} IS NULL")
        except duckdb.InvalidInputException as error:
            raise UsageError(
                f"--time-format {parser.format} cannot be used: {sql.reason(error)}",
                "Give a strptime pattern, such as %d/%m/%Y %H:%M.",
            ) from error

    def differing_times(self, one: TimeParser, other: TimeParser) -> Found:
        return self._find(f"{as_time('text', one)} <> {as_time('text', other)}")

    @property
    def _trimmed(self) -> str:
        return f"""(
            FROM (SELECT unpadded(text) AS text, sum(rows)::BIGINT AS rows FROM {self.table}
                GROUP BY ALL)
            WHERE text <> '')"""

    def _find(self, condition: str) -> Found:
        query = f"SELECT coalesce(sum(rows), 0), min(text) FROM {self.table} WHERE {condition}"
        return Found(*sql.one_row(self.db, query))


def vector_width(db: Connection, texts: str) -> int:
    """Their length, if all are vectors of 0 and 1 of one length, as lists of labels never are."""
    width, is_same = sql.one_row(
        db,
        f"""SELECT min(len(cells)), min(len(cells)) = max(len(cells))
            AND bool_and(coalesce(list_has_all([0, 1], cells), false))
        FROM (SELECT {as_vector("text")} AS cells FROM {texts})""",
    )
    return int(width) if is_same and width > 1 else 0


def as_time(text: str, parser: TimeParser) -> str:
    """A time, or NULL. ISO 8601 is read whatever else is, since typed dates arrive as that."""
    text = f"unpadded({text})"
    if parser.format == NUMBER:
        return f"quantity({text})"
    ways = [
        f"if(regexp_full_match({text}, '{_ISO}'), epoch_us(try_cast({text} AS TIMESTAMPTZ)), NULL)"
    ]
    if parser.format in EPOCHS:
        ways.append(f"round(quantity({text}) * {EPOCHS[parser.format]})")
    if parser.patterns:
        ways.insert(0, f"epoch_us(try_strptime({text}, {sql.literals(parser.patterns)}))")
    times = f"[coalesce({', '.join(ways)})::DOUBLE]"
    return f"list_filter({times}, lambda time: time >= {_FROM} AND time < {_UNTIL})[1]"

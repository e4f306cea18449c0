"""Count the units that are alike, and pick those that a plan moves."""

import numpy as np
from pyspark.sql import DataFrame

from freshsplit._engines.spark.cluster import kept, numbers
from freshsplit._engines.spark.members import Members
from freshsplit._engines.spark.stored import IS_ASIDE
from freshsplit._model.plan import Ints, Units
from freshsplit._rules import cuts
from freshsplit._rules.chance import draw

_LINE = "batch, level, signature, looks"


class Counted:
    def __init__(self, members: Members, ties: DataFrame) -> None:
        self._members, self._ties, settings = members, ties, members.settings
        names = sorted(name for (name,) in members.rows.select("stratum").distinct().collect())
        seen_as = [""] * len(names) if settings.served else names
        strata = members.cluster.table(
            stratum=names,
            number=np.arange(len(names)) * (0 if settings.served else 1),
            signature=[draw(settings.seed, name) for name in seen_as],
        )
        names = sorted(set(seen_as))
        rank = f"if({members.is_of('sample')}, 0, if({members.is_of('targeted')}, 1, 2))"
        columns = "batch, level, looks, number, signature, draw"
        query = f"""
            SELECT n AS unit, {columns} FROM $members ANTI JOIN $ties USING (n)
            JOIN $strata USING (stratum) WHERE level <> {IS_ASIDE}"""
        alone = members.sql(query, ties=ties, strata=strata)
        query = f"""
            SELECT unit, {columns} FROM (
                SELECT *, {rank} = min({rank}) OVER (PARTITION BY unit) AS counts
                FROM $members JOIN $ties USING (n) JOIN $strata USING (stratum))
            WHERE counts"""
        tied = members.sql(query, ties=ties, strata=strata)
        query = """
            SELECT unit, batch, level, CAST(signature AS DECIMAL(38)) AS signature, looks, draw,
                array(number) AS strata
            FROM $alone UNION ALL
            SELECT unit, min(batch), min(level), sum(CAST(signature AS DECIMAL(38))), max(looks),
                min(draw), collect_list(number)
            FROM $tied GROUP BY unit"""
        self._units = kept(members.sql(query, alone=alone, tied=tied))
        # The lines come in the order of their places' names.
        places = [members.levels.name(level) for level in range(members.levels.new + 1)]
        order = f"array({', '.join(str(sorted(places).index(name)) for name in places)})[level]"
        query = f"""
            SELECT row_number() OVER (ORDER BY batch, {order}, signature, looks) - 1 AS line, *
            FROM (
                SELECT {_LINE}, count(*) AS units, first(strata) AS strata
                FROM $units GROUP BY {_LINE})"""
        self._lines = kept(members.sql(query, units=self._units))
        lines = self._lines.orderBy("line").select("batch", "level", "looks", "units")
        entries = self._lines.selectExpr("line", "explode(strata) AS number")
        batch, level, looks, count = numbers(lines)
        self.units = Units(
            batch, level, looks, count, names, numbers(entries.groupBy("line", "number").count())
        )

    def place(self, placed: Ints) -> None:
        members, ranks = self._members, cuts.Ranks(self.units, placed)
        if not len(ranks.lines):
            return
        moving = members.cluster.table(line=ranks.lines, shift=ranks.shifts)
        query = f"""
            SELECT unit, level, line, shiftright(draw, int(shift)) AS bucket, draw FROM $units
            JOIN (SELECT line, shift, {_LINE} FROM $lines JOIN $moving USING (line))
            USING ({_LINE})"""
        draws = kept(members.sql(query, units=self._units, lines=self._lines, moving=moving))
        counts = draws.groupBy("line", "bucket").count().orderBy("line", "bucket")
        line, bucket, rank = ranks.in_buckets(*numbers(counts))
        found = np.zeros(0, dtype=np.int64)
        if len(line):
            wanted = members.cluster.table(
                line=line, bucket=bucket, rank=rank, turn=np.arange(len(line))
            )
            query = """
                SELECT draw FROM $wanted JOIN (
                    SELECT *,
                        row_number() OVER (PARTITION BY line, bucket ORDER BY draw) - 1 AS rank
                    FROM $draws SEMI JOIN $wanted USING (line, bucket)) USING (line, bucket, rank)
                ORDER BY turn"""
            (found,) = numbers(members.sql(query, wanted=wanted, draws=draws))
        limits = {f"cut{at}": cut for at, cut in enumerate(ranks.cuts(found))}
        query = f"""
            SELECT coalesce(n, unit) AS n, target FROM (
                SELECT *, {" + ".join(f"int(draw >= {name})" for name in limits)} AS target
                FROM $draws JOIN $cuts USING (line))
            LEFT JOIN $ties USING (unit) WHERE target <> level"""
        table = members.cluster.table(line=ranks.lines, **limits)
        members.move(query, draws=draws, cuts=table, ties=self._ties)

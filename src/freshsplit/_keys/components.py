"""Find the rows that keys tie into units: the connected components of a graph."""

from collections.abc import Sequence

import numpy as np

from freshsplit._keys.table import by_key
from freshsplit._sql import sql

NO_UNITS = "(SELECT 0::BIGINT AS row, 0::BIGINT AS unit WHERE false)"


def components(db: sql.Connection, pools: Sequence[Sequence[str]], rows: str) -> str:
    """The `row` and `unit` of each of these rows that is not alone. Its first row names a unit."""
    if not pools:
        return NO_UNITS
    query = sql.union(
        f"""SELECT row, head FROM {keyed} JOIN (
            SELECT key, min(row) AS head FROM {keyed} GROUP BY key HAVING min(row) < max(row))
            USING (key)"""
        for keyed in (by_key(rows, pool) for pool in pools)
    )
    if not (heads := sql.keep(db, "heads", query)).rows:
        return NO_UNITS
    units = sql.keep(db, "units", f"SELECT row, min(head) AS unit FROM {heads} GROUP BY row")
    edges = f"SELECT DISTINCT unit, head FROM {units} JOIN {heads} USING (row) WHERE unit <> head"
    if units.rows < heads.rows and (ends := sql.numbers(db, edges)).size:
        from freshsplit._rules.graphs import connected

        nodes, index = np.unique(ends.ravel(), return_inverse=True)
        component = connected(index.reshape(2, -1), len(nodes))
        roots = nodes[np.unique(component, return_index=True)[1]][component]
        joined = sql.arrays(db, node=nodes, root=roots)
        db.execute(f"UPDATE {units} SET unit = root FROM {joined} WHERE unit = node")
    db.execute(f"DROP TABLE {heads}")
    return units

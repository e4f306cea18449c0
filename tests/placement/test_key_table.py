"""The placer needs nothing but a key table."""

import numpy as np

from freshsplit._keys.index import open_index
from freshsplit._keys.table import KeyTable
from freshsplit._model.arguments import updated
from freshsplit._model.plan import LookDebt
from freshsplit._model.settings import Settings
from freshsplit._placement.batch import deal, join
from freshsplit._placement.placement import Placement
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._sql import sql
from freshsplit._store.snapshot import Snapshot

KEYS = """
    SELECT range AS line, range::VARCHAR AS id, ['a', 'b'][range // 4 % 2 + 1] AS stratum,
        draw('0', id) AS draw, NULL::DOUBLE AS time, range // 4 AS g0
    FROM range(400)"""


def test_it_places_keys_in_a_database_that_holds_nothing_else():
    given = {"label": "y", "group": "g", "duplicates": "ignore", "splits": "80/10/10"}
    settings = updated(Settings(), given)
    with open_index(Snapshot()) as index:
        keys = KeyTable(sql.keep(index.db, "keys", KEYS), 400)
        rows = WorkingRows(index, settings, {1: "sample"}, LookDebt(), keys)
        join(rows, settings, 400)
        placement = Placement(rows, deal(rows, settings, 400, {}), 400)
        by_group = [placement.is_in(name).reshape(-1, 2, 4) for name in settings.splits.names]
    assert [each.sum(axis=(0, 2)).tolist() for each in by_group] == [[160, 160], [20, 20], [20, 20]]
    assert all(np.array_equal(each.all(axis=2), each.any(axis=2)) for each in by_group)

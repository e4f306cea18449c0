"""Give each new row what the rules and the ties need: its stratum, draw, time and keys.

It leaves the table `arrivals`. Keys are salted fingerprints: g0, g1 and so on, and `content`.
"""

from duckdb.func import PythonUDFType

from freshsplit._engines.embedded import sql, surveys
from freshsplit._engines.embedded.forms import FOLDED_FORM, fold_unicode
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Clock, Disputes, Found, Traits
from freshsplit._inputs.columns import Layout
from freshsplit._model.limits import MOST_CLASSES
from freshsplit._model.settings import Settings
from freshsplit._rules.strata import has_parts


def describe(
    connection: Connection, layout: Layout, settings: Settings, clock: Clock | None, salt: str
) -> Traits:
    def text(name: str) -> str:
        return f"t{layout.index(name)}"

    define_folding(connection)
    keys = [
        f"{group_key(text(name), salt)} AS g{number}" for number, name in enumerate(settings.group)
    ]
    cells = "NULL::VARCHAR[]"
    if layout.content and settings.duplicates != "ignore":
        texts = ", ".join(f"t{index}" for index in layout.content)
        cells = f"list_transform([{texts}], lambda cell: value_form(cell))"
    time = "NULL::DOUBLE"
    if clock and settings.time:
        undated = "'-inf'" if settings.missing_time == "train" else "NULL"
        time = f"coalesce({surveys.as_time(text(settings.time), clock)}, {undated}::DOUBLE)"
    values = [_values(text(name), name, settings) for name in settings.balanced]
    connection.execute(f"""
        CREATE TABLE arrivals AS
        SELECT * EXCLUDE (cells), false AS is_bridge, NULL::UBIGINT[] AS pictures,
            if(list_count(cells) > 0, draw({sql.literal(salt)}, to_json(cells)::VARCHAR), NULL)
                AS content,
            content AS exact
        FROM (
            SELECT * REPLACE (list_transform(cells, lambda cell: folded_form(cell)) AS cells)
            FROM (
                SELECT source, line, id, class, {_stratum(values, settings)} AS stratum,
                    draw('{settings.seed}', id) AS draw, {time} AS time, {cells} AS cells,
                    {", ".join(keys)}
                FROM fresh))""")

    def lacking(column: str) -> Found:
        return sql.found(connection, f"FROM arrivals WHERE {column} IS NULL")

    counts = "SELECT count(DISTINCT stratum), count(content), count(DISTINCT content) FROM arrivals"
    strata, with_content, contents = sql.one_row(connection, counts)
    return Traits(
        strata,
        with_content,
        contents,
        without_group=tuple(lacking(f"g{number}") for number in range(len(keys))),
        without_time=lacking("time") if clock else Found(0, None),
    )


def group_key(text: str, salt: str) -> str:
    return f"draw({sql.literal(salt)}, folded_form(id_form({text})))"


def spellings(connection: Connection, settings: Settings) -> list[tuple[str, bool]]:
    """The classes as they are written, and whether each is among the new rows."""
    name = "class"
    if settings.is_multilabel(str(settings.label)):
        name = f"unnest({labels_in('class', settings)})"
    return connection.execute(f"""
        SELECT name, bool_or(new) FROM (
            SELECT {name} AS name, new FROM (
                SELECT DISTINCT class, true AS new FROM arrivals UNION ALL
                SELECT DISTINCT class, false FROM known ANTI JOIN corrected USING (id)))
        WHERE name IS NOT NULL GROUP BY name ORDER BY name LIMIT {MOST_CLASSES}""").fetchall()


def padded_classes(connection: Connection, label: int) -> list[str]:
    """The spellings of one class that differ in the spaces around them."""
    query = f"""
        SELECT list(text ORDER BY text) FROM (SELECT DISTINCT t{label} AS text FROM fresh)
        GROUP BY trim(text, ' ') HAVING count(*) > 1 AND trim(text, ' ') <> '' ORDER BY ALL"""
    return next((texts for (texts,) in connection.execute(query).fetchall()), [])


def define_folding(connection: Connection) -> None:
    connection.create_function(
        "fold_unicode", fold_unicode, ["VARCHAR"], "VARCHAR", type=PythonUDFType.ARROW
    )
    connection.execute(FOLDED_FORM)


def disputed(connection: Connection, settings: Settings, version: int) -> Disputes:
    connection.execute(f"""
        CREATE TABLE twins AS SELECT id, content, secret FROM members JOIN (
            SELECT content, bool_or({sql.is_among("was", settings.hidden)}) AS secret FROM members
            WHERE content IS NOT NULL GROUP BY content
            HAVING count(*) > 1 AND bool_or(edition = {version})) USING (content)""")
    if not sql.one_row(connection, "SELECT count(*) FROM twins")[0]:
        return Disputes(0, [], False)
    classes = """
        SELECT id, class FROM arrivals
        UNION ALL SELECT id, class FROM known ANTI JOIN corrected USING (id)"""
    label = "value_form(class)"
    if settings.label and settings.is_multilabel(settings.label):
        label = labels_in("class", settings)
    sets, ids, secret = sql.one_row(
        connection,
        f"""SELECT count(*) FILTER (NOT secret), min(ids) FILTER (NOT secret), bool_or(secret)
        FROM (
            SELECT secret, list(id ORDER BY id) AS ids FROM (
                SELECT content, secret, min(id) AS id FROM twins JOIN ({classes}) USING (id)
                WHERE class IS NOT NULL GROUP BY content, secret, {label})
            GROUP BY content, secret HAVING count(*) > 1)""",
    )
    return Disputes(sets, ids or [], bool(secret))


def labels_in(text: str, settings: Settings) -> str:
    """The sorted list of a cell's labels. Text that is no list, and has no separator, is one."""
    labels = surveys.as_list(f"trim({text}, ' ')")
    if settings.label_separator:
        labels = f"coalesce({labels}, split({text}, {sql.literal(settings.label_separator)}))"
    forms = f"list_transform(coalesce({labels}, [{text}]), lambda label: class_form(label))"
    return f"list_sort(list_distinct({forms}))"


def _stratum(values: list[str], settings: Settings) -> str:
    if not has_parts(settings):
        return values[0] if values else "''"
    lists = [
        value if settings.is_multilabel(name) else f"[{value}]"
        for name, value in zip(settings.balanced, values, strict=True)
    ]
    return f"to_json([{', '.join(lists)}])::VARCHAR"


def _values(text: str, name: str, settings: Settings) -> str:
    """A row's class or bin in a balanced column, or the sorted list of its labels."""
    if settings.is_multilabel(name):
        return labels_in(text, settings)
    if name not in settings.bins:
        return f"coalesce(class_form({text}), '')"
    # Edges go in as text: a bare literal would be read as a decimal and rounded twice.
    above = [f"(quantity({text}) >= '{edge!r}'::DOUBLE)::INT" for edge in settings.bins[name]]
    return f"coalesce(({' + '.join(above or [f'0 * (quantity({text}) > 0)::INT'])})::VARCHAR, '')"

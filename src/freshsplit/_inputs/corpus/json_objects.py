"""The rows in one JSON object: its lists of rows, its columns, or its values."""

from typing import Any

_Place = tuple[str, str | int | None]
"""A key of the object, and one within its value, or None for all of that."""


def rows_in(whole: Any) -> list[list[_Place]]:
    """Where each row lies in one object, and first all else. Empty if it is itself a row."""
    if not isinstance(whole, dict) or not whole:
        return []
    inner = {name: each for name, each in whole.items() if isinstance(each, list | dict) and each}
    keys = {
        name: [*(each if isinstance(each, dict) else range(len(each)))]
        for name, each in inner.items()
    }
    firsts = {name: inner[name][keys[name][0]] for name in inner}
    lists = [name for name in inner if isinstance(inner[name], list)]
    tables = [
        name
        for name in lists
        if isinstance(firsts[name], dict | list) and not _is_turn(firsts[name])
    ]
    one, is_all = next(iter(keys.values()), []), len(inner) == len(whole)
    are_alike = is_all and all(each == one for each in keys.values())
    rows: list[list[_Place]]
    if {"columns", "data"} <= inner.keys() <= {"columns", "data", "index"}:  # as pandas writes
        rows = [[(name, at) for name in inner if name != "columns"] for at in keys["data"]]
    elif tables:
        rows = [[(name, at)] for name in tables for at in keys[name]]
    elif any(map(_is_turn, firsts.values())) or not is_all:
        return []
    elif are_alike and all(str(key).isdecimal() for key in one):  # columns
        rows = [[(name, at) for name in inner] for at in one]
    else:
        rows = [[(name, at)] for name in inner for at in (keys[name] if name in lists else [None])]
    used = {name for row in rows for name, _ in row}
    return [[(name, None) for name in whole if name not in used], *rows]


def _is_turn(value: Any) -> bool:
    return isinstance(value, dict) and bool({"role", "from"} & value.keys())


def value_at(whole: dict[str, Any], name: str, at: str | int | None) -> Any:
    return whole[name] if at is None else whole[name][at]


def without(whole: dict[str, Any], gone: set[_Place]) -> dict[str, Any]:
    def rest(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: each for key, each in value.items() if (name, key) not in gone}
        if isinstance(value, list):
            return [each for at, each in enumerate(value) if (name, at) not in gone]
        return value

    return {name: rest(name, value) for name, value in whole.items() if (name, None) not in gone}

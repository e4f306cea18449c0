"""Settings as a command to paste: for a shell where the data is files, and else for Python."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from freshsplit._model.settings import flag
from freshsplit._model.urls import as_typed


def shell(verb: str, paths: Sequence[str], settings: Mapping[str, Any]) -> str:
    """
    >>> shell("init", ["-my rows.csv"], {"group": ["subject#", "-x"], "no_stratify": True})
    "freshsplit init './-my rows.csv' --group 'subject#' --group=-x --no-stratify"
    """
    words = ["freshsplit", verb, *("./" * path.startswith("-") + path for path in paths)]
    for name, given in settings.items():
        for value in given if isinstance(given, list) else [given]:
            pair = [flag(name)] if value is True else [flag(name), str(value)]
            if value is False:  # all other switches are off by default
                pair = ["--no-strict"] * (name == "strict")
            words += ["=".join(pair)] if str(value).startswith("-") else pair
    return shlex.join(map(as_typed, words))


def python(verb: str, data: str, settings: Mapping[str, Any]) -> str:
    """
    >>> python("init", "data", {"group": ["patient"]})
    "freshsplit.init(data, group=['patient'])"
    """
    keywords = "".join(f", {name}={value!r}" for name, value in settings.items())
    return f"freshsplit.{verb}({data}{keywords})"

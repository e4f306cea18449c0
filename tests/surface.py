"""All that the manual shows a program, a line each. `python -m tests.surface` prints it."""

import dataclasses
import inspect
import typing
from pathlib import Path

from typer.main import get_command

import freshsplit
from freshsplit._cli import app
from freshsplit._model import keywords, reading, runner
from freshsplit._model.contest import Closing, Contest, Holder, Standing
from freshsplit._model.demo import Demo
from freshsplit._model.settings import Settings
from freshsplit._server.app import create_app

PUBLIC = {name: getattr(freshsplit, name) for name in freshsplit.__all__}
_KEYWORDS = vars(keywords) | vars(reading) | vars(runner)


def commands(command=None, name=""):
    command = command or get_command(app)
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}".strip())


def flags(command):
    options = (each for each in command.params if each.param_type_name == "option")
    return [flag for each in options for flag in (*each.opts, *each.secondary_opts)]


def callables():
    """Functions and methods, by their dotted names."""
    for name, value in PUBLIC.items():
        if inspect.isfunction(value):
            yield name, value
    for kind in (freshsplit.Ledger, freshsplit.CrossValidator):
        for name, member in vars(kind).items():
            if not name.startswith("_"):
                yield f"{kind.__name__}.{name}", member


def keys(kinds):
    """The fields of some results, and of all that they hold, by path."""
    for kind in filter(dataclasses.is_dataclass, kinds):
        yield from _keys(kind, kind.__name__)


def _keys(kind, path):
    for name, hint in typing.get_type_hints(kind).items():
        yield f"{path}.{name}"
        for inner in _dataclasses(hint):
            if inner not in PUBLIC.values():
                yield from _keys(inner, f"{path}.{name}")


def _dataclasses(hint):
    if dataclasses.is_dataclass(hint):
        yield hint
    for inner in typing.get_args(hint):
        yield from _dataclasses(inner)


def _parameters(function):
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind == each.VAR_KEYWORD:
            group = _KEYWORDS[each.annotation.removeprefix("Unpack[").removesuffix("]")]
            yield from (f"{name}=" for name in group.__annotations__)
        elif each.name != "self":
            default = "" if each.default is each.empty else "="
            yield f"{at}:" * (each.kind != each.KEYWORD_ONLY) + each.name + default


def surface():
    yield from (f"name {name}" for name in PUBLIC)
    for name, member in callables():
        yield f"name {name}"
        if inspect.isfunction(member):
            yield from (f"argument {name} {each}" for each in _parameters(member))
    for name, command in commands():
        yield f"command {name}".strip()
        yield from (" ".join(f"flag {name} {flag}".split()) for flag in flags(command))
    yield from (f"key {key}" for key in keys([*PUBLIC.values(), Closing, Holder, Standing, Demo]))
    yield from (f"key Status.settings.{name}" for name in Settings().plain())
    paths = create_app(Contest(Path(), "test", None), 1).openapi()["paths"]
    yield from (f"route {method.upper()} {path}" for path in paths for method in paths[path])


if __name__ == "__main__":
    print(*sorted(set(surface())), sep="\n")

"""Let any argument that names a file or folder name one in a bucket."""

import dataclasses
import functools
import inspect
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar, cast

from freshsplit._model.urls import COPY, as_typed, bucket_url, refuse_other_scheme
from freshsplit.errors import FreshsplitError, LedgerError

_Taking = TypeVar("_Taking", bound=Callable[..., Any])
_TABLES = ("data", "source", "file", "splits")
_INPUTS = (*_TABLES, "predictions", "first", "second", "against")
_OUTPUTS = ("out", "folder", "hits", "report", "clean_out")


def takes_urls(target: _Taking) -> _Taking:
    """For a function, or each public method of a class. It goes by the names of the arguments."""
    if inspect.isclass(target):
        for name, method in vars(target).items():
            if inspect.isfunction(method) and name[0] != "_":
                setattr(target, name, takes_urls(method))
        return target
    signature = inspect.signature(target)
    if signature.parameters.keys().isdisjoint([*_INPUTS, *_OUTPUTS]):
        return target

    @functools.wraps(target)
    def call(*given: Any, **keywords: Any) -> Any:
        bound = signature.bind(*given, **keywords)
        try:
            with _Copies() as copies:
                for name in bound.arguments.keys() & _OUTPUTS:
                    bound.arguments[name] = copies.of_output(bound.arguments[name], given[:1])
                for name in bound.arguments.keys() & _INPUTS:
                    value, is_table = bound.arguments[name], name in _TABLES
                    if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
                        bound.arguments[name] = [copies.of_input(e, is_table) for e in value]
                    else:
                        bound.arguments[name] = copies.of_input(value, is_table)
                result = target(*bound.args, **bound.kwargs)
        except FreshsplitError as error:
            error.args = _with_urls(error.args)
            raise
        return _with_urls(result) if copies.are_made else result

    wrapper = cast(_Taking, call)
    wrapper.__kwdefaults__ = target.__kwdefaults__
    return wrapper


class _Copies(ExitStack):
    are_made = False

    def of_input(self, given: Any, is_table: bool) -> Any:
        if url := bucket_url(given):
            from freshsplit._store.bucket.transfers import fetch

            return fetch(url, self._scratch(), is_table)
        if type(given) is dict:
            return {key: self.of_input(each, is_table) for key, each in given.items()}
        if type(given) in (list, tuple) and not _are_rows(given):
            return type(given)(self.of_input(each, is_table) for each in given)
        return given

    def of_output(self, given: Any, owners: tuple[Any, ...]) -> Any:
        refuse_other_scheme(given)
        if not (url := bucket_url(given)):
            return given
        from freshsplit._store.bucket.transfers import writing

        for storage in (getattr(each, "__dict__", {}).get("_storage") for each in owners):
            if storage and f"{url}/".startswith(f"{storage.location}/"):
                raise LedgerError(f"{url} is inside the ledger.", "Write to a place of its own.")
        return self.enter_context(writing(url, self._scratch()))

    def _scratch(self) -> Path:
        self.are_made = True
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix=COPY)))


def _are_rows(items: Sequence[Any]) -> bool:
    """An address among the users' own rows is only text."""
    if not (items and isinstance(items[0], str | dict)):  # spares a command the corpus readers
        return False
    from freshsplit._inputs.corpus.parts import are_rows

    return are_rows(items) and not bucket_url(items[0])


def _with_urls(value: Any) -> Any:
    if type(value) is str:
        return as_typed(value)
    if type(value) in (list, tuple):
        return type(value)(map(_with_urls, value))
    if type(value) is dict:
        return {_with_urls(key): _with_urls(each) for key, each in value.items()}
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            object.__setattr__(value, field.name, _with_urls(getattr(value, field.name)))
    return value

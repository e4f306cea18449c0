"""A switch takes True or False. Any other value is a slip, and must not pass for True."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from freshsplit._model.arguments import parse_switch

_Checked = TypeVar("_Checked", bound=Callable[..., Any])


def checks_switches(target: _Checked) -> _Checked:
    """For a function, or each public method of a class."""
    if inspect.isclass(target):
        for name, method in vars(target).items():
            if inspect.isfunction(method) and method.__kwdefaults__ and name[0] != "_":
                setattr(target, name, checks_switches(method))
        return target
    defaults = target.__kwdefaults__ or {}

    @functools.wraps(target)
    def checked(*given: Any, **keywords: Any) -> Any:
        for name, value in keywords.items():
            if isinstance(defaults.get(name), bool):
                parse_switch(value, name)
        return target(*given, **keywords)

    wrapper = cast(_Checked, checked)
    wrapper.__kwdefaults__ = defaults
    return wrapper

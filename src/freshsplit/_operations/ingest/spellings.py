"""Notice classes that are one class in two spellings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from freshsplit._batch.admitted import Admitted
from freshsplit._model.settings import CLASSIFICATION, Settings
from freshsplit._model.warnings import warn
from freshsplit._model.words import fold, listed, quoted, quoted_list
from freshsplit.errors import InputError

_TRIMMINGS = re.compile(r"""^["']+|["'.,;:]+$|\s|(?<=[^\W\d])[-_](?=[^\W\d])""")
_CURE = "Write them as before. If they really are new classes, add --force."


def check(batch: Admitted, settings: Settings, is_strict: bool) -> None:
    """Where it `is_strict`, a new spelling of a stored class is refused."""
    if not settings.has_classes or settings.vector:
        return
    classes, source = batch.spellings(settings), batch.loaded.name
    known = [name for name, is_stored in classes if is_stored]
    new = [name for name, is_stored in classes if not is_stored]
    alike: dict[str, list[str]] = defaultdict(list)
    for name in (*known, *new):
        alike[_bare(name)].append(name)
    stored = set(known)
    sets = [names for names in alike.values() if len(names) > 1 and names[-1] not in stored]
    if is_strict and (respelled := [(s[-1], s[0]) for s in sets if s[0] in stored]):
        pairs = [f"{quoted(now)} for {quoted(was)}" for now, was in respelled]
        raise InputError(
            f"{source} seems to spell known classes in another way: {listed(pairs, most=3)}.", _CURE
        )
    if is_strict and len(new) > 1 and known and _are_recoded(known, new):
        raise InputError(
            f"{source} seems to code the classes in another way: it has {quoted_list(new, 3)}.",
            _CURE,
        )
    if sets:
        warn(
            f"Classes differ only by case, spaces or punctuation: "
            f"{listed([*map(_either, sets)], most=3)}. "
            f"Each counts as a class; to join them, correct {source} and use `add --update`."
        )
    if settings.task == CLASSIFICATION and (padded := batch.tally(*batch.layout.labels).padded()):
        warn(
            f"In {source}, classes differ only by the spaces around them, such as "
            f"{_either(padded)}. They count as one, and come out as they were written."
        )


def _bare(name: str) -> str:
    """
    >>> [_bare(name) for name in ("<=50K.", "Not_Spam", "C++", "-1")]
    ['<=50k', 'notspam', 'c++', '-1']
    """
    return _TRIMMINGS.sub("", fold(unicodedata.normalize("NFKC", name))) or name


def _are_recoded(known: Sequence[str], new: Sequence[str]) -> bool:
    """Words in place of numbers, or the other way round."""
    was, now = ({name.lstrip("-").isdecimal() for name in names} for names in (known, new))
    return was.isdisjoint(now)


def _either(names: Iterable[str]) -> str:
    return " and ".join(map(quoted, sorted(names)))

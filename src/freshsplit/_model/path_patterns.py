"""Patterns such as `{label}/{patient}/*`, which take columns out of a file's path."""

import re
from dataclasses import dataclass
from functools import cached_property

from freshsplit._model.words import quoted
from freshsplit.errors import UsageError

_TOKEN = re.compile(r"\{([^{}/:]*)(:d)?\}|\*+|\?|[^{}]")
_MOST_OPEN = 8
"""In one step of a path, where each further one multiplies the time that a miss takes."""


@dataclass(frozen=True)
class PathPattern:
    text: str

    @cached_property
    def names(self) -> list[str]:
        return [each[1].strip() for each in _TOKEN.finditer(self.text) if each[1]]

    @property
    def steps(self) -> list[str]:
        return self.text.split("/")

    def match(self, steps: list[str]) -> tuple[str, ...] | None:
        """A field takes as little as it can. A last `*` by itself takes further folders too.

        >>> PathPattern("{label}/{video}_{:d}.*").match(["cat", "a_1_07.jpg"])
        ('cat', 'a_1')
        >>> PathPattern("{patient}/*").match(["p1", "visit 2", "x.png"])
        ('p1',)
        """
        found = self._regex.fullmatch("/".join(steps))
        return found.groups() if found else None

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        def translated(token: re.Match[str]) -> str:
            if token[0][0] == "{":
                inside = r"\d+" if token[2] else "[^/]+?"
                return f"({inside})" if token[1] else inside
            return {"*": "[^/]*", "?": "[^/]"}.get(token[0][0], re.escape(token[0]))

        rest = "(?:/.*)?" * (self.text.endswith("/*") or self.text.endswith("/**"))
        return re.compile(_TOKEN.sub(translated, self.text) + rest, re.DOTALL | re.IGNORECASE)


def parse_path_pattern(value: object) -> str:
    text = str(value).strip().replace("\\", "/").removeprefix("./")
    pattern = PathPattern(text + "*" * text.endswith("/"))
    names, is_whole = pattern.names, not _TOKEN.sub("", text)
    is_short = all(len(re.findall(r"\{|\*+", step)) <= _MOST_OPEN for step in pattern.steps)
    if not (is_whole and is_short and names and len({*map(str.casefold, names)}) == len(names)):
        raise UsageError(
            f"--path-pattern cannot be {quoted(str(value))}.",
            "Name each column once, in braces, as in '{label}/{patient}/*' or '{video}_*'.",
        )
    return pattern.text

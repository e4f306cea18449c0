"""Conversations, in the layouts of OpenAI (`role`, `content`) and ShareGPT (`from`, `value`)."""

import json
import re
from collections.abc import Sequence
from typing import Any

from freshsplit._model.nested import parsed

_START = re.compile(r"""\s*\[\s*\{.*?["'](role|from)["']\s*:""", re.DOTALL)
_USERS, _ASSISTANTS = ("user", "human"), ("assistant", "gpt", "model", "bot", "chatgpt")

_Turn = dict[str, Any]


def are_chats(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_turns(cell)) for cell in cells) > len(cells)


def user_turns(cell: str) -> str:
    """What the user said, a line a turn. Anything but a conversation stays as it is.

    >>> user_turns('[{"from": "system", "value": "Be kind."}, {"from": "human", "value": "Hi"}]')
    'Hi'
    """
    return "\n".join(said_by_user(cell)) or cell


def said_by_user(cell: str) -> list[str]:
    return [_text(turn) for turn in _turns(cell) if _role(turn) in _USERS]


def said_by_system(cell: str) -> list[str]:
    return [_text(turn) for turn in _turns(cell) if _role(turn) in ("system", "developer")]


def reply(cell: str) -> str | None:
    """The last turn, if that is the assistant's."""
    turns = _turns(cell)
    return _text(turns[-1]) if turns and _role(turns[-1]) in _ASSISTANTS else None


def without_reply(cell: str, steps: Sequence[str | int] = ()) -> str:
    """As JSON, up to the user's last turn before the one that these steps lead to, or else of all.

    What cannot be read as a conversation is gone.
    """
    turns = _turns(cell)[: steps[0] if steps and isinstance(steps[0], int) else None]
    last = max((at for at, turn in enumerate(turns) if _role(turn) in _USERS), default=-1)
    return json.dumps(turns[: last + 1], ensure_ascii=False, default=str)


def _turns(cell: str) -> list[_Turn]:
    found = parsed(cell) if _START.match(cell) else None
    if not isinstance(found, list) or not all(isinstance(turn, dict) for turn in found):
        return []
    return found if any(_role(turn) in _USERS + _ASSISTANTS for turn in found) else []


def _role(turn: _Turn) -> str:
    return str(turn.get("role") or turn.get("from")).strip().lower()


def _text(turn: _Turn) -> str:
    content = turn.get("content") or turn.get("value") or ""
    return " ".join(map(_part, content if isinstance(content, list) else [content]))


def _part(part: Any) -> str:
    """A picture or a sound counts too. Typed columns give a part the empty keys of all others."""
    if not isinstance(part, dict):
        return str(part)
    filled = {key: value for key, value in part.items() if value is not None}
    return str(part.get("text") or json.dumps(filled, sort_keys=True, default=str))

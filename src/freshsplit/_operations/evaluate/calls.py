"""Call a system and a grader on each row: several at once, and none twice after a failure."""

import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from itertools import islice
from typing import Any, TypeVar

from freshsplit._inputs import functions
from freshsplit._model import progress
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed, quoted
from freshsplit._store import format
from freshsplit._store.calls import read_calls, write_calls
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import InputError

_JOBS, _FAILURES_IN_A_ROW, _SECONDS_UNSAVED = 8, 100, 0.5

_FUNCTION, _STATE = "function ", "state of "

_Result = TypeVar("_Result")


class Calls:
    """Those for one model. Without a ledger at hand, they are kept only as long as this is."""

    def __init__(self, snapshot: Snapshot | None, model: str, split: str, jobs: int | None) -> None:
        self._snapshot, self._model, self._split = snapshot, model, split
        self._jobs = jobs or _JOBS
        self._kept = read_calls(snapshot, model, split) if snapshot else {}
        self._functions: dict[str, tuple[Callable[..., Any], dict[str, str]]] = {}
        self._reused: set[str] = set()
        self._unsaved: dict[str, Any] = {}
        self._lock = threading.Lock()

    def key(self, *parts: object) -> str:
        return format.digest(json.dumps(parts, default=str).encode())[:32]

    def identify(self, function: Callable[..., Any]) -> str:
        """The same as in an earlier attempt, unless the function's code or prompts have changed."""
        parts = functions.digests(function)
        for key, before in self._kept.items():
            if key.startswith(_FUNCTION):
                state = {*self._kept.get(_STATE + key, ())}
                if all(before.get(name) == parts[name] for name in parts.keys() - state):
                    break
        else:
            self._unsaved[key := _FUNCTION + self.key(parts)] = parts
        self._functions[key] = function, parts
        return key

    def once(self, key: str, work: Callable[[], Any]) -> Any:
        """What it gave before under this key, if JSON could hold that; or else what it gives."""
        if key in self._kept:
            self._reused.add(key)
            return self._kept[key]
        found = work()
        with suppress(TypeError, ValueError), self._lock:
            if (copy := json.loads(json.dumps(found))) == found:
                self._unsaved[key] = copy
        return found

    def on_each(self, work: Callable[[int], _Result], ids: Sequence[str]) -> list[_Result]:
        """For the number of each sample, of which these are the rows."""
        done: dict[int, _Result] = {}
        failed: dict[int, BaseException] = {}
        waiting, running = iter(range(len(ids))), dict[Future[_Result], int]()
        saved, in_a_row = time.monotonic(), 0
        try:
            with ThreadPoolExecutor(self._jobs) as pool:
                while True:
                    # A wrong key or a service that is down fails every call.
                    room = (self._jobs - len(running)) * (in_a_row < _FAILURES_IN_A_ROW)
                    for at in islice(waiting, room):
                        running[pool.submit(copy_context().run, work, at)] = at
                    if not running:
                        break
                    for call in wait(running, _SECONDS_UNSAVED, FIRST_COMPLETED).done:
                        at, error = running.pop(call), call.exception()
                        in_a_row = in_a_row + 1 if error else 0
                        if error is None:
                            done[at] = call.result()
                        elif isinstance(error, Exception):
                            failed[at] = error
                        else:
                            raise error
                    step = f"Scoring {self._model}: {len(done):,} of {len(ids):,}"
                    step += f", and {len(failed):,} failed" * bool(failed)
                    progress.report(step, (len(done) + len(failed)) / len(ids))
                    if time.monotonic() > saved + _SECONDS_UNSAVED:
                        self._save()
                        saved = time.monotonic()
        finally:  # after Ctrl-C too, with the calls that were under way
            self._note_state()
            self._save()
        if self._reused and not failed:
            reused = counted(len(self._reused), "result")
            warn(f"Used again: {reused} of an earlier attempt at {quoted(self._model)}.")
        if failed:
            raise self._failure(ids, failed, len(done)) from failed[min(failed)]
        return [done[at] for at in range(len(ids))]

    def _note_state(self) -> None:
        """What a function changes as it runs, such as a log of its calls, is no prompt."""
        for key, (function, before) in self._functions.items():
            after = functions.digests(function)
            changed = {name for name in before | after if before.get(name) != after.get(name)}
            self._unsaved[_STATE + key] = sorted({*changed, *self._kept.get(_STATE + key, ())})

    def _save(self) -> None:
        with self._lock:
            calls, self._unsaved = self._unsaved, {}
        self._kept |= calls
        if calls and self._snapshot:
            write_calls(self._snapshot, self._model, self._split, calls)

    def _failure(
        self, ids: Sequence[str], failed: Mapping[int, BaseException], done: int
    ) -> InputError:
        rows, first = list(dict.fromkeys(ids[at] for at in sorted(failed))), failed[min(failed)]
        untried = len(ids) - done - len(failed)
        kept = f" The {done:,} that are done are kept, unless a function's code or prompt changes."
        return InputError(
            f"For {quoted(self._model)}, the calls failed on {counted(len(rows))} "
            f"({listed(rows, most=3)}), first with {type(first).__name__} {quoted(str(first), 200)}"
            + f", and {untried:,} more were not tried" * bool(untried)
            + ". Nothing was scored, and no look was counted.",
            "Score it again under the same name to go on."
            + kept * bool(done)
            + " To count a failure as wrong, catch it and return an empty answer or 0.",
        )

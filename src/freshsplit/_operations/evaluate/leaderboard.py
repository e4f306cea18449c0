"""Every recorded score, ranked."""

from collections import defaultdict
from collections.abc import Sequence

from freshsplit._model.commit import History
from freshsplit._model.looks import Look
from freshsplit._model.scores import Entry, Leaderboard
from freshsplit._operations.freshness import short, told_error
from freshsplit._operations.look import held_out
from freshsplit._rules.wear import luck
from freshsplit._store.looks import read_looks


def leaderboard(history: History, split: str | None) -> list[Leaderboard]:
    splits = history.head.settings.held_out if split is None else [held_out(history, split)]
    looks, boards = read_looks(history), []
    for name in reversed(splits):
        here = [look for look in looks if look.split == name]
        by_metric: dict[object, list[Look]] = defaultdict(list)
        for look in here:
            if score := look.score:
                by_metric[score.metric, score.positive].append(look)
        boards += [board_of(scored, here) for scored in by_metric.values()]
    return boards


def board_of(looks: Sequence[Look], among: Sequence[Look]) -> Leaderboard:
    """Equal scores keep their order, as do those whose value was withheld, which come last."""
    scored = [(look.score, look) for look in looks if look.score]
    tried = sum(look.times for look in among)
    sign = 1 if scored[0][0].lower_is_better else -1
    ranked = sorted(scored, key=lambda pair: (pair[0].value is None, sign * (pair[0].value or 0)))
    best, best_look = ranked[0]
    rivals = (one.value for one, _ in ranked if one.name != best.name and one.value is not None)
    rival, error = next(rivals, None), told_error(best_look)
    entries = tuple(
        Entry(
            *(score.name, score.version, score.time, score.value, score.interval, score.passed),
            *(score.trained_at, score.stale, score.untracked),
            comparable=look.rows_digest == best_look.rows_digest,
        )
        for score, look in ranked
    )
    return Leaderboard(
        split=best.split,
        metric=best.metric,
        positive=best.positive,
        entries=entries,
        tried=tried,
        lead=None
        if rival is None or best.value is None
        else float(f"{abs(best.value - rival):.6g}"),
        luck=error and short(luck(tried, error)),
    )

"""A holder's use is counted from the ledger's looks, so no crash can set the two apart."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from freshsplit._model.contest import Holder, Quota, parse_quota
from freshsplit._model.looks import Look
from freshsplit._model.refusals import QuotaError
from freshsplit._model.words import counted

_DAY = timedelta(days=1)


def own_name(holder: Holder, model: str) -> str:
    """Gates and stored results go by a model's name, so no holder can use another's."""
    return f"{holder.name}/{model}"


def left(holder: Holder, looks: Sequence[Look]) -> int | None:
    quota = parse_quota(holder.quota or "none")
    return None if quota is None else max(quota.looks - len(_used(holder, quota, looks)), 0)


def check(holder: Holder, looks: Sequence[Look]) -> None:
    quota = parse_quota(holder.quota or "none")
    if quota is None or len(used := _used(holder, quota, looks)) < quota.looks:
        return
    cure = "Ask the keeper for a higher one."
    if quota.is_daily and quota.looks:
        free = used[-quota.looks] + _DAY + timedelta(minutes=1)
        cure = f"The next is free at {free:%Y-%m-%d %H:%M} UTC."
    span = " in 24 hours" * quota.is_daily
    raise QuotaError(
        f"{holder.name} has had the quota of {counted(quota.looks, 'look')}{span}.", cure
    )


def _used(holder: Holder, quota: Quota, looks: Sequence[Look]) -> list[datetime]:
    own = (
        each for each in looks if each.score and each.score.name.startswith(own_name(holder, ""))
    )
    times = sorted(datetime.fromisoformat(each.time) for each in own)
    return [time for time in times if not quota.is_daily or time > datetime.now(UTC) - _DAY]

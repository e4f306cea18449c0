"""Find the places of new and old rows: bridges first, then units or periods."""

from collections.abc import Mapping
from dataclasses import replace

from freshsplit._engines.protocol import Placer
from freshsplit._model.commit import Commit, History
from freshsplit._model.plan import BatchKind, Plan
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._operations.adoption import Adoption, adopt
from freshsplit._rules import crossing
from freshsplit._rules.lots import Lots
from freshsplit._rules.time import boundaries, cycles


def place_batch(
    placer: Placer,
    history: History,
    commit: Commit,
    settings: Settings,
    kinds: Mapping[int, BatchKind],
    owed: Mapping[str, int],
    adoption: Adoption | None,
) -> Plan:
    """`settings` are the commit's, with numbers for what is `auto`."""
    version, plan = commit.version, Plan()
    if adoption and (whole := adopt(placer, adoption, settings)):
        return whole
    if kinds[version] == "train":
        placer.keep_from(settings.places[1:])
    if settings.cycle:
        plan = cycles.plan_cycles(placer.timeline(), settings)
    elif settings.time:
        old = history.head.boundaries if history.commits else ()
        plan = boundaries.plan_batch(placer.timeline(), settings, old)
    elif kinds[version] == "train":
        placer.put_new(settings.places[0])
    elif commit.batch:
        from freshsplit._rules.units import plans

        if settings.ties > 1:
            _cut_bridges(placer, history, settings, commit.batch.rows, kinds[version])
        placer.recall()
        carry = history.head.carry if history.commits else {}
        plan = plans.plan_batch(placer.units(), kinds, _as_planned(settings), carry, version, owed)
    placer.follow(plan)
    return plan


def follow_ties(placer: Placer, all_rows: bool) -> None:
    if (found := placer.too_high(all_rows)).rows:
        placer.fall()
        warn(
            f"The batch ties {counted(found.rows)} to a lower split, through a group or "
            f"duplicate, such as id {found.example}. Those rows move down."
        )


def place_refresh(placer: Placer, history: History, rows: int) -> Plan:
    settings = history.head.settings
    if settings.time:
        plan = boundaries.plan_refresh(placer.timeline(), settings, history.head.boundaries, rows)
    else:
        from freshsplit._rules.units import plans

        version = history.version + 1
        plan = plans.plan_refresh(
            placer.units(), history.kinds, _as_planned(settings), version, rows
        )
    placer.follow(plan)
    return plan


def _as_planned(settings: Settings) -> Settings:
    """Modellers see rows move, so on a server no move may depend on a class."""
    return replace(settings, no_stratify=True, stratify=()) if settings.served else settings


def _cut_bridges(
    placer: Placer, history: History, settings: Settings, rows: int, kind: BatchKind
) -> None:
    """Where keys cross, as users and items do, choosing the bridges also decides the sizes."""
    held = [history.head.sizes[place] if history.commits else 0 for place in settings.places]
    lots = Lots(settings.seed, f"{history.version + 1}/links")
    is_dealt = not settings.split_column
    if is_dealt and not history.commits:
        shares = crossing.place_shares(settings, rows)
        fill = crossing.fill(placer.largest_units(len(shares)), rows, shares)
        if fill < crossing.COLLAPSED:
            placer.cut(crossing.in_shares(placer.links(False), held, settings, lots, uncut=fill))
    elif is_dealt and history.commits[0].sizes[ASIDE] and kind == "sample":
        placer.cut(crossing.in_shares(placer.links(False), held, settings, lots))
    elif len((links := placer.links(True)).rows):
        placer.cut(crossing.fewest_aside(links, len(held)))

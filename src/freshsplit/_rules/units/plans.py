"""Plans for a batch and for a refresh, in whole units."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from freshsplit._model.plan import BatchKind, Carry, Flags, Ints, Plan, Units
from freshsplit._model.settings import Settings
from freshsplit._model.splits import Splits
from freshsplit._rules import workflows
from freshsplit._rules.aims import ROW
from freshsplit._rules.seeded_rng import SeededRng
from freshsplit._rules.sizes import reserve_size, target_sizes, wanted_sizes, within_reach
from freshsplit._rules.units import shortfalls
from freshsplit._rules.units.deal import deal, deal_rows
from freshsplit._rules.units.goal import Reach, set_goal
from freshsplit._rules.units.search import improve
from freshsplit._rules.units.table import UnitTable

Kinds = Mapping[int, BatchKind]


class Growth(NamedTuple):
    """What late labels mean for the sizes."""

    is_first: bool = False
    """Whether the held-out splits have yet to get a sample."""
    is_waiting: bool = False
    chosen: int = 0
    """Rows of the lowest split that count toward the sizes, but not the mix of classes."""
    least: Mapping[str, int] = {}


def plan_batch(
    units: Units,
    kinds: Kinds,
    settings: Settings,
    carry: Carry,
    version: int,
    debts: Mapping[str, int],
    growth: Growth,
) -> Plan:
    """Place the new units, which are of the batch of `version`, and let old ones trickle down."""
    kind, samples = kinds[version], _of_kind(units, kinds, "sample")
    chosen = _of_kind(units, kinds, kind)
    if not chosen.any():  # a targeted batch, and all of it joined other units
        return Plan()
    table = UnitTable(units, chosen, settings)
    if kind == "sample" and (splits := _steered(table, growth)):
        # The rows that a pick drew are all meant to pass through the highest split.
        share = Decimal(0) if growth.chosen and settings.dump_share != 1 else settings.dump_share
        settings = replace(settings, splits=splits, dump_share=share)
        table = UnitTable(units, chosen, settings)
    counts, is_first = dict(table.counts()), growth.is_first
    if kind == "targeted":
        counts |= UnitTable(units, samples, settings).counts()
    ideal = workflows.plan_batch(
        counts, kinds, settings, carry, version, debts, table.grain, is_first
    )
    if is_first and kind == "sample":
        shortfalls.check_units(table)

    deals = kind == "targeted" or is_first or settings.dump_share == 1
    steers = kind == "sample" and (deals or settings.trickle == "settle")
    reach = Reach.NEW if deals else Reach.ALL if steers else Reach.FLOWS
    # A plan that does not steer toward the target sizes has to be told what earlier ones missed.
    account, flows = f"{kind} units", table.flows(ideal.transfers)
    owed = np.zeros(flows.shape[1], dtype=np.int64)
    if not steers and account in carry:
        owed += np.array(carry[account]) // ROW
    placed = _follow(table, flows, owed, reach, kind, version)
    if not table.is_simple:
        owed += flows.sum(axis=0) - table.size @ placed
        owed = np.clip(owed, -table.size.max(), table.size.max()) * (not steers)
        ideal = replace(ideal, carry={**ideal.carry, account: tuple((owed * ROW).tolist())})
    found = shortfalls.warnings(table, placed, version) if steers and not growth.chosen else ()
    return replace(ideal, placed=_all_lines(units, chosen, placed), warnings=found)


def plan_refresh(units: Units, kinds: Kinds, settings: Settings, version: int, rows: int) -> Plan:
    """Replace so many rows of the highest split from the reserve, and one unit at the least."""
    chosen = _of_kind(units, kinds, "sample")
    table = UnitTable(units, chosen, settings)
    top = len(settings.splits.names) - 1
    held, waiting = ((table.size * table.count)[table.level == at].sum() for at in (top, top + 1))
    rows = int(min(max(rows, table.grain), held, waiting))
    flows = table.flows(workflows.plan_refresh(table.counts(), settings, version, rows).transfers)
    owed = np.zeros(flows.shape[1], dtype=np.int64)
    placed = _follow(table, flows, owed, Reach.REFRESH, "sample", version)
    return Plan(placed=_all_lines(units, chosen, placed))


def _steered(table: UnitTable, growth: Growth) -> Splits | None:
    """The sizes as counts of samples, unless the settings say the same."""
    settings, top = table.settings, len(table.settings.splits.names)
    if not (growth.is_waiting or growth.chosen or growth.least):
        return None
    rows = np.bincount(table.level, table.size * table.count, top + 2).astype(int).tolist()
    samples = sum(rows) - reserve_size(settings.reserve, sum(rows))
    wanted = wanted_sizes(settings.splits, samples + growth.chosen, growth.is_waiting, growth.least)
    if samples < top or (not growth.chosen and wanted == target_sizes(settings.splits, samples)):
        return None
    coming = samples - sum(rows[:top]) - (not rows[0])
    sizes = within_reach(wanted[1:], rows[1:top], coming)
    if promised := growth.least.get(settings.splits.names[-1]):  # it is served first
        highest = max(sizes[-1], min(promised, rows[top - 1] + coming))
        coming -= highest - rows[top - 1]
        sizes = [*within_reach(wanted[1:-1], rows[1 : top - 1], coming), highest]
    return Splits(settings.splits.names, (None, *(max(size, 1) for size in sizes)))


def _follow(
    table: UnitTable, flows: Ints, owed: Ints, reach: Reach, kind: BatchKind, version: int
) -> Ints:
    rng = SeededRng(table.settings.seed, f"{version}/units")
    if table.is_simple:
        return deal_rows(table, flows, rng)
    goal = set_goal(table, flows, owed.astype(float), reach, must_fill=kind == "sample")
    placed = deal(table, flows, goal, rng)
    improve(table, goal, placed, rng, reach)
    return placed


def _of_kind(units: Units, kinds: Kinds, kind: BatchKind) -> Flags:
    return np.isin(units.batch, [batch for batch in kinds if kinds[batch] == kind])


def _all_lines(units: Units, chosen: Flags, placed: Ints) -> Ints:
    """The placing, with the lines that took no part in it left where they are."""
    everyone = (np.arange(placed.shape[1]) == units.level[:, None]) * units.count[:, None]
    everyone[chosen] = placed
    return everyone  # type: ignore[no-any-return]

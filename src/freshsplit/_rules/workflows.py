"""Plans for a batch and a refresh, were every row free. Raykar and Saha (2015), section 4."""

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate

from freshsplit._model.plan import BatchKind, Carry, Counts, Plan, of_kind, rows_in
from freshsplit._model.settings import Settings
from freshsplit._rules import dump, waterfall
from freshsplit._rules.apportion import apportion
from freshsplit._rules.sizes import check_room, reserve_size, rows_to_replace
from freshsplit._rules.tally import Tally


def plan_batch(
    counts: Counts,
    kinds: Mapping[int, BatchKind],
    settings: Settings,
    carry: Carry,
    version: int,
    owed: Mapping[str, int],
    grain: int = 1,
    is_first: bool = False,
) -> Plan:
    """Place the new rows of the census, which are the batch of `version`.

    `grain` is the rows of an average unit. The refresh rule asks for no fewer, or none would move.
    """
    tally = Tally(of_kind(counts, kinds, kinds[version]), settings, version, owed)
    if kinds[version] == "targeted":
        rows = rows_in(of_kind(counts, kinds, "sample"), settings.splits.names)
        if not rows:  # all the samples wait for their labels
            check_room(settings.splits, rows := sum(counts.values()))
        return _targeted(tally, dump.proportions(settings.splits, rows), carry)

    kept = reserve_size(settings.reserve, sum(tally.totals()))
    first = is_first or version == 1
    if first:
        check_room(settings.splits, sum(counts.values()), kept)
    if first or settings.dump_share == 1:
        return _dump(tally, kept)
    return _hybrid(tally, kept, carry, grain)


def plan_refresh(sample: Counts, settings: Settings, version: int, rows: int) -> Plan:
    """Replace so many rows of the highest split from the reserve, the most worn first."""
    tally = Tally(sample, settings, version, dict.fromkeys(settings.splits.names[1:], rows))
    waterfall.replace(tally, rows)
    return Plan(tally.transfers())


def _dump(tally: Tally, kept: int) -> Plan:
    new = tally.at(tally.new)
    dumped = waterfall.release(tally, new, _beyond_reserve(tally, kept))
    movable = dump.at_top(dumped, tally.splits)
    waterfall.enter(tally, dump.toward_targets(tally.settings.splits, tally.table(), movable))
    return Plan(tally.transfers())


def _hybrid(tally: Tally, kept: int, carry: Carry, grain: int) -> Plan:
    """A dump of one part of the batch and a waterfall of the rest. The part may be nothing."""
    settings, new, held = tally.settings, tally.at(tally.new), tally.table()
    rows = dump.rows_to_dump(
        Fraction(settings.least_dumped), sum(tally.totals()) - sum(new), sum(new)
    )
    rows = min(rows, max(_beyond_reserve(tally, kept) - _rows_to_pay(tally), 0))
    dumped = apportion(rows, new, tally.strata_by_lot("dump"))
    shares = dump.dump_shares(settings.splits, held, rows)
    dealt, remainders = dump.in_proportion(held, dumped, shares, carry.get("dump", ()))

    if settings.trickle == "settle":
        waterfall.settle(tally, dealt, kept)
        return Plan(tally.transfers(), carry={"dump": remainders})
    waterfall.enter(tally, dealt)
    if isinstance(settings.trickle, tuple):
        waterfall.by_fractions(tally, settings.trickle, kept)
    else:
        usual = rows_to_replace(sum(tally.at(tally.top)), settings.tolerance)
        wanted = max(usual, grain, *tally.owed)
        waterfall.replace(tally, min(wanted, max(sum(tally.at(tally.reserve)) - kept, 0)))
    return Plan(tally.transfers(), carry={"dump": remainders})


def _rows_to_pay(tally: Tally) -> int:
    """The new rows that must take the waterfall, for it to carry off every row owed."""
    if not any(tally.owed):
        return 0
    needed = max(tally.owed)
    if tally.settings.trickle == "settle":  # a split keeps its share of what comes in
        shares = dump.dump_shares(tally.settings.splits, tally.table(), sum(tally.at(tally.new)))
        pairs = zip(tally.owed[1:], accumulate(shares), strict=False)
        needed = max(
            [needed, *(math.ceil((owed + 2) / below) for owed, below in pairs if owed * below)]
        )
    return needed


def _targeted(tally: Tally, shares: list[Fraction], carry: Carry) -> Plan:
    new = tally.at(tally.new)
    dealt, remainders = dump.in_proportion(tally.table(), new, shares, carry.get("targeted", ()))
    waterfall.enter(tally, dealt)
    return Plan(tally.transfers(), carry={"targeted": remainders})


def _beyond_reserve(tally: Tally, kept: int) -> int:
    """The new rows that are left once the reserve has its kept size."""
    lacking = max(kept - sum(tally.at(tally.reserve)), 0)
    return max(sum(tally.at(tally.new)) - lacking, 0)

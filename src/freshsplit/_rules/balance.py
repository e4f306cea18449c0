"""Round a table of classes by splits, so that sizes and class mix both come out right.

Rounding each class by itself lets the errors pile up in a split's size. This is a minimum-cost
flow instead: from any table, pass rows around cycles of splits for as long as that lowers the
cost. Convex costs make the result optimal, and integers make it the same everywhere, which a
general solver's choice among ties is not.
"""

import heapq
from collections.abc import Sequence
from itertools import accumulate, pairwise, permutations

from freshsplit._rules.aims import ROW, Cost, class_cost, size_cost

CountTable = Sequence[Sequence[int]]
"""A line for each stratum, with an entry for each split, low to high."""

_Edge = tuple[int, int]
_STEP_FACTOR = 8


def balance(
    fixed: CountTable,
    movable: CountTable,
    asked: CountTable,
    sizes: Sequence[int],
    lean: CountTable | None = None,
) -> list[list[int]]:
    """Where the movable rows should end up, if each may stay or fall.

    `asked`, `sizes` and `lean` are in millionths of a row, and count the fixed rows too.
    """
    lines: list[_Line] = []
    for index, (stay, may_fall, ask) in enumerate(zip(fixed, movable, asked, strict=True)):
        enough = sum(stay) + sum(may_fall) >= len(sizes)
        costs = [
            class_cost(rows, split == 0, enough, lean[index][split] if lean else None)
            for split, rows in enumerate(ask)
        ]
        lines.append(_Class(stay, may_fall, ask, costs))
    totals = [sum(column) for column in zip(*(line.rows for line in lines), strict=True)]
    margin = _Sizes(totals, [size_cost(size, split == 0) for split, size in enumerate(sizes)])

    step, largest = 1, max(map(sum, movable))
    while step * _STEP_FACTOR <= largest:
        step *= _STEP_FACTOR
    while step:
        _improve([*lines, margin], step)
        step //= _STEP_FACTOR
    return [
        [rows - stays for rows, stays in zip(line.rows, stay, strict=True)]
        for line, stay in zip(lines, fixed, strict=True)
    ]


class _Line:
    """Rows by split, with the cost of each entry."""

    def __init__(self, rows: list[int], costs: list[Cost]) -> None:
        self.rows, self.costs = rows, costs

    def move(self, source: int, target: int, step: int) -> None:
        self.rows[source] -= step
        self.rows[target] += step

    def prices(self, step: int) -> dict[_Edge, int]:
        """What each possible move of `step` rows would add to the cost."""
        raise NotImplementedError

    def _change(self, step: int) -> list[int]:
        return [cost(n + step) - cost(n) for cost, n in zip(self.costs, self.rows, strict=True)]


class _Class(_Line):
    def __init__(
        self, fixed: Sequence[int], movable: Sequence[int], asked: Sequence[int], costs: list[Cost]
    ) -> None:
        self.fixed = fixed
        self.start = [stay + may_fall for stay, may_fall in zip(fixed, movable, strict=True)]
        super().__init__(list(self.start), costs)
        for split in range(len(asked) - 1, 0, -1):
            keep = max(fixed[split], (asked[split] + ROW // 2) // ROW)
            self.move(split, split - 1, max(self.rows[split] - keep, 0))

    def prices(self, step: int) -> dict[_Edge, int]:
        # A row can go back up only across borders that a row has fallen across.
        fallen = list(accumulate(n - was for n, was in zip(self.rows, self.start, strict=True)))
        more, fewer = self._change(step), self._change(-step)
        return {
            (source, target): fewer[source] + more[target]
            for source, target in permutations(range(len(self.rows)), 2)
            if self.rows[source] - step >= self.fixed[source]
            and (target < source or min(fallen[source:target]) >= step)
        }


class _Sizes(_Line):
    """The splits' sizes. They move against the classes, which is what closes a cycle."""

    def move(self, source: int, target: int, step: int) -> None:
        super().move(target, source, step)

    def prices(self, step: int) -> dict[_Edge, int]:
        more, fewer = self._change(step), self._change(-step)
        return {
            (source, target): more[source] + fewer[target]
            for source, target in permutations(range(len(self.rows)), 2)
            if self.rows[target] >= step
        }


def _improve(lines: list[_Line], step: int) -> None:
    """Move `step` rows at a time until no cycle of moves lowers the cost."""
    splits = len(lines[0].rows)
    offers: dict[_Edge, list[tuple[int, int, int]]] = {
        edge: [] for edge in permutations(range(splits), 2)
    }
    edition = [0] * len(lines)

    def offer(index: int) -> None:
        edition[index] += 1
        for edge, price in lines[index].prices(step).items():
            heapq.heappush(offers[edge], (price, index, edition[index]))

    for index, line in enumerate(lines):
        if sum(line.rows) >= step:
            offer(index)
    while True:
        for heap in offers.values():
            while heap and heap[0][2] != edition[heap[0][1]]:
                heapq.heappop(heap)
        cycle = _negative_cycle({edge: heap[0][0] for edge, heap in offers.items() if heap}, splits)
        if not cycle:
            return
        movers = [offers[edge][0][1] for edge in cycle]
        for index, edge in zip(movers, cycle, strict=True):
            lines[index].move(*edge, step)
        for index in set(movers):
            offer(index)


def _negative_cycle(prices: dict[_Edge, int], splits: int) -> list[_Edge]:
    """A cycle of negative price with the fewest edges, or none.

    In a longer one, two moves of one class could each be possible alone but not together.
    """
    paths: dict[_Edge, tuple[int, tuple[int, ...]]] = {
        edge: (price, edge) for edge, price in prices.items()
    }
    fresh = dict(paths)
    while fresh:
        cycles = [
            (price + prices[end, start], (*path, start))
            for (start, end), (price, path) in fresh.items()
            if (end, start) in prices
        ]
        if cycles and min(cycles)[0] < 0:
            return list(pairwise(min(cycles)[1]))
        shorter, fresh = fresh, {}
        for (start, end), (price, path) in shorter.items():
            for onward in range(splits):
                if onward != start and (end, onward) in prices:
                    total = price + prices[end, onward]
                    if (start, onward) not in paths or total < paths[start, onward][0]:
                        paths[start, onward] = fresh[start, onward] = total, (*path, onward)
    return []

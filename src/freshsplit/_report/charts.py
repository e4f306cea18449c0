"""The report's charts, each for a given width."""

import json
from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from freshsplit._model.evidence import Stage
from freshsplit._model.results import Change
from freshsplit._model.scores import Leaderboard
from freshsplit._model.splits import ASIDE, NEW, RESERVE
from freshsplit._report import colours, ribbons
from freshsplit._views.blocks import printable

_POINTS = 14
_BOX = 5.0  # half its width, in pixels
_OTHERS = "(others)"


def flow(stages: Sequence[Stage], splits: Sequence[str], width: int) -> Any:
    laid, bands = ribbons.lay_out(stages)
    width, last = width - 20, len(stages) - 1
    half, along = _BOX * last / width, np.linspace(0, 1, _POINTS)
    eased = along * along * (3 - 2 * along)
    curves = pd.DataFrame(
        (number, band.kind, band.column + half + step * (1 - 2 * half), low, low + band.rows)
        for number, band in enumerate(bands)
        for step, low in zip(along, band.start + (band.end - band.start) * eased, strict=True)
    ).set_axis(["ribbon", "kind", "x", "low", "high"], axis=1)
    boxes, colour = pd.DataFrame(laid), colours.of_places(splits)
    boxes = boxes.assign(
        x=boxes["column"] - half,
        x2=boxes["column"] + half,
        low=boxes["bottom"],
        high=boxes["bottom"] + boxes["rows"],
        middle=boxes["bottom"] + boxes["rows"] / 2,
        colour=boxes["place"].map(colour),
        text=[f"+{box.rows:,}" for box in laid],
    )
    names = boxes[boxes["place"] != NEW].drop_duplicates("place", keep="last")
    texts = [f"{place} {stages[-1].sizes[place]:,}" for place in names["place"]]
    names = names.assign(x=last - half, text=texts)
    versions = json.dumps([stage.version for stage in stages])
    axis = alt.Axis(values=[*range(last + 1)], labelExpr=f"{versions}[datum.value]", grid=False)
    scale = alt.Scale(domain=[-half, last + half], nice=False)
    x, y = alt.X("x:Q", title="version", axis=axis, scale=scale), alt.Y("low:Q", axis=None)
    kinds = alt.Scale(domain=ribbons.KINDS, range=[colours.GREY, colours.ORANGE, colours.GREEN])
    legend = alt.Legend(title=None, symbolType="square", symbolOpacity=0.5)
    return alt.layer(
        alt.Chart(curves)
        .mark_area(opacity=0.4)
        .encode(
            x, y, alt.Color("kind:N", scale=kinds, legend=legend), y2="high", detail="ribbon:N"
        ),
        alt.Chart(boxes)
        .mark_rect()
        .encode(x, y, alt.Fill("colour:N", scale=None), x2="x2", y2="high"),
        alt.Chart(boxes[boxes["place"] == NEW])
        .mark_text(align="left", dy=-8)
        .encode(x, y="high:Q", text="text:N"),
        alt.Chart(names)
        .mark_text(align="left", dx=2 * _BOX + 5, limit=130)
        .encode(x, y="middle:Q", text="text:N"),
    ).properties(width=width, height=340)


def sizes(log: Sequence[Change], width: int) -> Any:
    colour = colours.of_places(list(log[0].splits))
    table = pd.DataFrame(
        {"version": change.version, "place": place, "rows": rows, "level": level}
        for change in log
        for level, (place, rows) in enumerate(_places(change).items())
    )
    table = table[table.groupby("place")["rows"].transform("max") > 0]
    places = list(table.sort_values("level")["place"].unique())
    scale = alt.Scale(domain=places, range=[colour[place] for place in places])
    return (
        alt.Chart(table, width=width, height=180)
        .mark_area()
        .encode(
            _whole_numbers("version", "version", len(log), width),
            alt.Y("rows:Q", title="rows"),
            alt.Color("place:N", title=None, scale=scale, legend=_legend(width)),
            order="level:Q",
        )
    )


def scores(board: Leaderboard, width: int) -> Any:
    """The best few models have colours of their own."""
    told = [each for each in board.entries if each.value is not None]
    names = list(dict.fromkeys(printable(each.name) for each in told))
    named = names[: len(colours.DISTINCT)]
    table = pd.DataFrame(
        {
            "turn": turn,
            "model": name if (name := printable(each.name)) in named else _OTHERS,
            "value": each.value,
            "low": each.interval and each.interval[0],
            "high": each.interval and each.interval[1],
            "shape": "cross" if each.stale else "circle",
        }
        for turn, each in enumerate(sorted(board.entries, key=lambda each: each.time), start=1)
        if each.value is not None
    )
    scale = alt.Scale(
        domain=[*named, *[_OTHERS] * (len(names) > len(named))],
        range=[*colours.DISTINCT[: len(named)], colours.GREY],
    )
    base = alt.Chart(table, width=width, height=200).encode(
        _whole_numbers("turn", "scores, in the order taken", len(board.entries), width, 0.5),
        alt.Color("model:N", title=None, scale=scale, legend=_legend(width)),
    )
    y = alt.Y("value:Q", title=printable(board.metric), scale=alt.Scale(zero=False))
    is_few = len(board.entries) * 10 < width
    dots = base.mark_point(filled=True, size=70 if is_few else 16, opacity=1)
    lines = base.mark_rule(strokeWidth=2 if is_few else 1, opacity=0.5)
    return lines.encode(y="low:Q", y2="high:Q") + dots.encode(y, alt.Shape("shape:N", scale=None))


def _places(change: Change) -> dict[str, int]:
    splits = {name: flow.rows for name, flow in change.splits.items()}
    return {ASIDE: change.aside, **splits, RESERVE: change.reserve}


def _whole_numbers(field: str, title: str, last: int, width: int, margin: float = 0) -> alt.X:
    axis = alt.Axis(format="d", tickMinStep=1, tickCount=min(last, width // 60), grid=False)
    scale = alt.Scale(domain=[1 - margin, last + margin], nice=False, zero=False)
    return alt.X(f"{field}:Q", title=title, scale=scale, axis=axis)


def _legend(width: int) -> alt.Legend:
    return alt.Legend(columns=max(width // 140, 2), symbolOpacity=1)

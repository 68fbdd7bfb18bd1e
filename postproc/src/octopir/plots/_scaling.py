"""The figures of strong and weak scaling: a column of panels for each size of database."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from octopir.figures import GREY, add_legend, log_axis, new_figure, sample, styled
from octopir.plots._efficiency import Axis, Scaling, scaling
from octopir.plots._series import HOLLOW, MOST_PANELS, looks
from octopir.units import counted

_IDEAL: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "dashes": (5, 3), "zorder": 1}
_MOST_IDEALS = 2
_MOST_REASONS = 4

Looks = dict[str, dict[str, Any]]
Quantity = Callable[[Axes, pd.DataFrame, Scaling, Looks], None]


def _series_in(points: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (line for _, line in points.groupby("series", sort=False))


def _draw(axes: Axes, points: pd.DataFrame, column: str, styles: Looks) -> None:
    for line in _series_in(points):
        style = styles[line["name"].iloc[0]]
        axes.plot(line["count"], line[column], label=line["series"].iloc[0], clip_on=False, **style)
        if len(marked := line[line["oversubscribed"]]):
            axes.plot(marked["count"], marked[column], clip_on=False, **style | HOLLOW)


def _ideal_times(points: pd.DataFrame) -> "pd.Series[float]":
    """NaN in the panels that they would crowd."""
    room = points.groupby("size")["series"].transform("nunique") <= _MOST_IDEALS
    return (points["seconds"] * points["efficiency"]).where(room)


def _times(axes: Axes, points: pd.DataFrame, study: Scaling, styles: Looks) -> None:
    ideals = _ideal_times(study.points)
    for line in _series_in(points):
        if ideals[line.index].notna().all():
            axes.plot(line["count"], ideals[line.index], **_IDEAL)
        colour = styles[line["name"].iloc[0]]["color"]
        axes.vlines(line["count"], line["min_seconds"], line["max_seconds"], colour, linewidth=0.7)
    _draw(axes, points, "seconds", styles)
    low = np.fmin(study.points["min_seconds"], ideals).min()
    high = study.points["max_seconds"].max()
    axes.set(yscale="log", ylim=(low / 1.25, high * 1.25))
    whole_job = study.axis != "cores" and study.several_servers
    log_axis(axes.yaxis, f"Time of {'all answers' if whole_job else 'an answer'}", "seconds")


def _efficiencies(axes: Axes, points: pd.DataFrame, study: Scaling, styles: Looks) -> None:
    axes.axhline(1, **_IDEAL)
    _draw(axes, points, "efficiency", styles)
    axes.set(ylabel="Parallel efficiency", ylim=(0, 1.08 * study.points["efficiency"].max()))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _speed_ups(axes: Axes, points: pd.DataFrame, study: Scaling, styles: Looks) -> None:
    for first in {line["count"].iloc[0] for line in _series_in(points)}:
        last = points["count"].max()
        axes.plot([first, last], [1, last / first], **_IDEAL)
    _draw(axes, points, "speed_up", styles)
    gains, counts = study.points["speed_up"], study.points["count"]
    most = max(gains.max(), counts.max() / counts.min())
    axes.set(yscale="log", ylim=(gains.min() / 1.15, most * 1.15))
    log_axis(axes.yaxis, "Speed-up over the baseline", "factor")


def _count_axis(axes: Axes, study: Scaling, most_ticks: int) -> None:
    counts = sorted(set(study.points["count"]))
    axes.set(xscale="log", xlim=(counts[0] / 1.15, counts[-1] * 1.15))
    if len(counts) > most_ticks:
        powers = (2**power for power in range(counts[-1].bit_length()))
        counts = [count for count in powers if count >= counts[0]] or [counts[0], counts[-1]]
    counts = counts[:: -(-len(counts) // most_ticks)]
    axes.set_xticks(counts, [f"{count:,}" for count in counts])
    axes.xaxis.set_minor_locator(NullLocator())


def _legend_of(points: pd.DataFrame, styles: Looks) -> dict[str, Artist]:
    entries: dict[str, Artist] = {
        f"{name} (baseline: {baseline})": sample(**styles[name])
        for name, baseline in zip(points["name"], points["baseline"], strict=True)
    }
    entries["ideal"] = sample(**_IDEAL)
    if points["oversubscribed"].any():
        entries["hollow: oversubscribed"] = sample(color=GREY, marker="o", **HOLLOW)
    return entries


def _notes_on(study: Scaling, hidden: Sequence[str]) -> list[str]:
    omissions = study.omissions()
    notes = omissions[:_MOST_REASONS]
    if more := len(omissions) - len(notes):
        notes.append(f"Others are left out for {counted(more, 'more reason')}.")
    if hidden:
        notes.append(f"Not drawn, for room: {'; '.join(hidden)}.")
    return study.remarks() + notes


def _figure(study: Scaling, quantities: Sequence[Quantity]) -> Figure:
    sizes = list(study.points["size"].unique())
    shown = sizes[-MOST_PANELS:]
    points = study.points[study.points["size"].isin(shown)]
    styles = looks(points["name"], points["scheme"])
    if len(shown) == 1:
        width = 7 if len(quantities) > 1 else 3.4
        figure, panels = new_figure(len(quantities), height=2.4, width=width)
        grid, columns = np.array(panels, object).reshape(1, -1, 1), 1
    else:
        columns = len(shown) if len(shown) <= 4 else 3
        blocks = -(-len(shown) // columns)
        height = 1.8 if len(quantities) > 1 else 2.2
        figure, panels = new_figure(columns, blocks * len(quantities), height=height)
        grid = np.array(panels, object).reshape(blocks, len(quantities), columns)
    for (block, row, column), axes in np.ndenumerate(grid):
        if (place := block * columns + column) >= len(shown):
            axes.remove()
            continue
        quantities[row](axes, points[points["size"] == shown[place]], study, styles)
        _count_axis(axes, study, 9 if columns < 3 else 6)
        if row == 0 or columns == 1:
            axes.set_title(f"Database of {shown[place]}")
        if row == len(quantities) - 1 or columns == 1:
            axes.set_xlabel(study.counted)
        if column > 0:
            axes.set_ylabel("")
            axes.tick_params(labelleft=False)
    add_legend(figure, _legend_of(points, styles), _notes_on(study, sizes[:-MOST_PANELS]))
    return figure


@styled()
def strong_scaling(cases: pd.DataFrame, axis: Axis = "cores") -> Figure:
    """Time and efficiency on one database. The smallest run of a series counts as 100%."""
    return _figure(scaling(cases, weak=False, axis=axis), [_times, _efficiencies])


@styled()
def speed_up(cases: pd.DataFrame, axis: Axis = "cores") -> Figure:
    """How many times as fast as its smallest run each series of `strong_scaling` gets."""
    return _figure(scaling(cases, weak=False, axis=axis), [_speed_ups])


@styled()
def weak_scaling(cases: pd.DataFrame, axis: Axis = "cores") -> Figure:
    """Time and efficiency where the database grows with the cores."""
    return _figure(scaling(cases, weak=True, axis=axis), [_times, _efficiencies])

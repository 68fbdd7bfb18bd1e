"""Plots that show each case by itself: where its time went, and how near its bound it came."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from octopir.figures import (
    GREY,
    LETTER_INCHES,
    add_legend,
    labelled,
    log_axis,
    new_figure,
    sample,
    scheme_look,
    styled,
)
from octopir.frames import PHASES
from octopir.plots._series import HOLLOW, MOST_PANELS, NothingToPlot, measured, names
from octopir.units import human_seconds

MOST_CASES = 40
"""In a plot with a row for each: the first ones."""

# Neighbours part in grey too, and none has a scheme's colour.
_STEPS = {
    "query": ("client: query", "#c9c9c9"),
    "broadcast": ("broadcast", "#f2d16b"),
    "evaluate": ("evaluate", "#2f4b66"),
    "reduce": ("reduce, and wait", "#d98c7a"),
    "decode": ("client: decode", "#8a8a8a"),
}


def _one_row_each(cases: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows that there is room for, and a note if there were more."""
    groups = cases.groupby(names(cases), sort=False)
    rows = groups.median(numeric_only=True).assign(scheme=groups["scheme"].first())
    note = f"The first {MOST_CASES} of {len(rows):,} rows."
    shown = rows.head(MOST_CASES)
    by_scheme = np.argsort(pd.factorize(shown["scheme"])[0], kind="stable")
    return shown.iloc[by_scheme], [note] * (len(rows) > MOST_CASES)


def _dots(
    axes: Axes, rows: pd.DataFrame, column: str, label: str = "", hollow: bool = False
) -> None:
    """A mark of its scheme in each row that has a value."""
    for scheme, own in rows.reset_index(drop=True).groupby("scheme", sort=False):
        style: dict[str, Any] = {**scheme_look(str(scheme)), "linestyle": "none", "zorder": 3}
        axes.plot(own[column], own.index, label=label, **style | (HOLLOW if hollow else {}))


def _figure_of_rows(rows: pd.DataFrame, columns: int) -> tuple[Figure, list[Axes]]:
    label_inches = LETTER_INCHES * max(map(len, rows.index))
    figure, panels = new_figure(
        columns, height=0.6 + 0.19 * len(rows), width=max(7, 4 + label_inches)
    )
    for axes in panels:
        axes.set_yticks(range(len(rows)), rows.index if axes is panels[0] else [""] * len(rows))
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
    figure.draw_without_rendering()  # so that ticks are chosen for the room that the names leave
    return figure, panels


@styled()
def phases(cases: pd.DataFrame) -> Figure:
    """The share of each phase in a pass, on its slowest rank, and the time of them all."""
    rows, notes = _one_row_each(measured(cases))
    figure, (shares, totals) = _figure_of_rows(rows, 2)
    places = np.arange(len(rows))
    total = rows[[f"{step}_seconds" for step in _STEPS]].sum(axis=1).to_numpy()
    left = np.zeros(len(rows))
    for step, (label, colour) in _STEPS.items():
        share = rows[f"{step}_seconds"].to_numpy() / total
        shares.barh(places, share, 0.72, left, color=colour, label=label)
        left = left + share
    shares.set(xlim=(0, 1), xticks=np.linspace(0, 1, 5), xlabel="Share of a pass")
    shares.xaxis.set_major_formatter(PercentFormatter(1))
    shares.grid(visible=False)
    _dots(totals, rows.assign(total=total), "total")
    totals.margins(x=0.12)
    log_axis(totals.xaxis, "Time of a pass", "seconds")
    add_legend(figure, notes=notes)
    return figure


@styled()
def setup(cases: pd.DataFrame) -> Figure:
    """The time before the first answer, on the slowest rank. The cache's help is marked."""
    cases = measured(cases)
    cached = cases["setup_cached"] == 1
    seconds = cases["setup_seconds"].where(cases["setup_seconds"] > 0)
    if seconds.isna().all():
        raise NothingToPlot("no case took time to set up")
    rows, notes = _one_row_each(
        cases.assign(anew=seconds.mask(cached), cached=seconds.where(cached))
    )
    figure, (axes,) = _figure_of_rows(rows, 1)
    _dots(axes, rows, "anew")
    _dots(axes, rows, "cached", hollow=True)
    log_axis(axes.xaxis, "Time of the set-up", "seconds")
    entries = {"set-up": sample(color=GREY, marker="o", linestyle="none")}
    if cached.any():
        entries["hollow: partly from the cache"] = sample(color=GREY, marker="o", **HOLLOW)
    if cases["setup_cached"].isna().any():
        notes.append("Some of these files do not say whether the cache helped.")
    add_legend(figure, entries, notes)
    return figure


def wrapped(name: str, letters: int) -> str:
    """Broken into lines only after commas."""
    unbroken = ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in name.split(", "))
    return textwrap.fill(unbroken, letters, break_long_words=False, break_on_hyphens=False)


@styled()
def rank_times(cases: pd.DataFrame, ranks: pd.DataFrame) -> Figure:
    """Each rank's time in an answer. `ranks` is the DataFrame of `frames.ranks`."""
    cases = measured(cases)
    cases = cases.sort_values(["ranks", "database_bytes"], ascending=False, kind="stable")
    cases = cases.assign(name=names(cases)).drop_duplicates("name")
    note = f"The {MOST_PANELS} of {len(cases):,} cases with the most ranks."
    notes, cases = [note] * (len(cases) > MOST_PANELS), cases.head(MOST_PANELS)
    columns = min(len(cases), 2 if len(cases) == 4 else 3)
    figure, panels = new_figure(
        columns, -(-len(cases) // columns), height=2, width=3.4 if columns == 1 else 7
    )
    for axes, file, case, name in zip(panels, cases.file, cases.case, cases["name"], strict=False):
        mine = ranks[(ranks["file"] == file) & (ranks["case"] == case)].drop_duplicates("rank")
        bottom = np.zeros(len(mine))
        for phase in PHASES:
            label, colour = _STEPS[phase]
            top = bottom + mine[f"{phase}_seconds"].to_numpy()
            if len(mine) <= 32:
                axes.bar(mine["rank"], top - bottom, 0.8, bottom, color=colour, label=label)
            else:
                edges = np.arange(len(mine) + 1) - 0.5
                axes.stairs(top, edges, baseline=bottom, fill=True, color=colour, label=label)
            bottom = top
        margin = 1 if len(mine) < 3 else 0.6
        axes.set(title=wrapped(name, 84 // max(columns, 2)), xlabel="Rank")
        axes.set_xlim(-margin, len(mine) - 1 + margin)
        axes.set_xticks(range(0, len(mine), 2 ** ((len(mine) - 1) // 6).bit_length()))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(
            FuncFormatter(lambda value, _: human_seconds(value, trim=True) if value else "0")
        )
        axes.grid(visible=False, axis="x")
    for axes in panels[::columns]:
        axes.set_ylabel("Time of an answer")
    for axes in panels[len(cases) :]:
        axes.remove()
    add_legend(figure, notes=notes)
    return figure


def with_bound(cases: pd.DataFrame) -> pd.DataFrame:
    cases = measured(cases)
    if cases["bound"].isna().all():
        raise NothingToPlot("these files hold no bound; run their decks again")
    return cases[cases["bound"].notna()]


@styled()
def throughput(cases: pd.DataFrame) -> Figure:
    """Each case's rate over the database, beside that of a plain read of its shards."""
    rows, notes = _one_row_each(with_bound(cases))
    figure, (axes,) = _figure_of_rows(rows, 1)
    places = np.arange(len(rows))
    axes.hlines(places, rows["throughput"], rows["bound"], color="#b0b0b0", linewidth=1.5)
    _dots(axes, rows, "throughput", "answer")
    axes.plot(rows["bound"], places, "|", color=GREY, ms=9, mew=1.6, label="bound: a plain read")
    log_axis(axes.xaxis, "Throughput of one server", "bytes/s")
    right = axes.secondary_yaxis("right")
    percents = [100 * fraction for fraction in rows["bound_fraction"]]
    right.set_ticks(places, [f"{p:.0f}%" if p >= 10 else f"{p:.2g}%" for p in percents])
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)
    axes.annotate("of bound", (1, 1), (2, 1), "axes fraction", "offset points", va="bottom")
    answer = {"answer": sample(color=GREY, marker="o", linestyle="none")}
    add_legend(figure, labelled(figure) | answer, notes)
    return figure

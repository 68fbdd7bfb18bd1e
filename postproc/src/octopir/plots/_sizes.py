"""Plots over the size of the database."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from octopir.figures import GREY, add_legend, log_axis, new_figure, styled
from octopir.plots._series import MACHINE, NothingToPlot, lines, looks, measured, names
from octopir.plots._times import with_bound, wrapped
from octopir.units import counted, printable

_MOST_MACHINES = 4
_OPEN: dict[str, Any] = {"fillstyle": "none", "markersize": 5}
"""Schemes often send exactly as much as each other, and a filled marker would hide the rest."""


def _implied_by_size(cases: pd.DataFrame) -> list[str]:
    """The columns that change only along with the size, and so do not start another line."""
    by_size = cases.groupby("database_bytes")
    return [name for name in ("record_bytes", "streamed") if by_size[name].nunique().max() == 1]


@styled()
def message_bytes(cases: pd.DataFrame) -> Figure:
    """What a client sends and receives for one query, and the hint that it fetches once."""
    cases = measured(cases)
    same = ["database_bytes", *MACHINE, "oversubscribed", "batch", *_implied_by_size(cases)]
    cases = cases.assign(name=names(cases, same))
    series, styles = lines(cases, "database_bytes"), looks(cases["name"], cases["scheme"])
    titles = {"query_bytes": "Query", "reply_bytes": "Reply", "hint_bytes": "Hint, once"}
    columns = [column for column in titles if (cases[column] > 0).any()]
    if not columns:
        raise NothingToPlot("no case sent a message")
    figure, panels = new_figure(len(columns), width=3.4 if len(columns) == 1 else 7)
    sizes = [cases["database_bytes"].min() / 1.5, cases["database_bytes"].max() * 1.5]
    least = cases[columns][cases[columns] > 0].min().min()
    most = max(cases[columns].max().max(), sizes[1])
    for axes, column in zip(panels, columns, strict=True):
        for name, line in series.items():
            sent = line[column][line[column] > 0]
            axes.plot(sent.index, sent, label=name, **styles[name] | _OPEN)
        axes.plot(sizes, sizes, "--", color=GREY, linewidth=0.8, label="the whole database")
        axes.set(title=titles[column], xlim=sizes, ylim=(least / 2, most * 1.5))
        log_axis(axes.xaxis, "Database size", "bytes")
        log_axis(axes.yaxis, "Message size, over all servers" if axes is panels[0] else "", "bytes")
    add_legend(figure)
    return figure


def _machines(cases: pd.DataFrame) -> "pd.Series[str]":
    """A title for each row, from what sets its machine apart."""
    columns = [name for name in MACHINE if name != "streamed" and cases[name].nunique() > 1]
    titles = [
        [printable(MACHINE[name](row[name])) for name in columns]
        + ["oversubscribed"] * (row["oversubscribed"] == 1)
        for row in cases[[*columns, "oversubscribed"]].to_dict("records")
    ]
    return pd.Series([", ".join(parts) for parts in titles], cases.index)


def _draw_rates(rates: Axes, shares: Axes, cases: pd.DataFrame, styles: dict[str, Any]) -> None:
    for name, line in lines(cases, "database_bytes").items():
        rates.plot(line.index, line["throughput"], label=name, **styles[name])
        shares.plot(line.index, line["bound_fraction"], **styles[name])
    # The bound belongs to the machine. Servers that run side by side share it.
    for at_once, rows in cases.groupby(cases["servers"].where(~cases["took_turns"], 1)):
        bound, servers = rows.groupby("database_bytes")["bound"].median(), int(str(at_once))
        label = "bound: a plain read" if servers == 1 else f"bound, {servers} servers at once"
        dashes = (4, 1.5, *(1, 1.5) * (servers - 1).bit_length())
        rates.plot(bound.index, bound, "_", color=GREY, lw=0.9, dashes=dashes, label=label)
    shares.axhline(1, linestyle="--", color=GREY, linewidth=0.9, zorder=1)


@styled()
def throughput_by_size(cases: pd.DataFrame) -> Figure:
    """The rate over the database and its bound, and the one as a share of the other. Each machine,
    such as a count of ranks, has a column of panels."""
    cases = with_bound(cases)
    same = [*MACHINE, "oversubscribed", "database_bytes", *_implied_by_size(cases)]
    if "streamed" not in _implied_by_size(cases):
        same.remove("streamed")
    cases = cases.assign(name=names(cases, same), machine=_machines(cases))
    sizes = cases.groupby(["machine", "name"])["database_bytes"].transform("nunique")
    machines = list(cases[sizes > 1].sort_values(["ranks", "threads"])["machine"].unique())
    if not machines:
        raise NothingToPlot('sweep "database.records"')
    shown = machines[:_MOST_MACHINES]
    drawn = cases[cases["machine"].isin(shown)]
    styles = looks(drawn["name"], drawn["scheme"])
    figure, panels = new_figure(2) if len(shown) == 1 else new_figure(len(shown), 2, height=1.9)
    rates, shares = drawn[["throughput", "bound"]].to_numpy(), drawn["bound_fraction"]
    for machine, top, bottom in zip(shown, panels, panels[len(shown) :], strict=False):
        _draw_rates(top, bottom, drawn[drawn["machine"] == machine], styles)
        first = top is panels[0]
        top.set(title=wrapped(machine, 110 // len(shown)), yscale="log")
        top.set_ylim(rates.min() / 1.3, rates.max() * 1.3)
        log_axis(top.yaxis, "Throughput of one server" * first, "bytes/s")
        if shares.min() < 0.02:
            bottom.set(yscale="log", ylim=(shares.min() / 1.3, max(1, shares.max()) * 1.3))
            log_axis(bottom.yaxis, "Share of the bound" * first, "number")
        else:
            bottom.set(ylabel="Share of the bound" * first, ylim=(0, 1.1 * max(1, shares.max())))
        bottom.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.6g}%"))
        for axes in top, bottom:
            axes.set_xscale("log")
            axes.set_xlim(drawn["database_bytes"].min() / 1.3, drawn["database_bytes"].max() * 1.3)
            log_axis(axes.xaxis, "Database size" * (axes is bottom or len(shown) == 1), "bytes")
            axes.tick_params(labelleft=first)
    hidden = len(cases) - len(drawn)
    note = f"Not drawn: {counted(hidden, 'case')} on other machines or ranks."
    add_legend(figure, notes=[note] * bool(hidden))
    return figure

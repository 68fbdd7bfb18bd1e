"""Response time over a network, after Olumofin and Goldberg: measured work, plus bytes / speed.

The link has one speed in both directions, and no latency. A download of everything costs its
transfer alone. The client is taken to hold the hint already.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from octopir.figures import GREY, add_legend, log_axis, new_figure, styled
from octopir.plots._series import DATABASE, HOLLOW, MACHINE, NothingToPlot, looks, measured, names
from octopir.units import counted, human_bit_rate, listed, printable

_DOWNLOAD = "download everything"
_MOST_DATABASES = 2


@dataclass(frozen=True)
class _Way:
    """A way to fetch a record, which takes `seconds + bits / speed`."""

    name: str
    seconds: float
    bits: float
    scheme: str = ""
    run: str = ""
    """The ranks that it ran on, and whatever else differs between the runs' machines."""
    oversubscribed: bool = False
    took_turns: bool = False

    def meets(self, other: "_Way") -> float:
        """The speed at which both take as long. It is not positive if there is none."""
        slower = self.seconds - other.seconds
        return (other.bits - self.bits) / slower if slower else 0


def _runs(cases: pd.DataFrame) -> list[str]:
    columns = [name for name in MACHINE if name == "ranks" or cases[name].nunique() > 1]
    return [
        ", ".join(printable(MACHINE[name](row[name])) for name in columns)
        for row in cases[columns].to_dict("records")
    ]


def _ways(cases: pd.DataFrame) -> dict[tuple[int, int], list[_Way]]:
    """For each database and record size, the download and each scheme's quickest pass."""
    cases = measured(cases)
    cases = cases[cases["scheme"] != "trivial"]
    if cases.empty:
        raise NothingToPlot("run a scheme other than trivial")
    batch = np.minimum(cases["batch"], cases["lookups"])
    each = cases["key_bytes"] + cases["query_bytes"] + cases["reply_bytes"]
    cases = cases.assign(
        run=_runs(cases),
        batch=batch.astype(int),
        bits=8 * np.ceil(batch / cases["blocks_per_query"]) * each,
        seconds=cases["query_seconds"] + cases["answer_seconds"] + cases["decode_seconds"],
    )
    cases = cases.assign(name=names(cases, [*DATABASE, *MACHINE, "oversubscribed"])).sort_values(
        "database_bytes"
    )
    ways = {}
    for _, rows in cases.groupby(list(DATABASE), sort=False):
        size, record_bytes = (int(rows[column].iloc[0]) for column in DATABASE)
        best = rows.sort_values("seconds").drop_duplicates("name").sort_index()
        ways[size, record_bytes] = [
            _Way(_DOWNLOAD, 0, 8 * size),
            *map(
                _Way,
                best["name"],
                best["seconds"],
                best["bits"],
                best["scheme"],
                best["run"],
                best["oversubscribed"] == 1,
                best["took_turns"],
            ),
        ]
    return ways


def _fastest(ways: list[_Way]) -> dict[str, tuple[float, float]]:
    """The range of speeds in which each way is the fastest, if there is one."""
    ranges = {}
    best, speed = min(ways, key=lambda way: (way.bits, way.seconds)), 0.0
    while quicker := [way for way in ways if way.seconds < best.seconds]:
        until, _, place = min((best.meets(w), w.seconds, ways.index(w)) for w in quicker)
        ranges[best.name] = (speed, until)
        best, speed = ways[place], until
    return ranges | {best.name: (speed, math.inf)}


def crossovers(cases: pd.DataFrame) -> pd.DataFrame:
    """For each database and scheme, speeds in bit/s: "beats_download_below", and "fastest_from"
    and "fastest_to", between which no other is faster. NaN stands for never."""
    rows = []
    for database, ways in _ways(cases).items():
        fastest = _fastest(ways)
        for way in ways:
            speed = way.meets(ways[0])
            never = (math.nan, math.nan)
            below = speed if speed > 0 else math.nan
            rows.append((*database, way.name, below, *fastest.get(way.name, never)))
    columns = [*DATABASE, "name", "beats_download_below", "fastest_from", "fastest_to"]
    return pd.DataFrame(rows, columns=columns)


def quickest_runs(cases: pd.DataFrame) -> pd.DataFrame:
    """For each row of `crossovers`, the "run" that its times are from, and that run's marks."""
    ways = pd.DataFrame([way for own in _ways(cases).values() for way in own])
    return ways[["run", "oversubscribed", "took_turns"]]


def _title(database: tuple[int, int]) -> str:
    return ", ".join(text(n) for text, n in zip(DATABASE.values(), database, strict=True))


def _on_what(ways: list[_Way]) -> str:
    runs = dict.fromkeys(way.run for way in ways)
    return "; ".join(f"{listed([w.name for w in ways if w.run == run])} on {run}" for run in runs)


def _notes_on_runs(panels: dict[tuple[int, int], list[_Way]]) -> list[str]:
    drawn = [way for ways in panels.values() for way in ways]
    if len({way.run for way in drawn}) > 1:
        return [f"Quickest runs for {_title(key)}: {_on_what(own)}." for key, own in panels.items()]
    return [f"Every line is from a run on {drawn[0].run}."]


@styled()
def response_time(cases: pd.DataFrame) -> Figure:
    """From query to record against the network's speed, on the two databases that the most schemes
    ran on, or else the largest. A mark shows where a scheme meets the download."""
    everything = _ways(cases)
    shown = sorted(everything, key=lambda key: (len(everything[key]), key))[-_MOST_DATABASES:]
    figure, panels = new_figure(len(shown), height=2.9, width=7 if len(shown) > 1 else 4.6)
    drawn = [way for database in sorted(shown) for way in everything[database][1:]]
    styles = looks((way.name for way in drawn), (way.scheme for way in drawn))
    for axes, database in zip(panels, sorted(shown), strict=True):
        download, *ways = everything[database]
        meetings = [speed for way in ways if (speed := way.meets(download)) > 0]
        low = min([1e5, *(speed / 10 for speed in meetings)])
        speeds = np.geomspace(low, max([1e11, *(speed * 10 for speed in meetings)]), 200)
        for way in ways:
            style = styles[way.name]
            axes.plot(speeds, way.seconds + way.bits / speeds, markevery=[], **style)
            speed = way.meets(download)
            at = [speed] if speed > 0 else []
            axes.plot(at, [download.bits / s for s in at], label=way.name, zorder=3, **style)
            if way.oversubscribed:
                axes.plot(at, [download.bits / s for s in at], **style | HOLLOW)
        label = _DOWNLOAD if axes is panels[-1] else ""  # last in the legend
        axes.plot(speeds, download.bits / speeds, "--", color=GREY, label=label)
        if meetings:
            last = max(meetings)
            axes.annotate(
                f"downloading wins\nabove {human_bit_rate(last)}",
                (last, download.bits / last),
                (0.98, 0.98),
                textcoords="axes fraction",
                ha="right",
                va="top",
                arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkB": 4},
            )
        axes.set(title=_title(database), xlim=(speeds[0], speeds[-1]))
        log_axis(axes.xaxis, "Network speed", "bits/s")
        log_axis(axes.yaxis, "Response time" if axes is panels[0] else "", "seconds")
    spoilt = dict.fromkeys(way.name for way in drawn if way.oversubscribed)
    notes = _notes_on_runs({database: everything[database][1:] for database in sorted(shown)})
    if any(way.took_turns for way in drawn):
        notes.append("On fewer ranks than servers, the servers took turns; the time is one turn's.")
    notes += [f"Oversubscribed, with hollow marks: {'; '.join(spoilt)}."] * bool(spoilt)
    if hidden := len(everything) - len(shown):
        notes.append(f"Not drawn: {counted(hidden, 'other database')}.")
    add_legend(figure, notes=notes)
    return figure

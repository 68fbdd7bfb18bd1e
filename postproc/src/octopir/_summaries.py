"""The tables that stand beside the plots, on the page and in LaTeX."""

import math

import pandas as pd

from octopir import plots
from octopir._table import MARKS, Table
from octopir.units import human_bit_rate, human_bytes, human_rate, human_seconds

# As in the table that ends a sweep, in src/results/overview.cpp.
_SIGNS = {"setup_cached": "*", "oversubscribed": "!", "took_turns": "~"}
_MEANINGS = {name: mark.meaning for name, mark in MARKS.items()} | {
    "took_turns": "in turns: all the ranks played each server"
}


def _legend(rows: pd.DataFrame) -> list[str]:
    used = (name for name in _SIGNS if name in rows and (rows[name] == 1).any())
    return [f"{_SIGNS[name]} {_MEANINGS[name]}" for name in used]


def of_cases(cases: pd.DataFrame) -> Table:
    """Each case under the name that the plots give it."""
    good = plots.measured(cases)
    rows = [
        [
            name,
            human_bytes(case["query_bytes"]),
            human_bytes(case["reply_bytes"]),
            human_seconds(case["setup_seconds"]) + _signs(case, "setup_cached"),
            human_seconds(case["answer_seconds"]) + _signs(case, "oversubscribed", "took_turns"),
            human_rate(case["throughput"]),
        ]
        for name, (_, case) in zip(
            plots.names(good, ["oversubscribed"]), good.iterrows(), strict=True
        )
    ]
    notes = _legend(good)
    if failed := len(cases.drop_duplicates(["file", "case"])) - len(good):
        notes.append(f"Left out, as they failed: {failed:,} of the cases.")
    return Table(("case", "query", "reply", "set-up", "answer", "throughput"), rows, notes)


def _signs(row: "pd.Series[float]", *marks: str) -> str:
    return "".join(_SIGNS[mark] for mark in marks if row[mark] == 1)


def of_scaling(study: plots.Scaling) -> Table:
    rows = []
    for series, line in study.points.groupby("series", sort=False):
        for place, (_, point) in enumerate(line.iterrows()):
            rows.append(
                [
                    "" if place else str(series),
                    *(f"{point[name]:,}" for name in _counts(study)),
                    human_seconds(point["seconds"]) + _signs(point, "oversubscribed", "took_turns"),
                    f"{point['speed_up']:,.2f}"
                    if point["speed_up"] >= 0.1
                    else f"{point['speed_up']:.4f}",
                    f"{point['efficiency']:.0%}",
                ]
            )
    counts = [
        study.counted.replace("Cores", "cores").replace(" of each", " a")
        if name == "count"
        else name
        for name in _counts(study)
    ]
    notes = [
        "The first row of each series is its baseline.",
        *study.remarks(),
        *_legend(study.points),
        *study.omissions(),
    ]
    return Table(("series", *counts, "time", "speed-up", "efficiency"), rows, notes)


def _counts(study: plots.Scaling) -> list[str]:
    return [*{"cores": ["count"], "ranks": [], "nodes": ["nodes"]}[study.axis], "ranks", "threads"]


def _speeds(low: float, high: float) -> str:
    if math.isnan(high):
        return "never"
    if high == math.inf:
        return f"above {human_bit_rate(low)}" if low else "always"
    return f"{f'{human_bit_rate(low)} to' if low else 'below'} {human_bit_rate(high)}"


def of_crossovers(cases: pd.DataFrame) -> Table:
    runs = plots.quickest_runs(cases)
    rows = [
        [
            human_bytes(size),
            human_bytes(record),
            name,
            (run["run"] or "-") + _signs(run, "oversubscribed", "took_turns"),
            "-" if high == math.inf else _speeds(0, below),
            _speeds(low, high),
        ]
        for (size, record, name, below, low, high), (_, run) in zip(
            plots.crossovers(cases).to_numpy(), runs.iterrows(), strict=True
        )
    ]
    headings = ("database", "record", "scheme", "quickest run", "beats downloading")
    return Table((*headings, "is the fastest"), rows, _legend(runs))

"""The tables that stand beside the plots, on the page and in LaTeX."""

import math

import pandas as pd

from octopir import plots
from octopir._table import MARKS, Table
from octopir.units import human_bit_rate, human_bytes, human_rate, human_seconds

_SIGNS = {"oversubscribed": "*", "setup_cached": "+"}


def _legend(used: set[str]) -> list[str]:
    return [f"{_SIGNS[name]} {MARKS[name].meaning}" for name in _SIGNS if name in used]


def of_cases(cases: pd.DataFrame) -> Table:
    """Each case under the name that the plots give it."""
    good = plots.measured(cases)
    rows = [
        [
            name,
            human_bytes(case["query_bytes"]),
            human_bytes(case["reply_bytes"]),
            human_seconds(case["setup_seconds"]) + _sign(case, "setup_cached"),
            human_seconds(case["answer_seconds"]) + _sign(case, "oversubscribed"),
            human_rate(case["throughput"]),
        ]
        for name, (_, case) in zip(
            plots.names(good, ["oversubscribed"]), good.iterrows(), strict=True
        )
    ]
    notes = _legend({name for name in _SIGNS if (good[name] == 1).any()})
    if failed := len(cases.drop_duplicates(["file", "case"])) - len(good):
        notes.append(f"Left out, as they failed: {failed:,} of the cases.")
    return Table(("case", "query", "reply", "set-up", "answer", "throughput"), rows, notes)


def _sign(row: "pd.Series[float]", mark: str) -> str:
    return _SIGNS[mark] if row[mark] == 1 else ""


def of_scaling(study: plots.Scaling) -> Table:
    rows = []
    for series, line in study.points.groupby("series", sort=False):
        for place, (_, point) in enumerate(line.iterrows()):
            rows.append(
                [
                    "" if place else str(series),
                    *(f"{point[name]:,}" for name in _counts(study)),
                    human_seconds(point["seconds"]) + _sign(point, "oversubscribed"),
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
        *_legend({"oversubscribed"} if study.points["oversubscribed"].any() else set()),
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
    rows = [
        [
            human_bytes(size),
            human_bytes(record),
            name,
            "-" if high == math.inf else _speeds(0, below),
            _speeds(low, high),
        ]
        for size, record, name, below, low, high in plots.crossovers(cases).to_numpy()
    ]
    return Table(("database", "record", "scheme", "beats downloading", "is the fastest"), rows)

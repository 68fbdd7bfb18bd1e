"""Which cases belong on one line, and what to call it: by what sets it apart, and no more."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Any

import pandas as pd

from octopir._table import MARKS
from octopir.figures import scheme_look
from octopir.units import counted, human_bytes, printable

MOST_PANELS = 6
"""In a figure that has one for each case, size or machine."""
HOLLOW: dict[str, Any] = {
    "linestyle": "none",
    "fillstyle": "full",
    "markerfacecolor": "white",
    "markersize": 5,
    "zorder": 3,
}
"""Over a scheme's look, for a point whose time is spoilt."""

_LONGEST_PART = 40

DATABASE: dict[str, Callable[[Any], str]] = {
    "database_bytes": lambda size: human_bytes(size, trim=True),
    "record_bytes": lambda size: f"{human_bytes(size, trim=True)} records",
}
MACHINE: dict[str, Callable[[Any], str]] = {
    "ranks": lambda count: counted(count, "rank"),
    "threads": lambda count: counted(count, "thread"),
    "nodes": lambda count: counted(count, "node"),
    "device": str,
    "streamed": lambda streamed: "streamed" if streamed else "in memory",
    "processor": str,
    "isa": str,
    "commit": str,
}
_FACETS = {**DATABASE, "batch": lambda size: f"batch {size}", **MACHINE}
_NOT_OPTIONS = {f"settings.scheme.{key}" for key in ("name", "insecure", "servers")}


class NothingToPlot(Exception):
    """The cases do not make this plot. The message says which would."""


def measured(cases: pd.DataFrame) -> pd.DataFrame:
    """Those whose every record came back right."""
    seconds = cases["answer_seconds"].astype(float)
    right = (cases["verified"] == cases["lookups"]) & (seconds > 0) & (seconds < float("inf"))
    if not right.any():
        raise NothingToPlot("no case ran to its end with the right records")
    good = cases[right].drop_duplicates(["file", "case"]).reset_index(drop=True)
    return good.assign(**{mark: float("nan") for mark in MARKS if mark not in good})


def _options(of_a_scheme: pd.DataFrame) -> list[list[str]]:
    """For each row, the options and faults that vary within the scheme."""
    found: list[list[str]] = [[] for _ in of_a_scheme.index]
    keys = [c for c in of_a_scheme if str(c).startswith(("settings.scheme.", "settings.faults."))]
    for key in ["servers", *(str(key) for key in keys if key not in _NOT_OPTIONS)]:
        name = key.rpartition(".")[2]
        values = of_a_scheme[key].replace("[]", float("nan"))
        if (resolved := of_a_scheme.get(f"parameters.{name}")) is not None and values.notna().any():
            values = values.astype(object).where(values.notna(), resolved)  # the default, by value
        if values.nunique(dropna=False) > 1:
            for parts, value in zip(found, values, strict=True):
                text = f"{value:.15g}" if isinstance(value, float) else value
                parts += [] if pd.isna(value) else [f"{name} {text}"]
    return found


def names(cases: pd.DataFrame, apart_from: Collection[str] = ()) -> "pd.Series[str]":
    """A name for each row, the same for rows that differ only in the columns `apart_from`."""
    parts = {}
    for scheme, rows in cases.groupby("scheme", sort=False):
        for row, options, security in zip(
            rows.index, _options(rows), rows["security"], strict=True
        ):
            weak = " (insecure)" if str(security).startswith("insecure") else ""
            parts[row] = [f"{scheme}{weak}", *options]
    for column, text in _FACETS.items():
        if column not in apart_from and cases[column].nunique() > 1:
            for row, value in cases[column].items():
                parts[row].append(text(value))
    if "oversubscribed" not in apart_from:
        for row in cases.index[cases["oversubscribed"] == 1]:
            parts[row].append("oversubscribed")
    return pd.Series(
        {row: ", ".join(printable(p)[:_LONGEST_PART] for p in parts[row] if p) for row in parts}
    ).reindex(cases.index)


def looks(titles: Iterable[str], schemes: Iterable[str]) -> dict[str, dict[str, Any]]:
    """By title, the look of its scheme, in a variant of its own."""
    found, variants = {}, Counter[str]()
    for title, scheme in dict(zip(titles, schemes, strict=True)).items():
        found[title] = scheme_look(scheme, variants[scheme])
        variants[scheme] += 1
    return found


def lines(cases: pd.DataFrame, along: str) -> dict[str, pd.DataFrame]:
    """By "name", the medians of the numeric columns at each value of `along`, the index."""
    groups = cases.groupby("name", sort=False)
    return {str(name): rows.groupby(along).median(numeric_only=True) for name, rows in groups}

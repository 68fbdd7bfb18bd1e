"""The comparisons as a page, as a DataFrame and as a summary."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from octopir import _stopping
from octopir.figures import (
    GREY,
    SCHEMES,
    add_legend,
    log_axis,
    look,
    new_figure,
    sample,
    styled,
)
from octopir.page import Page
from octopir.papers.comparison import Comparison, Comparisons
from octopir.papers.values import Paper, Table
from octopir.plots._series import looks
from octopir.units import counted

KINDS = {
    "exact": "exact: the same on any machine, and equal to the paper's in every digit it prints",
    "size": "size: the same on any machine, but of messages that are encoded in another way",
    "erratum": "erratum: the same on any machine, but the paper's is at odds with the paper itself",
    "formula": "formula: the same on any machine; the paper's own closed form, evaluated",
    "time": "time: depends on the hardware",
}

_THEIRS: dict[str, Any] = {"linestyle": ":", "fillstyle": "none", "markersize": 7}
_LATTICE_DECKS = ("aguilar-melchor/figure7", "aguilar-melchor/sizes", "olumofin-goldberg/lattice")

T = TypeVar("T")


def _distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))


def _number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "-"
    decimals = max(0, digits - 1 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value:,.{0 if value == round(value) else decimals}f}"


def _lines(table: Table, found: Sequence[Comparison]) -> Iterator[list[str]]:
    """A line for each value of the paper, with the table's versions side by side."""
    lines: dict[tuple[str, int | None], list[Comparison]] = {}
    for each in found:
        lines.setdefault((each.value.row, each.value.column), []).append(each)
    for versions in lines.values():
        value = versions[0].value
        line = [_marked(value.row)]
        if table.heading:
            line.append("-" if value.column is None else f"{value.column:,}")
        line += [value.unit, "-" if value.published is None else f"{value.published:,f}"]
        for each in versions:
            line += [_number(each.ours, 3 if value.kind == "time" else 4), _number(each.ratio)]
        remarks = _distinct(each.remark for each in versions)
        if len(remarks) > 1:
            remarks = [f"{each.value.version}, {each.remark}" for each in versions if each.remark]
        yield [*line, value.kind, "; ".join(remarks)]


def _quantity(table: Table, unit: str) -> str:
    return f"{table.plot} ({unit})" if unit else table.plot


def _marked(row: str) -> str:
    return f"{row} (insecure)" if row.startswith(("ntru", "aguilar-gaborit")) else row


def _looks(rows: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Rows that are all named after schemes look as those do elsewhere."""
    schemes = [row.partition(" ")[0].rstrip(",") for row in rows]
    if set(schemes) <= SCHEMES.keys():
        return looks(rows, schemes)
    return {row: look(series) for series, row in enumerate(rows)}


def _column_axis(axes: Axes, table: Table, columns: Sequence[int]) -> None:
    log_axis(axes.xaxis, table.heading[:1].upper() + table.heading[1:], "number")
    if len(columns) <= 6 and max(columns) < 1000:  # such as threads, which are no powers of ten
        axes.set_xticks(columns)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _legend(drawn: Sequence[Comparison], styles: dict[str, dict[str, Any]]) -> dict[str, Artist]:
    ours = {each.value.row for each in drawn if each.ours is not None}
    theirs = {each.value.row for each in drawn if each.value.published}
    entries: dict[str, Artist] = {}
    for row, style in styles.items():
        if row in ours:
            entries[_marked(row)] = sample(**style)
        elif row in theirs:
            entries[f"{_marked(row)} (only the paper's)"] = sample(**style | _THEIRS)
    if theirs:
        entries["filled: ours"] = sample(color=GREY, marker="o")
        entries["hollow: the paper's"] = sample(color=GREY, marker="o", **_THEIRS)
    return entries


def _notes(drawn: Sequence[Comparison]) -> list[str]:
    notes = []
    if all(each.value.setup.deck in _LATTICE_DECKS for each in drawn):
        notes.append("The scheme is aguilar-gaborit, which is insecure.")
    if remarks := _distinct(c.remark for c in drawn if c.ours is not None and c.remark):
        notes.append(f"Some of our points have a remark in the table: {'; '.join(remarks)}.")
    return notes


@styled()
def plot_of(table: Table, found: Sequence[Comparison]) -> Figure | None:
    """A panel for each version that has a curve."""
    timed = [c for c in found if c.value.kind == "time"] or found
    counts = Counter((c.value.version, c.value.row) for c in timed if c.ours is not None)
    versions = _distinct(version for (version, _), count in counts.items() if count > 1)
    if not versions:
        return None
    drawn = [each for each in found if each.value.version in versions]
    columns = {c.value.column for c in drawn if c.ours is not None or c.value.published}
    styles = _looks(_distinct(each.value.row for each in found))
    figure, panels = new_figure(len(versions))
    for version, axes in zip(versions, panels, strict=True):
        for row, style in styles.items():
            own = [c for c in found if (c.value.version, c.value.row) == (version, row)]
            if ours := [(c.value.column, c.ours) for c in own if c.ours is not None]:
                axes.plot(*zip(*ours, strict=True), label=row, **style)
            if theirs := [(c.value.column, float(p)) for c in own if (p := c.value.published)]:
                axes.plot(*zip(*theirs, strict=True), **style | _THEIRS)
        if table.plot.startswith("Speed-up"):
            axes.axhline(1, color=GREY, linewidth=0.7, zorder=1)
        axes.set_title("" if version == "ours" else version)
        _column_axis(axes, table, sorted(filter(None, columns)))
        log_axis(axes.yaxis, _quantity(table, found[0].value.unit) * (axes is panels[0]), "number")
    if len(panels) > 1:
        limits = [limit for axes in panels for limit in axes.get_ylim()]
        for axes in panels:
            axes.set_ylim(min(limits), max(limits))
            log_axis(axes.yaxis, axes.get_ylabel(), "number")
    add_legend(figure, _legend(drawn, styles), _notes(drawn))
    return figure


def _add_table(page: Page, table: Table, found: Sequence[Comparison]) -> None:
    page.heading(f"{table.name}: {table.title}", 3)
    if table.note:
        page.paragraph(table.note)
    if table.plot and (figure := plot_of(table, found)):
        page.figure(figure, f"Our version of {table.name}.")
    ours = [word for name in _distinct(c.value.version for c in found) for word in (name, "ratio")]
    headings = ["", *[table.heading] * bool(table.heading), "unit", "paper", *ours, "kind", ""]
    page.table(headings, _lines(table, found))


def _counts(paper: Paper, found: Sequence[Comparison]) -> list[str]:
    exact = [each for each in found if each.value.kind == "exact" and each.value.published]
    timed = [each for each in found if each.value.kind == "time"]
    return [
        paper.authors,
        f"{sum(each.status == 0 for each in exact)}/{len(exact)}",
        f"{sum(each.ours is not None for each in timed)}/{len(timed)}",
        str(sum(each.status != 0 for each in found)),
    ]


SUMMARY = ("paper", "exact values that agree", "times that were measured", "faults")


def summary_of(comparisons: Comparisons) -> list[list[str]]:
    return [
        _counts(paper, [each for found in tables.values() for each in found])
        for paper, tables in comparisons.items()
    ]


def faults_in(comparisons: Comparisons) -> Iterator[tuple[int, str]]:
    """The exit status and the message of each value that failed or differs."""
    for paper, tables in comparisons.items():
        for table, found in tables.items():
            for each in found:
                if each.status:
                    place = f"{paper.key}, {table.name}, {each.value.row}"
                    yield each.status, f"{place}: {each.remark}"


def page_of(comparisons: Comparisons, machines: set[str]) -> Page:
    page = Page(f"octopir beside {counted(len(comparisons), 'paper')}")
    page.paragraph(
        "Each ratio is ours over the paper's. A dash under “paper” is a point that the paper only "
        "plots, or does not have. Every record that was fetched was compared with the database."
    )
    page.paragraph(
        "Most rows are insecure, and are here only for comparison: ntru and aguilar-gaborit are "
        "broken, and the papers' moduli of 1024 bits are too short."
    )
    for meaning in KINDS.values():
        page.paragraph(f"Kind {meaning}.")
    if machines:
        say = page.warning if len(machines) > 1 else page.paragraph
        say(f"Our times are from {'; and from '.join(sorted(machines))}.")
    page.table(SUMMARY, summary_of(comparisons))
    for message in _distinct(message for _, message in faults_in(comparisons)):
        page.warning(message)
    for paper, tables in comparisons.items():
        page.heading(paper.authors)
        page.paragraph(paper.citation)
        page.paragraph(f"Its hardware: {paper.hardware} Not reproduced: {paper.omitted}")
        for table, found in tables.items():
            _stopping.check()
            _add_table(page, table, found)
    return page


def frame_of(comparisons: Comparisons) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "paper": paper.key,
            "table": table.name,
            "row": each.value.row,
            "heading": table.heading,
            "column": each.value.column,
            "version": each.value.version,
            "kind": each.value.kind,
            "unit": each.value.unit,
            "published": each.value.published and float(each.value.published),
            "ours": each.ours,
            "ratio": each.ratio,
            "remark": each.remark,
        }
        for paper, tables in comparisons.items()
        for table, found in tables.items()
        for each in found
    )

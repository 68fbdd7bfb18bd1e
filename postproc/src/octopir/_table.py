"""A results file as a table, for a terminal or a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from octopir._results import Case, Results, damaged
from octopir.units import human_bytes, human_rate, human_seconds, printable

COUNTS = ("records", "ranks", "threads", "batch")
MEASURED = ("up", "down", "answer", "throughput", "verified")
HEADINGS = ("case", "scheme", "database", *COUNTS, *MEASURED, "status")
_NUMBER = re.compile(r"-?|[-+]?\d[\d,./]*( ?\S{1,6})?")


class Mark(NamedTuple):
    word: str
    meaning: str


MARKS = {
    "oversubscribed": Mark(
        "oversubscribed", "more threads than cores, so the times say little about scaling"
    ),
    "setup_cached": Mark(
        "cached set-up", "part of the set-up came from the cache, so its time is too short"
    ),
}
"""By attribute, what spoils a case's times."""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def numeric(self) -> list[bool]:
        """For each column, whether it holds only numbers, with or without units."""
        columns = range(len(self.headings))
        return [all(_NUMBER.fullmatch(row[i]) for row in self.rows) for i in columns]


def measured_cells(case: Case) -> list[str]:
    data = case.data
    if not case.measured:
        return ["-"] * len(MEASURED)
    seconds = float(np.median(data["seconds/answer"]))
    return [
        human_bytes(data["query_bytes"].mean()),
        human_bytes(data["reply_bytes"].mean()),
        human_seconds(seconds),
        human_rate(case.attributes["database_bytes"] / seconds),
        f"{np.count_nonzero(data['verified'])}/{data['verified'].size}",
    ]


def row_of(case: Case) -> list[str]:
    attributes = case.attributes
    return [
        str(case.number),
        printable(attributes["scheme"]),
        human_bytes(attributes["database_bytes"]),
        *(f"{attributes[name]:,}" for name in COUNTS),
        *measured_cells(case),
        "ok" if attributes["status"] == "ok" else "FAILED",
    ]


def cases_table(cases: Sequence[Case]) -> Table:
    """It has a column of marks if any case has one."""
    marks = [[m for name, m in MARKS.items() if case.attributes.get(name)] for case in cases]
    if not any(marks):
        return Table(HEADINGS, [row_of(case) for case in cases])
    rows = [
        [*row_of(case), ", ".join(mark.word for mark in own) or "-"]
        for case, own in zip(cases, marks, strict=True)
    ]
    used = [mark for mark in MARKS.values() if any(mark in own for own in marks)]
    return Table((*HEADINGS, "marks"), rows, [f"{word}: {meaning}" for word, meaning in used])


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def notes_on(cases: Sequence[Case]) -> list[str]:
    """What the columns cannot hold: parameters, weaknesses and the causes of failures."""
    notes = []
    for case in cases:
        attributes = case.attributes
        figures = [f"{name} {value}" for name, value in attributes["parameters"].items()]
        figures.append(f"security {attributes['security']}")
        notes.append(f"case {case.number}: {', '.join(figures)}")
        if attributes["status"] != "ok":
            notes.append(f"case {case.number} FAILED: {attributes['status']}")
    return notes


def table_of(results: Results) -> str:
    try:
        run, table = results.attributes, cases_table(results.cases)
        lines = [
            f"{results.path}: octopir {run['version']} ({run['commit']}) on {run['processor']}",
            *aligned([table.headings, *table.rows]),
            *table.notes,
            *notes_on(results.cases),
        ]
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError) as error:
        raise damaged(results.path, error) from error
    return "\n".join(map(printable, lines))

"""The papers' values, from values.toml, whose head describes its fields."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from importlib.resources import files
from typing import Any, Literal

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Settings = Mapping[str, int | str]
"""Dotted keys of a deck."""


@dataclass(frozen=True)
class Setup:
    """One case of a deck, and what it takes to run it."""

    deck: str
    where: Settings = field(default_factory=dict)
    workstation: Mapping[str, int] = field(default_factory=dict)
    gpu: bool = False
    stored: bool = False


@dataclass(frozen=True)
class Value:
    """One number of a paper, and one way to get ours."""

    row: str
    column: int | None
    version: str
    published: Decimal | None
    unit: str
    kind: Literal["exact", "size", "erratum", "formula", "time"]
    setup: Setup
    measure: str
    given: Mapping[str, Any]
    scale: float


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    title: str
    note: str
    heading: str
    plot: str
    """The quantity on the upright axis, if the table has a plot."""
    values: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Paper:
    key: str
    authors: str
    citation: str
    hardware: str
    omitted: str
    tables: tuple[Table, ...]


def _inherit(outer: Mapping[str, Any], inner: Mapping[str, Any]) -> dict[str, Any]:
    merged = {name: outer.get(name, {}) | inner.get(name, {}) for name in ("where", "given")}
    return {**outer, **inner, **merged}


def _columns(row: Mapping[str, Any]) -> dict[int | None, Decimal | None]:
    if "over" not in row:
        return {None: Decimal(row["value"]) if "value" in row else None}
    published = {int(column): Decimal(value) for column, value in row.get("values", {}).items()}
    return {column: published.get(column) for column in sorted({*row.get("at", ()), *published})}


def _values(row: Mapping[str, Any], version: Mapping[str, Any]) -> Iterator[Value]:
    both = _inherit(row, version)
    for column, published in _columns(row).items():
        own = both
        if column is not None:
            group = "where" if "." in row["over"] else "given"
            own = _inherit(both, {group: {row["over"]: column}})
        needs = {name: own[name] for name in ("workstation", "gpu", "stored") if name in own}
        yield Value(
            row=row["label"],
            column=column,
            version=version.get("label", "ours"),
            published=published,
            unit=own.get("unit", ""),
            kind=own["kind"],
            setup=Setup(own["deck"], own["where"], **needs),
            measure=own["measure"],
            given=own["given"],
            scale=float(own.get("scale", 1)),
        )


def _table(table: Mapping[str, Any]) -> Table:
    rows = [_inherit(table, row) for row in table["rows"]]
    versions = table.get("versions", [{}])
    return Table(
        table["name"],
        table["title"],
        note=table.get("note", ""),
        heading=table.get("heading", ""),
        plot=table.get("plot", ""),
        values=tuple(v for row in rows for version in versions for v in _values(row, version)),
    )


def load_papers() -> list[Paper]:
    source = files("octopir.papers").joinpath("values.toml").read_text(encoding="utf-8")
    # A Decimal remembers how many digits the paper printed.
    return [
        Paper(
            **{name: text for name, text in paper.items() if name != "table"},
            tables=tuple(map(_table, paper["table"])),
        )
        for paper in tomllib.loads(source, parse_float=Decimal)["paper"]
    ]

"""What `octopir-report` shows: each plot with its caption, and the table of its numbers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from octopir import _latex, _stopping, _summaries, frames, plots
from octopir._results import Results
from octopir._table import Table

_SCALING = (
    "Points are medians of the passes, and bars run from the quickest to the slowest. "
    "Efficiency is the ideal time over the measured one, from the baseline that the legend names. "
    "--axis ranks shows runs whose servers took turns on one line with the others."
)


@dataclass(frozen=True)
class Exhibit:
    name: str
    title: str
    caption: str
    figure: Callable[[], Figure]
    table: Callable[[], Table] | None = None


def all_of(results: Sequence[Results], cases: pd.DataFrame, axis: plots.Axis) -> list[Exhibit]:
    return [
        Exhibit(
            "phases",
            "Time per phase",
            "Where the time of one pass goes. The server's phases are those of its slowest rank. "
            "Set-up and the network to the client are left out.",
            lambda: plots.phases(cases),
        ),
        Exhibit(
            "setup",
            "Time of the set-up",
            "Loading and checking the shard, and the scheme's own set-up, on the slowest rank.",
            lambda: plots.setup(cases),
        ),
        Exhibit(
            "ranks",
            "Time per rank",
            "Each rank's time in an answer, as medians over the passes. Waiting for a slower rank "
            "counts as reduce.",
            lambda: plots.rank_times(cases, frames.ranks(results)),
        ),
        Exhibit(
            "strong-scaling",
            "Strong scaling",
            f"One database on more and more {axis}. {_SCALING}",
            lambda: plots.strong_scaling(cases, axis),
            lambda: _summaries.of_scaling(plots.scaling(cases, False, axis)),
        ),
        Exhibit(
            "speed-up",
            "Speed-up",
            "The series of strong scaling, as the baseline's time over each run's.",
            lambda: plots.speed_up(cases, axis),
        ),
        Exhibit(
            "weak-scaling",
            "Weak scaling",
            f"A database that grows with the {axis}. {_SCALING}",
            lambda: plots.weak_scaling(cases, axis),
            lambda: _summaries.of_scaling(plots.scaling(cases, True, axis)),
        ),
        Exhibit(
            "throughput",
            "Throughput against the bound",
            "Bytes of database over the time of an answer, whatever the batch. The bound is a "
            "plain read of the same shards by the same threads, timed in the same run. Schemes "
            "that skip rows, as chor and dpf do, can exceed it.",
            lambda: plots.throughput(cases),
        ),
        Exhibit(
            "throughput-by-size",
            "Throughput against database size",
            "Throughput and its bound as the database grows. Shards that fit in the processor's "
            "caches have a higher bound than those in memory. Servers that run side by side share "
            "the machine, and so have a bound of their own.",
            lambda: plots.throughput_by_size(cases),
        ),
        Exhibit(
            "bytes",
            "Bytes against database size",
            "The payload of one query and of its replies. Headers and public keys are left out.",
            lambda: plots.message_bytes(cases),
        ),
        Exhibit(
            "network",
            "Response time against network speed",
            "Time from query to record. It is a model: the measured times of client and server, "
            "on each scheme's quickest run, plus its messages over a link of this speed both ways. "
            "There is no latency, and the client holds any hint already. A mark shows where a "
            "scheme takes as long as downloading everything.",
            lambda: plots.response_time(cases),
            lambda: _summaries.of_crossovers(cases),
        ),
    ]


def draw(
    exhibits: Sequence[Exhibit],
) -> tuple[list[tuple[Exhibit, Figure]], list[tuple[Exhibit, Exception]]]:
    """Those that the cases allow with their figures, and the others with what they need."""
    drawn: list[tuple[Exhibit, Figure]] = []
    missing: list[tuple[Exhibit, Exception]] = []
    for exhibit in exhibits:
        _stopping.check()
        try:
            drawn.append((exhibit, exhibit.figure()))
        except plots.NothingToPlot as reason:
            missing.append((exhibit, reason))
    return drawn, missing


def latex_of(exhibits: Sequence[Exhibit], cases: pd.DataFrame) -> dict[str, str]:
    """By name, the tables that the cases allow."""
    makers: dict[str, Callable[[], Table]] = {"cases": lambda: _summaries.of_cases(cases)}
    makers |= {exhibit.name: exhibit.table for exhibit in exhibits if exhibit.table}
    found = {}
    for name, make in makers.items():
        with suppress(plots.NothingToPlot):
            found[name] = _latex.tabular(make())
    return found

"""Figures from the DataFrame of `frames.cases`. Filter its rows to choose what they show.

Each plot is a matplotlib Figure, or raises NothingToPlot with what to run. Cases that failed are
left out, and cases that differ in nothing count as one, by their median.
"""

from octopir.plots._efficiency import AXES, Axis, Scaling, scaling
from octopir.plots._network import crossovers, quickest_runs, response_time
from octopir.plots._scaling import speed_up, strong_scaling, weak_scaling
from octopir.plots._series import MOST_PANELS, NothingToPlot, measured, names
from octopir.plots._sizes import message_bytes, throughput_by_size
from octopir.plots._times import MOST_CASES, phases, rank_times, setup, throughput

__all__ = [
    "AXES",
    "MOST_CASES",
    "MOST_PANELS",
    "Axis",
    "NothingToPlot",
    "Scaling",
    "crossovers",
    "measured",
    "message_bytes",
    "names",
    "phases",
    "quickest_runs",
    "rank_times",
    "response_time",
    "scaling",
    "setup",
    "speed_up",
    "strong_scaling",
    "throughput",
    "throughput_by_size",
    "weak_scaling",
]

"""Scaling on a simulated cluster: `python -m octopir.simulation PROGRAM DECK DIRECTORY`.

It runs `octopir-simulate` once for each point of the deck's [study], and writes a table and plots.
"""

import argparse
import json
import math
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from octopir import figures, units
from octopir.files import write_file

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

GIB = 1 << 30


class SimulationError(Exception):
    """The simulator refused a point, and has said why."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


@dataclass(frozen=True)
class Study:
    """The deck's section of that name."""

    schemes: list[str]
    batches: list[int]
    ranks: list[int]
    weak_gib: int
    strong_gib: int
    target_gib: int
    target_ms: int
    most_nodes: int


@dataclass(frozen=True)
class Simulator:
    """The program, with a deck."""

    program: Path
    deck: Path
    node_ranks: int

    def point(
        self, scheme: str, gib: int, ranks: int, batch: int = 1, *, overlap: bool = False
    ) -> dict[str, Any]:
        """One pass, as a row of the table."""
        keys = {
            "scheme.name": scheme,
            "database.bytes": gib * GIB,
            "run.ranks": ranks,
            "run.batch": batch,
            "run.overlap": json.dumps(overlap),
        }
        command = [str(self.program), str(self.deck), *(f"{k}={v}" for k, v in keys.items())]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        if done.returncode != 0:
            raise SimulationError(done.returncode if done.returncode > 0 else 4)
        asked = {"scheme": scheme, "gib": gib, "ranks": ranks, "batch": batch, "overlap": overlap}
        return asked | dict(json.loads(done.stdout))


def fewest_nodes(seconds_on: Callable[[int], float], target: float, most: int) -> int | None:
    """The first count that meets the target, from the one that perfect scaling would need.

    More nodes are not always quicker, since some counts split the columns better than others.
    """
    ideal = max(1, math.ceil(seconds_on(1) / target))
    nodes = ideal
    while nodes <= most:
        seconds = seconds_on(nodes)
        if seconds <= target:
            return nodes
        # Not even a time that fell in proportion would meet the target any sooner, by a margin for
        # an unlucky count.
        nodes = max(nodes + 1, math.floor(0.97 * nodes * seconds / target))
    return None


def scaling(simulator: Simulator, study: Study) -> pd.DataFrame:
    """Every point of the two plots. The largest weak batch also runs with overlap."""
    rows = []
    for scheme in study.schemes:
        for batch in study.batches:
            for ranks in study.ranks:
                for kind, gib in ("weak", study.weak_gib * ranks), ("strong", study.strong_gib):
                    rows.append({"kind": kind} | simulator.point(scheme, gib, ranks, batch))
        ranks, batch = max(study.ranks), max(study.batches)
        point = simulator.point(scheme, study.weak_gib * ranks, ranks, batch, overlap=True)
        rows.append({"kind": "overlap"} | point)
    return pd.DataFrame(rows)


@figures.styled()
def plot(table: pd.DataFrame, kind: str, study: Study, node_ranks: int) -> Figure:
    """A panel for each scheme: the time of a pass against the ranks."""
    figure, panels = figures.new_figure(len(study.schemes), height=2.4)
    for axes, scheme in zip(panels, study.schemes, strict=True):
        for variant, batch in enumerate(study.batches):
            rows = table[(table.kind == kind) & (table.scheme == scheme) & (table.batch == batch)]
            look = figures.scheme_look(scheme, variant)
            axes.plot(rows.ranks, rows.seconds, label=f"{scheme}, batch of {batch}", **look)
            start = rows.iloc[int((rows.ranks - node_ranks).abs().to_numpy().argmin())]
            ideal = start.seconds * (start.ranks / rows.ranks) ** (kind == "strong")
            axes.plot(rows.ranks, ideal, ":", color=figures.GREY, label="ideal, from one node")
        axes.set_title(scheme)
        figures.log_axis(axes.xaxis, "Ranks", "factor")
        figures.log_axis(axes.yaxis, "Simulated time of a pass", "seconds")
    size = f"{study.weak_gib} GiB a rank" if kind == "weak" else f"{study.strong_gib} GiB"
    figure.suptitle(f"Simulated {kind} scaling: {size}, {node_ranks} ranks to a node")
    note = "Simulated with SimGrid's SMPI, with given rates in place of the data. Not measured."
    figures.add_legend(figure, notes=[note])
    return figure


def sizing(simulator: Simulator, study: Study, scheme: str) -> str:
    """A line on the smallest cluster that meets the target."""
    seconds: dict[int, float] = {}

    def seconds_on(nodes: int) -> float:
        point = simulator.point(scheme, study.target_gib, nodes * simulator.node_ranks)
        return seconds.setdefault(nodes, float(point["seconds"]))

    nodes = fewest_nodes(seconds_on, study.target_ms / 1000, study.most_nodes)
    if nodes is None:
        return f"{scheme}: more than {study.most_nodes} nodes"
    ranks = nodes * simulator.node_ranks
    return f"{scheme}: {nodes} nodes, {ranks} ranks, in {units.human_seconds(seconds[nodes])}"


def run_study(simulator: Simulator, study: Study, directory: Path) -> None:
    """Writes the files, and prints the times."""
    directory.mkdir(parents=True, exist_ok=True)
    table = scaling(simulator, study)
    write_file(directory / "simulated.csv", table.to_csv(index=False).encode())
    for kind in "weak", "strong":
        figure = plot(table, kind, study, simulator.node_ranks)
        for suffix in "png", "svg":
            figures.save(figure, directory / f"simulated-{kind}.{suffix}")
    times = table.pivot_table("seconds", ["kind", "scheme", "batch"], "ranks", sort=False)
    print("Simulated seconds of a pass:")
    print(times.to_string(float_format="{:.4g}".format, na_rep=""))
    print(f"\nSmallest simulated cluster for {study.target_gib} GiB in {study.target_ms} ms:")
    for scheme in study.schemes:
        print(f"  {sizing(simulator, study, scheme)}", flush=True)


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns octopir's exit statuses."""
    parser = argparse.ArgumentParser(prog="simulate", description=__doc__)
    for name in "program", "deck", "directory":
        parser.add_argument(name, type=Path)
    given = parser.parse_args(arguments)
    try:
        deck = tomllib.loads(given.deck.read_text())
        study = Study(**deck["study"])
        simulator = Simulator(given.program, given.deck, deck["node"]["ranks"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        problem = f"{given.deck}: {error}; compare it with jobs/simulation/cluster.toml"
        print(f"simulate: error: {problem}", file=sys.stderr)
        return 2
    try:
        run_study(simulator, study, given.directory)
    except SimulationError as error:
        return error.status
    except OSError as error:
        print(f"simulate: error: {error}", file=sys.stderr)
        return 4
    return 0


if __name__ == "__main__":
    sys.exit(main())

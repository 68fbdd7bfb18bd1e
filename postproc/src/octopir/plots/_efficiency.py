"""Which cases make a scaling series, against which baseline, and why the others make none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from octopir.plots._series import NothingToPlot, measured, names
from octopir.units import counted, human_bytes, listed

Axis = Literal["cores", "ranks", "nodes"]
AXES: tuple[Axis, ...] = get_args(Axis)

_PER_RANK = ("settings.database.records_per_rank", "settings.database.bytes_per_rank")
_ADVICE = {
    False: 'run one deck on more {}, with a sweep of "run.ranks" or jobs/strong.sbatch',
    True: "run a deck that has database.records_per_rank on more {}, "
    'with a sweep of "run.ranks" or jobs/weak.sbatch',
}
_TIMES = ("seconds", "min_seconds", "max_seconds")


@dataclass(frozen=True, eq=False)
class Scaling:
    points: pd.DataFrame
    """A row for each point: "series", which is "name" and "size" together, "scheme", "baseline",
    "count" along the axis, "ranks", "threads", "nodes", "seconds", "min_seconds", "max_seconds",
    "speed_up", "efficiency", "took_turns", "oversubscribed" and "shares", which is how many times
    "size" each rank holds in a weak study along cores, and otherwise 1."""
    left_out: pd.DataFrame
    """A row for each case that is no point: "file", "case", "scheme", "ranks" and "reason"."""
    axis: Axis
    counted: str
    """What "count" counts, as the label of an axis."""
    several_servers: bool

    def remarks(self) -> list[str]:
        if self.axis != "cores" and self.points["took_turns"].any():
            return ["Where servers took turns, the time is the slowest one's times their number."]
        return [
            f"The {shares} servers of {listed(rows['scheme'].unique())} divide the job's ranks, "
            f"so each of those reads {shares} times the stated share."
            for shares, rows in self.points[self.points["shares"] > 1].groupby("shares")
        ]

    def omissions(self) -> list[str]:
        """A sentence for each reason to leave cases out."""
        sentences = []
        for reason, rows in self.left_out.groupby("reason", sort=False):
            runs = [
                f"{scheme} on {_ranks(own)}"
                for scheme, own in rows.groupby("scheme", sort=False)["ranks"]
            ]
            sentences.append(
                f"Left out, {counted(len(rows), 'case')} ({'; '.join(runs)}): {reason}."
            )
        return sentences


def _sized_by_rank(cases: pd.DataFrame) -> "pd.Series[bool]":
    return cases.reindex(columns=_PER_RANK).notna().any(axis=1)


def _of_the_kind(cases: pd.DataFrame, weak: bool) -> pd.DataFrame:
    """Where both studies were run, each has its own cases."""
    own = cases[_sized_by_rank(cases) == weak]
    return (cases if own.empty else own).drop_duplicates(["file", "case"])


def _along(cases: pd.DataFrame, axis: Axis) -> pd.DataFrame:
    """Along cores, a time is one server's: more servers do not make an answer faster. Along ranks
    and nodes it is the whole job's, whose work is the same however it plays the servers."""
    if axis == "cores":
        count = cases["ranks_per_server"] * cases["threads"].where(cases["device"] == "cpu", 1)
        turns: pd.Series[int] | int = 1
    else:
        count, turns = cases[axis], cases["servers"].where(cases["took_turns"], 1)
    return cases.assign(
        count=count,
        oversubscribed=cases["oversubscribed"] == 1,
        **{time: turns * cases[f"answer_{time}"] for time in _TIMES},
    )


def _with_parts(cases: pd.DataFrame, over: str, weak: bool, axis: Axis) -> pd.DataFrame:
    """The database over "parts" is what stays the same along a series. Where the deck gives a size
    for each rank, that is the one, so that its schemes meet in one panel whatever their servers."""
    by_rank = _sized_by_rank(cases) & (weak and axis == "cores" and over == "ranks")
    parts = cases["count"].mask(by_rank, cases["ranks"]) if weak else 1
    return cases.assign(by_rank=by_rank, parts=parts)


def _varying(over: str, weak: bool) -> list[str]:
    machine = ["ranks", "nodes", "streamed"] if over == "ranks" else ["threads"]
    return [*machine, "oversubscribed", *["database_bytes"] * weak]


def _families(cases: pd.DataFrame, over: str, weak: bool, axis: Axis) -> Iterator[pd.DataFrame]:
    """Cases that differ only in their ranks, or only in their threads, and in what follows."""
    keys = [names(cases, _varying(over, weak)), cases["records"] / cases["parts"]]
    if axis == "nodes":
        keys.append(cases["ranks"] / cases["nodes"])
    varied = cases.groupby(keys)[over].transform("nunique") > 1  # at once: most of a sweep is not
    return (rows for _, rows in cases[varied].groupby([key[varied] for key in keys], sort=False))


def _without_clashes(rows: pd.DataFrame, axis: Axis) -> list[pd.DataFrame]:
    """Servers that took turns had the machine to themselves, so such a run and one of servers side
    by side cannot be one point. Nor do their ranks hold as much, at one size for each rank."""
    turns, together = rows[rows["took_turns"]], rows[~rows["took_turns"]]
    clash = axis == "cores" and turns["count"].isin(together["count"]).any()
    parts = [turns, together] if clash or rows["by_rank"].any() else [rows]
    return [part for part in parts if len(part)]


def _unit(row: "pd.Series[Any]", axis: Axis) -> str:
    return "GPU" if axis == "cores" and row["device"] != "cpu" else axis.removesuffix("s")


def _ranks(counts: Iterable[int]) -> str:
    distinct = sorted(set(counts))
    return f"{listed(distinct)} rank{'s' * (distinct != [1])}"


def _baseline(first: pd.DataFrame, axis: Axis) -> str:
    """The job that it was, which the axis does not tell where there are several servers."""
    row = first.iloc[0]
    text = _ranks(first["ranks"])
    if row["threads"] > 1:
        text += f" of {row['threads']} threads"
    if axis == "nodes":
        text += f" on {counted(row['nodes'], 'node')}"
    return text + ", servers in turn" * bool(row["took_turns"])


def _points(rows: pd.DataFrame, name: str, weak: bool, axis: Axis) -> pd.DataFrame:
    """Cases at one count are one point, by their median."""
    first = rows[rows["count"] == rows["count"].min()]
    row = first.iloc[0]
    size_bytes = row["database_bytes"] / row["parts"]
    unit = "rank" if row["by_rank"] else _unit(row, axis)
    size = human_bytes(size_bytes, trim=True) + f" a {unit}" * weak
    points = rows.groupby("count", as_index=False).agg(
        {"seconds": "median", "min_seconds": "min", "max_seconds": "max"}
        | dict.fromkeys(("ranks", "threads", "nodes", "took_turns", "oversubscribed"), "max")
    )
    growth = points["count"] / row["count"]
    gain = points["seconds"].iloc[0] / points["seconds"] * (growth if weak else 1)
    return points.assign(
        series=f"{name}, {size}",
        name=name,
        size=size,
        size_bytes=size_bytes,
        shares=row["servers"] if row["by_rank"] and not row["took_turns"] else 1,
        scheme=row["scheme"],
        baseline=_baseline(first, axis),
        speed_up=gain,
        efficiency=gain / growth,
    )


def _series(
    cases: pd.DataFrame, over: str, weak: bool, axis: Axis, reasons: dict[int, str]
) -> Iterator[tuple[pd.DataFrame, str]]:
    """Each series' cases and name. `reasons` gets what keeps a case from its family's series."""
    kept = []
    for family in _families(_with_parts(cases, over, weak, axis), over, weak, axis):
        parts = _without_clashes(family, axis)
        lines = [part for part in parts if part["count"].nunique() > 1]
        kept += [(rows, len(lines) > 1) for rows in lines]
        for part in parts:
            if axis == "cores" and family["ranks"].nunique() > 1 and part["count"].nunique() == 1:
                reasons.update(dict.fromkeys(part.index, _alone(part, bool(lines))))
    if not kept:
        return
    drawn = pd.concat(rows for rows, _ in kept)
    titles = names(drawn, [*_varying(over, weak), "database_bytes"])
    for rows, split in kept:
        row, name = rows.iloc[0], titles[rows.index[0]]
        if over == "threads":
            name += f", threads of {counted(row['ranks_per_server'], 'rank')}"
        if axis == "nodes" and (drawn["ranks"] / drawn["nodes"]).nunique() > 1:
            name += f", {counted(row['ranks'] // row['nodes'], 'rank')} a node"
        yield rows, name + (", in turn" if row["took_turns"] else ", side by side") * split


def _alone(part: pd.DataFrame, beside_a_series: bool) -> str:
    if not beside_a_series:
        return "more ranks gave each server no more cores"
    if part["took_turns"].iloc[0]:
        return "the servers took turns, unlike in the other runs"
    return "the servers ran side by side, unlike in the other runs"


def scaling(cases: pd.DataFrame, weak: bool = False, axis: Axis = "cores") -> Scaling:
    """The numbers behind the scaling plots. Each series' smallest run is its baseline."""
    if axis not in AXES:
        raise ValueError(f"axis is {axis!r}; give {listed(AXES, 'or')}")
    pool = _of_the_kind(cases, weak)
    good = _along(measured(pool), axis)
    reasons: dict[int, str] = {}
    series = [
        each
        for over in (("ranks", "threads") if axis == "cores" else ("ranks",))
        for each in _series(good, over, weak, axis, reasons)
    ]
    if not series:
        more = {"cores": "ranks or threads for each server"}.get(axis, axis)
        raise NothingToPlot(
            "; or ".join([_ADVICE[weak].format(more), *["try --axis ranks"] * bool(reasons)])
        )

    points = pd.concat(_points(rows, name, weak, axis) for rows, name in series)
    points = points.sort_values("size_bytes", kind="stable").reset_index(drop=True)
    drawn = good.loc[sorted({index for rows, _ in series for index in rows.index})]

    same = ["settings", *["ranks on a node"] * (axis == "nodes")]
    same.append(f"share of the database for a {_unit(good.iloc[0], axis)}" if weak else "database")
    lonely = f"no run on more or fewer {axis} has the same {listed(same)}"
    why = {(good["file"][i], good["case"][i]): reasons.get(i, lonely) for i in good.index}
    shown = set(zip(drawn["file"], drawn["case"], strict=True))
    left_out = pd.DataFrame(
        [
            (file, case, scheme, ranks, why.get((file, case), "failed"))
            for file, case, scheme, ranks in pool[["file", "case", "scheme", "ranks"]].to_numpy()
            if (file, case) not in shown
        ],
        columns=["file", "case", "scheme", "ranks", "reason"],
    )
    return Scaling(points, left_out, axis, _label(drawn, axis), bool((drawn["servers"] > 1).any()))


def _label(drawn: pd.DataFrame, axis: Axis) -> str:
    if axis != "cores":
        return f"{axis.capitalize()} of the job"
    on_cpu = drawn["device"] == "cpu"
    return (
        f"{'Cores' if on_cpu.all() else 'Cores or GPUs' if on_cpu.any() else 'GPUs'} of each server"
    )

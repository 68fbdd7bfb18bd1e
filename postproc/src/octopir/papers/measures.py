"""The papers' quantities, in seconds and bytes. values.toml names these functions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from octopir._results import Case
from octopir.papers.cases import Cases, NotRun
from octopir.papers.values import Settings, Setup

UNITS = {
    "": 1,
    **{"bit": 1 / 8, "kbit": 125, "Mbit": 125e3, "B": 1, "kB": 1e3, "MB": 1e6},
    **{"KiB": 2**10, "MiB": 2**20},
    **{"ms": 1e-3, "s": 1, "min": 60, "h": 3600},
    **{"kbit/s": 125, "Mbit/s": 125e3, "s/GB": 1e-9, "µs/bit": 8e-6},
}
"""What one of each is, in seconds and bytes."""

HOME_MBITS = {"down": 9, "up": 2}


@dataclass(frozen=True)
class Subject:
    """The case that a value is about. Its methods can also change some of its settings."""

    cases: Cases
    setup: Setup

    def changed(self, settings: Settings) -> "Subject":
        return Subject(self.cases, replace(self.setup, where={**self.setup.where, **settings}))

    def sizes(self) -> Mapping[str, Any]:
        return self.cases.sizes(self.setup)

    def run(self) -> Case:
        return self.cases.run(self.setup)

    def database_bytes(self) -> int:
        return int(self.run().attributes["database_bytes"])


MEASURES: dict[str, Callable[..., float]] = {}


def measure(function: Callable[..., float]) -> Callable[..., float]:
    MEASURES[function.__name__] = function
    return function


@measure
def cost(subject: Subject, name: str, cores: int = 0) -> float:
    """An operation count of the scheme's profile."""
    return float(subject.sizes()["costs"][name.format(cores=cores)])


@measure
def messages(subject: Subject, query: float = 1, reply: float = 1, shared: bool = False) -> float:
    """The bytes of `query` queries and `reply` replies, `shared` between a bundle's slots."""
    sizes = subject.sizes()
    total = float(query) * sizes["query_bytes"] + float(reply) * sizes["reply_bytes"]
    return float(total / sizes["parameters"]["slots"] if shared else total)


@measure
def expansion(subject: Subject) -> float:
    return messages(subject, query=0) / float(subject.sizes()["record_bytes"])


@measure
def traffic(subject: Subject) -> float:
    """Both messages over the database."""
    return messages(subject) / float(subject.sizes()["database_bytes"])


@measure
def bitwise_traffic(subject: Subject, records: int, record_bytes: int, shared: bool) -> float:
    """The same where each bit has its own reply ciphertext, from a case with 1-byte records."""
    return messages(subject, reply=record_bytes, shared=shared) / (records * record_bytes)


@measure
def seconds(subject: Subject, phase: str = "answer") -> float:
    return float(np.median(subject.run().data[f"seconds/{phase}"]))


@measure
def gain(subject: Subject, over: Settings) -> float:
    """How many times as long the server takes with the settings `over`."""
    return seconds(subject.changed(over)) / seconds(subject)


@measure
def seconds_per_byte(subject: Subject) -> float:
    return seconds(subject) / subject.database_bytes()


@measure
def throughput(subject: Subject) -> float:
    return 1 / seconds_per_byte(subject)


@measure
def scaled_seconds(subject: Subject, database_bytes: int, shared: bool = False) -> float:
    """The server's time on a larger database at the same rate."""
    slots = subject.run().attributes["parameters"]["slots"] if shared else 1
    return seconds_per_byte(subject) * database_bytes / slots


@measure
def first_query(subject: Subject) -> float:
    """For each byte, with the set-up that reads and checks the database."""
    case = subject.run()
    if case.attributes.get("setup_cached"):
        subject.cases.marks.add("cached set-up")
    data = case.data
    return float(data["seconds/setup"].max() + data["seconds/answer"][0]) / subject.database_bytes()


@measure
def later_queries(subject: Subject) -> float:
    return float(np.median(subject.run().data["seconds/answer"][1:])) / subject.database_bytes()


def _transfer(count: float, mbits: float) -> float:
    return count / UNITS["Mbit/s"] / mbits


@measure
def transfer(subject: Subject, message: str, mbits: float) -> float:
    return _transfer(subject.run().data[f"{message}_bytes"][0], mbits)


def _computing(subject: Subject) -> float:
    return sum(seconds(subject, phase) for phase in ("query", "answer", "decode"))


@measure
def response(subject: Subject, mbits: float, up: float | None = None) -> float:
    """From the query to the record, over a link that is as fast both ways unless `up` is given."""
    moving = transfer(subject, "query", up or mbits) + transfer(subject, "reply", mbits)
    return _computing(subject) + moving


@measure
def download(subject: Subject, mbits: float) -> float:
    return _transfer(subject.sizes()["database_bytes"], mbits)


def _download(subject: Subject, mbits: float) -> float:
    return _transfer(subject.database_bytes(), mbits)


@measure
def speed_up(subject: Subject, mbits: float, up: float | None = None) -> float:
    """Over downloading everything on the same link."""
    return _download(subject, mbits) / response(subject, mbits, up)


@measure
def speed_up_from_home(subject: Subject, mbits: float) -> float:
    """Olumofin and Goldberg's handicap: only the download gets the faster link."""
    return _download(subject, mbits) / response(subject, HOME_MBITS["down"], HOME_MBITS["up"])


@measure
def server_speed_up(subject: Subject, mbits: float) -> float:
    """Counting nothing but the server's time."""
    return _download(subject, mbits) / seconds(subject)


@measure
def crossover_speed(subject: Subject) -> float:
    """The link on which the download takes as long as a lookup."""
    data = subject.run().data
    saved = subject.database_bytes() - float(data["query_bytes"][0] + data["reply_bytes"][0])
    return saved / _computing(subject)


@measure
def crossover_size(subject: Subject, records: Sequence[int], mbits: float, up: float) -> float:
    """The database from which a lookup wins, interpolated between two of these many records."""
    subjects = (subject.changed({"database.records": count}) for count in records)
    points = ((each.database_bytes(), math.log(speed_up(each, mbits, up))) for each in subjects)
    for (small, loses), (large, wins) in pairwise(points):
        if loses <= 0 < wins:
            return float(small * (large / small) ** (loses / (loses - wins)))
    raise NotRun("the crossover is outside the sizes that ran")


@measure
def bound(subject: Subject, overhead_ns: float, mbits: float | None = None) -> float:
    """Olumofin and Goldberg's upper bound on a response, from their sections 4.1 and 4.2, on their
    processor. `overhead_ns` is for each bit. Without `mbits` the messages take no time."""
    sizes = subject.sizes()
    bits, servers = 8 * int(sizes["database_bytes"]), int(sizes["servers"])
    xor = access = 0.4e-9  # one cycle
    if sizes["scheme"] == "chor":
        word_bits, side = 64, math.sqrt(bits)
        computing = ((2 * (servers - 1) * side + bits) * xor + 2 * bits * access) / word_bits
        message_bytes = side / 8
    else:
        side = message_bytes = math.sqrt(bits / 8)
        steps = (side + 3) * servers**2 - (side - 3) * servers + bits / 8
        computing = steps * (xor + 3 * access)
    moving = _transfer(2 * servers * message_bytes, mbits) if mbits else 0
    return computing + moving + bits * float(overhead_ns) * 1e-9


@measure
def share_of_bound(subject: Subject, overhead_ns: float) -> float:
    """Our client's and server's time over the bound on theirs."""
    return _computing(subject) / bound(subject, overhead_ns)


@measure
def index_comparison(subject: Subject) -> float:
    """For an entry of one byte. A bundled query shares it between its slots."""
    narrow = subject.changed({"database.record_bytes": 1})
    case = narrow.run().attributes
    slots = case["parameters"]["slots"] if case["parameters"]["mode"] == "bundled" else 1
    return seconds(narrow) / float(case["records"] * slots)


@measure
def data_aggregation(subject: Subject, further_bytes: int = 16) -> float:
    """What one more bit adds to a row. A single query's row has an entry in each slot."""
    narrow = subject.changed({"database.record_bytes": 1})
    wide = subject.changed({"database.record_bytes": 1 + further_bytes})
    case = narrow.run().attributes
    slots = case["parameters"]["slots"] if case["parameters"]["mode"] == "single" else 1
    added = seconds(wide) - seconds(narrow)
    if added <= 0:
        raise NotRun("lost in the noise of the index comparison")
    return added / float(8 * further_bytes * math.ceil(case["records"] / slots))

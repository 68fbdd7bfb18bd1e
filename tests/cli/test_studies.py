"""Scaling studies: a case's own ranks, sizes with units, growing sweeps, and spoilt times."""

import json
import os
import re

import h5py
import pytest

DECK = """
database = {records_per_rank = 10, record_bytes = 32}
scheme = {name = "chor"}
query = {indices = [5]}
sweep = {"run.ranks" = [1, 2, 3]}
"""
RUN = ("run", "deck.toml", "-o", "out.h5")


@pytest.fixture(autouse=True)
def deck(octopir):
    octopir.environment |= {"OMP_NUM_THREADS": "1"}
    (octopir.directory / "deck.toml").write_text(DECK)
    return octopir.directory / "deck.toml"


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def saved(octopir, *names):
    """These attributes of each case."""
    with h5py.File(octopir.directory / "out.h5") as file:
        cases = [file["cases"][k] for k in sorted(file["cases"], key=int)]
        return [tuple(case.attrs[name] for name in names) for case in cases]


def planned(octopir, arguments, *names, **options):
    plan = json.loads(octopir("run", *arguments, "--dry-run", "--json", **options).stdout)
    return [tuple(case[name] for name in names) for case in plan["cases"]]


def last_table(done):
    """Its lines, as dictionaries by column."""
    lines = done.stdout.decode().rpartition("\n\n")[2].splitlines()
    head, *rows = (re.split(" {2,}", line) for line in lines if re.match(r"case|\d", line))
    return [dict(zip(head, row, strict=True)) for row in rows]


def test_each_case_runs_on_its_own_ranks(octopir):
    names = "ranks", "nodes", "threads", "records", "took_turns"
    expected = [(1, 1, 1, 10, True), (2, 1, 1, 20, False), (3, 1, 1, 30, False)]
    octopir(*RUN, ranks=3)
    assert saved(octopir, *names) == expected
    with h5py.File(octopir.directory / "out.h5") as file:
        for case in file["cases"].values():
            assert case["verified"][0]
            assert case["seconds/evaluate"].shape == (1, case.attrs["ranks"])
    assert planned(octopir, ["deck.toml"], *names, ranks=3) == expected
    assert planned(octopir, ["deck.toml"], *names) == expected


def test_a_rank_has_the_same_threads_in_every_case(octopir):
    del octopir.environment["OMP_NUM_THREADS"]
    one, two = planned(octopir, ["deck.toml", *sets("sweep.run.ranks=[1, 2]")], "threads", ranks=2)
    assert one == two


@pytest.mark.parametrize(("more", "ranks"), [([], None), ([], 2), (["--dry-run"], 2)])
def test_more_ranks_than_the_job_has_are_refused(octopir, more, ranks):
    message = octopir.refuses(*RUN, *more, ranks=ranks)
    assert "deck.toml:5: run.ranks is 3, but the job has" in message
    assert not (octopir.directory / "out.h5").exists()


def test_failures_reach_the_sleeping_ranks(octopir):
    one = sets("run.ranks=1")
    assert "index 50" in octopir.refuses(*RUN, *one, *sets("query.indices=[50]"), ranks=2)
    done = octopir(*RUN, *one, *sets("sweep.faults.lying=[[0], []]"), ranks=2, status=3)
    assert [row["result"] for row in last_table(done)] == ["WRONG", "ok"]


def test_the_shipped_deck_holds_strong_and_weak_scaling(octopir, root):
    cases = planned(octopir, [root / "inputs/scaling.toml"], "scheme", "ranks", "database_bytes")
    assert len(cases) == 18
    assert [(ranks, size >> 20) for scheme, ranks, size in cases if scheme == "dpf"] == [
        *[(1, 64), (2, 64), (4, 64)],
        *[(1, 16), (2, 32), (4, 64)],
    ]
    smaller = sets("sweep.database.bytes=['8 MiB']", "sweep.database.bytes_per_rank=['1 MiB']")
    cases = planned(octopir, [root / "inputs/scaling.toml", *smaller], "database_bytes")
    assert sorted(size >> 20 for (size,) in cases) == [1] * 3 + [2] * 3 + [4] * 3 + [8] * 9


@pytest.mark.parametrize(
    ("assignments", "shape"),
    [
        (["database.records=1e6", "database.record_bytes=1 KiB"], (10**6, 1024)),
        (["database.bytes=1 TB", "database.record_bytes=1e3"], (10**9, 1000)),
        (["database.bytes=8.2MB", "database.record_bytes=1"], (8_200_000, 1)),
        (["database.bytes=1000", "database.record_bytes=0.125KiB"], (7, 128)),
        (["database.bytes_per_rank=1e3"], (62, 32)),
    ],
)
def test_sizes_take_units(octopir, assignments, shape):
    arguments = ["deck.toml", *sets("run.ranks=2", *assignments)]
    assert planned(octopir, arguments, "records", "record_bytes") == [shape]


@pytest.mark.parametrize(
    "size", ["31", "1.5", "40.5 B", "1 Kb", "-1 KiB", "1e400", "1e300", "2e7 PiB", "KiB", "nan"]
)
def test_what_is_no_size_is_refused(octopir, size):
    message = octopir.refuses(*RUN, *sets("run.ranks=1", f"database.bytes={size}"))
    assert "--set: database.bytes must be" in message


def test_flags_take_units(octopir):
    octopir("synth", "-o", "db.h5", "--records", "1e2", "--record-bytes", "1.5 KiB")
    with h5py.File(octopir.directory / "db.h5") as file:
        assert file["payload"].shape == (100, 1536)
    assert "4KiB" in octopir.refuses("synth", "-o", "x.h5", "--records", 1, "--record-bytes", "1K")
    octopir.refuses("synth", "-o", "x.h5", "--records", "1.5", "--record-bytes", 1)


def test_a_sweep_that_has_grown_runs_only_its_new_cases(octopir, deck):
    def times():
        with h5py.File(octopir.directory / "out.h5") as file:
            return {int(k): case["seconds/answer"][0] for k, case in file["cases"].items()}

    start = "database.record_bytes = 32\n[sweep]\n"
    deck.write_text(start + "scheme.name = ['dpf']\ndatabase.bytes = [1024, 4096]")
    octopir(*RUN)
    before = times()
    deck.write_text(
        "scheme.servers = 3\n"  # an option of the new scheme alone
        + start
        + "scheme.name = ['chor', 'dpf']\ndatabase.bytes = ['4 KiB', '2 KiB', '1 KiB']"
    )
    done = octopir(*RUN, "--resume")
    assert re.findall(rb"Case (\d)", done.stdout) == [b"0", b"1", b"2", b"4"]
    assert (times()[5], times()[3]) == (before[0], before[1])
    expected = [(scheme, records) for scheme in ("chor", "dpf") for records in (128, 64, 32)]
    assert saved(octopir, "scheme", "records") == expected
    table = last_table(done)
    assert [(row["case"], row["scheme"], row["bytes"]) for row in table[2:4]] == [
        ("2", "chor", "1 KiB"),
        ("3", "dpf", "4 KiB"),
    ]
    assert len(table) == 6
    assert b"Case" not in octopir(*RUN, "--resume").stdout


def test_more_ranks_than_cores_get_one_warning_and_a_mark(octopir):
    core = min(os.sched_getaffinity(0))
    done = octopir(*RUN, ranks=3, preexec_fn=lambda: os.sched_setaffinity(0, [core]))
    (warning,) = done.error.splitlines()
    assert "2 ranks will share 1 core" in warning
    assert saved(octopir, "oversubscribed") == [(0,), (1,), (1,)]
    assert [row["answer"].endswith("!") for row in last_table(done)] == [False, True, True]
    assert done.stdout.count(b"OVERSUBSCRIBED") == 2


def test_a_set_up_from_the_cache_is_marked(octopir):
    sweep = sets("sweep.scheme.name=['simplepir', 'chor']", "sweep.run.repeat=[1, 2]")
    done = octopir(*RUN, *sets("run.ranks=1"), *sweep)
    assert saved(octopir, "setup_cached") == [(0,), (1,), (0,), (0,)]
    assert [row["set-up"].endswith("*") for row in last_table(done)] == [False, True, False, False]
    assert [row["ranks"] for row in last_table(done)] == ["1", "1", "1 ~", "1 ~"]
    assert done.stdout.count(b"(cached)") == 1

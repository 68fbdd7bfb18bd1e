"""What a run notices of the machine: threads without cores, its memory, and the bound on speed."""

import os

import pytest

from octopir import load

DECK = """
database = {record_bytes = 32}
scheme = {name = "chor"}
run = {repeat = 9}
sweep = {"database.records" = [10, 20]}
"""
CORES = sorted(os.sched_getaffinity(0))


@pytest.fixture
def warnings(octopir):
    """Of a run on two cores."""
    if len(CORES) < 2:
        pytest.skip("needs two cores")
    (octopir.directory / "deck.toml").write_text(DECK)
    octopir.environment = {k: v for k, v in octopir.environment.items() if not k.startswith("OMP_")}
    octopir.environment["OMP_WAIT_POLICY"] = "passive"

    def run(ranks=None, **env):
        two_cores = {"preexec_fn": lambda: os.sched_setaffinity(0, CORES[:2])}
        return octopir("run", "deck.toml", ranks=ranks, env=env, **two_cores).error.splitlines()

    return run


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"OMP_NUM_THREADS": "3"}, "3 threads will share 2 cores"),
        ({"OMP_NUM_THREADS": "2", "ranks": 2}, "4 threads will share 2 cores"),
        ({"OMP_NUM_THREADS": "2", "OMP_PLACES": f"{{{CORES[0]}}}"}, "pinned to one core"),
    ],
)
def test_crowded_threads_get_one_warning(warnings, options, cause):
    (line,) = warnings(**options)
    assert line.startswith("octopir: warning: ")
    assert cause in line


@pytest.mark.parametrize(
    "options", [{}, {"ranks": 2}, {"OMP_PLACES": "threads", "OMP_PROC_BIND": "close"}]
)
def test_threads_with_a_core_each_get_none(warnings, options):
    assert warnings(**options) == []


@pytest.mark.mpi("openmpi", "no other pins ranks unless it is asked to")
def test_mpiruns_own_pinning_gets_a_warning_unless_it_is_meant(octopir, warnings):
    plain = octopir.command
    octopir.command = lambda *a, ranks: ["mpirun", "--bind-to", "hwthread", "-np", "1", *plain(*a)]
    (line,) = warnings()
    assert "mpirun has pinned the threads to 1 core" in line
    assert warnings(OMP_NUM_THREADS="1") == []


def test_every_run_records_its_bound(octopir):
    (octopir.directory / "deck.toml").write_text(DECK)
    done = octopir("run", "deck.toml", "--set", "sweep.run.baseline=[false, true]", "-o", "out.h5")
    assert done.stdout.count(b"x a plain read") == 4
    usual, paired, *_ = (case.data for case in load(octopir.directory / "out.h5").cases)
    assert 1 <= usual["seconds/bound"].size <= 7
    assert (usual["seconds/bound"] > 0).all()
    assert list(paired["seconds/bound"]) == list(paired["seconds/read"])


@pytest.mark.full
def test_a_sweep_of_too_many_lookups_is_refused_before_it_fills_the_memory(octopir):
    (octopir.directory / "deck.toml").write_text(DECK)
    sweep = f"sweep.database.records={list(range(10, 1000))}"
    run = ("run", "deck.toml", "--set", sweep, "--set", f"query.random={2**20}", "--dry-run")
    assert "deck.toml: cases 0 to 4 make 5,242,880 lookups" in octopir.refuses(*run, ranks=2)
    octopir(*run, "--case", 900)

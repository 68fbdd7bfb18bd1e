"""A run that is cut short keeps what it finished, and `--resume` completes it."""

import fcntl
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import pytest
from processes import ranks_under

from octopir import load

DECK = """
database = {record_bytes = 32}
scheme = {name = "chor"}
query = {indices = [5]}
sweep = {"database.records" = [10, 20, 30]}
"""
# The second case's one pass would take minutes.
SLOW_DECK = """
database = {path = "lines.txt"}
scheme = {modulus_bits = 4096}
query = {random = 1000, batch = 1000}
sweep = {"scheme.name" = ["chor", "dj-tree", "dpf"]}
"""
RUN = ("run", "deck.toml", "-o", "out.h5")


@pytest.fixture
def out(octopir):
    octopir.environment |= {"OMP_NUM_THREADS": "1"}
    (octopir.directory / "deck.toml").write_text(DECK)
    return octopir.directory / "out.h5"


@pytest.fixture
def slow(octopir, out):
    (octopir.directory / "deck.toml").write_text(SLOW_DECK)
    (octopir.directory / "lines.txt").write_text("a line\n" * 100)


@contextmanager
def running(octopir, *arguments, ranks=None):
    """A run whose first case has ended."""
    with subprocess.Popen(
        octopir.command(*arguments, ranks=ranks),
        cwd=octopir.directory,
        env=octopir.environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert process.stdout.readline().startswith("Case "), process.stderr.read()
            yield process
        finally:
            process.terminate()


def numbers(path):
    cases = load(path).cases
    assert all(case.data["verified"].all() for case in cases)
    return [case.number for case in cases]


def contents(path):
    return {
        case.number: (case.attributes, {k: repr(v.tolist()) for k, v in case.data.items()})
        for case in load(path).cases
    }


def files_in(octopir):
    return sorted(path.name for path in octopir.directory.iterdir())


@pytest.mark.parametrize(
    ("name", "ranks"),
    [("SIGUSR1", None), ("SIGTERM", None), ("SIGINT", None), ("SIGUSR1", 2)],
)
def test_a_signal_stops_a_run_in_the_middle_of_a_pass(octopir, out, slow, name, ranks):
    with running(octopir, *RUN, ranks=ranks) as process:
        # MPICH's mpirun may drop the ranks' status once it has passed a signal on.
        direct = ranks and octopir.mpi == "mpich"
        for pid in ranks_under(process.pid).values() if direct else [process.pid]:
            os.kill(pid, signal.Signals[name])
        _, error = process.communicate(timeout=20)
    assert process.returncode == 75
    assert error.count("octopir: ") == 1
    assert (
        f"stopped by {name}; out.h5 holds 1 of 3 cases, so go on with -o out.h5 --resume" in error
    )
    assert files_in(octopir) == ["deck.toml", "lines.txt", "out.h5"]
    octopir(*RUN, "--resume", "--case", 2, ranks=ranks)
    assert numbers(out) == [0, 2]


@pytest.mark.parametrize("victim", ["mpirun", "rank 0", "rank 1"])
def test_ctrl_c_or_a_killed_rank_ends_the_job(octopir, out, slow, victim):
    with running(octopir, *RUN, ranks=2) as process:
        ranks = ranks_under(process.pid)
        assert len(ranks) == 2
        if victim == "mpirun":
            process.send_signal(signal.SIGINT)
        else:
            os.kill(ranks[int(victim[-1])], signal.SIGKILL)
        output = "".join(process.communicate(timeout=20))
    if (victim, octopir.mpi) != ("mpirun", "mpich"):  # which may drop the status, as above
        assert process.returncode != 0
    if victim != "mpirun":
        assert "signal 9" in output
    elif octopir.mpi != "openmpi5":  # whose mpirun, once interrupted, passes no output on
        assert "out.h5 holds 1 of 3 cases" in output
    assert numbers(out) == [0]


def test_kill_9_at_any_moment_loses_no_case_that_was_printed(octopir, out):
    records = list(range(10, 70))
    run = (*RUN, "--set", f"sweep.database.records={records}", "--resume")
    moments, kept = random.Random(7), {}
    for _ in range(8):
        if len(kept) == len(records):
            break
        with running(octopir, *run) as process:
            time.sleep(moments.uniform(0, 0.01))
            process.kill()
            printed = 1 + process.stdout.read().count("Case ")
        now = contents(out)
        assert len(now) - len(kept) in (printed, printed + 1)
        assert {k: now[k] for k in kept} == kept
        kept = now
    assert octopir(*run).stdout.count(b"Case ") == len(records) - len(kept)
    assert numbers(out) == list(range(len(records)))


def test_resume_runs_only_what_is_missing(octopir, out):
    octopir(*RUN, "--case", 1, ranks=2)
    before = contents(out)
    (octopir.directory / "deck.toml").write_text("# a comment changes nothing\n" + DECK)
    done = octopir(*RUN, "--resume", ranks=2)
    assert [line[:6] for line in done.stdout.splitlines() if b"Case" in line] == [
        b"Case 0",
        b"Case 2",
    ]
    assert numbers(out) == [0, 1, 2]
    assert contents(out)[1] == before[1]
    whole = out.read_bytes()
    assert octopir(*RUN, "--resume", ranks=2).stdout == b"Results are in out.h5\n"
    assert out.read_bytes() == whole


def test_resume_without_a_name_takes_the_latest_default(octopir, out):
    octopir("run", "deck.toml", "--set", "run.repeat=2")
    octopir("run", "deck.toml")
    latest = octopir.directory / "deck-results-2.h5"
    with h5py.File(latest, "r+") as file:
        del file["cases/2"]
    assert octopir("run", "deck.toml", "--resume").stdout.startswith(b"Case 2")
    assert numbers(latest) == [0, 1, 2]


def test_a_measured_failure_is_kept_and_still_counts(octopir, out):
    lying = ("--set", "faults.lying=[0]", "--case", 0)
    first = octopir.refuses(*RUN, *lying, status=3)
    saved = out.read_bytes()
    assert octopir.refuses(*RUN, *lying, "--resume", status=3) == first
    assert out.read_bytes() == saved


def test_a_case_that_measured_nothing_is_tried_again(octopir, out):
    octopir(*RUN)
    with h5py.File(out, "r+") as file:
        file["cases/1"].attrs.modify("exit_status", 4)
        file["cases/1"].attrs["status"] = "out of memory"
        del file["cases/1/seconds"]
    octopir(*RUN, "--resume")
    assert [case.attributes["status"] for case in load(out).cases] == ["ok"] * 3


def test_failing_again_is_no_progress(octopir, out):
    huge = ("--set", "database.records=4000000000", "--set", "database.record_bytes=4096")
    octopir.refuses(*RUN, *huge, status=4)
    saved = out.read_bytes()
    octopir.refuses(*RUN, *huge, "--resume", status=4)
    assert out.read_bytes() == saved


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["--set", "run.repeat=2"], {}, "another deck, in which run.repeat was not set"),
        (["--set", "sweep.database.records=[10, 20, 31]"], {}, "was 30 and is now 31"),
        (["--set", "sweep.database.records=[10, 20]"], {}, "another deck, of 3 cases"),
        ([], {"ranks": 2}, "1 rank of 1 thread, not 2 ranks of 1 thread"),
        (["--case", 2], {"env": {"OMP_NUM_THREADS": "2"}}, "not 1 rank of 2 threads"),
        (["--force"], {}, "excludes"),
    ],
)
def test_resume_refuses_another_run(octopir, out, arguments, options, cause):
    octopir(*RUN, "--case", 0)
    saved = out.read_bytes()
    assert cause in octopir.refuses(*RUN, "--resume", *arguments, **options)
    assert out.read_bytes() == saved


def test_resume_refuses_another_build_of_the_same_commit(octopir, out):
    octopir(*RUN, "--case", 0)
    octopir.program = Path(shutil.copy(octopir.program, octopir.directory))
    octopir(*RUN, "--resume", "--case", 1)
    with octopir.program.open("ab") as program:
        program.write(b"\0")
    assert "another build" in octopir.refuses(*RUN, "--resume")


def test_resume_refuses_a_database_that_has_changed(octopir, out, slow):
    octopir(*RUN, "--case", 0)
    (octopir.directory / "lines.txt").write_text("A line\n" * 100)
    assert "other data in the database" in octopir.refuses(*RUN, "--resume")


@pytest.mark.parametrize(
    ("name", "length", "cause"),
    [
        ("results-v1.h5", None, "another build"),
        ("results-v1.h5", 2000, "damaged"),
        ("results-v1.h5", 0, "not a results file"),
        ("database-v1-fixed.h5", None, "not a results file"),
    ],
)
def test_resume_leaves_other_files_alone(octopir, out, root, name, length, cause):
    other = (root / "tests/golden" / name).read_bytes()[:length]
    out.write_bytes(other)
    assert cause in octopir.refuses(*RUN, "--resume")
    assert out.read_bytes() == other


def test_a_file_that_another_job_has_written_is_not_replaced(octopir, out):
    # With its output pipe full, the run waits between saving its first case and printing it.
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    options = {"cwd": octopir.directory, "env": octopir.environment, "stderr": subprocess.PIPE}
    with subprocess.Popen(octopir.command(*RUN), stdout=writer, **options) as process:
        os.close(writer)
        while not out.exists() and process.poll() is None:
            time.sleep(0.02)
        out.write_text("theirs")
        with os.fdopen(reader, "rb") as output:
            assert output.read().endswith(b"Results are in out-2.h5\n")
        assert b"another job has written out.h5" in process.stderr.read()
    assert out.read_text() == "theirs"
    assert numbers(out.with_name("out-2.h5")) == [0, 1, 2]


def test_a_full_disk_ends_the_run_and_spares_what_is_saved(octopir, out):
    def disk_of(size):
        return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}

    octopir.environment["UCX_TLS"] = "self"  # the limit would hit MPICH's shared memory too
    refused = octopir(*RUN, status=4, **disk_of(100))
    assert refused.stdout == b""
    assert files_in(octopir) == ["deck.toml"]

    octopir(*RUN, "--case", 0)
    saved = out.read_bytes()
    done = octopir(*RUN, "--resume", status=4, **disk_of(len(saved) + 1000))
    assert "out.h5: cannot write" in done.error
    assert "out.h5 holds 1 of 3 cases" in done.error
    assert done.stdout.count(b"Case ") == 1
    assert out.read_bytes() == saved
    assert files_in(octopir) == ["deck.toml", "out.h5"]

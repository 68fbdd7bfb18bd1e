"""The results file among other jobs, users' edits, damage and very many cases."""

import hashlib
import io
import os
import random
import socket
import subprocess
import time
from pathlib import Path

import h5py
import pytest

DECK = """
database = {records = 16, record_bytes = 32}
scheme = {name = "chor"}
query = {indices = [5]}
sweep = {"database.seed" = [0, 1, 2, 3, 4, 5, 6, 7]}
"""
RUN = ("run", "deck.toml", "-o", "out.h5")
TRAILER_BYTES = 48


@pytest.fixture
def out(octopir):
    octopir.environment |= {"OMP_NUM_THREADS": "1"}
    (octopir.directory / "deck.toml").write_text(DECK)
    return octopir.directory / "out.h5"


def start(octopir, *arguments):
    return subprocess.Popen(
        octopir.command(*arguments),
        cwd=octopir.directory,
        env=octopir.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def answers(path):
    """Each case's times, which no second run would repeat, as plain h5py reads them."""
    with h5py.File(path) as file:
        return {int(k): list(case["seconds/answer"]) for k, case in file["cases"].items()}


def has_right_checksum(data):
    body, trailer = data[:-TRAILER_BYTES], data[-TRAILER_BYTES:]
    return trailer == hashlib.sha256(body).digest() + (1).to_bytes(8, "little") + b"octopirR"


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def names_in(octopir):
    return sorted(path.name for path in octopir.directory.iterdir())


@pytest.mark.parametrize("rounds", [3, pytest.param(50, marks=pytest.mark.full)])
def test_jobs_that_resume_into_one_file_lose_nothing(octopir, out, rounds):
    for round_ in range(rounds):
        out.unlink(missing_ok=True)
        if round_ % 2:
            octopir(*RUN, "--case", 0)
        jobs = [start(octopir, *RUN, "--resume", "--case", k) for k in range(8)]
        errors = [job.communicate(timeout=120)[1] for job in jobs]
        assert [job.returncode for job in jobs] == [0] * 8, errors
        assert sorted(answers(out)) == list(range(8))
        assert names_in(octopir) == ["deck.toml", "out.h5"]


def test_what_a_killed_job_left_is_removed(octopir, out):
    with subprocess.Popen(["true"]) as ended:
        pass
    (saving := out.with_name("out.h5.saving")).mkdir()
    (saving / f"{ended.pid}-0@{socket.gethostname()}.claim").write_bytes(b"half a file")
    octopir(*RUN)
    assert names_in(octopir) == ["deck.toml", "out.h5"]


def test_a_save_waits_for_a_job_on_another_node_and_keeps_its_case(octopir, out):
    octopir("run", "deck.toml", "--case", 3, "-o", "theirs.h5")
    theirs = answers(out.with_name("theirs.h5"))
    (saving := out.with_name("out.h5.saving")).mkdir()
    claim = out.with_name("theirs.h5").rename(saving / "1-0@elsewhere.claim")
    with start(octopir, *RUN, "--resume", "--case", 0) as job:
        time.sleep(0.5)
        assert not out.exists()
        claim.rename(out)
        job.communicate(timeout=60)
    assert job.returncode == 0
    assert answers(out).keys() == {0, 3}
    assert answers(out)[3] == theirs[3]


@pytest.mark.full
def test_a_job_that_died_on_another_node_only_delays_a_save(octopir, out):
    (saving := out.with_name("out.h5.saving")).mkdir()
    (saving / "1-0@elsewhere.claim").touch()
    octopir(*RUN, timeout=60)
    assert names_in(octopir) == ["deck.toml", "out.h5"]


@pytest.mark.parametrize("flips", [8, pytest.param(400, marks=pytest.mark.full)])
def test_a_flipped_bit_is_refused(octopir, out, flips):
    octopir(*RUN, "--case", 0)
    whole = out.read_bytes()
    assert has_right_checksum(whole)
    before_magic = 8 * (len(whole) - 8)
    for bit in [0, before_magic - 1, *random.Random(1).sample(range(before_magic), flips)]:
        out.write_bytes(flipped(whole, bit))
        assert "fails its checksum" in octopir.refuses(*RUN, "--resume")
        assert out.read_bytes() == flipped(whole, bit)


def test_a_flipped_bit_in_the_magic_number_loses_nothing(octopir, out):
    octopir(*RUN, "--case", 0)
    before = answers(out)
    out.write_bytes(flipped(out.read_bytes(), 8 * out.stat().st_size - 1))
    octopir(*RUN, "--resume")
    assert answers(out)[0] == before[0]


@pytest.mark.parametrize("flips", [8, pytest.param(400, marks=pytest.mark.full)])
def test_damage_without_a_checksum_is_no_crash(octopir, out, flips):
    octopir(*RUN, "--case", 0)
    body = out.read_bytes()[:-TRAILER_BYTES]
    # HDF5 trusts the lengths in its heap of strings, and overruns a buffer or loops.
    heap = 8 * body.index(b"GCOL")
    lengths = [heap + 8 * 24 + 20, heap + 8 * 24 + 40]
    statuses = set()
    for bit in [*lengths, *random.Random(2).sample(range(8 * len(body)), flips)]:
        out.write_bytes(flipped(body, bit))
        with start(octopir, *RUN, "--resume", "--case", 1) as job:
            _, error = job.communicate(timeout=120)
        assert job.returncode in (0, 2), (bit, error)
        assert all(line.startswith(("octopir: ", "Resuming")) for line in error.splitlines())
        statuses.add(job.returncode)
    assert statuses == {0, 2}


@pytest.mark.parametrize("repack", [False, True])
def test_a_users_edits_are_no_damage_and_are_kept(octopir, out, repack):
    octopir(*RUN, "--case", 0)
    with h5py.File(out, "r+") as file:
        file.attrs["note"] = "for the paper"
        file.attrs["sizes"] = [1.5, 2.5]
        file["mine/watts"] = [1, 2, 3]
        file["cases/0"].attrs["weather"] = "hot"
    if repack:
        edited = out.rename(out.with_name("edited.h5"))
        subprocess.run(["h5repack", "--latest", edited, out], check=True)
    octopir(*RUN, "--resume")
    assert has_right_checksum(out.read_bytes())
    with h5py.File(out) as file:
        assert len(file["cases"]) == 8
        assert file.attrs["note"] == "for the paper"
        assert list(file.attrs["sizes"]) == [1.5, 2.5]
        assert list(file["mine/watts"]) == [1, 2, 3]
        assert file["cases/0"].attrs["weather"] == "hot"


def test_a_file_from_before_revisions_resumes_with_a_warning(octopir, out):
    octopir(*RUN, "--case", 0)
    with h5py.File(out, "r+") as file:
        del file.attrs["format_revision"]
        file.attrs.update(commit="earlier", build="other")
        for name in "commit", "oversubscribed", "setup_cached":
            del file["cases/0"].attrs[name]
    before = answers(out)
    assert "begun with another build" in octopir(*RUN, "--resume").error
    assert answers(out)[0] == before[0]
    with h5py.File(out) as file:
        assert file["cases/0"].attrs["commit"] == "earlier"
        assert file["cases/1"].attrs["commit"] == file.attrs["commit"] != "earlier"


def test_the_golden_checksum_is_accepted(octopir, out, root):
    golden = (root / "tests/golden/results-v1-checksum.h5").read_bytes()
    assert has_right_checksum(golden)
    out.write_bytes(golden)
    assert "it was written with another" in octopir.refuses(*RUN, "--resume")


def test_a_pipe_gets_the_whole_file_once(octopir, out):
    os.mkfifo(out)
    with start(octopir, *RUN) as job:
        data = out.read_bytes()
        job.communicate(timeout=60)
    assert job.returncode == 0
    assert has_right_checksum(data)
    assert len(answers(io.BytesIO(data))) == 8
    assert "cannot be resumed" in octopir.refuses(*RUN, "--resume")
    assert "where the tables go" in octopir.refuses("run", "deck.toml", "-o", "/dev/stdout")


def test_many_cases_write_in_proportion(octopir, out):
    sweep = f"sweep.database.seed={list(range(300))}"
    with start(octopir, *RUN, "--set", sweep) as job:
        printed = job.stdout.read()
        os.waitid(os.P_PID, job.pid, os.WEXITED | os.WNOWAIT)
        counters = Path(f"/proc/{job.pid}/io").read_text().split()
    assert printed.count("Case ") == len(answers(out)) == 300
    # A save after each case would write 150 times the file.
    assert int(counters[counters.index("wchar:") + 1]) < 40 * out.stat().st_size


def test_kill_9_loses_no_printed_case_of_those_saved_in_groups(octopir, out):
    run = (*RUN, "--force", "--set", f"sweep.database.seed={list(range(1000))}")
    for wanted in random.Random(3).sample(range(20, 150), 3):
        with start(octopir, *run) as job:
            next(line for line in job.stdout if line.startswith(f"Case {wanted}:"))
            job.kill()
            printed = wanted + 1 + job.stdout.read().count("Case ")
        assert set(range(printed)) <= answers(out).keys()
        assert has_right_checksum(out.read_bytes())


def test_quick_cases_do_not_wait_for_a_slow_one(octopir, out):
    sweep = f"sweep.run.warmup={[0] * 60 + [2**20]}"
    slow = ("database.seed=0", "query.random=64", "query.batch=64", sweep)
    with start(octopir, *RUN, *(word for s in slow for word in ("--set", s))) as job:
        next(line for line in job.stdout if line.startswith("Case 59:"))
        job.kill()
    assert sorted(answers(out)) == list(range(60))

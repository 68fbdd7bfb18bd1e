"""A hostile environment gives status 4 and its cause, and results say what really ran."""

import json
import os
import resource

import h5py
import pytest

GET = ("get", "db.h5", "--scheme", "chor", "--key", "a")


@pytest.fixture(autouse=True)
def database(octopir, tmp_path):
    (tmp_path / "t.csv").write_text("k,v\na,1\n")
    (tmp_path / "d.toml").write_text("database.path = 'db.h5'\nscheme.name = 'chor'")
    octopir("pack", "t.csv", "--key", "k", "-o", "db.h5")


@pytest.mark.parametrize(
    "variable", ["FLUX_JOB_ID", "JSM_JSRUN_PORT", "ALPS_APP_ID", "PMIX_RANK", "PMI_FD"]
)
def test_a_launchers_variable_without_the_launcher_is_ignored(octopir, variable):
    assert octopir(*GET, env={variable: "77"}).stdout == b"a,1\n"


@pytest.mark.mpi("openmpi", "it is broken by one of its variables")
@pytest.mark.parametrize("ranks", [None, 2])
def test_mpi_failing_to_start_is_not_an_absent_key(octopir, ranks):
    done = octopir(*GET, env={"OMPI_MCA_pml": "none"}, ranks=ranks, status=4)
    assert "octopir: error: MPI could not start" in done.error


def test_a_thread_failing_to_start_is_not_an_absent_key(octopir):
    no_room = {"OMP_NUM_THREADS": "2", "OMP_STACKSIZE": "1000000G"}
    assert "lower OMP_NUM_THREADS" in octopir.refuses(*GET, env=no_room, status=4)


def test_too_many_open_files_is_not_damage(octopir):
    def one_spare_descriptor():
        resource.setrlimit(resource.RLIMIT_NOFILE, (4, 4))

    if octopir.sanitized:
        pytest.skip("the sanitizers need descriptors of their own")
    said = octopir.refuses("info", "db.h5", status=4, preexec_fn=one_spare_descriptor)
    assert said.endswith("db.h5: cannot read: Too many open files")


@pytest.mark.parametrize(
    ("variables", "arguments", "threads"),
    [
        ({"OMP_THREAD_LIMIT": "1", "OMP_NUM_THREADS": "4"}, [], 1),
        ({"OMP_THREAD_LIMIT": "2"}, ["--set", "run.threads=3"], 2),
        ({"OMP_MAX_ACTIVE_LEVELS": "0", "OMP_NUM_THREADS": "2"}, [], 1),
        ({"OMP_DYNAMIC": "true", "OMP_NUM_THREADS": str(os.cpu_count() + 1)}, [], None),
    ],
)
def test_results_hold_the_threads_that_ran(octopir, tmp_path, variables, arguments, threads):
    # OpenMP itself names each thread of the first team, if there is more than one.
    shown = {"OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "thread %n"}
    run = ("run", "d.toml", *arguments, "-o", "r.h5")
    done = octopir(*run, env=variables | shown)
    lines = (done.error + done.stdout.decode()).splitlines()
    ran = max(len({line for line in lines if line.startswith("thread ")}), 1)
    with h5py.File(tmp_path / "r.h5") as results:
        assert results["cases/0"].attrs["threads"] == ran == (threads or os.cpu_count() + 1)
    assert done.error.count(next(iter(variables))) == 1
    assert "holds 1 of 1" in octopir(*run, "--resume", env=variables).error


def test_bench_reports_the_threads_that_ran(octopir):
    limited = {"OMP_THREAD_LIMIT": "1", "OMP_NUM_THREADS": "4"}
    done = octopir("bench", "read", "--mebibytes", 1, "--json", env=limited)
    assert json.loads(done.stdout)["threads"] == 1


def test_a_name_cannot_steer_the_terminal(octopir, tmp_path):
    name = os.fsdecode(b"a\x9b" + "\u202e\u009bé.h5".encode())
    assert "a\\x9b\\u202e\\xc2\\x9bé.h5" in octopir.refuses("info", name)
    (tmp_path / "db.h5").rename(tmp_path / name[2:])
    dry = octopir("run", "d.toml", "--set", f"database.path={name[2:]}", "--dry-run", "--json")
    assert "\\u202e\\u009bé.h5" in dry.stdout.decode()
    assert json.loads(dry.stdout)["cases"][0]["settings"]["database.path"].endswith(name[2:])


def test_results_hold_the_batch_that_ran(octopir, tmp_path):
    three = ("--set", "query.random=3", "--set", "query.batch=64")
    assert "query.batch is 64" in octopir("run", "d.toml", *three, "-o", "r.h5").error
    with h5py.File(tmp_path / "r.h5") as results:
        assert results["cases/0"].attrs["batch"] == 3

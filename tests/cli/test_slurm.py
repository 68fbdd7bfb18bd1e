"""The job scripts, submitted to a real Slurm that tests/support/slurm.sh starts on this host."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from octopir import load

DECK = """
database = {records = 64, record_bytes = 32}
scheme = {name = "chor"}
query = {indices = [5]}
"""
ENDLESS = ["--set", "sweep.run.warmup=[0, 1048576]", "--set", "database.records=65536"]
# The emulated nodes share /dev/shm, and so must talk by TCP. Their cores are not real.
ONE_HOST = {
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMP_PROC_BIND": "false",
    "OMP_WAIT_POLICY": "passive",
}


@pytest.fixture(scope="module")
def slurm():
    """What to put before a command, for it to reach the private Slurm."""
    unavailable = pytest.fail if os.environ.get("OCTOPIR_REQUIRE_SLURM") == "1" else pytest.skip
    if os.geteuid() != 0 or not shutil.which("sbatch"):
        unavailable("a private Slurm needs root, and the packages slurm-wlm, munge and iproute2")
    with ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-"))
        log = stack.enter_context(tempfile.TemporaryFile("w+"))
        command = ["bash", Path(__file__).parents[1] / "support/slurm.sh", directory]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        daemons = stack.enter_context(subprocess.Popen(command, **pipes))
        if daemons.stdout.readline() != b"ready\n":
            log.seek(0)
            unavailable(f"Slurm cannot start here: {log.read()}")
        configuration = f"SLURM_CONF={directory}/slurm.conf"
        yield ["nsenter", "--net", "--target", str(daemons.pid), "env", configuration]


class Cluster:
    """A user with a directory whose name has a space, who has sourced jobs/site.sh."""

    def __init__(self, slurm, octopir, root):
        self.prefix, self.scripts = slurm, root / "jobs"
        self.directory = octopir.directory / "my runs"
        self.directory.mkdir()
        (self.directory / "a deck.toml").write_text(DECK)
        foreign = ("SLURM_", "SBATCH_", "OMP_")
        self.environment = {
            **{k: v for k, v in octopir.environment.items() if not k.startswith(foreign)},
            **ONE_HOST,
            **({"SLURM_MPI_TYPE": "pmi2"} if octopir.mpi == "mpich" else {}),
            "OCTOPIR": str(octopir.program),
            "OCTOPIR_SITE": str(self.scripts / "site.sh"),
        }

    def __call__(self, *command):
        options = {"cwd": self.directory, "env": self.environment, "text": True, "timeout": 60}
        return subprocess.check_output([*self.prefix, *map(str, command)], **options)

    def submit(self, script, *arguments, first="a deck.toml", options=()):
        """Submits a copy of the script, as a user would."""
        copy = shutil.copy(self.scripts / f"{script}.sbatch", self.directory)
        options = ["--parsable", "--cpus-per-task=1", "--output=log", *options]
        return self("sbatch", *options, copy, first, *arguments).strip()

    @property
    def log(self):
        path = self.directory / "log"
        return path.read_text() if path.exists() else ""

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, self.log + self("squeue")
            time.sleep(0.2)

    def field(self, job, name):
        """Its values, over the tasks of an array."""
        return set(re.findall(rf" {name}=(\S*)", self("scontrol", "-o", "show", "job", job)))

    def finish(self, job, status=0):
        ended = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT"}
        self.wait_until(lambda: self.field(job, "JobState") <= ended)
        assert status is None or self.field(job, "ExitCode") == {f"{status}:0"}, self.log

    def run(self, script, *arguments, status=0, **how):
        job = self.submit(script, *arguments, **how)
        self.finish(job, status)
        return job

    def results(self):
        return {path.name: load(path).cases for path in self.directory.glob("*.h5")}


@pytest.fixture
def cluster(slurm, octopir, root):
    user = Cluster(slurm, octopir, root)
    yield user
    user("scancel", "--me")


def figures(case, *names):
    assert case.attributes["status"] == "ok"
    assert case.data["verified"].all()
    return tuple(case.attributes[name] for name in names)


def test_slurm_accepts_every_script_as_it_is(cluster):
    scripts = sorted(cluster.scripts.glob("*.sbatch"))
    assert {s.stem for s in scripts} >= {"cpu", "gpu", "servers", "strong", "sweep", "weak"}
    for script in scripts:
        cluster("sbatch", "--test-only", script)


def test_ranks_and_threads_are_slurms(cluster):
    job = cluster.run("cpu", options=["--nodes=2", "--ntasks-per-node=1", "--cpus-per-task=3"])
    (case,) = cluster.results()[f"octopir-{job}.h5"]
    assert figures(case, "nodes", "ranks", "threads") == (2, 2, 3)


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ("gpu", []),
        ("sweep", ["--gpus-per-task=1", "--array=0"]),
        ("cpu", ["--gres=gpu:1"]),
        pytest.param("cpu", ["--gpus=2"], marks=pytest.mark.full),
        pytest.param("cpu", ["--gpus-per-node=1"], marks=pytest.mark.full),
    ],
)
def test_a_job_with_gpus_never_falls_back_to_the_processor(cluster, script, options):
    cluster.run(script, "--set", "run.device=cpu", options=options, status=4)
    ((case,),) = cluster.results().values()
    assert case.attributes["settings"]["run.device"] == "cuda"
    assert not case.measured


def test_a_whole_node_is_no_request_for_its_gpus(cluster):
    cluster.run("cpu", "--set", "run.device=cpu", options=["--exclusive"])
    ((case,),) = cluster.results().values()
    assert figures(case, "device") == ("cpu",)


@pytest.mark.parametrize("scratch", ["scratch", pytest.param(None, marks=pytest.mark.full)])
def test_the_cache_is_on_scratch_space_or_beside_the_results(cluster, tmp_path, scratch):
    for name in "OCTOPIR_CACHE", "XDG_CACHE_HOME", "SCRATCH":
        cluster.environment.pop(name, None)
    cluster.environment["HOME"] = str(tmp_path / "home")
    if scratch:
        cluster.environment["SCRATCH"] = str(tmp_path / scratch)
    cluster.run("cpu", "--set", "scheme.name=simplepir", options=["--ntasks-per-node=1"])
    expected = (tmp_path / scratch if scratch else cluster.directory) / "octopir-cache"
    assert list(expected.iterdir())
    assert not (tmp_path / "home/.cache").exists()


def test_each_server_gets_its_own_nodes(cluster):
    cluster.run("servers", "-o", "my results.h5")
    (case,) = cluster.results()["my results.h5"]
    assert figures(case, "servers", "ranks_per_server") == (2, 2)
    assert list(case.data["node"]) == [0, 0, 1, 1]


def test_array_tasks_write_a_file_each(cluster):
    sweep = ["--set", "sweep.database.records=[10, 20, 30]"]
    job = cluster.run("sweep", *sweep, options=["--array=0-2", "--ntasks-per-node=1"])
    found = {name: figures(case, "records") for name, (case,) in cluster.results().items()}
    assert found == {f"octopir-{job}-case{k}.h5": (10 * (k + 1),) for k in range(3)}


def test_strong_scaling_goes_from_a_rank_for_each_server_to_all(cluster):
    cluster.run("strong", "--output=s.h5")
    names = "ranks", "nodes", "records"
    found = {name: figures(case, *names) for name, (case,) in cluster.results().items()}
    assert found == {"s-ranks2.h5": (2, 1, 64), "s-ranks4.h5": (4, 2, 64)}


def test_weak_scaling_on_chosen_counts(cluster):
    cluster.environment["OCTOPIR_RANKS"] = "1 3"
    cluster.run("weak", "-ow.h5", "--set", "database.records_per_rank=10")
    names = "ranks", "nodes", "records"
    found = {name: figures(case, *names) for name, (case,) in cluster.results().items()}
    assert found == {"w-ranks1.h5": (1, 1, 10), "w-ranks3.h5": (3, 2, 30)}


@pytest.mark.full
def test_the_papers_job_writes_its_page(cluster):
    cluster.environment["OCTOPIR_PYTHON"] = sys.executable
    only = ["--only", "doroz-sunar-hammouri", "--no-runs"]
    cluster.run("papers", *only, first="out", options=["--mem=0"])
    assert "Sunar" in (cluster.directory / "out/papers.html").read_text()


@pytest.mark.full
@pytest.mark.parametrize(
    ("script", "setting", "remedy"),
    [
        ("cpu", "database.record=1", "did you mean 'database.records'"),
        ("sweep", "sweep.run.repeat=[1, 2, 3]", "--array=0-2"),
        ("servers", "scheme.servers=3", "3 servers cannot share 2 node(s)"),
        ("strong", "database.records_per_rank=8", "use jobs/weak.sbatch"),
        ("weak", "database.records=8", "add --set database.records_per_rank"),
        ("strong", "scheme.servers=2", "need 4 ranks to scale"),
    ],
)
def test_a_job_that_makes_no_sense_says_why(cluster, script, setting, remedy):
    cluster.run(script, "--set", setting, options=["--ntasks-per-node=1"], status=2)
    assert cluster.log.count(remedy) == 1
    assert cluster.results() == {}


def test_a_warned_job_requeues_only_if_it_ended_a_case(cluster):
    job = cluster.submit("cpu", *ENDLESS, "-o", "out.h5", "--force")
    cluster.wait_until(lambda: "Case 0" in cluster.log)
    cluster("scancel", "--batch", "--signal=USR1", job)
    cluster.wait_until(lambda: cluster.field(job, "Restarts") == {"1"})
    saved = (cluster.directory / "out.h5").read_bytes()
    cluster.wait_until(lambda: "Resuming out.h5, which holds 1 of 2 cases" in cluster.log)
    cluster("scancel", "--signal=USR1", job)  # this time to the ranks, not the script
    cluster.finish(job, status=75)
    assert cluster.field(job, "Restarts") == {"1"}
    assert cluster.log.count("stopped by SIGUSR1; out.h5 holds 1 of 2 cases") == 2
    assert cluster.log.count("Case 0") == 1
    assert "ask for more --time" in cluster.log
    assert (cluster.directory / "out.h5").read_bytes() == saved


@pytest.mark.full
def test_a_cancelled_job_stays_cancelled(cluster):
    job = cluster.submit("cpu", *ENDLESS, options=["--ntasks-per-node=1"])
    cluster.wait_until(lambda: "Case 0" in cluster.log)
    cluster("scancel", job)
    cluster.finish(job, status=None)
    assert cluster.field(job, "JobState") == {"CANCELLED"}
    assert [case.number for case in cluster.results()[f"octopir-{job}.h5"]] == [0]


@pytest.mark.full
def test_a_requeued_scaling_study_is_completed(cluster):
    cluster.environment["OCTOPIR_RANKS"] = "1 2 3 4"
    job = cluster.submit("strong", "--set", "sweep.database.records=[10, 20]", "-o", "s.h5")
    cluster.wait_until(lambda: "Case 0" in cluster.log)
    cluster("scancel", "--batch", "--signal=USR1", job)
    cluster.finish(job)
    assert "Resuming s-ranks1.h5" in cluster.log
    found = {name: [figures(c, "records")[0] for c in cs] for name, cs in cluster.results().items()}
    assert found == {f"s-ranks{ranks}.h5": [10, 20] for ranks in (1, 2, 3, 4)}


@pytest.mark.full
def test_the_time_limit_itself_warns_the_job(cluster):
    job = cluster.submit("cpu", *ENDLESS, options=["--ntasks-per-node=1", "--time=1"])
    cluster.wait_until(lambda: "stopped" in cluster.log)
    cluster.wait_until(lambda: cluster.field(job, "JobState") != {"RUNNING"})
    assert cluster.field(job, "JobState") != {"TIMEOUT"}
    # Slurm looks at the clock every 30 s, so the warning may come before the first case ends.
    assert cluster.field(job, "Restarts") == {"1" if cluster.results() else "0"}

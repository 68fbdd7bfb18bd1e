"""`serve` as a Slurm job on two nodes, and as systemd's unit would start it."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from servers import Servers
from test_messages import RECORDS, pack_records
from test_slurm import cluster, slurm  # noqa: F401

NODE_ADDRESS = "192.0.2.1"  # which tests/support/slurm.sh gives its private network
TLS = ("--cert", "cert.pem", "--private-key", "key.pem")


def certify(directory, address):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pir "
        f"-addext subjectAltName=IP:{address} -keyout key.pem -out cert.pem"
    )
    subprocess.run(command.split(), cwd=directory, check=True, capture_output=True)


class Job:
    """jobs/serve.sbatch, on both nodes."""

    def __init__(self, octopir, user, *arguments):
        self.octopir, self.user = octopir, user
        pack_records(octopir, name=user.directory / "db.h5")
        certify(user.directory, NODE_ADDRESS)
        options = ["--nodes=2", "--ntasks-per-node=1"]
        self.id = user.submit("serve", *arguments, first="db.h5", options=options)
        self.address = user.directory / f"octopir-{self.id}.url"

    def wait_for(self, words, count=1):
        self.user.wait_until(lambda: self.user.log.count(words) >= count)

    def get(self, index):
        assert self.address.read_text() == "https://n1:8450\n"
        url = f"https://{NODE_ADDRESS}:8450"
        self.user(self.octopir.program, "get", url, "--ca=cert.pem", "--index", index, "-o", "got")
        return (self.user.directory / "got").read_bytes()

    def process_of(self, rank):
        """Its number here, which is not the one that it has in Slurm's namespace."""
        (found,) = (
            process
            for process in Path("/proc").glob("[0-9]*")
            if is_rank(process, self.user.directory, rank)
        )
        return int(found.name)


def is_rank(process, directory, rank):
    try:
        here = (process / "cwd").resolve() == directory.resolve()
        return here and b"SLURM_PROCID=%d" % rank in (process / "environ").read_bytes().split(b"\0")
    except OSError:
        return False


@pytest.mark.full
def test_srun_starts_a_server_and_scancel_drains_it(octopir, cluster):  # noqa: F811
    pack_records(octopir, name=cluster.directory / "db.h5")
    serve = 'srun --mpi="${SLURM_MPI_TYPE:-pmix}" "$OCTOPIR" serve db.h5 --listen 127.0.0.1:0'
    job = cluster("sbatch", "--parsable", "--nodes=2", "--output=log", "--wrap", serve).strip()
    cluster.wait_until(lambda: "ready: inspire on 2 ranks" in cluster.log)
    url = re.search(r"listening on (\S+)", cluster.log)[1]
    cluster(octopir.program, "get", url, "--index", 200, "-o", "record")
    assert (cluster.directory / "record").read_bytes() == RECORDS[200]
    cluster("scancel", "--signal=USR1", job)
    cluster.finish(job)
    assert cluster.log.endswith("stopped\n")


@pytest.mark.full
def test_the_job_reloads_and_requeues_until_it_is_stopped(octopir, cluster):  # noqa: F811
    job = Job(octopir, cluster, *TLS, "--pass-timeout", 20)
    job.wait_for("clients reach this server")
    assert job.get(200) == RECORDS[200]
    pack_records(octopir, RECORDS[::-1], name=cluster.directory / "db.h5")
    job.wait_for("reloaded")
    assert job.get(0) == RECORDS[-1]
    for count, whom in enumerate(([], ["--batch"]), 2):
        cluster("scancel", *whom, "--signal=HUP", job.id)
        job.wait_for("reloaded", count)

    cluster("scancel", "--batch", "--signal=USR1", job.id)  # as before the time limit
    job.wait_for("clients reach this server", 2)
    os.kill(job.process_of(rank=1), signal.SIGSTOP)
    job.wait_for("clients reach this server", 3)
    assert "did not finish a pass in 20 s" in cluster.log
    assert job.get(0) == RECORDS[-1]

    cluster("scancel", "--signal=USR1", job.id)
    cluster.finish(job.id)
    assert cluster.field(job.id, "Restarts") == {"2"}
    assert not job.address.exists()


@pytest.mark.full
def test_a_job_that_cannot_start_is_not_requeued(octopir, cluster):  # noqa: F811
    job = Job(octopir, cluster)
    cluster.finish(job.id, status=2)
    assert "needs TLS" in cluster.log
    assert cluster.field(job.id, "Restarts") == {"0"}


def test_the_unit_is_valid_and_its_command_serves(octopir, root, tmp_path):
    unit = (root / "jobs/octopir-serve.service").read_text()
    unit = unit.replace("/usr/local/bin/octopir", str(octopir.program))
    if shutil.which("systemd-analyze"):
        (tmp_path / "test.service").write_text(unit)
        command = ["systemd-analyze", "verify", tmp_path / "test.service"]
        verdict = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (verdict.returncode, "test.service" in verdict.stderr) == (0, False), verdict.stderr

    line = re.search(r"^ExecStart=\S+ serve (.*)", unit.replace("\\\n", ""), re.M)[1]
    for theirs in ("/srv/octopir/", "${CREDENTIALS_DIRECTORY}/", "--listen 0.0.0.0:8450"):
        line = line.replace(theirs, "")
    pack_records(octopir, name="live.h5")
    certify(tmp_path, "127.0.0.1")
    with closing(Servers(octopir)) as servers:
        url = servers.start(*shlex.split(line)).url
        assert octopir("get", url, "--ca", "cert.pem", "--index", 7).stdout == RECORDS[7]

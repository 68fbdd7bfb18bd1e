"""The archive for machines that have nothing installed, and its check of a GPU."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

from octopir import load

GPU_SCHEMES = ["chor", "dpf", "goldberg", "simplepir", "inspire", "xpir", "aguilar-gaborit", "ntru"]
GPU_SCHEMES += ["dj-hybrid", "dj-tree"]
RUNTIMES = "libc.so.6", "libm.so.6", "libresolv.so.2", "libgcc_s.so.1", "libstdc++.so.6"
PLACE = "opt/my tools"
TOP = f"/{PLACE}/octopir-portable"

pytestmark = pytest.mark.mpi("openmpi4", "the archive holds its launcher")


def unpack(archive, folder):
    folder.mkdir(parents=True)
    subprocess.run(["tar", "xf", archive, "-C", folder], check=True)
    return folder / "octopir-portable"


def pack(program, folder):
    subprocess.run([ROOT / "jobs/portable/pack.sh", program, folder / "a.tar.gz"], check=True)
    return folder / "a.tar.gz"


class BareRoot:
    """A root with the archive, the C and C++ runtimes and a shell, and no network but loopback."""

    def __init__(self, archive, path):
        if subprocess.run(["unshare", "--mount", "--net", "ip", "link"], check=False).returncode:
            pytest.skip("needs root, to make namespaces, and iproute2")
        self.path = path
        unpack(archive, path / PLACE)
        cache = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
        known = dict(re.findall(r"(\S+) \(libc6,x86-64.*\) => (.*)", cache))
        for file in "/bin/sh", "/lib64/ld-linux-x86-64.so.2", *(known[name] for name in RUNTIMES):
            (path / file[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, path / file[1:])
        for folder in "dev/shm", "proc", "sys", "tmp":
            (path / folder).mkdir(parents=True)

    def __call__(self, name, *arguments, status=0):
        enter = """ip link set lo up && mount -t proc proc proc && mount --rbind /sys sys &&
            for file in dev/null dev/urandom; do touch $file && mount --bind /$file $file; done &&
            exec env -i HOME=/tmp "$(command -v chroot)" . "$@" """
        command = ["unshare", "--mount", "--net", "sh", "-c", enter, "sh", f"{TOP}/bin/{name}"]
        done = subprocess.run(
            [*command, *arguments], cwd=self.path, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def check_a_run(self, *launcher, ranks):
        deck = f"{TOP}/share/octopir/inputs/small.toml"
        done = self(*launcher, "octopir", "run", deck, "-o", "/tmp/out.h5", "--force")
        assert [line for line in done.stderr.splitlines() if not line.startswith("octopir")] == []
        cases = load(self.path / "tmp/out.h5").cases
        assert {case.attributes["ranks"] for case in cases} == {ranks}
        assert all(case.data["verified"].all() for case in cases)


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portable")
    return BareRoot(pack(PROGRAM, folder), folder / "root")


def test_the_program_runs_alone_in_a_bare_root(bare):
    bare.check_a_run(ranks=1)


def test_it_runs_on_four_ranks_there(bare):
    bare.check_a_run("mpirun", "-np", "4", ranks=4)


def test_without_a_gpu_the_check_says_so_and_writes_nothing(bare):
    (line,) = bare("octopir-gpu-check", status=4).stderr.splitlines()
    assert "no GPU" in line
    assert list(bare.path.glob("*.txt")) == []


@pytest.mark.parametrize(
    "arguments", [["-o"], ["-o", "/bin/sh"], ["--seconds", "1x"], ["--mebibytes", "0"], ["gpu"]]
)
def test_the_check_refuses_bad_usage(bare, arguments):
    assert bare("octopir-gpu-check", *arguments, status=2).stderr.count("\n") == 1


@pytest.fixture(scope="module")
def emulated_check(tmp_path_factory):
    """Runs the check on emulated GPUs, and gives each step's verdict and the report."""
    folder = tmp_path_factory.mktemp("emulated")
    top = unpack(pack(PROGRAM.with_name("emulated-octopir"), folder), folder / "unpacked")

    def run(*arguments, status, **variables):
        done = subprocess.run(
            [top / "bin/octopir-gpu-check", "--mebibytes", "1", "--force", *arguments],
            cwd=folder,
            env=os.environ | {"OCTOPIR_NCCL": PROGRAM.with_name("libemulated_nccl.so")} | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        report = (folder / "octopir-gpu-check.txt").read_text()
        assert done.returncode == status, done.stdout + report
        return dict(line.split(": ") for line in done.stdout.splitlines()[:-1]), report

    return run


def steps_of(*schemes):
    places = [f"{place}, {n} rank(s)" for place in ("resident", "streamed") for n in (1, 2)]
    return [f"{scheme}, {place}" for scheme in schemes for place in places]


@pytest.mark.full
def test_the_check_runs_a_scheme_resident_and_streamed(emulated_check):
    """Emulation is too slow for the other schemes, and for the kernels' benchmarks."""
    verdicts, report = emulated_check("dpf", "simplepir", status=0)
    assert verdicts == dict.fromkeys(steps_of("dpf", "simplepir"), "passed")
    for step in report.split("\n==> ")[1:]:
        title, printed = step.split("\n", 1)
        assert "emulated GPU" in printed
        assert "through MPI" not in printed
        assert ("streamed" in title) == ("iB, streamed" in printed), step


@pytest.mark.full
def test_a_check_that_runs_out_of_time_fails_all_that_is_left(emulated_check):
    verdicts, _ = emulated_check("--seconds", "1", status=4)
    assert verdicts.keys() == {"kernels", *steps_of(*GPU_SCHEMES)}
    assert verdicts["kernels"] == verdicts["dj-tree, streamed, 2 rank(s)"] == "FAILED, out of time"


def build_archive(tree, **variables):
    command = [ROOT / "jobs/build.sh", "--target", "portable"]
    environment = os.environ | {"OCTOPIR_BUILD_DIR": str(tree)} | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_the_archive_is_not_built_without_nvcc(tmp_path):
    done = build_archive(tmp_path / "tree", CUDACXX=str(tmp_path / "nvcc"))
    assert done.returncode == 4
    assert "needs nvcc" in done.stderr
    assert not (tmp_path / "tree").exists()


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_the_built_archive_has_every_architecture_and_is_small(tmp_path):
    # Beside the tree under test, so that ccache has its objects and the next run has its own.
    tree = Path(f"{PROGRAM.parents[1]}-portable")
    done = build_archive(tree, CUDAARCHS="90")
    assert done.returncode == 0, done.stderr
    archive = tree / "octopir-portable.tar.gz"
    assert archive.stat().st_size < 30e6
    bare = BareRoot(archive, tmp_path)
    program = (tmp_path / TOP[1:] / "libexec/octopir").read_bytes()
    assert set(re.findall(rb"-arch sm_(\d+)", program)) == {b"75", b"80", b"86", b"89", b"90"}
    bare.check_a_run("mpirun", "-np", "4", ranks=4)

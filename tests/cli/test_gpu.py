"""The programs with no GPU, with emulated ones, and with a real one where there is one."""

import json
import re
import subprocess

import pytest
from processes import keeps_the_status

from octopir import load

DECK = """
database = {records = 700, record_bytes = 45}
scheme = {name = "chor"}
query = {indices = [0, 699, 17], batch = 2}
"""
HIDDEN = {"CUDA_VISIBLE_DEVICES": ""}
CUDA = ["--set", "run.device=cuda"]


@pytest.fixture
def run(octopir):
    """Runs the deck, and gives what it printed, with the `cases` of its results."""
    (octopir.directory / "deck.toml").write_text(DECK)

    def run(*arguments, **options):
        done = octopir("run", "deck.toml", "-o", "out.h5", "--force", *arguments, **options)
        done.cases = load(octopir.directory / "out.h5").cases
        return done

    return run


@pytest.fixture
def kernels(octopir):
    """octopir-kernels, or its emulated twin."""

    def run(*arguments, status=0, env=None, name="octopir-kernels"):
        done = subprocess.run(
            [octopir.program.with_name(name), *arguments],
            env=octopir.environment | (env or {}),
            capture_output=True,
            text=True,
            check=False,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def emulated(octopir):
    """Swaps the program for the same objects linked to eight emulated GPUs."""
    octopir.program = octopir.program.with_name("emulated-octopir")
    octopir.environment["OCTOPIR_NCCL"] = str(octopir.program.with_name("libemulated_nccl.so"))


def test_the_program_links_no_library_of_nvidias(octopir):
    needed = re.findall(
        r"NEEDED.*\[(.*)\]", subprocess.getoutput(f"readelf -d '{octopir.program}'")
    )
    assert any(name.startswith("libmpi") for name in needed)
    assert [name for name in needed if re.match(r"lib(cuda|cublas|nccl|nv)", name)] == []


@pytest.mark.parametrize("ranks", [None, 3])
def test_cuda_without_a_gpu_is_status_4(run, ranks):
    done = run(*CUDA, status=4, ranks=ranks, env=HIDDEN)
    (line,) = [line for line in done.error.splitlines() if "no GPU" in line]
    assert 'run.device is "cuda"' in line
    assert 'use "cpu"' in line


def test_auto_without_a_gpu_takes_the_processor_in_silence(run):
    done = run(env=HIDDEN)
    assert (done.cases[0].attributes["device"], done.cases[0].attributes["gpus"]) == ("cpu", 0)
    assert "GPU" not in done.error


def test_no_benchmark_passes_a_gpu_kernel_without_a_gpu(octopir, kernels):
    assert "no GPU" in octopir.refuses("bench", "gpu-scan", status=4, env=HIDDEN)
    assert "no GPU" in kernels("--gpu", status=4, env=HIDDEN).stderr


@pytest.mark.parametrize("arguments", [["gpu"], ["--mebibytes"], ["--mebibytes", "1x"]])
def test_the_kernels_program_refuses_bad_usage(kernels, arguments):
    assert kernels(*arguments, status=2).stderr.count("\n") == 1


def test_auto_takes_the_gpus_and_says_so_once(run, emulated):
    done = run("--set", 'sweep.scheme.name=["chor", "dpf", "trivial"]', ranks=4)
    assert done.error.count("using 4 GPUs (emulated GPU)") == 1
    assert "through MPI" not in done.error
    assert "resident in GPU memory: all " in done.error
    used = [(case.attributes["device"], case.attributes["gpus"]) for case in done.cases]
    assert used == [("cuda", 4), ("cuda", 4), ("cpu", 0)]
    assert done.cases[0].attributes["kernel"] == "cuda_direct_2"
    assert done.cases[0].attributes["nccl"]
    assert all(case.data["verified"].all() for case in done.cases)


def test_a_capped_gpu_streams_and_a_missing_nccl_is_noted(run, emulated):
    cap = ["--set", "run.gpu_memory_bytes=2000"]
    done = run(*CUDA, *cap, ranks=4, env={"OCTOPIR_NCCL": "none"})
    assert done.error.count("partial replies go through MPI") == 1
    assert done.cases[0].attributes["streamed"]
    assert 0 < done.cases[0].attributes["resident_bytes"] < 2000
    assert re.search(
        r"resident in GPU memory: .* of the .* the rest comes from the host", done.error
    )
    assert done.cases[0].data["verified"].all()


def test_auto_says_why_it_cannot_use_a_gpu_that_is_there(run, emulated):
    done = run(env={"EMULATED_DRIVER_IS_OLD": "1"})
    assert re.search(r"warning: using the processors, as .* the driver is too old", done.error)
    assert done.cases[0].attributes["device"] == "cpu"


@pytest.mark.full
@keeps_the_status
def test_nccl_that_cannot_be_stopped_ends_the_job(octopir, emulated):
    (octopir.directory / "deck.toml").write_text(DECK)
    hang = {"EMULATED_NCCL_HANGS": "1", "OCTOPIR_NCCL_SECONDS": "1"}
    message = octopir.refuses("run", "deck.toml", status=4, ranks=3, env=hang, timeout=60)
    assert "NCCL did not start in 1 s" in message
    assert [file.name for file in octopir.directory.iterdir()] == ["deck.toml"]


def test_the_benchmarks_name_the_gpu_and_give_shares_of_its_copy_bandwidth(
    octopir, kernels, emulated
):
    text = kernels("gpu-read", "--mebibytes", "1", name="emulated-octopir-kernels").stdout
    assert "emulated GPU, 2 multiprocessors" in text
    assert "read (cuda): 5 cases match the reference" in text
    assert re.search(r"^read +cuda +1 MiB .* \d+\.\d\d .*the GPU's copy bandwidth$", text, re.M)

    report = json.loads(octopir("bench", "gpu-read", "--mebibytes", 1, "--json").stdout)
    assert report["gpu"].startswith("emulated GPU")
    assert [row["kernel"] for row in report["kernels"]] == ["read", "XOR", "upload"]


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_real_gpu_retrieves_records(run, kernels, ranks):
    checked = kernels("--gpu", "--check", status=None)
    if "there is no GPU" in checked.stderr:
        pytest.skip("needs a GPU")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    names = ["chor", "goldberg", "dpf", "simplepir", "inspire", "dj-hybrid", "dj-tree"]
    names += ["aguilar-gaborit", "ntru", "xpir"]
    options = ["--set", f"sweep.scheme.name={json.dumps(names)}", "--set", "scheme.insecure=true"]
    cases = run(*CUDA, *options, ranks=ranks).cases
    assert [case.attributes["device"] for case in cases] == ["cuda"] * len(names)
    assert all(case.data["verified"].all() for case in cases)

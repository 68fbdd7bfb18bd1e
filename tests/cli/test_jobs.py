"""The scripts in jobs/, on the build that is being tested. Nothing here installs anything."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from octopir import load

DECK = """
database = {records = 64, record_bytes = 32}
scheme = {name = "chor"}
query = {indices = [5]}
"""
SITE = {"OCTOPIR_SITE": Path(__file__).resolve().parents[2] / "jobs/site.sh"}


@pytest.fixture
def script(octopir, root):
    """Runs a script from a directory with a space in its name, which holds `a deck.toml`."""
    directory = octopir.directory / "my runs"
    directory.mkdir()
    (directory / "a deck.toml").write_text(DECK)
    # The scripts must make Open MPI work by themselves.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("OMPI_", "SLURM_"))}
    environment["OCTOPIR_BUILD_DIR"] = str(octopir.program.parents[1])

    def run(name, *arguments, status=0, **variables):
        done = subprocess.run(
            ["bash", root / name, *arguments],
            cwd=directory,
            env=environment | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    run.directory = directory
    return run


def cases_in(directory):
    return [case for file in sorted(directory.glob("*.h5")) for case in load(file).cases]


def test_local_fetches_paris_with_both_schemes_from_wherever_the_zones_are(script, zones, tmp_path):
    europe = tmp_path / "other zones/Europe"
    europe.mkdir(parents=True)
    shutil.copy(zones / "Europe/Rome", europe)
    (europe / "Paris").write_bytes(b"not the system's Paris")
    (europe / "Elsewhere").symlink_to(zones / "Europe/Rome")

    done = script("jobs/local.sh", TZDIR=europe.parent)

    cases = cases_in(script.directory)
    ranks = {case.attributes["scheme"]: case.attributes["ranks"] for case in cases}
    assert ranks == {"dpf": 4, "inspire": 2}
    assert [bytes(case.data["record"][0]) for case in cases] == [b"not the system's Paris"] * 2
    assert done.stderr.count("skipped Europe/Elsewhere") == 1
    assert "Installing" not in done.stderr
    assert "Building" not in done.stderr


def test_local_hands_its_arguments_and_ranks_on(script):
    arguments = ["a deck.toml", "--set", "query.indices=[7, 9]", "-o", "my results.h5"]
    script("jobs/local.sh", *arguments, OCTOPIR_RANKS=3)
    (case,) = load(script.directory / "my results.h5").cases
    assert case.attributes["ranks"] == 3
    assert list(case.data["index"]) == [7, 9]


@pytest.mark.parametrize("deck", [["a deck.toml"], []], ids=["a deck", "the examples"])
def test_local_ends_with_the_programs_own_error_and_status(script, deck):
    done = script("jobs/local.sh", *deck, "--set", "run.repeat=0", status=2)
    assert done.stderr.count("octopir: error:") == 1


@pytest.mark.parametrize(
    ("command", "variables", "cause"),
    [
        (["jobs/local.sh", "absent.toml"], {}, "absent.toml: no such deck"),
        (["jobs/local.sh", "-o", "both.h5"], {}, "cannot share one results file"),
        (["jobs/local.sh"], {"OCTOPIR_RANKS": "0"}, "OCTOPIR_RANKS is '0'"),
        (["jobs/build.sh", "--target"], {}, "--target needs a name"),
        (["jobs/dependencies.sh", "--test"], {}, "unknown argument '--test'"),
        (["tests/run.sh", "--ful"], {}, "unknown argument '--ful'"),
        (["jobs/cpu.sbatch", "a deck.toml"], SITE, "submit it with sbatch"),
        (["jobs/cpu.sbatch"], SITE | {"SLURM_JOB_ID": 1}, "no deck"),
        (["jobs/cpu.sbatch", "a deck.toml"], {"SLURM_JOB_ID": 1}, "source jobs/site.sh"),
    ],
)
def test_bad_usage_gets_one_line(script, command, variables, cause):
    (line,) = script(*command, status=2, **variables).stderr.splitlines()
    assert cause in line


def test_a_job_never_builds(script, tmp_path):
    job = SITE | {"SLURM_JOB_ID": 1, "OCTOPIR": ""}
    done = script("jobs/cpu.sbatch", "a deck.toml", status=2, OCTOPIR_BUILD_DIR=tmp_path, **job)
    assert f"{tmp_path}/bin/octopir is not built" in done.stderr


@pytest.mark.parametrize(
    "name", ["jobs/local.sh", "jobs/build.sh", "jobs/dependencies.sh", "tests/run.sh", ".ci/run"]
)
def test_help(script, name):
    assert script(name, "--help").stdout.startswith(f"usage: {name}")


def test_build_follows_a_change_of_compiler(script, tmp_path):
    tree = tmp_path / "a tree"
    for name in "first", "second":
        compiler = tmp_path / name
        compiler.write_text(f'#!/bin/sh\nexec {os.environ.get("CXX", "c++")} "$@"\n')
        compiler.chmod(0o755)
        script("jobs/build.sh", "--target", "rebuild_cache", CXX=compiler, OCTOPIR_BUILD_DIR=tree)
        assert f"CMAKE_CXX_COMPILER:FILEPATH={compiler}\n" in (tree / "CMakeCache.txt").read_text()


def test_a_build_for_this_machine_does_not_narrow_a_later_one(script, tmp_path):
    tree = tmp_path / "a tree"
    lister = tmp_path / "nvidia-smi"

    def configured(*arguments, gpus):
        lister.write_text(f"#!/bin/sh\nprintf '{gpus}'\n")
        lister.chmod(0o755)
        variables = {"OCTOPIR_BUILD_DIR": tree, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
        script("jobs/build.sh", *arguments, "--target", "help", **variables)
        return dict(re.findall(r"^(\w+):\w+=(.*)", (tree / "CMakeCache.txt").read_text(), re.M))

    assert configured("--this-machine", gpus="")["OCTOPIR_CUDA"] == "OFF"
    cache = configured("--this-machine", gpus="8.6\n12.0\n8.6\n6.1\n")
    assert (cache["OCTOPIR_CUDA"], cache["CMAKE_CUDA_ARCHITECTURES"]) == ("AUTO", "86;90")
    for arguments in [], ["--this-machine"]:
        cache = configured(*arguments, gpus="")
        assert cache["OCTOPIR_CUDA"] == "AUTO"
        assert cache.get("CMAKE_CUDA_ARCHITECTURES") != "86;90"

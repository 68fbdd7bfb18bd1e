"""Fixtures that run the real program, alone or under mpirun, and the markers."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("OCTOPIR", ROOT / "build/release/bin/octopir")).resolve()
LIBRARY = PROGRAM.parents[1] / "lib/liboctopir.so"
os.environ["OCTOPIR_LIBRARY"] = str(LIBRARY)  # for octopir_client, which the tests do not install
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


@cache
def mpi_name():
    """Of the launcher on PATH: openmpi4, openmpi5 or mpich."""
    said = subprocess.check_output(["mpirun", "--version"], text=True)
    version = re.search(r"\((?:Open MPI|OpenRTE)\) (\d+)", said)
    return f"openmpi{version[1]}" if version else "mpich"


class Octopir:
    """Runs octopir in a scratch directory. Output is bytes, and `error` is stderr as text."""

    def __init__(self, directory, cache_directory):
        self.directory = directory
        self.program = PROGRAM
        self.mpi = mpi_name()
        self.sanitized = "ASAN_OPTIONS" in os.environ
        self.environment = os.environ | MPI_ENVIRONMENT | {"OCTOPIR_CACHE": str(cache_directory)}

    def command(self, *arguments, ranks=None):
        launcher = ["mpirun", "--bind-to", "none", "-np", str(ranks)]
        return [*(launcher if ranks else []), str(self.program), *map(str, arguments)]

    def __call__(self, *arguments, status=0, ranks=None, env=None, stdin=b"", **options):
        done = subprocess.run(
            self.command(*arguments, ranks=ranks),
            cwd=self.directory,
            env=self.environment | (env or {}),
            input=stdin,
            capture_output=True,
            timeout=options.pop("timeout", 300),
            check=False,
            **options,
        )
        done.error = done.stderr.decode(errors="replace")
        assert done.returncode == status, done.error
        return done

    def refuses(self, *arguments, status=2, **options):
        """The one error message of a command that must fail."""
        done = self(*arguments, status=status, **options)
        messages = [line for line in done.error.splitlines() if line.startswith("octopir: error:")]
        assert len(messages) == 1, done.error
        return messages[0]


@pytest.fixture
def octopir(tmp_path, tmp_path_factory):
    return Octopir(tmp_path, tmp_path_factory.mktemp("cache"))


@pytest.fixture
def root():
    """The checkout."""
    return ROOT


def pytest_runtest_setup(item):
    if item.get_closest_marker("full") and os.environ.get("OCTOPIR_FULL") != "1":
        pytest.skip("slow: tests/run.sh --full runs it")
    needed = item.get_closest_marker("mpi")
    if needed and not mpi_name().startswith(needed.args[0]):
        pytest.skip(f"needs {needed.args[0]}: {needed.args[1]}")


@pytest.fixture
def zones():
    """The time-zone files, where tests/run.sh found them."""
    return Path(os.environ.get("TZDIR", "/usr/share/zoneinfo"))

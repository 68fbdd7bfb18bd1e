"""A build as on a cluster: the site's compiler and MPI, conda-forge's libraries, and no HTTP."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

from octopir import load

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(
        not any(map(shutil.which, ["micromamba", "mamba", "conda"]))
        or (ROOT / "build/env").exists(),
        reason="needs micromamba, mamba or conda, and the system's own compiler and MPI",
    ),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the `libraries`, and a `checkout` that was built with them."""
    folder = tmp_path_factory.mktemp("site")
    checkout = folder / "checkout"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns("build", "build-*", ".*"))
    environment = {k: v for k, v in os.environ.items() if k != "OCTOPIR_BUILD_DIR"}
    environment |= {"OCTOPIR_ENV": str(folder / "libraries"), "LOADEDMODULES": "gcc:openmpi"}
    quick = ["-DCMAKE_BUILD_TYPE=None", "-DOCTOPIR_CUDA=OFF"]
    for script, *arguments in (
        ["dependencies.sh", "--libraries"],
        ["build.sh", "--target", "octopir", "-DOCTOPIR_SERVE=OFF", *quick],
    ):
        subprocess.run([checkout / "jobs" / script, *arguments], env=environment, check=True)
    return folder


@pytest.fixture
def built(site, octopir):
    """That build's program, under a compiler's module that puts its own runtime first."""
    runtime = subprocess.check_output(["c++", "-print-file-name=libstdc++.so.6"], text=True)
    octopir.environment["LD_LIBRARY_PATH"] = str(Path(runtime.strip()).resolve().parent)
    octopir.program = site / "checkout/build/release/bin/octopir"
    return octopir


def test_only_mpi_and_the_c_library_are_the_sites(built, site):
    loaded = subprocess.check_output(["ldd", built.program], env=built.environment, text=True)
    places = dict(re.findall(r"(lib[^.\s]+)\.so\S* => (.*) \(", loaded))
    from_conda = {name for name, path in places.items() if Path(path).is_relative_to(site)}
    assert from_conda >= {"libstdc++", "libntl", "libgmp", "libhdf5", "libcrypto", "libgomp"}
    assert "libmpi" in places.keys() - from_conda

    needed = subprocess.check_output(["readelf", "-d", built.program], text=True)
    assert "libntl" in needed
    assert not re.search("libcurl|libmicrohttpd", needed)
    assert not (site / "libraries/bin/mpirun").exists()


def test_it_runs_a_deck_on_the_sites_ranks(built):
    schemes = 'sweep.scheme.name=["goldberg", "inspire", "ko"]'
    (built.directory / "deck.toml").write_text("database = {records = 64, record_bytes = 32}")
    built("run", "deck.toml", "--set", schemes, "-o", "out.h5", ranks=4)
    cases = load(built.directory / "out.h5").cases
    assert [case.attributes["ranks"] for case in cases] == [4] * 3
    assert all(case.data["verified"].all() for case in cases)


def test_the_commands_that_need_http_say_so(built):
    (built.directory / "lines.txt").write_text("one\ntwo\n")
    built("pack", "lines.txt", "-o", "db.h5")
    assert built("get", "db.h5", "--index", 1).stdout.strip() == b"two"
    url = "http://127.0.0.1:8450"
    for command, ranks in (
        (["get", url, "--index", 1], None),
        (["info", url], None),
        (["serve", "db.h5", "--listen", "127.0.0.1:0"], 2),
    ):
        assert "-DOCTOPIR_SERVE=ON" in built.refuses(*command, status=4, ranks=ranks)

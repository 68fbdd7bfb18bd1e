"""liboctopir_client, through the programs of tests/client, which link nothing else."""

import os
import re
import subprocess

import pytest

SCHEMES = ["chor", "goldberg", "dpf", "simplepir", "inspire", "xpir", "trivial"]
TOOLCHAIN = {"c", "c_nonshared", "m", "mvec", "dl", "rt", "pthread", "gcc", "gcc_s", "stdc++"}
SANITIZERS = {"asan", "asan_preinit", "ubsan"}


def client(octopir, *arguments, status=0, program=None):
    command = [program or octopir.program.with_name("small-client"), *map(str, arguments)]
    done = subprocess.run(command, cwd=octopir.directory, capture_output=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def libraries_in(text):
    """The names of the libraries that a list of files holds, apart from the compiler's own."""
    names = set(re.findall(r"(?:^|[\s/])lib([\w+]+)[\w.+-]*\.(?:so|a)\b", text))
    return names - TOOLCHAIN - SANITIZERS


def ldd(program):
    return subprocess.check_output(["ldd", program], text=True)


def decode_golden(octopir, root, scheme, version, program=None):
    golden = root / f"tests/golden/messages-v{version}" / scheme
    replies = golden.glob("reply.*")
    return client(octopir, "decode", golden / "secret", *replies, program=program).stdout


@pytest.mark.parametrize("target", ["small-client", "whole-client"])
def test_it_links_and_loads_only_openssl_and_utf8proc(octopir, target):
    inputs = octopir.program.parents[1] / f"tests/client/{target}.inputs"
    assert libraries_in(inputs.read_text()) == {"octopir_client", "crypto", "utf8proc"}
    assert libraries_in(ldd(octopir.program.with_name(target))) == {"crypto", "utf8proc"}


def test_the_same_look_at_the_program_sees_what_the_client_is_spared(octopir):
    found = " ".join(libraries_in(ldd(octopir.program)))
    assert all(name in found for name in ("mpi", "hdf5", "gmp", "curl", "omp"))


def test_it_has_the_light_schemes(octopir):
    assert client(octopir, "schemes").stdout.decode().split() == SCHEMES


@pytest.mark.parametrize("scheme", ["chor", "goldberg", "dpf", "simplepir", "inspire"])
def test_it_decodes_the_golden_messages_of_version_1(octopir, root, scheme):
    record = b"12345\n" if scheme == "dpf" else bytes([28, 29, 30, 31])
    assert decode_golden(octopir, root, scheme, 1) == record


@pytest.mark.parametrize("scheme", ["chor", "dpf", "inspire", "xpir"])
def test_it_decodes_the_golden_messages_of_version_2(octopir, root, scheme):
    assert decode_golden(octopir, root, scheme, 2) == b"123,15129\n"


@pytest.fixture
def publish(octopir):
    """Of 40 records of 4 bytes, which count up."""
    octopir("pack", "-", "--record-bytes", 4, "-o", "db.h5", stdin=bytes(range(160)))
    return lambda scheme: octopir("publish", "db.h5", "--scheme", scheme, "-o", "public")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_server_answers_its_queries(octopir, publish, scheme):
    publish(scheme)
    client(octopir, "query", "public", 9)
    replies = []
    for query in octopir.directory.glob("query.*"):
        replies.append(f"reply{query.suffix}")
        octopir("answer", "db.h5", query, "-o", replies[-1])
    assert client(octopir, "decode", "secret", *replies).stdout == bytes([36, 37, 38, 39])


def test_it_names_a_scheme_that_it_lacks(octopir, publish):
    publish("dj-hybrid")
    assert b"dj-hybrid" in client(octopir, "query", "public", 9, status=2).stderr


def configure_alone(root, tree):
    options = ["-DOCTOPIR_CLIENT_ONLY=ON", "-DOCTOPIR_TESTS=ON", "-DOCTOPIR_WERROR=ON"]
    subprocess.run(["cmake", "-S", root, "-B", tree, *options], check=True)


def test_alone_it_looks_for_no_other_library(root, tmp_path):
    configure_alone(root, tmp_path)
    sought = " ".join(re.findall(r"^(\w+):", (tmp_path / "CMakeCache.txt").read_text(), re.M))
    assert "OPENSSL_CRYPTO_LIBRARY" in sought
    assert re.findall(r"\b(?:MPI|HDF5|GMP|NTL|CURL|OpenMP|CUDA|GTest|CLI11)\w*", sought) == []


@pytest.mark.full
def test_it_builds_alone(octopir, root, tmp_path):
    tree = tmp_path / "build"
    configure_alone(root, tree)
    jobs = str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", tree, "--parallel", jobs], check=True)
    record = decode_golden(octopir, root, "inspire", 1, program=tree / "bin/small-client")
    assert record == bytes([28, 29, 30, 31])

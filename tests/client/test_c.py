"""liboctopir as a C programmer has it: installed, and found by pkg-config or CMake."""

import os
import random
import re
import subprocess

import pytest
from conftest import PROGRAM, ROOT
from fleet import ABSENT, RECORDS, fleet_fixture, forged, resealed  # noqa: F401

SANITIZE = "-fsanitize=address,undefined", "-fno-sanitize-recover=all"


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def install(build, prefix):
    output_of("cmake", "--install", build, "--component", "client", "--prefix", prefix)
    (library,) = prefix.rglob("liboctopir.so")
    return library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return install(PROGRAM.parents[1], tmp_path_factory.mktemp("prefix"))


@pytest.fixture(scope="module", params=["usual", pytest.param("sanitized", marks=pytest.mark.full)])
def programs(request, library, tmp_path_factory):
    """They are sanitized either way. The second time, so is the library."""
    directory = tmp_path_factory.mktemp(request.param)
    if request.param == "sanitized":
        options = "CLIENT_ONLY", "C_LIBRARY", "SANITIZE", "WERROR"
        flags = [f"-DOCTOPIR_{option}=ON" for option in options] + ["-DCMAKE_BUILD_TYPE=None"]
        output_of("cmake", "-S", ROOT, "-B", directory / "build", *flags)
        jobs = str(len(os.sched_getaffinity(0)))
        output_of("cmake", "--build", directory / "build", "--parallel", jobs)
        library = install(directory / "build", directory / "prefix")
    where = os.environ | {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}
    flags = output_of("pkg-config", "--cflags", "--libs", "octopir", env=where).split()
    for source in ROOT / "tests/client/carrier.c", ROOT / "examples/get.c":
        strict = "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", *SANITIZE
        to = "-o", directory / source.stem, f"-Wl,-rpath,{library.parent}"
        output_of(os.environ.get("CC", "cc"), *strict, source, *flags, *to)
    return directory


def carried(programs, servers, keys, change=lambda server, route, response: response):
    """The status, and the record or the error, of each key. `change` sees every response."""
    command = [programs / "carrier", str(len(servers)), *keys]
    outcomes = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        while line := program.stdout.readline():
            mark, number, route, size = line.decode().split()
            body = program.stdout.read(int(size))
            if mark == "=":
                outcomes.append((int(number), body))
                continue
            response = servers[int(number)].request(route, body or None)
            status, body = change(int(number), route, response)
            program.stdin.write(b"%d %d\n" % (status, len(body)) + body)
            program.stdin.flush()
    assert program.returncode == 0
    return outcomes


def spoiling(word, spoil):
    return lambda server, route, response: (
        spoil(response[1]) if word in route and server == 0 else response
    )


@pytest.mark.parametrize("scheme, version", [("dpf", 1), ("dpf", 2), ("inspire", 2)])
def test_a_session_finds_records_over_the_callers_transport(programs, fleet, scheme, version):
    assert carried(programs, fleet.of(scheme, version), ["CDG", ABSENT, "ZRH"]) == [
        (0, RECORDS["CDG"]),
        (1, b"the key is not in the database"),
        (0, RECORDS["ZRH"]),
    ]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("word", ["terms", "directory", "answer"])
def test_responses_that_are_cut_or_damaged_give_no_record(programs, fleet, version, word):
    draw = random.Random(1)

    def spoil(body):
        at = draw.randrange(len(body))
        flipped = body[:at] + bytes([body[at] ^ 1]) + body[at + 1 :]
        return 200, draw.choice([b"", body[:at], flipped, body + bytes(1 << 16)])

    def change(_, route, response):
        return spoil(response[1]) if word in route else response

    outcomes = carried(programs, fleet.of("dpf", version), ["CDG"] * 12, change)
    assert len(outcomes) == 12
    assert {status for status, _ in outcomes} <= ({3} if word == "answer" else {2, 3})


@pytest.mark.parametrize("scheme", ["dpf", "inspire"])
def test_a_forged_page_is_refused_whatever_the_key(programs, fleet, scheme):
    change = spoiling("answer", lambda reply: (200, forged(reply)))
    (status, error), absent = carried(programs, fleet.of(scheme), ["CDG", ABSENT], change)
    assert (status, error) == absent and status == 3


def test_forged_terms_give_the_right_record_or_none(programs, fleet):
    draw = random.Random(2)

    def forge(terms):
        at = draw.randrange(88, len(terms) - 40)
        return 200, resealed(terms[:at] + draw.choice([bytes(8), b"\xff" * 8]) + terms[at + 8 :])

    for _ in range(10):
        ((status, said),) = carried(
            programs, fleet.of("inspire"), ["CDG"], spoiling("terms", forge)
        )
        assert status in (2, 3) or said == RECORDS["CDG"]


@pytest.mark.parametrize(
    "http, status, said",
    [(0, 4, b"first: the line is down"), (503, 4, b'"busy"'), (302, 2, b"redirects")],
)
def test_a_refusal_has_its_status(programs, fleet, http, status, said):
    change = spoiling("answer", lambda _: (http, b"busy"))
    (outcome,) = carried(programs, fleet.of("dpf"), ["CDG"], change)
    assert outcome[0] == status and said in outcome[1]


@pytest.mark.parametrize("http, first, later", [(410, 0, "answer"), (413, 2, "directory")])
def test_a_session_starts_again_when_its_terms_are_refused(programs, fleet, http, first, later):
    routes = []

    def refuse_once(_, route, response):
        routes.append(route.split("/")[2])
        return (http, b"") if routes.count("answer") == 1 and "answer" in route else response

    (status, _), second = carried(programs, fleet.of("inspire"), ["CDG"] * 2, refuse_once)
    assert (status, second) == (first, (0, RECORDS["CDG"]))
    assert routes == ["terms", "directory", "answer", "terms", later, "answer"]


def test_a_callers_mistakes_are_statuses(programs):
    output_of(programs / "carrier")


def test_the_blocking_call(programs, fleet):
    def get(key, *urls):
        command = [programs / "get", key, *urls]
        done = subprocess.run(command, capture_output=True, env=fleet.octopir.environment)
        assert b"Sanitizer" not in done.stderr
        return done.returncode, done.stdout

    first, second = fleet.of("dpf")
    assert get("CDG", first.url, second.url) == (0, RECORDS["CDG"])
    assert get(ABSENT, first.url, second.url) == (1, b"")
    assert get("CDG", first.url) == (2, b"")
    for change in forged, lambda reply: reply[:-1]:
        assert get("CDG", first.url, fleet.changing(second, "answer", change).url) == (3, b"")


def test_it_exports_its_header_and_nothing_else(library):
    declared = re.findall(r"\b(octopir_\w+)\(", (ROOT / "clients/c/include/octopir.h").read_text())
    symbols = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert {symbol.partition("@")[0] for symbol in symbols} - {"OCTOPIR_0"} == set(declared)
    assert "soname: [liboctopir.so.0]" in output_of("readelf", "--dynamic", library)
    assert not re.search(r"lib(mpi|hdf5|ntl|g?omp|microhttpd)", output_of("ldd", library))


def test_cmake_finds_it(library, fleet, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(get C)
        find_package(octopir 0.1 REQUIRED)
        add_executable(get "{ROOT}/examples/get.c")
        target_link_libraries(get octopir::octopir)""")
    output_of("cmake", ".", f"-Doctopir_DIR={library.parent}/cmake/octopir", cwd=tmp_path)
    output_of("cmake", "--build", tmp_path)
    found = output_of(tmp_path / "get", "CDG", *fleet.urls("dpf"), env=fleet.octopir.environment)
    assert found.encode() == RECORDS["CDG"]

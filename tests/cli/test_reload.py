"""Changing the data while it is served."""

import fcntl
import json
import os
import re
import resource
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from independent_client import Client
from servers import wait_until
from test_messages import RECORDS, pack_records
from test_serve import retrieve, servers, start_chor  # noqa: F401

CHANGED = RECORDS[::-1]


def reloads(server):
    """How many were loaded, and how many refused."""
    metrics = server.metrics()
    return tuple(metrics[f'octopir_reloads_total{{outcome="{o}"}}'] for o in ("loaded", "refused"))


def wait_for_lines(server, words, count):
    wait_until(lambda: server.log.read_text().count(words) >= count)


def on_offer(server):
    """Digests, by their state."""
    found = (re.search(r'digest="(\w+)".*state="(\w+)"', name) for name in server.metrics())
    return {match[2]: match[1] for match in found if match}


def digest_of(octopir, name="db.h5"):
    return json.loads(octopir("info", name, "--json").stdout)["digest"]


def replace(path, content):
    path.with_name("new").write_bytes(content)
    path.with_name("new").rename(path)


@contextmanager
def unopenable(path):
    """A lease makes whoever opens the file wait, as a slow file system would."""
    before = signal.signal(signal.SIGIO, signal.SIG_IGN)
    try:
        with path.open("rb+") as file:
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except OSError:
                pytest.skip("this file system has no leases")
            yield
    finally:
        signal.signal(signal.SIGIO, before)


def test_sighup_switches_and_the_old_version_is_kept(octopir, servers):  # noqa: F811
    server, old = start_chor(servers)
    first = digest_of(octopir)
    assert on_offer(server) == {"current": first}
    pack_records(octopir, CHANGED[:200])
    server.process.send_signal(signal.SIGHUP)
    server.wait_for("reloaded")
    assert on_offer(server) == {"current": digest_of(octopir), "kept": first}
    assert retrieve(server, Client(server.public()), 5) == CHANGED[5]
    assert retrieve(server, old, 299) == RECORDS[299]

    server.process.send_signal(signal.SIGHUP)  # the same data again does not push the old out
    wait_until(lambda: reloads(server) == (2, 0))
    assert retrieve(server, old, 7) == RECORDS[7]
    metrics = server.metrics()
    assert 0 <= metrics["octopir_database_age_seconds"] < 600
    assert (
        metrics["octopir_last_reload_timestamp_seconds"] > (octopir.directory).stat().st_mtime - 1
    )

    server.stop()
    assert server.process.returncode == 0
    for line in server.log.read_text().splitlines():
        assert re.search(r"^listening on |^ready: |\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", line)


def test_a_version_that_has_gone_is_refused_before_any_work(octopir, servers):  # noqa: F811
    server, old = start_chor(servers, "--watch", "--keep", 0)
    pack_records(octopir, CHANGED[:3])  # whose queries are shorter
    server.wait_for("withdrawn")
    assert on_offer(server) == {"current": digest_of(octopir)}
    assert server.request("/v1/answer", old.queries(5)[0])[0] == 410
    assert server.metrics()["octopir_batches_total"] == 0


def test_a_damaged_file_is_refused_on_any_rank(octopir, servers, tmp_path):  # noqa: F811
    octopir("synth", "-o", "large.h5", "--records", 4096, "--record-bytes", 1024)
    good = (tmp_path / "large.h5").read_bytes()
    last = octopir("get", "large.h5", "--index", 4095).stdout
    server, client = start_chor(servers, "--watch", ranks=2)
    bad_files = {"fail their checksum": good.replace(last, last[::-1]), "db.h5": good[:5000]}
    for count, (words, content) in enumerate(bad_files.items(), 1):
        replace(tmp_path / "db.h5", content)
        wait_for_lines(server, "reload refused", count)
        assert words in server.log.read_text().splitlines()[-1]
        assert reloads(server) == (0, count)
        assert server.metrics()["octopir_last_reload_successful"] == 0
        assert retrieve(server, client, 299) == RECORDS[299]

    (tmp_path / "db.h5").unlink()
    forwards = octopir.mpi.startswith("openmpi")
    os.kill(server.process.pid if forwards else server.ranks()[0], signal.SIGUSR2)
    wait_until(lambda: reloads(server) == (0, 3))
    replace(tmp_path / "db.h5", good)
    wait_until(lambda: reloads(server) == (1, 3))
    assert server.metrics()["octopir_last_reload_successful"] == 1
    assert retrieve(server, Client(server.public()), 4095) == last


def test_a_file_that_does_not_fit_is_refused(octopir, servers):  # noqa: F811
    server, client = start_chor(servers, "--watch", "--set", "run.memory_bytes=1 MiB")
    octopir("synth", "-o", "db.h5", "--records", 2048, "--record-bytes", 1024)
    server.wait_for("reload refused.*does not fit in memory")
    assert reloads(server) == (0, 1)
    assert retrieve(server, client, 3) == RECORDS[3]


def test_a_load_that_cannot_allocate_is_refused(octopir, servers):  # noqa: F811
    if octopir.sanitized:
        pytest.skip("a sanitizer needs all the address space")
    server, client = start_chor(servers, env={"MALLOC_ARENA_MAX": "1", "OMP_NUM_THREADS": "2"})
    assert retrieve(server, client, 3) == RECORDS[3]
    octopir("synth", "-o", "db.h5", "--records", 1 << 16, "--record-bytes", 1024)
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[0])
    limit = pages * resource.getpagesize() + (48 << 20)
    resource.prlimit(server.process.pid, resource.RLIMIT_AS, (limit, limit))
    server.process.send_signal(signal.SIGHUP)
    server.wait_for("reload refused.*cannot allocate")
    assert retrieve(server, client, 4) == RECORDS[4]


def test_a_server_that_streams_goes_on_streaming(octopir, servers):  # noqa: F811
    server, old = start_chor(servers, "--watch", "--set", "run.memory_bytes=512")
    pack_records(octopir, CHANGED)
    server.wait_for("reloaded")
    assert retrieve(server, Client(server.public()), 250) == CHANGED[250]
    assert retrieve(server, old, 250) == RECORDS[250]


def test_the_old_version_answers_during_a_load_and_a_stop_waits(octopir, servers):  # noqa: F811
    server, client = start_chor(servers, ranks=2)
    pack_records(octopir, CHANGED)
    with unopenable(octopir.directory / "db.h5"):
        os.kill(server.ranks()[0], signal.SIGHUP)
        wait_until(lambda: server.metrics()["octopir_reloading"] == 1)
        assert retrieve(server, client, 299) == RECORDS[299]
        assert server.request("/v1/health")[0] == 200
        server.process.send_signal(signal.SIGUSR1)
        server.wait_for("waiting for the load to end")
    assert server.process.wait(60) == 0


def test_many_reloads_leave_nothing_behind(octopir, servers, tmp_path):  # noqa: F811
    contents = []
    for records in (4097, 4096):
        octopir("synth", "-o", "db.h5", "--records", records, "--record-bytes", 256)
        contents.append((tmp_path / "db.h5").read_bytes())
    server, client = start_chor(servers, "--keep", 0)
    expected = retrieve(server, client, 9)
    held = Path(f"/proc/{server.process.pid}/fd")
    memory, files = server.metrics()["process_resident_memory_bytes"], len([*held.iterdir()])
    for count in range(100 if os.environ.get("OCTOPIR_FULL") == "1" else 10):
        replace(tmp_path / "db.h5", contents[count % 2])
        server.process.send_signal(signal.SIGHUP)
        wait_for_lines(server, "withdrawn", count + 1)
    assert retrieve(server, client, 9) == expected
    wait_until(lambda: len([*held.iterdir()]) <= files)
    if not octopir.sanitized:  # a sanitizer keeps what is freed
        wait_until(lambda: server.metrics()["process_resident_memory_bytes"] < 1.1 * memory, 20)


@pytest.mark.full
def test_a_set_up_leaves_nothing_behind(octopir, servers):  # noqa: F811
    if octopir.sanitized:
        pytest.skip("a sanitizer keeps what is freed")
    octopir("synth", "-o", "db.h5", "--records", 1 << 15, "--record-bytes", 256)
    server = servers.start("db.h5", "--scheme", "inspire", env={"OCTOPIR_CACHE_MIB": "0"})
    memory = server.metrics()["process_resident_memory_bytes"]
    for count in (1, 2, 3):
        server.process.send_signal(signal.SIGHUP)
        wait_for_lines(server, "reloaded", count)
    wait_until(lambda: server.metrics()["process_resident_memory_bytes"] < 1.1 * memory, 20)

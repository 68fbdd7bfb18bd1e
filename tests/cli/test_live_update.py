"""Paged databases that are updated under a stream of lookups by the real client."""

import itertools
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from servers import Servers, wait_until
from test_reload import digest_of, on_offer, replace

OLD = {"kept": b"kept,same\n", "changed": b"changed,old\n", "deleted": b"deleted,old\n"}
NEW = {"kept": b"kept,same\n", "changed": b"changed,new\n", "added": b"added,new\n"}
KEYS = sorted(OLD | NEW)


@pytest.fixture
def servers(octopir, tmp_path):
    """With OLD in old.h5 and db.h5, and NEW in new.h5."""
    others = b"".join(b"other%d,%d\n" % (i, i) for i in range(2000))
    (tmp_path / "list.csv").write_bytes(b"key,value\n" + others + b"".join(OLD.values()))
    (tmp_path / "put.csv").write_bytes(b"key,value\n" + NEW["changed"] + NEW["added"])
    (tmp_path / "delete").write_text("deleted\n")
    octopir("pack", "list.csv", "--key", "key", "--layout", "paged", "-o", "old.h5")
    octopir("update", "old.h5", "--put", "put.csv", "--delete", "delete", "-o", "new.h5")
    shutil.copy(tmp_path / "old.h5", tmp_path / "db.h5")
    with closing(Servers(octopir)) as started:
        yield started


def look_up(octopir, urls, key, *options):
    command = octopir.command("get", *urls, "--key", key, *options)
    where = {"cwd": octopir.directory, "env": octopir.environment}
    done = subprocess.run(command, capture_output=True, timeout=300, check=False, **where)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout if done.returncode == 0 else None


@contextmanager
def stream_of_lookups(octopir, urls):
    """Two clients ask without a pause. Gives a function that waits for some more of their lookups,
    all begun after the call, and requires the records of one version."""
    found, done = [], threading.Event()

    def ask():
        for key in itertools.takewhile(lambda _: not done.is_set(), itertools.cycle(KEYS)):
            begun = time.monotonic()
            record = look_up(octopir, urls, key)
            assert record in (OLD.get(key), NEW.get(key))
            found.append((begun, key, record))

    def expect(version):
        since = time.monotonic()

        def later():
            assert not [client.result() for client in clients if client.done()]
            lookups = [(key, record) for begun, key, record in found if begun > since]
            return lookups if {key for key, _ in lookups} == set(KEYS) else None

        assert [pair for pair in wait_until(later) if pair[1] != version.get(pair[0])] == []

    with ThreadPoolExecutor(2) as pool:
        clients = [pool.submit(ask) for _ in range(2)]
        try:
            yield expect
        finally:
            done.set()
        for client in clients:
            client.result()


def test_two_dpf_servers_take_an_update_one_after_the_other(octopir, servers, tmp_path):
    shutil.copy(tmp_path / "db.h5", tmp_path / "copy.h5")
    first = servers.start("db.h5", "--scheme", "dpf", "--watch")
    second = servers.start("copy.h5", "--scheme", "dpf", "--watch", "--keep", 1)
    with stream_of_lookups(octopir, [first.url, second.url]) as expect:
        expect(OLD)
        octopir("update", "db.h5", "--put", "put.csv", "--delete", "delete", "-o", "db.h5")
        first.wait_for("reloaded")
        expect(OLD)
        time.sleep(1)
        octopir("update", "copy.h5", "--put", "put.csv", "--delete", "delete", "-o", "copy.h5")
        second.wait_for("reloaded")
        expect(NEW)
        second.wait_for("withdrawn")
        expect(NEW)
    assert on_offer(first)["current"] == on_offer(second)["current"]


@pytest.mark.full
def test_inspire_on_two_ranks_takes_an_update(octopir, servers, tmp_path):
    """With --keep 0, a lookup that spans the switch has to start again."""
    server = servers.start("db.h5", "--scheme", "inspire", "--watch", "--keep", 0, ranks=2)
    with stream_of_lookups(octopir, [server.url]) as expect:
        expect(OLD)
        replace(tmp_path / "db.h5", (tmp_path / "new.h5").read_bytes())
        server.wait_for("withdrawn")
        expect(NEW)
    assert server.metrics()["octopir_database_version"] == 2

    passes = server.metrics()["octopir_batches_total"]
    gone = digest_of(octopir, "old.h5")
    assert server.request(f"/v2/answer/{gone}", b"any query")[0] == 410
    assert server.request(f"/v2/directory/{gone}")[0] == 410
    assert server.metrics()["octopir_batches_total"] == passes


def test_a_new_signature_is_served_and_a_lower_version_is_warned_of(octopir, servers, tmp_path):
    for command in (
        "openssl genpkey -algorithm ed25519 -out key.pem",
        "openssl pkey -in key.pem -pubout -out key.pub",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True)
    shutil.copy(tmp_path / "new.h5", tmp_path / "db.h5")
    server = servers.start("db.h5", "--scheme", "simplepir", "--watch")
    expiry = "octopir_signature_expiry_timestamp_seconds"
    assert expiry not in server.metrics()

    octopir("sign", "db.h5", "--private-key", "key.pem", "--expires", "2d")
    server.wait_for("reloaded")
    assert on_offer(server) == {"current": digest_of(octopir)}
    assert server.metrics()[expiry] - time.time() == pytest.approx(2 * 86400, abs=600)
    assert look_up(octopir, [server.url], "added", "--trust", "key.pub") == NEW["added"]

    replace(tmp_path / "db.h5", (tmp_path / "old.h5").read_bytes())
    server.wait_for("version 1 follows version 2")

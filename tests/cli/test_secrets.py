"""What a client must not tell: on the wire, on the terminal, or by its exit status."""

import json
import os
import socket
import subprocess
import threading
from contextlib import closing, suppress

import pytest
from servers import Servers, wait_until
from test_messages import FILES, RECORDS, ask, pack_files, pack_records


@pytest.fixture
def servers(octopir):
    with closing(Servers(octopir)) as started:
        yield started


def digest_of(octopir, database):
    return json.loads(octopir("info", database, "--json").stdout)["digest"]


def test_a_key_from_standard_input_is_never_shown(octopir, servers):
    pack_files(octopir)
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    url = servers.start("db.h5", "--scheme", "trivial").url
    lying = ("--scheme", "chor", "--set", "faults.lying=[0]")
    for source, status in (("db.h5",), 1), ((url,), 1), (("db.h5", *lying), 3):
        done = octopir("get", *source, "--key", "-", stdin=b"hunter2\n", status=status)
        assert ("the key" if status == 1 else "checksum") in done.error
        assert "hunter2" not in done.error
    replies = ask(octopir, "--key", "hunter2")
    assert octopir.refuses("decode", "q/secret", *replies, status=1).endswith(
        ": the key is not in the database"
    )


def test_several_keys_on_standard_input_do_not_pass_for_an_absent_one(octopir):
    pack_files(octopir)
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    for keys in b"a\ndir/b\n", b"a\r\ndir/b", b"a\rdir/b\r", b"a\0dir/b\0", "a\n".encode("utf-16"):
        for command in ("get", "db.h5"), ("query", "public", "-o", "q"):
            message = octopir.refuses(*command, "--key", "-", stdin=keys)
            assert "one key at a time" in message
            assert "dir/b" not in message
    assert "one key at a time" in octopir.refuses("get", "db.h5", "--key", "a\ndir/b")
    for key in b"dir/b", b"dir/b\n\n", b"dir/b\r", b"\xef\xbb\xbfdir/b\r\n":
        assert octopir("get", "db.h5", "--key", "-", stdin=key).stdout == FILES["dir/b"]


def test_what_a_database_cannot_have_is_asked_for_all_the_same(octopir, servers):
    pack_records(octopir)
    octopir("pack", "-", "--format", "lines", "--key", 1, "-o", "keyed.h5", stdin=b"a\nb\n")
    for database, possible, impossible, words in (
        ("db.h5", ("--index", 299), ("--index", 300), "index 300 is out of range"),
        ("db.h5", ("--index", 299), ("--key", "a"), "has no keys"),
        ("keyed.h5", ("--key", "a"), ("--index", 0), "keys in place of indices"),
    ):
        real = servers.start(database, "--scheme", "dpf")
        pair = [servers.relay(real) for _ in range(2)]
        get = ("get", *(one.url for one in pair))
        octopir(*get, *possible)
        assert words in octopir.refuses(*get, *impossible)
        for relay in pair:
            first, second = (seen for seen in relay.seen if seen[0] == "/v1/answer")
            assert first == second


def test_query_files_are_written_for_an_index_out_of_range(octopir, tmp_path):
    pack_records(octopir)
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    message = octopir.refuses("query", "public", "--index", 300, "-o", "q")
    assert "out of range" in message
    assert "send these all the same" in message
    for server in 0, 1:
        octopir("answer", "db.h5", f"q/query.{server}", "-o", f"reply.{server}")
    assert "out of range" in octopir.refuses("decode", "q/secret", "reply.0", "reply.1")


class Wiretap:
    """Passes bytes to and from a server, and counts the queries and the open connections."""

    def __init__(self, server, drop_queries=False):
        self.queries = self.opened = self.closed = 0
        self.server, self.drop_queries = server, drop_queries
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                self.opened += 1
                threading.Thread(target=self.forward, args=(client,), daemon=True).start()

    def forward(self, client):
        with client, self.server.send(b"") as upstream, suppress(OSError):
            threading.Thread(target=self.backward, args=(upstream, client), daemon=True).start()
            while data := client.recv(1 << 16):
                if data.startswith(b"POST"):
                    self.queries += 1
                    if self.drop_queries:
                        client.shutdown(socket.SHUT_RDWR)
                        break
                upstream.sendall(data)
        self.closed += 1

    @staticmethod
    def backward(upstream, client):
        with suppress(OSError):
            while data := upstream.recv(1 << 16):
                client.sendall(data)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def test_a_query_is_not_sent_again_when_its_connection_drops(octopir, servers):
    pack_records(octopir)
    server = servers.start("db.h5", "--scheme", "trivial")
    with closing(Wiretap(server, drop_queries=True)) as tap:
        octopir.refuses("get", tap.url, "--index", 1, status=4)
        assert tap.queries == 1


def test_a_long_query_is_not_sent_again_when_an_expectation_fails(octopir, servers):
    octopir("synth", "-o", "db.h5", "--records", 300_000, "--record-bytes", 1)
    real = servers.start("db.h5", "--scheme", "simplepir", "--set", "scheme.row_bytes=1")
    proxy = servers.stand_in(lambda path, body: (417, b"") if body else real.request(path))
    assert "HTTP 417" in octopir.refuses("get", proxy.url, "--index", 0)
    (size,) = (size for path, size in proxy.seen if path == "/v1/answer")
    assert size > 1 << 20


def test_connections_are_closed_before_the_record_is_written(octopir, servers, tmp_path):
    """Nobody reads the output at first, so the client is stuck with the record in its hands."""
    pack_records(octopir)
    os.mkfifo(tmp_path / "out")
    with closing(Wiretap(servers.start("db.h5", "--scheme", "trivial", "--timeout", 600))) as tap:
        full = os.open(tmp_path / "out", os.O_RDWR | os.O_NONBLOCK)
        filled = os.write(full, bytes(1 << 20))
        with (
            (tmp_path / "out").open("wb") as output,
            subprocess.Popen(
                octopir.command("get", tap.url, "--index", 9),
                env=octopir.environment,
                stdout=output,
            ) as client,
        ):
            try:
                wait_until(lambda: tap.queries == 1 and tap.closed == tap.opened, 60)
                assert client.poll() is None
            finally:
                os.read(full, filled)
        assert os.read(full, 100) == RECORDS[9]
        os.close(full)


def test_a_digest_insists_on_one_database(octopir, servers, tmp_path):
    pack_records(octopir)
    pack_records(octopir, RECORDS[::-1], "old.h5")
    right, wrong = digest_of(octopir, "db.h5"), digest_of(octopir, "old.h5")
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    relay = servers.relay(servers.start("db.h5", "--scheme", "trivial"))
    for command in ("get", "db.h5"), ("get", relay.url), ("query", "public", "-o", "q"):
        message = octopir.refuses(*command, "--index", 5, "--digest", wrong, status=3)
        assert f"its digest is {right}, not {wrong}" in message
        assert not (tmp_path / "q").exists()
        assert ("/v1/answer" in dict(relay.seen)) == (command[0] == "query")
        for bad in right[:12], right[:-1] + "g", "-" + right[1:]:
            assert "64 hexadecimal" in octopir.refuses(*command, "--index", 5, f"--digest={bad}")
        done = octopir(*command, "--index", 5, "--digest", right.upper())
        assert command[0] == "query" or done.stdout == RECORDS[5]


def test_a_digest_overrules_the_majority(octopir, servers):
    pack_records(octopir)
    pack_records(octopir, RECORDS[::-1], "old.h5")
    five = ("--scheme", "goldberg", "--set", "scheme.servers=5")
    new, old = servers.start("db.h5", *five), servers.start("old.h5", *five)
    get = ("get", *(servers.relay(one).url for one in (old, old, old, new, new)), "--index", 5)
    assert octopir(*get).stdout == RECORDS[::-1][5]
    done = octopir(*get, "--digest", digest_of(octopir, "db.h5"))
    assert done.stdout == RECORDS[5]
    assert done.error.count("holds another database") == 3


@pytest.mark.parametrize(
    ("http", "status", "words"),
    [(413, 2, "bytes, is over a limit"), (403, 2, "let this client in"), (502, 4, "cannot reach")],
)
def test_a_proxys_refusal_has_a_cause_and_no_html(octopir, servers, http, status, words):
    pack_records(octopir)
    real = servers.start("db.h5", "--scheme", "trivial")
    for page in (b"<html>\r\n<head>",), (b"Oops <b>", ("Content-Type", "text/html")):
        proxy = servers.stand_in(
            lambda path, body, page=page: (http, *page) if body else real.request(path)
        )
        message = octopir.refuses("get", proxy.url, "--index", 0, status=status)
        assert words in message
        assert "<" not in message

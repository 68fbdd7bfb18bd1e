"""The server, as any HTTP client sees it."""

import os
import random
import select
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from independent_client import Client
from servers import Servers, post, response_on, wait_until
from test_messages import RECORDS, ask, flip, pack_records, resealed


@pytest.fixture
def servers(octopir):
    pack_records(octopir)
    with closing(Servers(octopir)) as started:
        yield started


def start_chor(servers, *options, **more):
    """One server plays both of chor's, which gives no privacy and serves for a test."""
    server = servers.start("db.h5", "--scheme", "chor", *options, **more)
    return server, Client(server.public())


def retrieve(server, client, index):
    queries = client.queries(index)
    return client.decode(index, queries, [server.request("/v1/answer", q)[1] for q in queries])


class Frozen:
    """Stops rank 1, so that the next batch cannot finish, and later queries stay in the queue."""

    def __init__(self, server, query, route="/v1/answer"):
        self.server, self.query, self.route, self.rank = server, query, route, server.ranks()[1]

    def __enter__(self):
        os.kill(self.rank, signal.SIGSTOP)
        # The leader takes one batch before it notices. Whatever comes after that has to wait.
        self.held = []
        while self.queued() == 0:
            self.held.append(self.server.send(post(self.query, route=self.route)))
            time.sleep(0.2)
        return self

    def queued(self):
        return self.server.metrics()["octopir_queued_lookups"]

    def add(self, query):
        before = self.queued()
        connection = self.server.send(post(query, route=self.route))
        wait_until(lambda: self.queued() > before)
        return connection

    def __exit__(self, *_):
        os.kill(self.rank, signal.SIGCONT)


def test_routes_give_what_the_files_hold(octopir, servers, tmp_path):
    server, client = start_chor(servers)
    octopir("publish", "db.h5", "--scheme", "chor", "-o", "public")
    assert server.public() == (tmp_path / "public").read_bytes()
    assert retrieve(server, client, 5) == RECORDS[5]
    assert server.request("/v1/health") == server.request("/health") == (200, b"ready\n")
    assert server.request("/v2/terms")[0] == 404
    assert server.request("/v1/answer")[0] == server.request("/v1/terms", b"x")[0] == 405
    wait_until(lambda: server.metrics()["octopir_lookup_seconds_count"] == 2)
    metrics = server.metrics()
    assert metrics["octopir_queries_total"] == metrics["octopir_batches_total"] == 2
    assert metrics['octopir_requests_total{code="405"}'] == 2


def test_health_fails_until_every_rank_is_ready(servers):
    """inspire's set-up gives the time in which to stop a rank."""
    server = servers.start("db.h5", "--scheme", "inspire", ranks=2, until="listening on .*\n")
    rank = server.ranks()[1]
    os.kill(rank, signal.SIGSTOP)
    try:
        time.sleep(0.5)
        statuses = [server.request(route)[0] for route in ("/v1/health", "/v1/terms", "/metrics")]
        too_late = "ready:" in server.log.read_text()
    finally:
        os.kill(rank, signal.SIGCONT)
    if too_late:
        pytest.skip("the server was ready before its rank could be stopped")
    assert statuses == [503, 503, 200]
    assert server.wait_for("ready:").request("/v1/health")[0] == 200


def test_a_batch_survives_its_bad_members_and_a_drain(octopir, servers, tmp_path):
    octopir("synth", "-o", "db.h5", "--records", 5000, "--record-bytes", 8)
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    expected = (tmp_path / ask(octopir, "--index", 4999)[0]).read_bytes()
    query = (tmp_path / "q/query.0").read_bytes()
    size = len(query) - 152 - query[88]
    malformed = resealed(query[: -32 - size] + b"\xff" * size + query[-32:])

    server = servers.start("db.h5", "--scheme", "dpf", "--queue", 12, ranks=2)
    with Frozen(server, query) as frozen:
        bad = frozen.add(malformed)
        frozen.add(query).close()
        good = frozen.held
        while frozen.queued() < 12:
            good.append(frozen.add(query))
        assert server.request("/v1/answer", query) == (503, b"the queue is full; try later\n")
        unfinished = server.send(post(query)[:-1])
        server.metrics()

        server.process.send_signal(signal.SIGUSR1)
        wait_until(lambda: server.request("/v1/health")[0] == 503)
        assert server.request("/v1/answer", query) == (503, b"the server is stopping\n")
    assert [response_on(connection) for connection in good] == [(200, expected)] * len(good)
    assert response_on(bad)[0] == 400
    wait_until(lambda: server.metrics()["octopir_batches_total"] > 1)  # counted after it is sent
    metrics = server.metrics()
    assert metrics["octopir_queries_total"] == len(good)  # and not the one that was abandoned
    assert metrics["octopir_batches_total"] == 2
    unfinished.sendall(query[-1:])
    assert response_on(unfinished) == (200, expected)
    assert server.process.wait(60) == 0


def test_batches_that_travel_ahead_get_their_own_replies(servers):
    server, client = start_chor(servers, "--set", "query.batch=2", ranks=3)
    queries = [client.queries(index)[0] for index in range(9)]
    expected = [server.request("/v1/answer", query) for query in queries]
    assert len(set(expected)) == len(queries)
    with Frozen(server, queries[0]) as frozen:
        connections = [frozen.add(query) for query in queries]
        connections.pop(4).close()  # so that one forecast is wrong
        del expected[4]
    assert [response_on(connection) for connection in connections] == expected


def test_idle_ranks_sleep_and_a_late_query_is_refused(servers):
    def seconds_used(pid):
        fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    server, client = start_chor(servers, "--queue-timeout", 1, ranks=3)
    assert retrieve(server, client, 299) == RECORDS[299]
    ranks = server.ranks().values()
    before = sum(map(seconds_used, ranks))
    time.sleep(1)
    assert sum(map(seconds_used, ranks)) - before < 0.3  # two ranks that spin would use 2

    with Frozen(server, client.queries(0)[0]) as frozen:
        time.sleep(1.1)
    assert response_on(frozen.held[-1]) == (503, b"the query waited too long; try later\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_a_query_finish(servers, number):
    server, client = start_chor(servers)
    queries = client.queries(3)
    connections = [server.send(post(query)[:-1]) for query in queries]
    time.sleep(0.3)
    server.process.send_signal(number)
    wait_until(lambda: server.request("/v1/health")[0] == 503)
    for connection, query in zip(connections, queries, strict=True):
        connection.sendall(query[-1:])
    assert client.decode(3, queries, [response_on(one)[1] for one in connections]) == RECORDS[3]
    assert server.process.wait(60) == 0


def test_stalled_clients_are_dropped_and_hold_nobody_up(servers):
    server, client = start_chor(servers, "--timeout", 2)
    request = post(client.queries(0)[0])
    stalled = [server.send(request[:count]) for count in (0, 20, len(request) - 5) * 100]
    dripping = server.send(b"GET /v1/terms HTTP/1.1\r\nX-Slow: ")
    assert retrieve(server, client, 9) == RECORDS[9]
    for _ in range(100):
        if select.select([dripping], [], [], 0.2)[0]:
            break
        dripping.sendall(b"x")
    else:
        pytest.fail("a byte now and then keeps a connection")
    assert {response_on(connection)[0] for connection in [dripping, *stalled]} == {0}


def test_a_changed_database_ends_the_server(servers, tmp_path):
    server, client = start_chor(servers, "--set", "run.memory_bytes=512")
    assert retrieve(server, client, 250) == RECORDS[250]
    database = tmp_path / "db.h5"
    database.write_bytes(database.read_bytes().replace(RECORDS[250], RECORDS[249]))
    assert response_on(server.send(post(client.queries(0)[0])))[0] in (0, 500)
    assert server.process.wait(60) == 2
    assert "db.h5 changed" in server.log.read_text()


def test_bad_options_are_refused(octopir, servers, tmp_path):
    taken = f"127.0.0.1:{start_chor(servers)[0].port}"
    assert "in use" in octopir.refuses("serve", "db.h5", "--listen", taken, status=4, ranks=2)
    (tmp_path / "empty").write_text("\n")
    for options, words in (
        (("--token-file", "empty"), "empty is empty"),
        (("--cert", "empty"), "requires --private-key"),
        (("--cert", "empty", "--private-key", "empty"), "not a PEM file"),
        (("--set", "faults.silent=[0]"), "serve takes keys of"),
        (("--scheme", "ntru"), "insecure"),
    ):
        assert words in octopir.refuses("serve", "db.h5", "--listen", "127.0.0.1:0", *options)


def test_ten_thousand_mixed_requests_give_no_wrong_answer_and_no_growth(octopir, servers):
    server, client = start_chor(servers)
    chunked = b"POST /v1/answer HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    bad = [
        (lambda query: post(flip(query)), {400}),
        (lambda query: post(query[:-9]), {400}),
        (lambda query: post(resealed(flip(query, 30))), {400}),
        (lambda query: post(b"", length=1 << 40), {413}),
        (lambda query: chunked + b"1000\r\n" + bytes(0x1000) + b"\r\n0\r\n\r\n", {413}),
        (lambda query: b"GET /" + query.hex().encode() + b" HTTP/1.1\r\nHost: x\r\n\r\n", {404}),
        (lambda query: b"GET / HTTP/1.1\r\nX: " + b"x" * 40_000 + b"\r\n\r\n", {0, 431}),
        (lambda query: post(query)[:-7], None),  # these two hang up at once
        (lambda query: post(query), None),
    ]

    def ten_requests(seed):
        chance = random.Random(seed)
        index = chance.randrange(len(RECORDS))
        queries = client.queries(index)
        connections = [server.send(post(query)) for query in queries]
        for make, statuses in chance.choices(bad, k=8):
            with server.send(make(queries[0])) as connection:
                assert statuses is None or response_on(connection)[0] in statuses
        replies = [response_on(connection)[1] for connection in connections]
        assert client.decode(index, queries, replies) == RECORDS[index]

    def memory_after(seeds):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(ten_requests, seeds))
        return server.metrics()["process_resident_memory_bytes"]

    warm = memory_after(range(100))
    growth = memory_after(range(100, 1100)) - warm
    print(f"{warm:.0f} bytes grew by {growth:.0f}")
    if not octopir.sanitized:  # a sanitizer keeps what is freed
        assert growth < 1 << 20
    wait_until(lambda: len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())) < 64)

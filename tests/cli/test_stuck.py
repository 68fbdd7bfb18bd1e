"""A server whose ranks do not finish a pass says so, and ends."""

import os
import signal
import time

import pytest
from processes import keeps_the_status
from servers import post, response_on, wait_until
from test_messages import RECORDS
from test_serve import Frozen, retrieve, servers, start_chor  # noqa: F401


def errors_of(server):
    return [line for line in server.log.read_text().splitlines() if "octopir: error:" in line]


def test_the_queue_times_out_during_a_pass(servers):  # noqa: F811
    server, client = start_chor(servers, "--queue-timeout", 1, ranks=2)
    with Frozen(server, client.queries(0)[0]) as frozen:
        assert response_on(frozen.held[-1]) == (503, b"the query waited too long; try later\n")
    assert retrieve(server, client, 299) == RECORDS[299]


@keeps_the_status
def test_a_stopped_rank_fails_lookups_then_health_then_the_job(servers):  # noqa: F811
    server, client = start_chor(servers, "--pass-timeout", 2, ranks=2)
    os.kill(server.ranks()[1], signal.SIGSTOP)
    lookups = [server.send(post(query)) for query in client.queries(0)]
    assert [response_on(lookup)[0] for lookup in lookups] == [503, 503]
    assert server.request("/v1/health") == (503, b"the server is stuck; try later\n")
    assert server.process.wait(60) == 4
    (error,) = errors_of(server)
    assert "--pass-timeout" in error


@pytest.mark.full
@pytest.mark.parametrize("rank", [0, 2])
@keeps_the_status
def test_an_idle_server_notices_a_stopped_rank(servers, rank):  # noqa: F811
    server, client = start_chor(servers, "--pass-timeout", 2, ranks=3)
    time.sleep(9)  # longer than any rank waits: silence alone is no fault
    assert retrieve(server, client, 1) == RECORDS[1]
    os.kill(server.ranks()[rank], signal.SIGSTOP)
    assert server.process.wait(60) == 4
    assert len(errors_of(server)) == 1


@pytest.mark.full
def test_a_job_that_was_suspended_whole_goes_on(servers):  # noqa: F811
    server, client = start_chor(servers, "--pass-timeout", 4, ranks=2)
    leader = server.ranks()[0]
    with Frozen(server, client.queries(0)[0]):
        os.kill(leader, signal.SIGSTOP)
        time.sleep(11)
        os.kill(leader, signal.SIGCONT)
    assert retrieve(server, client, 1) == RECORDS[1]


@pytest.mark.full
@keeps_the_status
def test_a_stop_signal_ends_a_stuck_pass(servers):  # noqa: F811
    server, client = start_chor(servers, ranks=2)
    os.kill(server.ranks()[1], signal.SIGSTOP)
    lookup = server.send(post(client.queries(0)[0]))
    time.sleep(1)
    server.process.send_signal(signal.SIGUSR1)
    wait_until(lambda: server.request("/v1/health")[0] == 503)
    assert response_on(lookup)[0] == 503
    assert server.process.wait(60) == 4
    assert "after the signal to stop" in errors_of(server)[0]

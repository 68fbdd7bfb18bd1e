"""octopir_client, against real servers."""

import asyncio
import contextlib
import http.server
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import octopir_client
import pytest
from conftest import ROOT
from fleet import ABSENT, RECORDS, dead_fixture, fleet_fixture, forged, urls_of  # noqa: F401
from octopir_client import (
    AsyncClient,
    BadInput,
    BadReply,
    Client,
    NotFound,
    OctopirWarning,
    Unavailable,
)
from test_remote import certify

EVERY_WAY = [(scheme, version) for scheme in ("inspire", "dpf") for version in (1, 2)]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OCTOPIR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("scheme, version", EVERY_WAY)
def test_it_looks_keys_up(fleet, scheme, version):
    urls = fleet.urls(scheme, version)
    with Client(urls if len(urls) > 1 else urls[0]) as client:
        assert client.get("CDG") == client[b"CDG"] == RECORDS["CDG"]
        assert client.get(ABSENT) is None
        assert client.get_many(["ZRH", ABSENT, "ZRH"]) == [RECORDS["ZRH"], None, RECORDS["ZRH"]]
        assert client.get_many([]) == []
        info = client.info()
    assert (info.scheme, info.digest) == (scheme, fleet.digest(version))
    assert (info.version, info.columns) == ((1, ("code", "city")) if version == 2 else (0, ()))


def test_a_long_list_and_rows_by_name(fleet):
    client = Client(fleet.urls("dpf"))
    keys = list(RECORDS)[:300]
    assert client.get_many(iter(keys)) == [RECORDS[key] for key in keys]
    assert client.get_rows("CDG") == [{"code": "CDG", "city": c} for c in ("Paris", "Roissy")]
    assert client.get_rows("ZRH") == [{"code": "ZRH", "city": "Zürich"}]
    assert client.get_rows(ABSENT) is None
    with pytest.raises(BadInput, match="no column names"):
        Client(fleet.urls("dpf", 1)).get_rows("CDG")


def test_indices_and_split_records(fleet):
    lines = b"\n" + b"a\0b\n" + b"x" * 5000 + b"\n"
    fleet.octopir("pack", "-", "--format", "lines", "--split", "2KiB", "-o", "n.h5", stdin=lines)
    urls = urls_of(fleet.several("n.h5"))
    client = Client(urls)
    assert client.get_many(np.array([1, 0])) == [b"a\0b", b""]
    with pytest.raises(BadInput, match="max-bytes"):
        client.get_index(2)
    assert Client(urls, max_bytes="6 KiB").get_index(2) == b"x" * 5000
    for index in 3, -1, 1 << 64:
        with pytest.raises(BadInput):
            client.get_index(index)


def test_each_status_has_its_class_and_none_shows_the_key(fleet, dead):
    first, second = fleet.of("dpf")
    liar = fleet.changing(second, "answer", forged)
    key = ABSENT
    for urls, suffix, kind, status in [
        ([first.url, second.url], "", NotFound, 1),
        ([first.url, second.url], "\n", BadInput, 2),
        ([first.url, second.url], "\ud800", BadInput, 2),
        ([first.url, liar.url], "", BadReply, 3),
        ([first.url, dead], "", Unavailable, 4),
    ]:
        client = Client(urls)
        with pytest.raises(kind) as raised:
            client[key + suffix]
        error = raised.value
        assert error.status == status and type(pickle.loads(pickle.dumps(error))) is kind
        shown = repr((client, error, error.__context__)) + "".join(
            traceback.format_exception(error)
        )
        assert key not in shown
    assert [path.split("/")[2] for path, _ in liar.seen].count("answer") == 1


def test_mistakes_are_refused_before_anything_is_sent(dead):
    for urls, options in [
        ([], {}),
        ("nowhere", {}),
        ([dead, dead], {}),
        (dead + "\0x", {}),
        (dead, {"digest": ""}),
        (dead, {"trust": "no-such.pem"}),
        (dead, {"trust": b""}),
        (dead, {"name": "x"}),
        (dead, {"timeout": 0}),
        (dead, {"tokens": ["a", "b"]}),
        (dead, {"tokens": "a\r\nb"}),
        (dead, {"settings": {"run.device": "gpu"}}),
    ]:
        with pytest.raises(BadInput):
            Client(urls, **options)
    with pytest.raises(TypeError, match="diggest"):
        Client(dead, diggest=None)
    with pytest.raises(TypeError, match="tokens"):
        Client(dead, tokens=[None])
    with Client(dead) as client:
        for call, wrong in (client.get, 7), (client.get_many, "abc"), (client.get_index, 1.0):
            with pytest.raises(TypeError):
                call(wrong)
    with pytest.raises(BadInput, match="closed"):
        client.get("CDG")


def test_it_has_the_checks_of_get(fleet):
    urls = fleet.urls("dpf")
    assert Client(urls, digest=fleet.digest(2), scheme="dpf").get("CDG") == RECORDS["CDG"]
    with pytest.raises(BadReply):
        Client(urls, digest=fleet.digest(1)).get("CDG")
    for options in {"scheme": "chor"}, {"settings": {"run.memory_bytes": 100}}:
        with pytest.raises(BadInput):
            Client(urls, **options).get("CDG")
    with pytest.raises(BadInput, match="same server|one server"):
        Client([urls[0], urls[0].replace("127.0.0.1", "localhost")]).get("CDG")


def test_it_follows_a_signed_database_and_never_goes_back(fleet):
    old, new, signer = fleet.signed_versions("python")
    servers = [fleet.start(database, "--scheme", "trivial") for database in (old, new)]
    url = fleet.switch(servers).url
    client = Client(url, trust=signer, name="airports")
    assert client.get("NEW") is None
    servers.reverse()
    assert client.get("NEW") == b"NEW,Orleans\n"
    with pytest.raises(BadReply):
        Client(url, trust=signer.read_bytes(), name="harbours").info()
    servers.reverse()
    for remembering in client, Client(url, trust=str(signer)):
        with pytest.raises(BadReply, match="version"):
            remembering.get("CDG")


def test_it_takes_a_new_version_while_the_old_one_still_answers(fleet):
    old, new, _ = fleet.signed_versions("kept")
    servers = [fleet.start(database, "--scheme", "simplepir") for database in (old, new)]
    by_digest = {Client(server.url).info().digest: server for server in servers}
    both = fleet.stand_in(
        lambda path, body: by_digest.get(path.split("/")[-1], servers[0]).request(path, body)
    )
    eager, patient = (Client(both.url, refresh=seconds, cache=False) for seconds in (0, 3600))
    assert [eager.get("NEW"), eager.get("CDG")] == [None, RECORDS["CDG"]]
    routes = [path.split("/")[2] for path, _ in both.seen]
    assert routes == ["terms", "directory", "hint", "answer", "terms", "answer"]
    assert patient.info().version == 1
    servers.reverse()
    assert (eager.get("NEW"), patient.get("NEW")) == (b"NEW,Orleans\n", None)


def test_it_takes_back_a_server_that_was_down(fleet):
    servers = [fleet.start(fleet.database(2), "--scheme", "goldberg") for _ in range(4)]
    down = set()
    gates = [
        fleet.stand_in(
            lambda path, body, s=s: (503, b"") if s.url in down else s.request(path, body)
        )
        for s in servers
    ]
    client = Client(urls_of(gates), refresh=0)
    for server in servers:
        down = {server.url}
        with pytest.warns(OctopirWarning, match="503"):
            assert client.get("CDG") == RECORDS["CDG"]


def test_threads_do_not_wait_for_a_failing_server_in_turn(fleet):
    slow = fleet.stand_in(lambda *_: (time.sleep(0.3), (503, b""))[1])
    client, together = Client(slow.url), threading.Barrier(8)

    def ask(_):
        together.wait()
        with pytest.raises(Unavailable, match="503"):
            client.get("CDG")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(8)))
    assert len(slow.seen) < 8


def test_it_outlives_a_server_that_restarts_with_another_scheme(fleet):
    servers = [fleet.start(fleet.database(1), "--scheme", "trivial"), *fleet.of("inspire", 1)]
    client = Client(fleet.switch(servers).url)
    assert client.get("CDG") == RECORDS["CDG"]
    servers.reverse()
    with pytest.raises(BadInput, match="HTTP 400"):
        client.get("CDG")
    assert (client.get("CDG"), client.info().scheme) == (RECORDS["CDG"], "inspire")


@pytest.mark.parametrize("cached", [True, False])
def test_downloads_are_kept(fleet, cache, cached):
    relay = fleet.relay(*fleet.of("inspire"))
    for _ in range(2):
        Client(relay.url, cache=cached).info()
    assert sum("directory" in path for path, _ in relay.seen) == (1 if cached else 2)
    assert cache.exists() == cached


def test_warnings_are_pythons(fleet, cache, capfd):
    cache.write_text("not a directory")
    with pytest.warns(OctopirWarning, match="not cached") as caught:
        assert Client(fleet.urls("dpf")).get("CDG") == RECORDS["CDG"]
    assert caught[0].filename == __file__ and capfd.readouterr() == ("", "")


@pytest.mark.parametrize("keep", [False, True])
def test_eight_threads_share_a_client_over_tls(fleet, keep):
    directory = fleet.octopir.directory
    (directory / "token").write_text("sesame")
    flags = *certify(directory, "tls"), "--token-file", "token"
    urls = urls_of(fleet.several(fleet.database(2), "dpf", *flags))
    client = Client(urls, ca=directory / "tls.pem", tokens=["sesame"] * 2, keep_connections=keep)
    keys = [*list(RECORDS)[:40], ABSENT]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(client.get, keys)) == [RECORDS.get(key) for key in keys]
    assert "sesame" not in repr(client)


def test_lookups_overlap_under_asyncio(fleet):
    """The stand-in is Python too, so it could not answer if a lookup held the interpreter lock."""
    together = threading.Barrier(3, timeout=120)
    first, second = fleet.of("dpf")
    waiting = fleet.changing(second, "answer", lambda reply: (together.wait(), reply)[1])

    async def ask():
        async with AsyncClient([first.url, waiting.url]) as client:
            assert (await client.info()).scheme == "dpf"
            lookups = client.get("CDG"), client.get_many([ABSENT]), client.get_rows("K1")
            return await asyncio.gather(*lookups)

    assert asyncio.run(ask()) == [RECORDS["CDG"], [None], [{"code": "K1", "city": "city 1"}]]


def test_ctrl_c_ends_a_wait(fleet):
    asked, over = threading.Event(), threading.Event()
    slow = fleet.changing(
        *fleet.of("inspire"), "answer", lambda r: (asked.set(), over.wait(), r)[2]
    )
    code = "import signal, sys, octopir_client\n"
    code += "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    code += "octopir_client.Client(sys.argv[1]).get('CDG')"
    command = [sys.executable, "-c", code, slow.url]
    with subprocess.Popen(
        command, cwd=ROOT / "clients/python/src", stderr=subprocess.PIPE
    ) as child:
        try:
            assert asked.wait(120)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]
        finally:
            over.set()


@contextlib.contextmanager
def keeping_relay(server):
    """It keeps connections open, notes that of each query, and spoils replies as `plan` says."""
    plan, connections = [], []

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, content = server.request(self.path, body or None)
            if body:
                connections.append(self.connection)
            if body and plan:
                content = plan.pop(0)(content)
            self.close_connection = content is None
            if content is not None:
                self.wfile.write(
                    b"HTTP/1.1 %d \r\nContent-Length: %d\r\n\r\n" % (status, len(content)) + content
                )

        do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_port}", plan, connections
        relay.shutdown()


@pytest.mark.parametrize("keep", [False, True])
def test_connections_do_not_depend_on_the_outcome(fleet, keep):
    first, second = fleet.of("dpf")
    with keeping_relay(second) as (url, plan, connections):
        client = Client([first.url, url], keep_connections=keep)
        plan.append(forged)
        with pytest.raises(BadReply):
            client.get("CDG")
        assert [client.get(key) for key in (ABSENT, "CDG")] == [None, RECORDS["CDG"]]
        assert len(set(connections)) == (1 if keep else 3)

        plan.append(lambda _: None)
        with pytest.raises(Unavailable):
            client.get("CDG")
        assert len(connections) == 4, "a query is sent once"
        assert client.get("CDG") == RECORDS["CDG"]


def test_a_kept_connection_may_be_closed_or_inherited(fleet):
    code = """if True:
        import os, sys, octopir_client
        client = octopir_client.Client(sys.argv[1:], keep_connections=True)
        assert client.get("CDG")
        if os.fork() == 0:
            found = client.get("CDG")
            client.close()
            os._exit(found is None)
        assert os.wait()[1] == 0 and client.get("CDG")"""
    first, second = fleet.of("dpf")
    with keeping_relay(second) as (url, _, connections):
        command = [sys.executable, "-c", code, first.url, url]
        subprocess.run(command, cwd=ROOT / "clients/python/src", check=True)
        assert connections[0] is not connections[1]

        client = Client([first.url, url], keep_connections=True)
        client.get("CDG")
        connections[-1].sendall(b"as TLS says goodbye")
        assert client.get("CDG") == RECORDS["CDG"]


def test_every_package_has_one_version():
    for file in "CMakeLists.txt", "clients/python/pyproject.toml", "clients/web/package.json":
        stated = re.search(r"version\W+(\d+\.\d+\.\d+)", (ROOT / file).read_text(), re.I)
        assert stated[1] == octopir_client.__version__


@pytest.mark.full
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_installs_with_pip(fleet, tmp_path, way):
    environment = {
        k: v for k, v in os.environ.items() if k not in ("OCTOPIR_LIBRARY", "PYTHONPATH")
    }
    hidden = "MPI", "HDF5", "OpenMP"
    environment["CMAKE_ARGS"] = " ".join(f"-DCMAKE_DISABLE_FIND_PACKAGE_{n}=ON" for n in hidden)

    def python(*arguments):
        command = [tmp_path / "venv/bin/python", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    if way == "wheel":
        python("-m", "pip", "wheel", ROOT / "clients/python")
        python("-m", "pip", "install", "--no-index", *tmp_path.glob("*.whl"))
    else:
        python("-m", "pip", "install", f"git+{ROOT.as_uri()}#subdirectory=clients/python")
    assert list(tmp_path.glob("venv/lib/*/site-packages/octopir_client/py.typed"))

    code = "import sys, octopir_client; print(octopir_client.Client(sys.argv[1:]).get('CDG'))\n"
    code += "print(open('/proc/self/maps').read())"
    for scheme, version in EVERY_WAY:
        record, loaded = python("-c", code, *fleet.urls(scheme, version)).split("\n", 1)
        assert record == str(RECORDS["CDG"])
        assert "site-packages/octopir_client/liboctopir.so" in loaded
        assert not re.search(r"lib(mpi|hdf5|ntl|g?omp)", loaded)

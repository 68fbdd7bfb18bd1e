"""The client over the network: get URL and info URL, against good and bad servers."""

import json
import queue
import random
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing

import pytest
from independent_client import Message
from servers import Servers
from test_messages import (
    FILES,
    HINTED,
    RECORDS,
    flip,
    pack_files,
    pack_records,
    resealed,
    small_options,
)


@pytest.fixture
def servers(octopir):
    pack_records(octopir)
    with closing(Servers(octopir)) as started:
        yield started


@pytest.fixture
def dead():
    """The URL of a port that this test holds, and does not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def certify(directory, name, subject="IP:127.0.0.1"):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        f"-subj /CN={name} -addext subjectAltName={subject} -keyout {name}.key -out {name}.pem"
    )
    subprocess.run(command.split(), cwd=directory, check=True, capture_output=True)
    return "--cert", f"{name}.pem", "--private-key", f"{name}.key"


def test_tls_and_tokens(octopir, servers, tmp_path):
    tls = certify(tmp_path, "right")
    urls = []
    for name in "a", "b":
        (tmp_path / name).write_text(f"token-{name}\r\n")
        urls.append(servers.start("db.h5", "--scheme", "dpf", *tls, "--token-file", name).url)
    get = ("get", *urls, "--index", 42)
    tokens = ("--token-file", "a", "--token-file", "b")
    no_mpi = {"OMPI_MCA_pml": "none-such"}
    assert octopir(*get, "--ca", "right.pem", *tokens, env=no_mpi).stdout == RECORDS[42]

    assert "certificate" in octopir.refuses(*get, *tokens, status=4)
    assert "HTTP 401" in octopir.refuses(*get, "--ca", "right.pem")
    wrong = ("--token-file", "a") * 2
    assert f"{urls[1]}: the token" in octopir.refuses(*get, "--ca", "right.pem", *wrong)
    assert "once for each URL" in octopir.refuses(*get, *tokens[:2])

    other = servers.start("db.h5", "--scheme", "dpf", *certify(tmp_path, "other", "IP:127.0.0.2"))
    assert "subject name" in octopir.refuses("info", other.url, "--ca", "other.pem", status=4)
    mixed = ("--cert", "other.pem", "--private-key", "right.key")
    assert "its own key" in octopir.refuses("serve", "db.h5", "--listen", ":0", *mixed)


def test_the_default_scheme_needs_one_server_and_no_hint(octopir, servers):
    octopir("pack", "-", "--format", "lines", "--key", 1, "-o", "db.h5", stdin=b"007\n7\nseven\n")
    relay = servers.relay(servers.start("db.h5"))
    get = ("get", relay.url, "--scheme", "inspire")
    assert octopir(*get, "--key", "-", stdin=b"007\n").stdout == b"007\n"
    assert "not in the database" in octopir.refuses(*get, "--key", "07", status=1)
    assert {path for path, _ in relay.seen} == {"/v1/terms", "/v1/directory", "/v1/answer"}


@pytest.mark.full
def test_every_scheme_is_served_and_outlives_garbage(octopir, servers, root):
    rows = b"code,city\nCDG,Paris\nFCO,Rome\nCDG,Roissy\n"
    octopir("pack", "-", "--format", "csv", "--key", "code", "-o", "db.h5", stdin=rows)
    for scheme in json.loads(octopir("schemes", "--json").stdout):
        options = small_options(root, scheme["name"])
        real = servers.start("db.h5", "--scheme", scheme["name"], *options, ranks=2)

        def garbage_first(path, body, real=real):
            if body:
                query = Message(body, b"Q")
                query.sized(), query.take(24)
                size = len(query.left)
                for garbage in bytes(size), b"\xff" * size, random.Random(1).randbytes(size):
                    forged = resealed(body[: -32 - size] + garbage + body[-32:])
                    assert real.request(path, forged)[0] in (200, 400)
            return real.request(path, body)

        count = json.loads(octopir("info", real.url, "--json").stdout)["servers"]
        urls = [servers.stand_in(garbage_first).url for _ in range(count)]
        done = octopir("get", *urls, "--key", "CDG", *options)
        assert done.stdout == b"CDG,Paris\nCDG,Roissy\n", scheme["name"]
        assert "127.0.0.1" not in done.error
        real.process.send_signal(signal.SIGUSR1)
        assert real.process.wait(60) == 0


def test_asking_for_more_servers_changes_the_default(octopir, servers):
    urls = [servers.start("db.h5", "--set", "scheme.servers=2").url for _ in range(2)]
    assert octopir("get", *urls, "--index", 6, "--scheme", "chor").stdout == RECORDS[6]


def test_a_long_download_shows_its_progress(octopir, servers):
    octopir("synth", "-o", "db.h5", "--records", 4096, "--record-bytes", 256)
    real = servers.start("db.h5", "--scheme", HINTED)

    def in_two_parts(path, body):
        status, content = real.request(path, body)
        return status, [content[:100], content[100:]] if path == "/v1/hint" else content

    done = octopir("get", servers.stand_in(in_two_parts).url, "--index", 0)
    assert "downloading the hint: " in done.error
    assert len(done.stdout) == 256


def test_downloads_are_cached_and_a_miss_looks_like_a_hit(octopir, servers, tmp_path):
    pack_files(octopir)
    relay = servers.relay(servers.start("db.h5", "--scheme", HINTED))
    cache = {"OCTOPIR_CACHE": str(tmp_path / "cache")}

    def requests_for(key, status=0):
        relay.seen.clear()
        done = octopir("get", relay.url, "--key", key, status=status, env=cache)
        assert done.stdout == FILES.get(key, b"")
        return list(relay.seen)

    first = requests_for("dir/b")
    assert [path for path, _ in first] == ["/v1/terms", "/v1/directory", "/v1/hint", "/v1/answer"]
    assert requests_for("dir/é") == requests_for("absent", status=1) == [first[0], first[-1]]
    for entry in (tmp_path / "cache").iterdir():
        entry.write_bytes(flip(entry.read_bytes()))
    assert requests_for("a") == first


def test_info_lists_the_files(octopir, servers, tmp_path):
    pack_files(octopir)
    (tmp_path / "tree/\x1b[31m").write_text("red")
    (tmp_path / "tree/\udcff").write_text("not UTF-8")
    octopir("pack", "tree", "-o", "db.h5")
    url = servers.start("db.h5", "--scheme", "goldberg").url
    table = octopir("info", url).stdout
    assert b"dir/b" in table
    assert b"\\x1b[31m" in table
    facts = json.loads(octopir("info", url, "--json", "--check").stdout)
    assert (facts["scheme"], facts["servers"]) == ("goldberg", 4)
    assert facts["digest"] == json.loads(octopir("info", "db.h5", "--json").stdout)["digest"]
    sizes = {file["name"]: file["bytes"] for file in facts["files"]}
    assert sizes == {name: len(data) for name, data in FILES.items()} | {"\x1b[31m": 3, "\ufffd": 9}
    assert "past the limit" in octopir.refuses("info", url, "--set", "run.memory_bytes=10")
    octopir("publish", "db.h5", "--scheme", "goldberg", "-o", "public")
    assert json.loads(octopir("info", "public", "--json", "--check").stdout) == facts


def test_goldberg_survives_bad_servers_and_names_them(octopir, servers, dead):
    pack_records(octopir, RECORDS[::-1], "old.h5")
    real = servers.start("db.h5", "--scheme", "goldberg")
    good = [servers.relay(real) for _ in range(3)]
    for url, words in (
        (dead, "connect"),
        (servers.start("old.h5", "--scheme", "goldberg").url, "another database"),
        (servers.relay(real, "/v1/terms", lambda _: b"<html>").url, "not an octopir message"),
        (servers.relay(real, "/v1/answer", flip).url, "damaged"),
        (servers.relay(real, "/v1/answer", lambda data: data * 99).url, "more than"),
        (servers.relay(real, "/v1/answer", lambda data: resealed(flip(data))).url, "wrong reply"),
        (servers.stand_in(lambda *_: time.sleep(3) or (200, b"")).url, "timed out"),
    ):
        done = octopir("get", url, *(one.url for one in good), "--index", 77, "--timeout", 2)
        assert done.stdout == RECORDS[77]
        (warning,) = done.error.splitlines()
        assert url in warning
        assert words in warning
    assert [path for path, _ in good[0].seen] == ["/v1/terms", "/v1/answer"] * 7


def test_a_majority_cannot_lower_the_threshold_unasked(octopir, servers):
    honest = servers.start("db.h5", "--scheme", "chor", "--set", "scheme.servers=3")
    weaker = servers.start("db.h5", "--scheme", "goldberg", "--set", "scheme.servers=3")
    pair = [servers.relay(weaker) for _ in range(2)]
    get = ("get", pair[0].url, pair[1].url, honest.url, "--index", 5)
    assert "privacy against 2 servers together" in octopir.refuses(*get)
    assert [path for path, _ in pair[0].seen] == ["/v1/terms"]
    assert octopir(*get, "--set", "scheme.privacy=1").stdout == RECORDS[5]


def test_a_server_cannot_reply_in_anothers_place(octopir, servers):
    real = servers.start("db.h5", "--scheme", "goldberg")
    overheard = queue.Queue()
    thief = servers.relay(real, "/v1/answer", lambda _: overheard.get(timeout=30))
    last = servers.relay(real, "/v1/answer", lambda reply: overheard.put(reply) or reply)
    urls = [thief.url, servers.relay(real).url, servers.relay(real).url, last.url]
    done = octopir("get", *urls, "--index", 5)
    assert done.stdout == RECORDS[5]
    (warning,) = done.error.splitlines()
    assert f"{thief.url}: it replies as server 3, but is server 0" in warning


@pytest.mark.full
def test_goldberg_does_not_wait_out_the_timeout_for_a_straggler(octopir, servers):
    real = servers.start("db.h5", "--scheme", "goldberg")
    slow = servers.relay(real, "/v1/answer", lambda data: time.sleep(40) or data)
    done = octopir("get", slow.url, *(servers.relay(real).url for _ in range(3)), "--index", 1)
    assert done.stdout == RECORDS[1]
    assert f"{slow.url}: no answer" in done.error


def test_unsafe_sets_of_servers_get_no_query(octopir, servers, dead):
    pack_records(octopir, RECORDS[::-1], "old.h5")
    real = servers.start("db.h5", "--scheme", "chor")
    relay = servers.relay(real)
    forwarder = servers.stand_in(
        lambda *request: (*real.request(*request), ("octopir-instance", "x"))
    )
    twin = servers.stand_in(lambda *request: (*real.request(*request), ("Octopir-Instance", "x")))
    for urls, words in (
        ([real.url, real.url + "/"], "the same server"),
        ([real.url, f"http://localhost:{real.port}"], "the same server"),
        ([relay.url, relay.url.replace("127.0.0.1", "localhost")], "the same server"),
        ([forwarder.url, twin.url], "the same server"),
        ([real.url, servers.start("old.h5", "--scheme", "chor").url], "another database"),
        ([real.url, servers.start("db.h5", "--scheme", "dpf").url], "another scheme"),
        ([real.url], "chor with 2 servers"),
        ([real.url, "db.h5"], "not a server's URL"),
        ([real.url, relay.url, "--scheme", "dpf"], 'asks for "dpf"'),
        ([real.url, relay.url, "--set", "scheme.privacy=2"], "no option scheme.privacy"),
        ([real.url, relay.url, "--set", "run.memory_bytes=100"], "past the limit"),
    ):
        assert words in octopir.refuses("get", *urls, "--index", 0)
    assert dead in octopir.refuses("get", real.url, dead, "--index", 0, status=4)
    assert real.metrics()["octopir_queries_total"] == 0


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("https://me:hunter2@127.0.0.1:1", "use --token-file"),
        ("https://me:hunter2@127.0.0.1:port", "127.0.0.1:port: not a server's URL"),
        ("https://127.0.0.1:1/?token=hunter2", "no '?' or '#'"),
    ],
)
def test_a_refused_url_is_quoted_without_its_password(octopir, url, words):
    message = octopir.refuses("get", url, "--index", 0)
    assert words in message
    assert "hunter2" not in message


def test_a_server_cannot_lower_the_clients_minimum(octopir, servers):
    insecure = ("--set", "scheme.insecure=true")
    weak = ("--scheme", "dj-hybrid", "--set", "scheme.modulus_bits=256")
    server = servers.start("db.h5", *weak, *insecure)
    assert "is insecure here" in octopir.refuses("get", server.url, "--index", 3)
    assert server.metrics()["octopir_queries_total"] == 0
    assert b"insecure: " in octopir("info", server.url).stdout
    assert octopir("get", server.url, "--index", 3, *insecure).stdout == RECORDS[3]


def test_a_wrong_reply_or_hint_is_not_asked_for_again(octopir, servers):
    pack_files(octopir)
    real = servers.start("db.h5", "--scheme", HINTED)
    get = ("get", "--key", "dir/b")
    forger = servers.relay(real, "/v1/hint", lambda data: resealed(flip(data)))
    assert "not the one that the terms name" in octopir.refuses(*get, forger.url)
    liar = servers.relay(real, "/v1/answer", lambda r: resealed(r[:144] + b"?" * (len(r) - 144)))
    octopir.refuses(*get, liar.url, status=3)
    assert [path for path, _ in liar.seen] == ["/v1/terms", "/v1/hint", "/v1/answer"]


def test_redirects_and_proxies_are_not_followed(octopir, servers):
    real = servers.start("db.h5", "--scheme", "trivial")
    elsewhere = servers.relay(real)
    mover = servers.stand_in(lambda path, _: (307, b"", ("Location", elsewhere.url + path)))
    assert "redirects" in octopir.refuses("get", mover.url, "--index", 0)
    proxied = {"http_proxy": elsewhere.url, "all_proxy": elsewhere.url, "no_proxy": ""}
    assert octopir("get", real.url, "--index", 0, env=proxied).stdout == RECORDS[0]
    assert elsewhere.seen == []
    rude = servers.stand_in(lambda *_: (503, b"\x1b[2Jbusy" + b"y" * 10_000))
    message = octopir.refuses("info", rude.url, status=4)
    assert "\\x1b[2Jbusy" in message
    assert len(message) < 500


def test_the_client_keeps_plain_http_on_loopback(octopir, servers):
    """0.0.0.0 is not a loopback address, and yet could only reach this test's own server."""
    server = servers.stand_in(lambda *_: (200, b""))
    url, direct = server.url.replace("127.0.0.1", "0.0.0.0"), {"no_proxy": "*"}
    assert "plain HTTP" in octopir.refuses("get", url, "--index", 0, env=direct)
    assert "plain HTTP" in octopir.refuses("info", url, env=direct)
    assert server.seen == []


def test_the_server_keeps_plain_http_on_loopback(octopir):
    """In a network namespace of its own, which nothing else can reach."""
    isolated = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"], check=False).returncode:
        pytest.skip("no network namespaces here; tests/unit/client checks the same addresses")
    pack_records(octopir)
    command = octopir.command
    octopir.command = lambda *arguments, ranks: [*isolated, *command(*arguments)]
    serve = ("serve", "db.h5", "--listen", "0.0.0.0:0")
    assert "needs TLS" in octopir.refuses(*serve, timeout=60)

    allowed = [*isolated, *command(*serve, "--allow-plain-http")]
    with subprocess.Popen(
        allowed, cwd=octopir.directory, env=octopir.environment, stderr=subprocess.PIPE
    ) as server:
        listening = any(line.startswith(b"listening on http://0.0.0.0:") for line in server.stderr)
        server.terminate()
    assert listening

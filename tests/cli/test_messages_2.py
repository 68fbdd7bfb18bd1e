"""Lookups in paged databases, by files and over HTTP: version 2 of the messages."""

import base64
import json
import random
import socket
import threading
from contextlib import closing

import pytest
from independent_client import Message, Offer, seal
from independent_schemes import SCHEMES
from paged_client import PagedDirectory
from servers import Servers
from test_messages import ask, flip, small_options

TABLE = b'code,country,note\nfr,France,"a, b"\nse,Sverige,\nse,Sweden,"""x"""\n'
SQUARES = b"code,square\n" + b"".join(b"%04d,%d\n" % (i, i * i) for i in range(700))
LONG = random.Random(1).randbytes(5000)


def pack_table(octopir, *options, table=TABLE, name="db.h5"):
    arguments = ("--format", "csv", "--key", "code", "--layout", "paged", *options)
    octopir("pack", "-", *arguments, "-o", name, stdin=table)


def pack_split(octopir):
    (octopir.directory / "tree").mkdir()
    for name, content in ("long", LONG), ("short", b"\xff"):
        (octopir.directory / "tree" / name).write_bytes(content)
    octopir("pack", "tree", "--split", "1 KiB", "-o", "db.h5")


@pytest.fixture
def servers(octopir):
    with closing(Servers(octopir)) as started:
        yield started


def lookup_by_files(octopir, root, scheme):
    pack_table(octopir)
    options = small_options(root, scheme)
    octopir("publish", "db.h5", "--scheme", scheme, *options, "-o", "public")
    replies = ask(octopir, "--key", "fr", *options)
    assert octopir("decode", "q/secret", *replies).stdout == b'fr,France,"a, b"\n'


@pytest.mark.parametrize("scheme", ["goldberg", "simplepir", "xpir", "trivial"])
def test_a_lookup_by_files(octopir, root, scheme):
    lookup_by_files(octopir, root, scheme)


@pytest.mark.full
def test_every_scheme_looks_a_key_up_by_files(octopir, root, tmp_path):
    for deck in (root / "tests/conformance").glob("*.toml"):
        octopir.directory = tmp_path / deck.stem
        octopir.directory.mkdir()
        lookup_by_files(octopir, root, deck.stem)


@pytest.mark.parametrize("scheme", ["chor", "dpf", "inspire", "xpir"])
def test_version_2_is_still_read_and_written(octopir, root, tmp_path, scheme):
    """Each folder holds the files of one lookup of key 123, in the database beside it."""
    golden = root / "tests/golden/messages-v2" / scheme
    database = golden.parent / "database.h5"
    small = [f"--set=scheme.{one}" for one in ("dimension=256", "insecure=true")]
    octopir("publish", database, "--scheme", scheme, *small * (scheme == "inspire"), "-o", "public")
    assert (tmp_path / "public").read_bytes() == (golden / "public").read_bytes()
    octopir("answer", database, golden / "query.0", "-o", "reply.0")
    assert (tmp_path / "reply.0").read_bytes() == (golden / "reply.0").read_bytes()
    assert octopir("decode", golden / "secret", *golden.glob("reply.*")).stdout == b"123,15129\n"


def test_a_signature_and_a_memory_are_still_read(octopir, root, tmp_path):
    """The database is version 2, and the memory is of a client that has seen version 3."""
    golden = root / "tests/golden/messages-v2"
    query = ("query", golden / "dpf/public", "--key", 1, "--trust", golden / "publisher.pub.pem")
    octopir(*query, "--name", "squares", "-o", "q")
    (memory,) = golden.glob("seen-*")
    (tmp_path / memory.name).write_bytes(memory.read_bytes())
    refusal = octopir.refuses(*query, "-o", "r", status=3, env={"OCTOPIR_CACHE": str(tmp_path)})
    assert "older than version 3" in refusal


def independent_lookup(server, key, max_bytes=0):
    """One process plays all the servers, which a real client would refuse."""
    offer = Offer(server.request("/v2/terms")[1])
    body = Message(server.request(f"/v2/directory/{offer.digest.hex()}")[1], b"B", 2)
    directory = PagedDirectory.published(offer.head, body.left)
    assert (body.seal, directory.digest) == (offer.seals[0], offer.digest)

    size, wanted = directory.numbers.block_bytes, directory.blocks_of(key, max_bytes)
    scheme = SCHEMES[offer.parameters["scheme"]]
    shares, decoders = zip(*(scheme(offer.parameters, size, b) for b in wanted), strict=True)
    replies = []
    for j, items in enumerate(zip(*shares, strict=True)):
        query = offer.query(j, items)
        reply = server.request(f"/v2/answer/{offer.digest.hex()}", query)[1]
        replies.append(offer.items_in(reply, j, query))

    blocks = {}
    for decode, items in zip(decoders, zip(*replies, strict=True), strict=True):
        first, run = decode(items)
        blocks |= {first + at // size: run[at : at + size] for at in range(0, len(run), size)}
    assert all(directory.proves(number, block) for number, block in blocks.items())
    return directory.record(key, [blocks[number] for number in wanted])


@pytest.mark.parametrize("scheme", ["chor", "dpf"])
def test_an_independent_client_looks_keys_up(octopir, servers, scheme):
    """Over 1,024 pages, so that each has a path."""
    rows = b"".join(b"%d,%0900d\n" % (i, i) for i in range(4500))
    pack_table(octopir, "--split", 512, table=b"code,padded\n" + rows)
    server = servers.start("db.h5", "--scheme", scheme)
    assert Offer(server.request("/v2/terms")[1]).parameters["rows"] > 1024
    assert independent_lookup(server, "4321", 1024) == b"4321,%0900d\n" % 4321
    assert independent_lookup(server, "absent") is None


@pytest.mark.parametrize("dimension", [256, pytest.param(2048, marks=pytest.mark.full)])
def test_an_independent_client_speaks_inspire(octopir, servers, dimension):
    """A block has several pieces, a row two rings, and at 256, a selection several polynomials."""
    pack_table(
        octopir, table=b"code,padded\n" + b"".join(b"%d,%0200d\n" % (i, i) for i in range(600))
    )
    options = (f"dimension={dimension}", f"row_bytes={dimension * 3 // 2}", "insecure=true")
    server = servers.start("db.h5", "--scheme", "inspire", *(f"--set=scheme.{o}" for o in options))
    assert independent_lookup(server, "321") == b"321,%0200d\n" % 321


def test_json(octopir, servers):
    pack_table(octopir)
    server = servers.start("db.h5", "--scheme", "trivial")
    for source in server.url, "db.h5":
        assert json.loads(octopir("get", source, "--key", "se", "--json").stdout) == {
            "key": "se",
            "found": True,
            "record": 'se,Sverige,\nse,Sweden,"""x"""\n',
            "rows": [
                {"code": "se", "country": "Sverige", "note": ""},
                {"code": "se", "country": "Sweden", "note": '"x"'},
            ],
        }
        absent = octopir("get", source, "--key", "\x1b", "--json", status=1).stdout
        assert absent == b'{"key":"\\u001b","found":false}\n'
    octopir("pack", "-", "--record-bytes", 2, "-o", "old.h5", stdin=b"ab\xff\0")
    answer = json.loads(octopir("get", "old.h5", "--index", 1, "--json").stdout)
    assert answer == {
        "index": 1,
        "found": True,
        "record_base64": base64.b64encode(b"\xff\0").decode(),
    }


def test_max_bytes_alone_sets_what_servers_see(octopir, servers):
    pack_split(octopir)
    server = servers.start("db.h5", "--scheme", "dpf")
    relays = [servers.relay(server) for _ in range(2)]

    def seen_for(key, *limit, status=0):
        relays[1].seen.clear()
        done = octopir("get", *(r.url for r in relays), "--key", key, *limit, status=status)
        assert done.stdout == ({"long": LONG, "short": b"\xff"}[key] if status == 0 else b"")
        assert ("asking again" in done.error.lower()) == (status == 2)
        return list(relays[1].seen)

    one_part = seen_for("short")
    assert one_part == seen_for("long", status=2) == seen_for("absent", status=1)
    limit = ("--max-bytes", "5 KiB")
    five_parts = seen_for("long", *limit)
    assert five_parts == seen_for("short", *limit) == seen_for("absent", *limit, status=1)
    assert five_parts != one_part

    assert octopir("get", "db.h5", "--scheme", "dpf", "--key", "long", *limit).stdout == LONG
    octopir("get", "db.h5", "--scheme", "dpf", "--key", "long", status=2)
    octopir("publish", "db.h5", "--scheme", "chor", "-o", "public")
    assert octopir("decode", "q/secret", *ask(octopir, "--key", "long", *limit)).stdout == LONG


@pytest.mark.parametrize("scheme", ["chor", "dpf"])
def test_a_forged_reply_exits_with_3_whatever_was_asked(octopir, servers, scheme):
    """tests/unit/client tries every region of a reply."""
    pack_table(octopir, "--key-type", "hex", table=SQUARES)
    server = servers.start("db.h5", "--scheme", scheme)
    route = "/v2/answer/" + Offer(server.request("/v2/terms")[1]).digest.hex()
    honest = servers.relay(server)
    assert "hexadecimal" in octopir.refuses("get", honest.url, server.url, "--key", "no digits")
    for at in 0, 32, 40, 48, 64, -1:

        def forged(reply, at=at):
            return seal(b"R", reply[24:88], flip(reply[88:-32] + b"-", at - (at < 0))[:-1], 2)

        liar = servers.relay(server, route, forged)
        for key in "0699", "abcd", "no digits":
            assert not octopir("get", honest.url, liar.url, "--key", key, status=3).stdout
        assert [path for path, _ in liar.seen] == ["/v1/terms", route] * 3


def test_the_routes_of_a_paged_database(octopir, servers):
    pack_table(octopir)
    server = servers.start("db.h5", "--scheme", "dpf")
    status, terms = server.request("/v2/terms")
    assert (status, terms) == server.request("/v1/terms")
    offer = Offer(terms)
    here, gone = offer.digest.hex(), "0" * 64
    directory, hint = (server.request(f"/v2/{part}/{here}")[1] for part in ("directory", "hint"))
    assert (directory[-32:], hint[-32:]) == offer.seals

    def rest(text):
        return server.request(f"/v2/directory/{here}", headers={"Range": text})

    assert rest("bytes=100-") == (206, directory[100:])
    assert rest("bytes=-5") == rest("bytes=1-2") == rest("bytes=-") == (200, directory)
    assert rest(f"bytes={len(directory)}-")[0] == 416

    key = bytes(32 + 17 * offer.parameters["depth"])
    query = offer.query(1, [key] * 3)
    assert len(offer.items_in(server.request(f"/v2/answer/{here}", query)[1], 1, query)) == 3
    offer.limits[0] += 1
    assert server.request(f"/v2/answer/{here}", offer.query(1, [key] * offer.limits[0]))[0] == 400
    batches = server.metrics()["octopir_batches_total"]
    for path in f"/v2/answer/{gone}", "/v1/answer":
        assert server.request(path, query)[0] == 410
    assert server.request(f"/v2/directory/{gone}")[0] == 410
    assert server.request("/v2/directory")[0] == 404
    assert server.metrics()["octopir_batches_total"] == batches


def test_a_client_starts_again_when_its_version_goes(octopir, servers):
    pack_table(octopir)
    pack_table(octopir, "--version-number", 2, table=TABLE.replace(b"Fra", b"FRA"), name="new.h5")
    old, new = (servers.start(file, "--scheme", "trivial") for file in ("db.h5", "new.h5"))
    behind = [old, old, new]
    changing = servers.stand_in(
        lambda *request: (behind.pop(0) if behind else new).request(*request)
    )
    done = octopir("get", changing.url, "--key", "fr")
    assert (done.stdout, done.error) == (b'fr,FRAnce,"a, b"\n', "")
    steps = [path.split("/")[2] for path, _ in changing.seen]
    assert steps == ["terms", "directory", "answer"] * 2

    never = servers.stand_in(lambda path, body: (new if body else old).request(path, body))
    assert "HTTP 410" in octopir.refuses("get", never.url, "--key", "fr", status=4)
    assert sum(size > 0 for _, size in never.seen) == 4


class BrokenLine:
    """Passes for a server, but cuts each download off after `most` bytes of its body."""

    def __init__(self, server, most):
        self.requests = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.relay, args=(server, most), daemon=True).start()

    def relay(self, server, most):
        while True:
            try:
                client, _ = self.listener.accept()
            except OSError:
                return
            with client, client.makefile("rb") as lines:
                request = b"".join(iter(lines.readline, b"\r\n"))
                self.requests.append(request)
                with server.send(request + b"Connection: close\r\n\r\n") as connection:
                    head, body = connection.makefile("rb").read().split(b"\r\n\r\n", 1)
                client.sendall(head + b"\r\n\r\n" + (body if b"/terms" in request else body[:most]))

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def test_a_download_is_resumed(octopir, servers):
    pack_table(octopir)
    server = servers.start("db.h5", "--scheme", "dpf")
    with closing(BrokenLine(server, 0)) as line:
        octopir("info", line.url, "--check", status=4)
        assert len(line.requests) == 2
    with closing(BrokenLine(server, 60)) as line:
        octopir("info", line.url, "--check")
        assert b"Range: bytes=120-" in line.requests[3]


@pytest.mark.full
def test_a_download_may_outlast_the_timeout_while_it_flows(octopir, servers):
    pack_table(octopir)
    server = servers.start("db.h5", "--scheme", "simplepir")

    def slowly(path, body):
        status, content = server.request(path, body)
        step = len(content) // 6
        parts = [content[at : at + step] for at in range(0, len(content), step)]
        return status, parts if "/hint/" in path else content

    def dripping(path, body):
        status, content = server.request(path, body)
        return status, [b""] * 60 + [content] if "/hint/" in path else content

    stalled = ("info", servers.stand_in(dripping).url, "--check", "--timeout", 5)
    assert "check the server and --timeout" in octopir.refuses(*stalled, status=4)
    octopir("info", servers.stand_in(slowly).url, "--check", "--timeout", 5)

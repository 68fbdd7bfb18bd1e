"""--keys-from: lists of keys, by files and over HTTP, and what servers see of them."""

import base64
import gzip
import json
import random
import struct
from contextlib import closing
from functools import reduce

import independent_schemes
import pytest
from independent_client import Message, Offer, number, seal, sized, xor
from paged_client import PagedDirectory
from servers import Servers, response_on
from test_messages import ask, flip, small_options
from test_serve import Frozen

KEYS = 9000  # on about 700 pages, which is enough for both batch codes


def row(key):
    return f"{key},{random.Random(key).randbytes(120).hex()}\n"


def pack(octopir, keys=KEYS, layout=("--layout", "paged")):
    table = "code,value\n" + "".join(row(f"k{i}") for i in range(keys))
    arguments = ("--format", "csv", "--key", "code", *layout)
    octopir("pack", "-", *arguments, "-o", "db.h5", stdin=table.encode())


def mixed(count, keys=KEYS):
    """With repeats, and with every fifth absent."""
    draw = random.Random(count)
    return [f"{'k' if i % 5 != 4 else 'x'}{draw.randrange(keys)}" for i in range(count - 1)] + [
        "k0"
    ]


def save(octopir, keys):
    (octopir.directory / "keys").write_text("".join(f"{key}\n" for key in keys))
    return "--keys-from", "keys"


def answers(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def check(done, keys):
    found = [(one["key"], one["found"], one.get("record")) for one in answers(done)]
    assert found == [(key, key[0] == "k", row(key) if key[0] == "k" else None) for key in keys]


@pytest.fixture
def servers(octopir):
    with closing(Servers(octopir)) as started:
        yield started


def test_servers_see_only_the_size_of_the_batch(octopir, servers):
    pack(octopir)
    real = [servers.start("db.h5", "--scheme", "dpf", ranks=ranks) for ranks in (None, 2)]
    relays = [servers.relay(server) for server in real]

    def seen(keys):
        for relay in relays:
            relay.seen.clear()
        check(octopir("get", *(relay.url for relay in relays), *save(octopir, keys)), keys)
        first, second = ([size for _, size in relay.seen if size] for relay in relays)
        assert first == second
        return first

    sizes = []
    for least, most in (2, 8), (9, 64), (65, 256):
        sizes.append(seen(mixed(most)))
        assert seen(["x"] * least) == sizes[-1]
    assert real[0].metrics()["octopir_batches_total"] == 6
    assert seen(["k7"] * 257) == 2 * sizes[-1]
    assert seen(mixed(1100)) == 3 * sizes[-1]  # that is every page


@pytest.mark.parametrize(
    "scheme",
    ["chor", *(pytest.param(name, marks=pytest.mark.full) for name in ("goldberg", "simplepir"))],
)
def test_a_list_by_files(octopir, root, scheme):
    pack(octopir)
    options = small_options(root, scheme) if scheme == "simplepir" else []
    octopir("publish", "db.h5", "--scheme", scheme, *options, "-o", "public")
    keys = mixed(3 if options else 70)
    done = octopir("decode", "q/secret", *ask(octopir, *save(octopir, keys), *options))
    check(done, keys)
    assert answers(done)[-1]["rows"] == [{"code": "k0", "value": row("k0")[3:-1]}]


@pytest.mark.full
def test_a_list_from_a_file_on_ranks_that_stream(octopir):
    pack(octopir)
    keys = mixed(300)
    streamed = ("--scheme", "dpf", "--set", "run.memory_bytes=300000")
    check(octopir("get", "db.h5", *save(octopir, keys), *streamed, ranks=4), keys)


def test_the_code_is_as_its_page_says(octopir):
    """A client from docs/batches.md, which asks each bucket for a stripe at random."""
    pack(octopir)
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    offer = Offer((octopir.directory / "public").read_bytes())
    directory = PagedDirectory.published(offer.head, Message(offer.after, b"B", 2).left)
    assert offer.limits == {0: 64, 64: 1, 256: 1}
    assert offer.parameters["blocks_per_row"] == 1
    octopir("publish", "db.h5", "--scheme", "chor", "-o", "public")
    offer = Offer((octopir.directory / "public").read_bytes())
    draw = random.Random(1)

    for size, width in (64, 104), (256, 192):
        seed, stripes = draw.randbytes(16), -(-offer.parameters["rows"] // width)
        stream = independent_schemes.aes("ctr", seed, bytes(12 * width * stripes))
        words = iter(struct.unpack(f"<{3 * width * stripes}I", stream))
        held = [[] for _ in range(3 * width)]
        for stripe in range(stripes):
            for table in range(3):
                order = list(range(width))
                for i in range(width):
                    j = next(words) * (i + 1) >> 32
                    order[i], order[j] = order[j], order[i]
                for i, column in enumerate(order):
                    held[table * width + i].append(stripe * width + column)

        wanted = [draw.randrange(stripes) for _ in held]
        bucket = {"rows": stripes, "blocks_per_row": 1, "servers": 2}
        shares = [independent_schemes.chor(bucket, 0, stripe)[0] for stripe in wanted]
        replies = []
        for server in 0, 1:
            item = seed + b"".join(pair[server] for pair in shares)
            fields = sized(offer.text) + number(server) + number(size) + number(1) + sized(item)
            (octopir.directory / "query").write_bytes(seal(b"Q", offer.subject, fields, 2))
            reply = Message(octopir("answer", "db.h5", "query", "-o", "-").stdout, b"R", 2)
            assert reply.take(56)[32:] == number(server) + number(size) + number(1)
            replies.append(reply.sized())
        cells, each = reduce(xor, replies), directory.numbers.block_bytes
        assert len(cells) == 3 * width * each
        for i, stripe in enumerate(wanted):
            page, cell = held[i][stripe], cells[i * each : (i + 1) * each]
            assert (
                directory.proves(page, cell) if page < directory.numbers.blocks else not any(cell)
            )


def test_a_changed_byte_in_any_bucket_fails_the_whole_list(octopir):
    pack(octopir)
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    first, second = ask(octopir, *save(octopir, ["k1"] * 9))
    honest = (octopir.directory / second).read_bytes()
    for at in range(152, len(honest) - 32, len(honest) // 3):
        forged = seal(b"R", honest[24:88], flip(honest, at)[88:-32], 2)
        (octopir.directory / second).write_bytes(forged)
        done = octopir("decode", "q/secret", first, second, status=3)
        assert done.stdout == b""
        assert "k1" not in done.error


@pytest.mark.full
def test_goldberg_drops_a_server_that_fails_in_the_middle_of_a_list(octopir, servers):
    pack(octopir)
    real = [servers.start("db.h5", "--scheme", "goldberg", "--set=scheme.servers=3") for _ in "abc"]
    failing = servers.stand_in(lambda path, body: (500, b"") if body else real[2].request(path))
    keys = mixed(300)
    done = octopir("get", real[0].url, real[1].url, failing.url, *save(octopir, keys))
    check(done, keys)
    assert done.error.count("HTTP 500") == 1
    assert sum(size > 0 for _, size in failing.seen) == 1


def test_version_1_takes_padded_plain_batches(octopir, servers):
    pack(octopir, 3000, layout=())
    real = [servers.start("db.h5", "--scheme", "dpf", "--queue", 32) for _ in "ab"]
    for count, lookups in (1, 1), (2, 8), (8, 8), (9, 64):
        before = real[0].metrics()["octopir_queries_total"]
        keys = mixed(count, 3000)
        check(octopir("get", *(server.url for server in real), *save(octopir, keys)), keys)
        assert real[0].metrics()["octopir_queries_total"] == before + 2 * lookups

    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    for folder, keys in ("one", ["x"]), ("many", mixed(300, 3000)):
        replies = ask(octopir, *save(octopir, keys), folder=folder)
        check(octopir("decode", f"{folder}/secret", *replies), keys)


def test_a_saved_list_of_version_1_is_still_read(octopir, root):
    """Lines 2 and 0 of the database beside the folder."""
    golden = root / "tests/golden/list-v1"
    database = golden.parent / "database-v1-lines.h5"
    reply = octopir("answer", database, golden / "query.0", "-o", "-").stdout
    assert reply == (golden / "reply.0").read_bytes()
    listed = answers(octopir("decode", golden / "secret", golden / "reply.0", golden / "reply.1"))
    assert [one["key"] for one in listed] == ["2", "0"]
    for one in listed:
        assert one["record"].encode() == octopir("get", database, "--index", one["key"]).stdout


def test_a_list_fills_a_bundled_query(octopir, servers):
    records = [bytes([i]) for i in range(16)]
    octopir("pack", "-", "--record-bytes", 1, "-o", "db.h5", stdin=b"".join(records))
    weak = "--set=scheme.insecure=true"
    server = servers.start("db.h5", "--scheme", "ntru", weak, "--set=scheme.mode=bundled")
    indices = [15, 3, 3, 0, 9]
    done = octopir("get", server.url, weak, *save(octopir, indices))
    assert [one["record"].encode() for one in answers(done)] == [records[i] for i in indices]
    assert server.metrics()["octopir_queries_total"] == 1


def test_the_parts_of_split_records_travel_as_a_batch(octopir, servers):
    (octopir.directory / "tree").mkdir()
    files = {"long": 2 << 20, "middling": 30_000, "short": 1}
    files = {name: b"\xff" + random.Random(1).randbytes(size) for name, size in files.items()}
    for name, content in files.items():
        (octopir.directory / "tree" / name).write_bytes(content)
    octopir("pack", "tree", "--split", "1 KiB", "-o", "db.h5")
    real = [servers.start("db.h5", "--scheme", "dpf") for _ in "ab"]
    get = ("get", *(server.url for server in real), "--max-bytes", "32 KiB")

    assert octopir(*get, "--key", "middling").stdout == files["middling"]
    assert real[0].metrics()["octopir_queries_total"] == 1
    done = octopir(*get, *save(octopir, ["short", "long", "none", "middling"]), status=2)
    short, long, none, middling = answers(done)
    for one in short, middling:
        assert base64.b64decode(one["record_base64"]) == files[one["key"]]
    assert (set(long), long["found"], none["found"]) == ({"key", "found", "error"}, True, False)
    assert "the key on line 2 has 2,097,153 bytes" in done.error
    assert real[0].metrics()["octopir_queries_total"] == 2


def test_lists_get_half_of_the_queue_by_their_work(octopir, servers):
    pack(octopir)
    server = servers.start("db.h5", "--scheme", "dpf", "--queue", 256, ranks=2)
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    route = f"/v2/answer/{Offer((octopir.directory / 'public').read_bytes()).digest.hex()}"

    def query(count):
        octopir("query", "public", *save(octopir, mixed(count)), "-o", count)
        return (octopir.directory / f"{count}/query.0").read_bytes()

    one, few, coded = query(1), query(8), query(100)
    with Frozen(server, one, route) as frozen:
        waiting = [frozen.add(each) for each in 3 * [coded] + 4 * [few]]  # 3 x 32 + 4 x 8
        assert server.request(route, few) == (503, b"the queue is full; try later\n")
        waiting.append(frozen.add(one))
    assert {response_on(connection)[0] for connection in frozen.held + waiting} == {200}


LISTS = {
    "crlf and a mark": "\ufeffk1\r\n\r\nZürich\r\n".encode(),
    "cr": "k1\rZürich".encode(),
    "joined files": "\ufeffk1\n\ufeffZürich\n\n\x1a".encode(),
    "powershell": "k1\r\nZürich\r\n".encode("utf-16"),
    "gzip": gzip.compress("k1\nZürich\n".encode()),
}


def test_a_list_as_people_save_it(octopir, servers):
    table = "code\nk1\nZürich\n".encode()
    octopir("pack", "-", "--format=csv", "--key=code", "--layout=paged", "-o", "db.h5", stdin=table)
    get = ("get", servers.start("db.h5", "--scheme", "trivial").url, "--keys-from", "-")
    expected = [("k1", True), ("Zürich", True)]
    for name, content in LISTS.items():
        done = octopir(*get, stdin=content)
        assert [(one["key"], one["found"]) for one in answers(done)] == expected, name
    latin = "k1\nZürich\n".encode("latin-1")
    assert answers(octopir(*get, "--encoding", "latin1", stdin=latin))[1]["found"]

    done = octopir(*get, stdin=latin + b'\nk1 \n"k1"\nk1\tx\n k1\n')
    assert [one["found"] for one in answers(done)] == [True] + 5 * [False]
    for line, doubt in (
        (2, "is not UTF-8"),
        (4, "starts or ends"),
        (5, "is in quotes"),
        (6, "has a"),
    ):
        assert f"line {line} is absent, and {doubt}" in done.error
    assert "k1" not in done.error


def test_bad_lists_are_refused_and_no_key_is_shown(octopir, servers):
    octopir("pack", "-", "--key", 1, "--key-type", "hex", "-o", "db.h5", stdin=b"ab\ncd\n")
    url = servers.start("db.h5", "--scheme", "trivial").url
    for content, said in (
        (b"", "no keys"),
        (b"\r\n\n", "no keys"),
        (b"ab\nc\0d\n", "line 2 of standard input has a zero byte"),
        (b"a" * 70_000, "line 1 of standard input is longer"),
        (b"ab\n\nhunter2\n", "the key on line 3 is not hexadecimal"),
    ):
        refusal = octopir.refuses("get", url, "--keys-from", "-", stdin=content)
        assert said in refusal
        assert "hunter2" not in refusal
    assert "line 1" in octopir.refuses("get", "db.h5", *save(octopir, ["hunter2"]), ranks=2)
    assert "missing" in octopir.refuses("get", url, "--keys-from", "missing")
    octopir.refuses("get", url, *save(octopir, ["ab", "cd"]), "--key", "ab")
    octopir.refuses("get", url, "--keys-from", "keys", "-o", "keys")
    tight = ("--set", "run.memory_bytes=20000")
    assert "fewer keys" in octopir.refuses("get", url, "--keys-from", "keys", *tight)


def test_a_deck_measures_a_list(octopir, root):
    deck = (root / "inputs/speed/batch-256mib.toml", "--set", 'database.bytes="3 MiB"')
    brief = ("--set=run.repeat=1", "--set=run.warmup=0", "--case", 1)
    done = octopir("run", *deck, *brief, "-o", "results.h5", ranks=3)
    assert "256 of 256 records verified" in done.stdout.decode()
    assert "4.50 MiB down for a batch" in done.stdout.decode()
    assert "on kernel buckets" in done.stdout.decode()

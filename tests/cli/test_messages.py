"""Lookups by files: publish, query, answer and decode."""

import json
import random
import re
import shutil
import stat

import pytest
from independent_client import Client, Message, fingerprint, number, seal, sized

RECORDS = [random.Random(i).randbytes(24) for i in range(300)]
HINTED = "simplepir"
FILES = {"a": b"", "dir/b": b"\0b\0", "dir/é": b"long" * 50}


def pack_records(octopir, records=RECORDS, name="db.h5"):
    octopir("pack", "-", "--record-bytes", 24, "-o", name, stdin=b"".join(records))


def pack_files(octopir):
    for name, content in FILES.items():
        path = octopir.directory / "tree" / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content)
    octopir("pack", "tree", "-o", "db.h5")


def small_options(root, scheme):
    """Those of the scheme's conformance deck, which make it quick."""
    deck = root / f"tests/conformance/{scheme}.toml"
    lines = re.findall(r"^\w+ = .*", deck.read_text(), re.M) if deck.exists() else []
    return [f"--set=scheme.{line}" for line in lines]


def ask(octopir, *which, folder="q", database="db.h5", ranks=None):
    """Makes the queries and answers them. Returns the replies' names."""
    said = octopir("query", "public", *which, "-o", folder).stdout.decode()
    replies = []
    for query in sorted((octopir.directory / folder).glob("query.*")):
        assert f"{folder}/{query.name}" in said
        replies.append(f"{folder}/reply{query.suffix}")
        octopir("answer", database, query, "-o", replies[-1], ranks=ranks)
    return replies


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))


def flip(data, at=-40):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def resealed(data):
    return seal(data[7:8], data[24:88], data[88:-32])


@pytest.fixture
def chor(octopir):
    """A lookup of record 7 on two servers, answered."""
    pack_records(octopir)
    octopir("publish", "db.h5", "--scheme", "chor", "-o", "public")
    return ask(octopir, "--index", 7)


def test_every_scheme_retrieves_a_record(octopir, root):
    pack_files(octopir)
    names = [scheme["name"] for scheme in json.loads(octopir("schemes", "--json").stdout)]
    assert len(names) >= 8
    for name in names:
        sets = small_options(root, name)
        octopir("publish", "db.h5", "--scheme", name, *sets, "-o", "public")
        replies = ask(octopir, "--key", "dir/é", *sets, folder=name)
        assert octopir("decode", f"{name}/secret", *reversed(replies)).stdout == FILES["dir/é"]


def test_ranks_publish_and_answer_the_same_bytes(octopir, tmp_path):
    pack_records(octopir)
    for name, ranks in ("public", 3), ("alone", None):
        cache = {"OCTOPIR_CACHE": str(tmp_path / f"cache-{name}")}
        octopir("publish", "db.h5", "--scheme", HINTED, "-o", name, ranks=ranks, env=cache)
    assert (tmp_path / "public").read_bytes() == (tmp_path / "alone").read_bytes()
    replies = ask(octopir, "--index", 299, ranks=2)
    octopir("answer", "db.h5", "q/query.0", "-o", "alone")
    assert (tmp_path / replies[0]).read_bytes() == (tmp_path / "alone").read_bytes()
    octopir("decode", "q/secret", *replies, "-o", "record")
    assert (tmp_path / "record").read_bytes() == RECORDS[299]


@pytest.mark.parametrize("layout", ["files", "keyed"])
def test_an_absent_key_looks_like_any_other(octopir, tmp_path, layout):
    if layout == "files":
        pack_files(octopir)
        expected = FILES["dir/b"]
    else:
        rows = b"name,size\ndir/b,1\nother,2\ndir/b,3\n"
        octopir("pack", "-", "--format", "csv", "--key", "name", "-o", "db.h5", stdin=rows)
        expected = octopir("get", "db.h5", "--key", "dir/b", "--scheme", "dpf").stdout
        assert b"dir/b,1\ndir/b,3\n" in expected.replace(b"\r", b"")
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    present = ask(octopir, "--key", "dir/b", folder="present")
    absent = ask(octopir, "--key", "a much longer key", folder="absent")
    assert octopir("decode", "present/secret", *present).stdout == expected
    assert "not in the database" in octopir.refuses("decode", "absent/secret", *absent, status=1)
    for name in "query.0", "query.1", "reply.0":
        one, other = ((tmp_path / folder / name).stat() for folder in ("present", "absent"))
        assert one.st_size == other.st_size

    edit(
        tmp_path / present[0], lambda data: resealed(data[:144] + bytes(b ^ 1 for b in data[144:]))
    )
    octopir.refuses("decode", "present/secret", *present, status=3)


@pytest.mark.parametrize("layout", ["fixed", "files"])
def test_an_independent_client_retrieves_a_record(octopir, tmp_path, layout):
    pack_records(octopir) if layout == "fixed" else pack_files(octopir)
    index, expected = (211, RECORDS[211]) if layout == "fixed" else (1, FILES["dir/b"])
    octopir("publish", "db.h5", "--scheme", "chor", "--set", "scheme.servers=3", "-o", "public")
    client = Client((tmp_path / "public").read_bytes())
    queries = client.queries(index)
    replies = [
        octopir("answer", "db.h5", "/dev/stdin", "-o", "/dev/stdout", stdin=query).stdout
        for query in queries
    ]
    assert client.decode(index, queries, replies) == expected


@pytest.mark.parametrize("scheme", ["chor", "goldberg", "dpf", "simplepir", "inspire"])
def test_version_1_is_still_read_and_written(octopir, root, tmp_path, scheme):
    """Each folder holds the files of one lookup: of key 12345 for dpf, and else of record 7."""
    golden = root / "tests/golden/messages-v1" / scheme
    if scheme == "dpf":
        keys, expected = b"".join(b"%d\n" % key for key in range(30_000)), b"12345\n"
        octopir("pack", "-", "--format", "lines", "--key", 1, "-o", "db.h5", stdin=keys)
    else:
        expected = bytes([28, 29, 30, 31])
        octopir("pack", "-", "--record-bytes", 4, "-o", "db.h5", stdin=bytes(range(160)))
    small = [f"--set=scheme.{one}" for one in ("dimension=256", "row_bytes=8", "insecure=true")]
    options = small if scheme in ("simplepir", "inspire") else []
    octopir("publish", "db.h5", "--scheme", scheme, *options, "-o", "public")
    assert (tmp_path / "public").read_bytes() == (golden / "public").read_bytes()
    octopir("answer", "db.h5", golden / "query.0", "-o", "reply.0")
    assert (tmp_path / "reply.0").read_bytes() == (golden / "reply.0").read_bytes()
    assert octopir("decode", golden / "secret", *golden.glob("reply.*")).stdout == expected


def test_the_documented_parameters_are_real(root):
    public = (root / "tests/golden/messages-v1/chor/public").read_bytes()
    assert Client(public).text in (root / "docs/formats/messages.md").read_bytes()


def test_the_directory_is_new_and_private(octopir, chor, tmp_path):
    assert stat.S_IMODE((tmp_path / "q").stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "q/secret").stat().st_mode) == 0o600
    assert "q exists" in octopir.refuses("query", "public", "--index", 8, "-o", "q")
    assert "a secret" in octopir.refuses("query", "q/secret", "--index", 8, "-o", "new")
    assert not (tmp_path / "new").exists()
    assert octopir("decode", "q/secret", *chor).stdout == RECORDS[7]


def test_no_output_is_an_input(octopir, chor):
    for arguments in (
        ("publish", "db.h5", "--scheme", "chor", "-o", "db.h5"),
        ("answer", "db.h5", "q/query.0", "-o", "q/query.0"),
        ("answer", "db.h5", "q/query.0", "-o", "db.h5"),
        ("decode", "q/secret", *chor, "-o", "q/secret"),
        ("decode", "q/secret", *chor, "-o", chor[1]),
    ):
        assert "also an input" in octopir.refuses(*arguments)


def test_a_mistaken_source_gets_the_right_command(octopir, chor):
    for arguments, words in (
        (("get", "public", "--index", 0), "use octopir query"),
        (("get", "db.h5", "--index", 0, "--ca", "ca.pem"), "are for URLs"),
        (("info", "localhost:0"), "write https://localhost:0"),
        (("query", "http://localhost:0", "--index", 0, "-o", "new"), "use octopir get"),
        (("decode", "q", *chor), "give q/secret"),
    ):
        assert words in octopir.refuses(*arguments)


def test_clients_start_no_mpi(octopir, chor):
    broken = {"OMPI_MCA_pml": "none-such", "UCX_TLS": "none-such"}  # Open MPI, and MPICH
    octopir("query", "public", "--index", 1, "-o", "other", env=broken)
    octopir("info", "public", env=broken)
    assert octopir("decode", "q/secret", *chor, env=broken).stdout == RECORDS[7]
    octopir("answer", "db.h5", "q/query.0", "-o", "reply", env=broken, status=4)


def test_decode_names_what_is_wrong_with_the_replies(octopir, chor, tmp_path):
    def refusal(*replies, status=3):
        return octopir.refuses("decode", "q/secret", *replies, status=status)

    assert "missing from server 0" in refusal(chor[1])
    assert "both replies to query.1" in refusal(chor[1], chor[1], status=2)
    assert "another query" in refusal(chor[0], ask(octopir, "--index", 7, folder="again")[1])
    assert "this is a query" in refusal(chor[0], "q/query.1")
    assert "No such file" in refusal(chor[0], "nothing", status=2)
    for change, words in (
        (flip, "damaged"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + b"\n", "too long"),
        (lambda data: b"", "empty"),
        (lambda data: resealed(flip(data, 24)), "another database"),
        (lambda data: resealed(flip(data, 56)), "other parameters"),
    ):
        (tmp_path / "bad").write_bytes(change((tmp_path / chor[1]).read_bytes()))
        assert words in refusal(chor[0], "bad")
    edit(tmp_path / "q/secret", flip)
    assert "q/secret: damaged" in refusal(*chor, status=2)


def test_answer_names_what_is_wrong_with_a_query(octopir, chor, tmp_path):
    pack_records(octopir, RECORDS[::-1], "other.h5")
    message = octopir.refuses("answer", "other.h5", "q/query.0", "-o", "r", ranks=2)
    assert "q/query.0: made for another database" in message
    pinned = ("answer", "db.h5", "q/query.0", "--scheme", "dpf", "-o", "r")
    assert '--scheme asks for "dpf"' in octopir.refuses(*pinned)
    assert "this is a secret" in octopir.refuses("answer", "db.h5", "q/secret", "-o", "r")
    for change, words in (
        (lambda data: seal(b"Q", data[24:88], data[88:-32], version=2), "version 2"),
        (lambda data: data[:16] + number(1 << 62) + data[24:], "at most"),
        (lambda data: resealed(data.replace(b"servers 2", b"servers 3")), "other parameters"),
    ):
        changed = change((tmp_path / "q/query.0").read_bytes())
        assert words in octopir.refuses("answer", "db.h5", "/dev/stdin", "-o", "r", stdin=changed)
    assert not (tmp_path / "r").exists()


def test_goldberg_decodes_past_a_missing_and_a_lying_server(octopir, tmp_path):
    pack_records(octopir)
    octopir("publish", "db.h5", "--scheme", "goldberg", "--set", "scheme.servers=5", "-o", "public")
    replies = ask(octopir, "--index", 123)
    edit(tmp_path / replies[3], lambda data: resealed(flip(data)))
    done = octopir("decode", "q/secret", *replies[1:])
    assert done.stdout == RECORDS[123]
    assert "missing from server 0" in done.error
    assert "q/reply.3: a wrong reply from server 3" in done.error
    assert "no reply to spare" in octopir("decode", "q/secret", *replies[:2]).error
    assert "goldberg needs 2" in octopir.refuses("decode", "q/secret", replies[0], status=3)


def test_a_public_file_cannot_lower_the_clients_minimum(octopir, tmp_path):
    pack_records(octopir)
    insecure = ("--set", "scheme.insecure=true")
    weak = ("--scheme", "dj-tree", "--set", "scheme.modulus_bits=256")
    assert "insecure" in octopir.refuses("publish", "db.h5", *weak, "-o", "public")
    octopir("publish", "db.h5", *weak, *insecure, "-o", "public")
    query = ("query", "public", "--index", 1, "-o", "q")
    assert "is insecure here" in octopir.refuses(*query)
    wish = ("--set", "scheme.modulus_bits=3072")
    assert "asks for 3072" in octopir.refuses(*query, *insecure, *wish)
    shutil.copy(tmp_path / "public", tmp_path / "weak")

    terms = Message((tmp_path / "public").read_bytes(), b"T")
    text, digest = terms.sized() + b"insecure true\n", terms.subject[:32]
    forged = seal(b"T", digest + fingerprint(digest, text), sized(text) + terms.left)
    (tmp_path / "public").write_bytes(forged + terms.after)
    assert "is insecure here" in octopir.refuses(*query)
    assert "is insecure" in octopir("query", "weak", *query[2:], *insecure).error


def test_a_public_file_cannot_take_unbounded_memory_or_mix_databases(octopir, tmp_path):
    pack_files(octopir)
    octopir("publish", "db.h5", "--scheme", "trivial", "-o", "public")
    query = ("query", "public", "--index", 1, "-o", "q")
    assert "past the limit" in octopir.refuses(*query, "--set", "run.memory_bytes=500")

    terms = Message((tmp_path / "public").read_bytes(), b"T")
    directory = Message(terms.after, b"B")
    for rest, words in (
        (resealed(flip(directory.whole, 24)) + directory.after, "another database"),
        (resealed(flip(directory.whole)) + directory.after, "not the one that the terms name"),
        (directory.whole + resealed(flip(directory.after, 56)), "the hint: made for another"),
        (directory.whole[:16] + number(1 << 60) + terms.after[24:], "at most"),
        (terms.after[:-1], "truncated"),
    ):
        (tmp_path / "public").write_bytes(terms.whole + rest)
        assert words in octopir.refuses(*query)
    assert "not an octopir message" in octopir.refuses("query", "db.h5", *query[2:])

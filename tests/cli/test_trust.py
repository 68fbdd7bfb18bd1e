"""Signatures, and what a client remembers of them."""

import json
import shutil
import subprocess
import time
from contextlib import closing

import pytest
from independent_client import Message, Offer, seal, signature_message, signed_text
from servers import Servers
from test_messages import ask, edit, flip, pack_records

TRUST = ("--trust", "publisher.pub")


def openssl(octopir, command):
    arguments = ["openssl", *command.split()]
    return subprocess.run(arguments, cwd=octopir.directory, check=True, capture_output=True).stdout


def make_key(octopir, name):
    openssl(octopir, f"genpkey -algorithm ed25519 -out {name}.pem")
    openssl(octopir, f"pkey -in {name}.pem -pubout -out {name}.pub")


def pack_version(octopir, version, name="db.h5"):
    text = f"code,country\nfr,France {version}\n".encode()
    options = ("--format", "csv", "--key", "code", "--version-number", version)
    octopir("pack", "-", *options, "-o", name, stdin=text)


def sign(octopir, *options, name="db.h5"):
    return octopir("sign", name, "--private-key", "publisher.pem", *options)


def publish(octopir):
    octopir("publish", "db.h5", "--scheme", "dpf", "-o", "public")
    return (octopir.directory / "public").read_bytes()


def signed_by_openssl(octopir, key, *statement):
    (octopir.directory / "text").write_bytes(signed_text(*statement))
    signer = openssl(octopir, f"pkey -in {key}.pem -pubout -outform DER")[-32:]
    signature = openssl(octopir, f"pkeyutl -sign -rawin -inkey {key}.pem -in text")
    return signature_message(*statement, signer, signature)


@pytest.fixture(autouse=True)
def publisher(octopir):
    make_key(octopir, "publisher")
    pack_version(octopir, 2)


@pytest.fixture
def servers(octopir):
    with closing(Servers(octopir)) as started:
        yield started


class Mirrors:
    """Two URLs that keep their names while the databases behind them change."""

    def __init__(self, octopir, servers):
        self.octopir, self.servers, self.behind = octopir, servers, []
        self.fronts = [
            servers.stand_in(lambda *request, j=j: self.behind[j].request(*request)) for j in (0, 1)
        ]

    def start(self, version, name):
        file = f"{name}-{version}.h5"
        pack_version(self.octopir, version, file)
        sign(self.octopir, "--name", name, name=file)
        return self.servers.start(file, "--scheme", "dpf")

    def get(self, server, *options, other=None, **expected):
        self.behind = [server, other or server]
        urls = [front.url for front in self.fronts]
        return self.octopir("get", *urls, "--key", "fr", *TRUST, *options, **expected)


def test_sign_writes_what_the_format_says(octopir):
    digest = json.loads(octopir("info", "db.h5", "--json").stdout)["digest"]
    earliest = int(time.time())
    assert b"as 'db'" in sign(octopir).stdout
    facts = json.loads(octopir("info", "db.h5", "--json", "--check").stdout)
    signed, expires = facts["signature"]["signed"], facts["signature"]["expires"]
    assert (facts["digest"], expires - signed) == (digest, 30 * 86400)
    assert earliest <= signed <= time.time()
    statement = (bytes.fromhex(digest), 2, signed, expires, "db")
    assert Offer(publish(octopir)).signature == signed_by_openssl(octopir, "publisher", *statement)

    assert "was signed as 'db'" in sign(octopir, "--name", "zones", "--expires", "2 hours").error
    now = json.loads(octopir("info", "db.h5", "--json").stdout)["signature"]
    assert (now["name"], now["expires"] - now["signed"]) == ("zones", 7200)
    assert octopir("get", "db.h5", "--key", "fr", *TRUST).stdout == b"fr,France 2\n"
    assert "not as 'db'" in octopir.refuses(
        "get", "db.h5", "--key", "fr", *TRUST, "--name", "db", status=3
    )


def test_mistakes_in_signing_change_nothing(octopir, tmp_path):
    pack_records(octopir, name="old.h5")
    openssl(octopir, "genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -out ec.pem")
    openssl(octopir, "pkey -in publisher.pem -aes128 -passout pass:word -out locked.pem")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    key = ("--private-key", "publisher.pem")
    for arguments, words in (
        (("sign", "old.h5", *key), "--layout paged"),
        (("sign", "db.h5", "--private-key", "publisher.pub"), "not an Ed25519 private key"),
        (("sign", "db.h5", "--private-key", "ec.pem"), "not an Ed25519 private key"),
        (("sign", "db.h5", "--private-key", "locked.pem"), "has a password"),
        (("sign", "db.h5", *key, "--expires", "3 months"), "--expires 3 months"),
        (("sign", "db.h5", *key, "--expires", "0"), "--expires 0"),
        (("sign", "db.h5", *key, "--name", "a\nversion 9"), "cannot name a database"),
        (("get", "db.h5", "--key", "fr", "--trust", "publisher.pem"), "is a private key"),
        (("get", "db.h5", "--key", "fr", "--name", "db"), "--trust"),
    ):
        assert words in octopir.refuses(*arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_only_a_valid_signature_is_taken_or_remembered(octopir, tmp_path):
    make_key(octopir, "stranger")
    public = publish(octopir)
    offer = Offer(public)
    query = ("query", "public", "--key", "fr", *TRUST, "--name", "db", "-o", "q")
    assert "not signed" in octopir.refuses(*query, status=3)

    def signature(key="publisher", digest=offer.digest, expires=0, name="db"):
        return signed_by_openssl(octopir, key, digest, 9, 1, expires, name)

    signer, signed = signature()[-128:-96], signature()[-96:-32]
    for forged, words in (
        (signature(key="stranger"), "by another key"),
        (signature(digest=bytes(32)), "of another database"),
        (signature(expires=86400 + 3661), "expired at 1970-01-02 01:01:01 UTC"),
        (signature(name="other"), "signed as 'other', not as 'db'"),
        (signature_message(offer.digest, 10, 1, 0, "db", signer, signed), "forged"),
        (flip(signature()), "damaged"),
    ):
        (tmp_path / "public").write_bytes(offer.terms(forged) + offer.after)
        assert words in octopir.refuses(*query, status=3)
    assert not (tmp_path / "q").exists()

    sign(octopir)
    publish(octopir)
    replies = ask(octopir, "--key", "fr", *TRUST, "--digest", offer.digest.hex())
    assert octopir("decode", "q/secret", *replies).stdout == b"fr,France 2\n"


def test_no_forged_head_or_directory_passes_for_the_true_one(octopir, tmp_path):
    """Every seal is made again, as a server that lies would."""
    sign(octopir)
    offer = Offer(publish(octopir))
    directory = Message(offer.after, b"B", 2)

    def query(head, body, **expected):
        forged = seal(b"B", offer.subject, body, 2)
        offer.fields = fields.replace(offer.head, head).replace(directory.seal, forged[-32:])
        (tmp_path / "public").write_bytes(offer.terms(offer.signature) + forged + directory.after)
        return octopir("query", "public", "--key", "fr", *TRUST, "-o", "q", **expected)

    fields = offer.fields
    for at in range(8, len(offer.head), 8):
        query(flip(offer.head, at), directory.left, status=2)
    for at in 0, 8, len(directory.left) - 1:  # a seed, a root and a column's name
        assert "match its digest" in query(offer.head, flip(directory.left, at), status=2).error
    assert not (tmp_path / "q").exists()
    query(offer.head, directory.left)


def test_a_client_remembers_versions_and_names(octopir, servers, tmp_path):
    mirrors = Mirrors(octopir, servers)
    old, new, other = (
        mirrors.start(2, "zones"),
        mirrors.start(3, "zones"),
        mirrors.start(1, "ports"),
    )
    octopir.environment |= {"OCTOPIR_CACHE": str(tmp_path / "cache"), "OCTOPIR_CACHE_MIB": "0"}
    assert mirrors.get(old).stdout == b"fr,France 2\n"
    assert mirrors.get(new).stdout == b"fr,France 3\n"
    assert "older than version 3" in mirrors.get(old, status=3).error
    assert "seen there before was 'zones'" in mirrors.get(other, status=3).error
    assert mirrors.get(other, "--name", "ports").stdout == mirrors.get(other).stdout
    assert "older than version 3" in mirrors.get(old, "--name", "zones", status=3).error

    (memory,) = (tmp_path / "cache").iterdir()
    edit(memory, flip)
    assert f"{memory} is damaged" in mirrors.get(new, status=2).error
    memory.unlink()
    assert mirrors.get(old).stdout == b"fr,France 2\n"


def test_one_servers_signature_serves_for_both(octopir, servers, tmp_path):
    shutil.copy(tmp_path / "db.h5", tmp_path / "unsigned.h5")
    sign(octopir)
    signed, unsigned = (servers.start(file, "--scheme", "dpf") for file in ("db.h5", "unsigned.h5"))
    mirrors = Mirrors(octopir, servers)
    assert mirrors.get(unsigned, other=signed).stdout == b"fr,France 2\n"
    assert "not signed" in mirrors.get(unsigned, status=3).error


def test_trust_never_speaks_version_1(octopir, servers):
    pack_records(octopir)
    relay = servers.relay(servers.start("db.h5", "--scheme", "trivial"))
    assert "version 1" in octopir.refuses("get", relay.url, "--index", 0, *TRUST, status=3)
    assert [path for path, _ in relay.seen] == ["/v1/terms", "/v2/terms"]
    assert "version 1" in octopir.refuses("get", "db.h5", "--index", 0, *TRUST, status=3)

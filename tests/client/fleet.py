"""What the tests of the C, Python and web clients share: a small table, and servers of it."""

import contextlib
import hashlib
import json
import socket
import subprocess

import pytest
from conftest import Octopir
from servers import Servers

RECORDS = {
    "CDG": b"CDG,Paris\nCDG,Roissy\n",
    "ZRH": "ZRH,Zürich\n".encode(),
    "XSS": b"XSS,<img src=x onerror=alert(1)>\n",
    **{f"K{i}": b"K%d,city %d\n" % (i, i) for i in range(600)},
}
TABLE = b"code,city\n" + b"".join(RECORDS.values())
ABSENT = "hunter2"
FORMATS = {1: [], 2: ["--layout", "paged"]}
SERVERS = {"inspire": 1, "dpf": 2}


class Fleet(Servers):
    """Each database is packed, and each server started, when a test first wants it."""

    def __init__(self, octopir, *flags):
        super().__init__(octopir)
        self.flags = flags
        self.running = {}

    def database(self, version):
        path = self.octopir.directory / f"v{version}.h5"
        if not path.exists():
            flags = "--format", "csv", "--key", "code", *FORMATS[version]
            self.octopir("pack", "-", *flags, "-o", path, stdin=TABLE)
        return path

    def digest(self, version):
        return json.loads(self.octopir("info", self.database(version), "--json").stdout)["digest"]

    def of(self, scheme, version=2):
        if (scheme, version) not in self.running:
            self.running[scheme, version] = self.several(self.database(version), scheme)
        return self.running[scheme, version]

    def several(self, database, scheme="dpf", *flags):
        arguments = database, "--scheme", scheme, *flags, *self.flags
        return [self.start(*arguments) for _ in range(SERVERS[scheme])]

    def urls(self, scheme, version=2):
        return urls_of(self.of(scheme, version))

    def changing(self, server, word, change, *headers):
        """Passes for `server`, but sends `change(body)` on the routes that have this word."""

        def respond(path, body):
            status, content = server.request(path, body)
            return status, change(content) if word in path else content, *headers

        return self.stand_in(respond)

    def signed_versions(self, name):
        """Two versions of a signed database, where the second has added NEW; and the signer."""
        run, directory = self.octopir, self.octopir.directory
        old, new, private, public = (directory / f"{name}.{end}" for end in ("1", "2", "k", "pem"))
        subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", private], check=True)
        subprocess.run(["openssl", "pkey", "-in", private, "-pubout", "-out", public], check=True)
        old.write_bytes(self.database(2).read_bytes())
        (directory / "put.csv").write_text("code,city\nNEW,Orleans\n")
        run("update", old, "--put", "put.csv", "-o", new)
        for database in old, new:
            run("sign", database, "--private-key", private, "--name", "airports")
        return old, new, public

    def switch(self, servers):
        """One URL that passes for the first of the list, whichever that is at the time."""
        return self.stand_in(lambda path, body: servers[0].request(path, body))


def urls_of(servers):
    return [server.url for server in servers]


def resealed(message):
    return message[:-32] + hashlib.sha256(message[:-32]).digest()


def forged(reply):
    """A reply with a sound envelope, and the wrong contents."""
    middle = len(reply) // 2
    wrong = bytes(byte ^ 0x55 for byte in reply[middle : middle + 64])
    return resealed(reply[:middle] + wrong + reply[middle + 64 :])


@contextlib.contextmanager
def launched(factory, *flags):
    octopir = Octopir(factory.mktemp("fleet"), factory.mktemp("cache"))
    with contextlib.closing(Fleet(octopir, *flags)) as started:
        yield started


@pytest.fixture(scope="module", name="fleet")
def fleet_fixture(tmp_path_factory):
    with launched(tmp_path_factory) as started:
        yield started


@pytest.fixture(name="dead")
def dead_fixture():
    """The URL of a port that this test holds, and does not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"

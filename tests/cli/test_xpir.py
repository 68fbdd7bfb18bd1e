"""xpir and `--scheme auto` through the program."""

import json
import random
from contextlib import closing

import h5py
import pytest
from servers import Servers

LONG = ("--records", 5, "--record-bytes", 300_001)
SHORT = ("--records", 5000, "--record-bytes", 40)


@pytest.fixture
def files(octopir, tmp_path):
    """Files of several lengths, packed by name. They cross the checksums' spans of 1 MiB."""
    contents = {f"f{i}": random.Random(i).randbytes(400_000 - 70_001 * i) for i in range(6)}
    (tmp_path / "files").mkdir()
    for name, content in contents.items():
        (tmp_path / "files" / name).write_bytes(content)
    octopir("pack", "files", "-o", "db.h5")
    return contents


def test_a_server_that_auto_chose_xpir_for_gives_whole_files(octopir, files):
    with closing(Servers(octopir)) as servers:
        server = servers.start("db.h5", "--scheme", "auto", ranks=2)
        assert server.log.read_text().count("auto chose xpir") == 1
        assert octopir("get", server.url, "--key", "f0", "--scheme", "auto").stdout == files["f0"]
        assert octopir("get", server.url, "--key", "f5", "--scheme", "xpir").stdout == files["f5"]


def test_a_shard_that_streams_gives_the_same_reply(octopir, files, tmp_path):
    octopir("publish", "db.h5", "--scheme", "xpir", "-o", "public")
    octopir("query", "public", "--key", "f3", "-o", "q")
    octopir("answer", "db.h5", "q/query.0", "-o", "held")
    octopir("answer", "db.h5", "q/query.0", "--set", "run.memory_bytes=4MiB", "-o", "streamed")
    assert (tmp_path / "held").read_bytes() == (tmp_path / "streamed").read_bytes()
    assert octopir("decode", "q/secret", "streamed").stdout == files["f3"]


def test_damage_is_found_before_it_becomes_spectra(octopir, files, tmp_path):
    with h5py.File(tmp_path / "db.h5", "r+") as database:
        payload = database["payload"]
        payload[...] = payload[...] ^ 1
    assert "checksum" in octopir.refuses("get", "db.h5", "--key", "f1", "--scheme", "xpir")


@pytest.mark.parametrize(
    ("shape", "servers", "scheme"),
    [(LONG, 1, "xpir"), (SHORT, 1, "inspire"), (LONG, 2, "dpf"), (SHORT, 3, "chor")],
)
def test_auto_chooses_by_the_shape_and_the_servers(octopir, shape, servers, scheme):
    octopir("synth", "-o", "db.h5", *shape)
    choice = ("--scheme", "auto", "--set", f"scheme.servers={servers}")
    assert f"auto chose {scheme}: " in octopir("publish", "db.h5", *choice, "-o", "public").error
    published = json.loads(octopir("info", "public", "--json").stdout)
    assert (published["scheme"], published["servers"]) == (scheme, servers)


def test_a_deck_records_what_auto_chose(octopir, tmp_path):
    (tmp_path / "d.toml").write_text(
        "database = {records = 4, record_bytes = 65536}\nscheme.name = 'auto'\n"
        "sweep.'scheme.servers' = [1, 2]"
    )
    said = octopir("run", "d.toml", "-o", "r.h5").error
    with h5py.File(tmp_path / "r.h5") as results:
        assert [case.attrs["scheme"] for case in results["cases"].values()] == ["xpir", "dpf"]
    assert (said.count("auto chose xpir"), said.count("auto chose dpf")) == (1, 1)


@pytest.mark.parametrize(
    ("assignment", "words"),
    [("scheme.servers=0", "scheme.servers"), ("scheme.row_bytes=9", "not an option of auto")],
)
def test_auto_takes_only_a_number_of_servers(octopir, assignment, words):
    octopir("synth", "-o", "db.h5", *SHORT)
    command = ("get", "db.h5", "--index", 0, "--scheme", "auto", "--set", assignment)
    assert words in octopir.refuses(*command)

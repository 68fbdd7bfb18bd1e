"""Updating a paged database. A dictionary is the reference."""

import fcntl
import gzip
import json
import random
import resource
import shutil
import signal
import subprocess

import h5py
import pytest
from databases import info, pack
from paged_client import pack_paged, read_paged
from test_paged import HASH_LIST, hash_lines, tree


def update(octopir, *options, put=None, delete=None, source="db.h5", output="db.h5"):
    for flag, content in [("put", put), ("delete", delete)]:
        if content is not None:
            (octopir.directory / flag).write_bytes(content)
            options += (f"--{flag}", flag)
    done = octopir("update", source, "-o", output, *options)
    read = read_paged(octopir.directory / output)
    read.error, read.table = done.error, done.stdout.decode()
    return read


def by_hash(lines):
    return {line[:40].lower(): line for line in lines}


def geometry(read):
    return read.numbers.blocks, read.numbers.block_bytes, read.numbers.tables


def test_puts_and_deletes_keep_the_geometry_and_most_pages(octopir):
    lines, added = hash_lines(8000), hash_lines(20, seed=2)
    old = pack_paged(octopir, b"".join(lines), *HASH_LIST)
    put = [*added, lines[0][:40].lower() + b":5\n"]
    gone = [lines[1][:40], lines[2][:40].lower(), b"", b"ab", added[0][:40]]
    new = update(octopir, put=b"".join(put), delete=b"\r\n".join(gone), output="new.h5")

    assert new.records == by_hash(lines[3:] + put)
    assert (geometry(new), new.numbers.version, new.numbers.records) == (geometry(old), 2, 8018)
    changed = sum(a != b for a, b in zip(old.blocks, new.blocks, strict=True))
    assert changed <= len(put) + 2
    assert "20 added, 1 replaced, 2 deleted; 1 to delete not found" in new.table
    assert "lacks 1 key to delete, such as 'ab'" in new.error
    assert f"{changed} of {len(old.blocks)} changed" in new.table
    assert read_paged(octopir.directory / "db.h5").digest == old.digest

    again = update(octopir, put=b"".join(put[::-1]), delete=b"\n".join(gone[::-1]))
    assert again.digest == new.digest


def test_it_repacks_when_the_pages_are_full_and_says_so(octopir):
    lines = hash_lines(4000)
    old = pack_paged(octopir, b"".join(lines[:2000]), *HASH_LIST)
    fuller = update(octopir, put=b"".join(lines[2000:2400]))
    assert (fuller.records, geometry(fuller)) == (by_hash(lines[:2400]), geometry(old))
    assert "repacked" not in fuller.error + fuller.table
    new = update(octopir, put=b"".join(lines[2400:]), delete=lines[0][:40])
    assert "repacked" in new.error
    fresh = pack_paged(octopir, b"".join(lines[1:]), *HASH_LIST, "--version-number", 3)
    assert new.digest == fresh.digest


def test_a_table_is_read_as_it_was_packed(octopir):
    text = "id;name\n1;a\n1;b\n2;c\n".encode("cp1252")
    pack_paged(octopir, text, "--format", "csv", "--key", "id", "--encoding", "WINDOWS-1252")
    new = update(octopir, put="id;name\n1;Zoë, Z\n3;x\n3;y\n".encode("cp1252"))
    assert new.records == {b"1": '1,"Zoë, Z"\n'.encode(), b"2": b"2,c\n", b"3": b"3,x\n3,y\n"}
    assert (new.numbers.records, new.columns) == (4, ["id", "name"])
    assert (
        update(octopir, "--no-header", "--separator", ",", put=b"2,d\n").records[b"2"] == b"2,d\n"
    )

    for wrong in [b"name;id\nx;2\n", b"id;name;more\n2;x;y\n", b"2;x\n3;y\n"]:
        (octopir.directory / "put").write_bytes(wrong)
        assert "column" in octopir.refuses("update", "db.h5", "--put", "put", "-o", "db.h5")


@pytest.mark.parametrize("form", ["csv", "lines", "jsonl"])
def test_a_row_goes_from_under_all_of_its_keys(octopir, form):
    def rows(*pairs):
        if form == "jsonl":
            return b"".join(json.dumps({"1": a, "2": b}).encode() + b"\n" for a, b in pairs)
        note = '"two\nlines"' if form == "csv" else '"'
        return "".join(f"{a},{b},{note}\n" for a, b in pairs).encode()

    options = ["--format", form, "--key", 1, "--key", 2]
    options += [] if form == "jsonl" else ["--separator", ",", "--no-header"]
    pack_paged(octopir, rows(("a", "x"), ("b", "x"), ("c", "y"), ("d", "z")), *options)
    new = update(octopir, put=rows(("a", "w")), delete=b"y\n")
    a, b, d = rows(("a", "w")), rows(("b", "x")), rows(("d", "z"))
    assert new.records == {b"a": a, b"w": a, b"b": b, b"x": b, b"d": d, b"z": d}
    assert new.numbers.records == 6

    new = update(octopir, put=rows(("e", "z")))
    assert set(new.records) == {b"a", b"w", b"b", b"x", b"e", b"z"}
    assert "removed 1 row whose first key is not put" in new.error


@pytest.mark.parametrize("key_type", ["text", "hex"])
def test_rows_do_not_share_a_key_that_they_lack(octopir, key_type):
    options = ("--format", "csv", "--key", "x", "--key", "y", "--key-type", key_type)
    old = pack_paged(octopir, b"x,y\n1,\n2,\n,3\n4,5\n", *options)
    kept = {b"1": b"1,\n", b"2": b"2,\n"}
    assert old.records == kept | {b"3": b",3\n", b"4": b"4,5\n", b"5": b"4,5\n"}
    new = update(octopir, put=b"x,y\n4,\n,3\n")
    assert new.records == kept | {b"3": b",3\n", b"4": b"4,\n"}
    assert "warning" not in new.error


def test_the_names_of_a_hosts_line_go_one_by_one(octopir):
    line = b"0.0.0.0 a.example b.example\n"
    pack_paged(octopir, line, "--format", "lines", "--key", 2, "--separator", "whitespace")
    assert update(octopir, delete=b"a.example\n").records == {b"b.example": line}


def test_files_in_parts_grow_and_shrink(octopir, tmp_path):
    draw = random.Random(4)
    files = {f"f{i}": draw.randbytes(draw.randrange(3000)) for i in range(200)}
    old = pack_paged(octopir, tree(tmp_path / "old", files), "--split", 500)
    put = {"f0": draw.randbytes(9000), "f1": b"", "f2": files["f2"][:501], "d/new": b"x" * 1000}
    new = update(octopir, "--put", tree(tmp_path / "new", put), delete=b"f3\n")
    assert new.records == {k.encode(): v for k, v in (files | put).items() if k != "f3"}
    assert geometry(new) == geometry(old)
    said = octopir.refuses("update", "db.h5", "--put", "delete", "-o", "db.h5")
    assert "give --put a directory" in said


def test_a_list_may_be_emptied_and_filled_again(octopir):
    pack_paged(octopir, b"a\nB\n", "--key", 1, "--ignore-case")
    assert update(octopir, put=b"", delete=b"A\nb").records == {}
    octopir("get", "db.h5", "--key", "a", status=1)
    assert update(octopir, put=b"C\n", delete=b"").records == {b"c": b"C\n"}


@pytest.mark.parametrize(
    "form, key, header, rows",
    [
        ("csv", "k", b"k,v\n", [b"a,1\n", b"b,2\n"]),
        ("lines", "1", b"", [b"a\n", b"b\n"]),
        ("jsonl", "k", b"", [b'{"k":"a"}\n', b'{"k":"b"}\n']),
    ],
)
def test_a_day_may_bring_nothing_to_put(octopir, form, key, header, rows):
    pack_paged(octopir, header + b"".join(rows), "--format", form, "--key", key)
    for put in header + b"\n", gzip.compress(b""):
        new = update(octopir, put=put, delete=b"a\n", output="new.h5")
        assert new.records == {b"b": rows[1]} and "warning" not in new.error
    octopir("update", "db.h5", "--put", "-", "-o", "db.h5", stdin=b"")


def test_a_lone_row_does_not_pass_for_the_header(octopir):
    pack_paged(octopir, b"k,v\na,1\n", "--format", "csv", "--key", 1, "--header-row", 1)
    assert "--no-header" in octopir.refuses(
        "update", "db.h5", "--put", "-", "-o", "db.h5", stdin=b"b,2\n"
    )


def test_old_data_can_come_back_under_a_higher_version(octopir):
    old = pack_paged(octopir, b"a\nb\n")
    new = update(octopir, "--version-number", 9)
    assert (new.blocks, new.numbers.version) == (old.blocks, 9)
    assert "version 9 already" in octopir.refuses(
        "update", "db.h5", "--version-number", 9, "-o", "x"
    )


def test_it_signs_as_before_and_warns_of_what_clients_would_refuse(octopir, tmp_path):
    for command in [
        "genpkey -algorithm ed25519 -out key.pem",
        "pkey -in key.pem -pubout -out public.pem",
    ]:
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True)
    pack_paged(octopir, b"a\n", "--key", 1)
    octopir("sign", "db.h5", "--private-key", "key.pem", "--name", "list", "--expires", "2h")
    assert "warning" not in update(octopir, "--private-key", "key.pem", put=b"b\n").error
    signature = info(octopir)["signature"]
    assert (signature["name"], signature["expires"] - signature["signed"]) == ("list", 7200)
    trusting = ["--trust", "public.pem", "--name", "list"]
    assert octopir("get", "db.h5", "--key", "b", *trusting).stdout == b"b\n"

    assert "the new version is not" in update(octopir, output="unsigned.h5").error
    assert "signature" not in info(octopir, "unsigned.h5")
    octopir.refuses("update", "db.h5", "--private-key", "public.pem", "-o", "db.h5")
    assert "give --version-number 3" in pack_paged(octopir, b"a\n", "--key", 1).error


def test_refusals(octopir, tmp_path):
    def refusal(*options):
        before = (tmp_path / "db.h5").read_bytes(), sorted(tmp_path.iterdir())
        said = octopir.refuses("update", "db.h5", "-o", "db.h5", *options)
        assert ((tmp_path / "db.h5").read_bytes(), sorted(tmp_path.iterdir())) == before
        return said

    (tmp_path / "bad").write_bytes(b"ab\nxy\n")
    pack(octopir, b"ab\n", "--key", 1)
    assert "--layout paged" in refusal("--put", "in")
    pack_paged(octopir, b"ab\n")
    assert "no keys" in refusal("--put", "in")
    pack_paged(octopir, b"ab\n", "--key", 1, "--key-type", "hex")
    assert "line 2 of bad" in refusal("--put", "bad")
    assert "line 2 of bad" in refusal("--delete", "bad")
    assert "missing" in refusal("--delete", "missing")
    assert "standard input" in refusal("--put", "-", "--delete", "-")
    octopir.refuses("update", "db.h5", "--put", "in", "-o", "in")
    with h5py.File(tmp_path / "db.h5", "r+") as file:
        file["payload"][0, 100] = 1
    assert "damaged" in refusal("--put", "in")


def test_two_updates_of_one_file_do_not_lose_either(octopir, tmp_path):
    pack_paged(octopir, b"a\n", "--key", 1)
    (tmp_path / "b").write_bytes(b"b\n")
    command = octopir.command("update", "db.h5", "--put", "-", "-o", "db.h5")
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=octopir.environment, **options) as first:
        # It has claimed the file once it has read more than a pipe holds.
        first.stdin.write(b"c\n" * fcntl.fcntl(first.stdin, fcntl.F_GETPIPE_SZ))
        first.stdin.flush()
        said = octopir.refuses("update", "db.h5", "--put", "b", "-o", "db.h5", status=4)
        assert "another process" in said
        octopir("pack", "b", "--key", 1, "--layout", "paged", "-o", "db.h5")
        _, error = first.communicate()
    assert (first.returncode, b"replaced meanwhile" in error) == (2, True)
    assert read_paged(tmp_path / "db.h5").records == {b"b": b"b\n"}


@pytest.mark.parametrize("count", [10, 2000], ids=["in place", "repacking"])
def test_a_full_disk_leaves_the_old_version(octopir, tmp_path, count):
    pack_paged(octopir, b"".join(hash_lines(2000)), *HASH_LIST)
    (tmp_path / "put").write_bytes(b"".join(hash_lines(count, seed=2)))
    before = (tmp_path / "db.h5").read_bytes(), sorted(tmp_path.iterdir())
    for limit in [5000, len(before[0]) - 1] + [len(before[0]) + 1000] * (count > 10):
        octopir.refuses(
            *("update", "db.h5", "--put", "put", "-o", "db.h5"),
            status=4,
            preexec_fn=lambda size=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert ((tmp_path / "db.h5").read_bytes(), sorted(tmp_path.iterdir())) == before


@pytest.mark.full
def test_a_kill_at_any_moment_leaves_one_version_whole(octopir, tmp_path):
    old = pack_paged(octopir, b"".join(hash_lines(30_000)), *HASH_LIST)
    shutil.copyfile(tmp_path / "db.h5", tmp_path / "old.h5")
    new = update(octopir, put=b"".join(hash_lines(1000, seed=2)))
    command = octopir.command("update", "db.h5", "--put", "put", "-o", "db.h5")
    seconds, status = 0.005, None
    while status != 0:
        shutil.copyfile(tmp_path / "old.h5", tmp_path / "db.h5")
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as child:
            try:
                child.wait(seconds := 1.15 * seconds)
            except subprocess.TimeoutExpired:
                child.kill()
        assert (status := child.returncode) in (0, -signal.SIGKILL)
        shown = json.loads(octopir("info", "db.h5", "--check", "--json").stdout)
        assert shown["digest"] in (old.digest.hex(), new.digest.hex())
    assert not list(tmp_path.glob(".octopir-*"))

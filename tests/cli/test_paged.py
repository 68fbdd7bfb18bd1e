"""Packing the paged layout, against a reader that follows its specification."""

import json
import random
import re
import shutil

import h5py
import numpy as np
import pytest
from databases import MIB, info, refuses_to_write
from paged_client import pack_paged, read_paged

HASH_LIST = ["--format", "lines", "--key", 1, "--separator=:", "--key-type", "hex"]


def hash_lines(count, digits=40, seed=1):
    draw = random.Random(seed)
    return [b"%0*X:%d\n" % (digits, draw.getrandbits(4 * digits), 10**6 + i) for i in range(count)]


def tree(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    return directory


def get(octopir, key, *options, status=0):
    return octopir("get", "db.h5", "--key", key, *options, status=status).stdout


# Keys


def test_a_hash_and_its_count_take_at_most_32_bytes(octopir, tmp_path):
    lines = hash_lines(8000)
    read = pack_paged(octopir, b"".join(lines), *HASH_LIST)
    assert read.records == {line[:40].lower(): line for line in lines}
    shown = info(octopir)
    assert shown["payload_bytes"] + shown["directory_bytes"] <= 32 * len(lines)
    assert (shown["blocks_per_lookup"], shown["format_version"], shown["version"]) == (1, 2, 1)

    key = lines[7][:40].decode()
    assert get(octopir, ":".join(key[i : i + 2] for i in range(0, 40, 2))) == lines[7]
    get(octopir, key[:39], status=1)
    assert "not hexadecimal" in octopir.refuses("get", "db.h5", "--key", "password")


def test_hexadecimal_keys_come_back_as_they_were_written(octopir):
    md5 = "8f" * 16
    lines = ["00-22-7A,a", "00:22:7a,b", "ABC,odd", "0ABC,even", "aBcD,mixed", f"{md5},1"]
    lines += [f"{md5.upper()},2", f"{'C3' * 32},", f"{'c4' * 64},-1.5", f"{'c5' * 20},{'9' * 15}"]
    options = ["--format", "lines", "--key", 1, "--separator", ",", "--key-type", "hex"]
    read = pack_paged(octopir, "\n".join(lines).encode(), *options)
    expected = {}
    for line in lines:
        form = read.form(line.split(",")[0])
        expected[form] = expected.get(form, b"") + line.encode() + b"\n"
    assert read.records == expected
    assert get(octopir, "00227a") == b"00-22-7A,a\n00:22:7a,b\n"


def test_a_count_is_never_taken_for_part_of_a_hash(octopir, tmp_path):
    lines = hash_lines(5)
    read = pack_paged(octopir, b"".join(lines), "--key", 1, "--key-type", "hex")
    assert read.records == {line[:40].lower(): line for line in lines}
    fingerprints = b"AB:CD:EF:01:23:45:67:89:AB:CD:EF:01:23:45:67:89\n"
    assert pack_paged(octopir, fingerprints, "--key", 1, "--key-type", "hex").records == {
        b"abcdef0123456789" * 2: fingerprints
    }
    (tmp_path / "in").write_bytes(fingerprints * 300 + lines[0])
    said = refuses_to_write(octopir, "pack", "in", "--key", 1, "--key-type", "hex")
    assert "line 301 of in" in said
    assert "--separator :" in said


def test_a_key_with_its_count_is_not_quietly_absent(octopir):
    lines = hash_lines(3)
    pack_paged(octopir, b"".join(lines), *HASH_LIST)
    said = "is absent, and seems to be a hash and a count"
    get = ("get", "db.h5", "--scheme", "trivial")
    assert said in octopir(*get, "--key", lines[0].decode().strip(), status=1).error
    assert f"line 1 {said}" in octopir(*get, "--keys-from", "-", stdin=b"".join(lines)).error
    assert said not in octopir(*get, "--key", "0" * 40, status=1).error


def test_a_hash_or_an_address_is_never_taken_for_a_header(octopir):
    lines = hash_lines(3)
    options = ("--key", 1, "--separator=:", "--key-type", "hex")
    rows = {line[:40].lower(): line.replace(b":", b",") for line in lines}
    bare = pack_paged(octopir, b"".join(lines), *options)
    assert (bare.records, bare.columns) == (rows, [])
    headed = pack_paged(octopir, b"e164:count\n" + b"".join(lines), *options)
    assert (headed.records, headed.columns) == (rows, ["e164", "count"])
    hosts = b"127.0.0.1 localhost\n0.0.0.0 a.example\n"
    read = pack_paged(octopir, hosts, "--key", 2, "--separator", "whitespace")
    assert set(read.records) == {b"localhost", b"a.example"}


def test_text_is_compared_in_nfc_and_folded_in_every_script(octopir):
    words = ["cafe\u0301", "Straße", "ΟΔΥΣΣΕΎΣ", "ՀԱՅԵՐԵՆ", "\u1112\u1161\u11ab", "𐐀𐐁", "ᾼ\u0301"]
    text = "".join(word + "\n" for word in words).encode()
    for options in [(), ("--ignore-case",)]:
        read = pack_paged(octopir, text, "--key", 1, *options)
        assert read.records == {read.form(word): f"{word}\n".encode() for word in words}
        assert "warning" not in read.error
    assert read.records[b"strasse"] == "Straße\n".encode()
    assert get(octopir, "CAF\u00c9") == "cafe\u0301\n".encode()


def test_bytes_that_are_not_text_are_keys_as_they_are(octopir):
    read = pack_paged(octopir, b"Caf\xe9\na\0b\n", "--key", 1, "--ignore-case")
    assert read.records == {b"caf\xe9": b"Caf\xe9\n", b"a\0b": b"a\0b\n"}


def test_each_key_column_leads_to_the_row(octopir, tmp_path):
    (tmp_path / "t.csv").write_text('id,mail\n1,a@x\n2,"b""@x"\n3,3\n4,1\n')
    octopir("pack", "t.csv", "--key", "id", "--key", "mail", "-o", "db.h5")
    read = read_paged(tmp_path / "db.h5")
    assert read.records == {
        b"1": b"1,a@x\n4,1\n",
        b"a@x": b"1,a@x\n",
        b"2": b'2,"b""@x"\n',
        b'b"@x': b'2,"b""@x"\n',
        b"3": b"3,3\n",
        b"4": b"4,1\n",
    }
    assert read.columns == info(octopir)["columns"] == ["id", "mail"]


def test_each_name_of_a_hosts_line_leads_to_it(octopir):
    line = b"0.0.0.0 a.example b.example # c.example\n"
    options = ["--format", "lines", "--key", 2, "--separator", "whitespace", "--comment", "#"]
    read = pack_paged(octopir, line, *options)
    assert read.records == {b"a.example": line, b"b.example": line}
    assert "warning" not in read.error


def test_json_keys_are_found_by_value_and_lines_stay_as_they_were(octopir):
    keys = ["café", "CORP\\bob", 'a"b']
    lines = {key.encode(): json.dumps({"id": key}).encode() + b"\n" for key in keys}
    read = pack_paged(octopir, b"".join(lines.values()), "--format", "jsonl", "--key", "id")
    assert read.records == lines


# Files and indices


def test_files_by_name(octopir, tmp_path):
    files = {"a": b"first", "b/empty": b"", "b/Long": bytes(range(256)) * 40, "e\u0301": b"e"}
    (tree(tmp_path / "tree", files) / "link").symlink_to("a")
    read = pack_paged(octopir, "tree", "--ignore-case")
    assert read.records == {read.form(k): v for k, v in (files | {"link": b"first"}).items()}
    assert get(octopir, "B/long") == files["b/Long"]
    assert get(octopir, "b/empty") == b""
    assert "ask for a key" in octopir.refuses("get", "db.h5", "--index", 0)

    (tmp_path / "tree/\u00e9").touch()
    assert "names are one key" in refuses_to_write(octopir, "pack", "tree", "--layout", "paged")


@pytest.mark.parametrize("kind", ["lines", "csv", "npy"])
def test_records_by_index(octopir, tmp_path, kind):
    records = [b"%d,x" % i for i in range(300)]
    if kind == "npy":
        array = np.arange(3000, dtype="<u4").reshape(300, 10)
        np.save(tmp_path / "in.npy", array)
        records, read = [row.tobytes() for row in array], pack_paged(octopir, "in.npy")
    elif kind == "csv":
        read = pack_paged(octopir, b"\n".join(records), "--format", "csv", "--columns", "a,b")
        records = [record + b"\n" for record in records]
    else:
        records[1] = b""
        read = pack_paged(octopir, b"\n".join(records))
    assert read.records == {read.form(i): record for i, record in enumerate(records)}
    assert octopir("get", "db.h5", "--index", 256).stdout == records[256]
    if kind == "lines":
        assert "out of range" in octopir.refuses("get", "db.h5", "--index", 300)
        assert "no keys" in octopir.refuses("get", "db.h5", "--key", "1")


def test_records_of_256_bytes_fill_three_quarters(octopir):
    rows = b"".join(b"%08d,%s\n" % (i, b"x" * 246) for i in range(5000))
    for options in [("--record-bytes", 256), ("--columns", "a,b", "--key", "a")]:
        numbers = pack_paged(octopir, rows, *options).numbers
        assert len(rows) >= 0.75 * numbers.blocks * numbers.block_bytes


# Parts


def test_one_long_file_does_not_set_the_price(octopir, tmp_path):
    draw = random.Random(2)
    files = {f"{i}": draw.randbytes(400) for i in range(300)}
    files |= {"long": draw.randbytes(MIB + 1), "exact": draw.randbytes(2 << 14)}
    tree(tmp_path / "tree", files)
    assert "the key 'long'" in pack_paged(octopir, "tree").error
    read = pack_paged(octopir, "tree", "--split", "16 KiB")
    assert read.records == {name.encode(): content for name, content in files.items()}
    assert info(octopir)["traffic"]["dpf"]["received_bytes"] <= 64 << 10
    assert get(octopir, "7") == files["7"]
    assert "1,048,577 bytes" in octopir.refuses("get", "db.h5", "--key", "long")


def test_the_rows_of_a_key_are_split_together(octopir):
    rows = [b"%d,row %d\n" % (min(i % 50, 3), i) for i in range(400)] + [b"9,alone\n"]
    read = pack_paged(octopir, b"".join(rows), "--columns", "a,b", "--key", "a", "--split", 100)
    keys = {row[:1] for row in rows}
    assert read.records == {k: b"".join(row for row in rows if row[:1] == k) for k in keys}


def test_a_long_key_is_not_repeated_in_every_part(octopir, tmp_path):
    (tmp_path / "in").write_text("x" * 5000)
    assert "at most 4096" in refuses_to_write(octopir, "pack", "in", "--key", 1, "--split", 64)


# The file


def test_the_digest_covers_the_version_and_not_the_crew(octopir):
    text = b"".join(hash_lines(3000))
    usual = pack_paged(octopir, text, *HASH_LIST, env={"OMP_NUM_THREADS": "1"})
    assert pack_paged(octopir, text, *HASH_LIST, ranks=3).digest == usual.digest
    later = pack_paged(octopir, text, *HASH_LIST, "--version-number", 7)
    assert (later.blocks, later.numbers.version) == (usual.blocks, 7)
    assert later.digest != usual.digest


GOLDEN_TABLE = f"hash,count\n{'5BAA61E4' * 5},3861493\n00-22-72,1\nabc,{'long ' * 30}\n".encode()
GOLDEN_OPTIONS = ["--format", "csv", "--key", "hash", "--key-type", "hex", "--split", 64]


def test_golden_file(octopir, root):
    golden = root / "tests/golden/database-v2-paged.h5"
    read = pack_paged(octopir, GOLDEN_TABLE, *GOLDEN_OPTIONS)
    assert list(read.records.values()) == sorted(GOLDEN_TABLE.splitlines(keepends=True)[1:])
    assert read_paged(golden).digest == read.digest
    assert info(octopir, golden)["digest"] == read.digest.hex()


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("payload", "of its payload fail"),
        ("leaves", "the leaves of pages"),
        ("roots", "of its roots fail"),
        ("ranges", "of its ranges fail"),
        ("columns", "of its columns fail"),
        ("version", "do not match its digest"),
        ("part_bytes", "do not match its digest"),
        ("tables", "impossible"),
    ],
)
def test_damage_is_found(octopir, root, tmp_path, name, said):
    shutil.copyfile(root / "tests/golden/database-v2-paged.h5", tmp_path / "db.h5")
    with h5py.File(tmp_path / "db.h5", "r+") as file:
        if name in file:
            file[name][(0,) * file[name].ndim] ^= file[name].dtype.type(1)
        else:
            file.attrs[name] += np.uint64(1)
    assert said in octopir.refuses("info", "db.h5", "--check")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--layout", "keyed"], "--layout must be paged"),
        (["--key-type", "hex"], "give --key"),
        (["--key", 1, "--key-type", "base64"], "text or hex"),
        (["--key", 1, "--key-type", "hex"], "line 2 of in has the key 'coffee'"),
        (["--split", 8], "--split"),
        (["--version-number", 0], "--version-number"),
    ],
)
def test_refusals(octopir, tmp_path, options, said):
    (tmp_path / "in").write_text("c0ffee\ncoffee\n")
    assert said in refuses_to_write(octopir, "pack", "in", *options)


# Decks


def run_deck(octopir, text, **options):
    (octopir.directory / "deck.toml").write_text(text)
    return octopir("run", "deck.toml", "-o", "results.h5", **options).stdout.decode()


def test_a_deck_serves_pages_with_their_proofs_resident_or_streamed(octopir, tmp_path):
    """Only with over 1,024 pages do they have slots, which the client checks."""
    draw = random.Random(3)
    rows = "".join(f"{i:x},{i + 5000:x},{draw.randbytes(1100).hex()}\n" for i in range(1000))
    (tmp_path / "t.csv").write_text(rows)
    deck = """
        database = {path = "t.csv", header = false, key = [1, 2], key_type = "hex", split = 1000}
        scheme.name = "dpf"
        query = {random = 4, max_bytes = "3 KiB"}
        sweep."run.memory_bytes" = ["1 GiB", "1 MiB"]
    """
    shown = run_deck(octopir, deck, ranks=4)
    assert int(re.search(r"in ([\d,]+) blocks", shown)[1].replace(",", "")) > 1024
    assert shown.count("verified against the database") >= 2


@pytest.mark.parametrize(
    "scheme",
    ["chor"]
    + [
        pytest.param(name, marks=pytest.mark.full)
        for name in ["goldberg", "simplepir", "inspire", "xpir", "trivial"]
    ],
)
def test_a_synthetic_database_can_be_paged(octopir, scheme):
    deck = f"""
        database = {{records = 700, record_bytes = 1000, layout = "paged"}}
        scheme.name = "{scheme}"
        query.indices = [699]
    """
    shown = run_deck(octopir, deck)
    assert "in 175 blocks" in shown
    assert "record 699: 1000 B, verified against the database" in shown


def test_a_deck_draws_records_that_fit_in_what_it_fetches(octopir):
    pack_paged(octopir, b"short\n" + (b"x" * 200 + b"\n") * 50, "--split", 64)
    deck = 'database.path = "db.h5"\nscheme.name = "chor"\n'
    assert "record 0: 5 B, verified" in run_deck(octopir, deck)
    (octopir.directory / "results.h5").unlink()
    shown = run_deck(octopir, deck + "query.indices = [7]", status=2)
    assert "record 7: longer than query.max_bytes" in shown

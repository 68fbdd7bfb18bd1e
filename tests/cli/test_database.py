"""pack, synth and info, for the fixed and packed layouts."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from databases import MIB, checksums, info, pack, peak_bytes, read_database, refuses_to_write


def make_tree(directory, files):
    for name, content in files.items():
        path = directory / os.fsdecode(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return directory


# Lines


@pytest.mark.parametrize(
    ("text", "records", "said"),
    [
        (b"one\ntwo\n", [b"one", b"two"], ""),
        (b"one\n\n two", [b"one", b"", b" two"], ""),
        (b"\n\n", [b"", b""], ""),
        (b"\0\0a\0\n\xff\xff\n\0\na\rb\n", [b"\0\0a\0", b"\xff\xff", b"\0", b"a\rb"], ""),
        (b"one\r\n\r\ntwo", [b"one", b"", b"two"], "lines end in CRLF"),
        (b"one\r\r\ntwo\r", [b"one\r", b"two\r"], "lines end in CRLF"),
        (b"one\r\n\ntwo\r\n", [b"one\r", b"", b"two\r"], "mixes line endings (2 CRLF, 1 LF)"),
        (b"\xef\xbb\xbfone\n\xef\xbb\xbf", [b"one", b"\xef\xbb\xbf"], "byte order mark"),
        ("one\ntwo\n".encode("utf-16-be"), [b"one", b"two"], "converted from UTF-16BE"),
        (b"one\x1a\ntwo\n\x1a", [b"one\x1a", b"two"], "end-of-file mark"),
    ],
)
def test_lines(octopir, text, records, said):
    for database in pack(octopir, text), pack(octopir, "-", stdin=text):
        assert (database.records, database.keys) == (records, None)
        assert said in database.error if said else not database.error


def test_the_digest_depends_on_the_records_alone(octopir, tmp_path):
    text = b"".join(b"%d\n" % (i * i) for i in range(50_000))
    first = pack(octopir, text, env={"OMP_NUM_THREADS": "1"})
    first_file = (tmp_path / "db.h5").read_bytes()
    assert first.records == text.split()
    windows = b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")
    pack(octopir, "/dev/stdin", stdin=windows, env={"OMP_NUM_THREADS": "3"})
    assert (tmp_path / "db.h5").read_bytes() == first_file
    assert pack(octopir, b"1" + text[1:]).digest != first.digest


def test_standard_input_is_read_from_where_it_stands(octopir, tmp_path):
    (tmp_path / "in").write_bytes(b"title\none\n")
    with (tmp_path / "in").open("rb", buffering=0) as rest:
        rest.seek(6)
        command = octopir.command("pack", "-", "-o", tmp_path / "db.h5")
        subprocess.run(command, stdin=rest, check=True)
    assert read_database(tmp_path / "db.h5").records == [b"one"]


@pytest.mark.parametrize(
    ("lengths", "warning"),
    [
        ([1, 6 * MIB, 1], "line 2 of in has 6.00 MiB"),
        ([1, 100_000] * 60, None),
        ([9_999] + [5_000] * 2_000, None),
        ([2] * 20_000 + [100_000], "line 20001 of in has 97.7 KiB"),
    ],
)
def test_skewed_sizes(octopir, lengths, warning):
    records = [b"%c" % (65 + i % 26) * length for i, length in enumerate(lengths)]
    database = pack(octopir, b"\n".join(records))
    assert database.records == records
    assert warning in database.error if warning else "warning" not in database.error
    shown = info(octopir)
    assert shown["block_bytes"] == max(lengths) + 8
    assert shown["file_bytes"] <= 2 * sum(lengths) + 16 * len(lengths) + 4 * MIB


def test_blocks_grow_until_the_file_is_small_enough(octopir):
    count = 1_500_000
    octopir("pack", "-", "-o", "db.h5", stdin=b"abc\n" + b"ab\n" * count)
    shown = info(octopir)
    assert shown["block_bytes"] == 4 + 8
    assert shown["file_bytes"] <= (2 * 2 + 16) * count + 4 * MIB


def test_memory_does_not_grow_with_the_input(octopir):
    small = peak_bytes(octopir, b"one\n")
    for text in bytes(80 * MIB), b"\n" * (12 * MIB):
        assert peak_bytes(octopir, text) < small + 44 * MIB


# Files


def test_files(octopir, tmp_path):
    files = {b"a": b"\0x\0", b"a.b": b"", b"ab/c d": b"1", b".new\nline": b"2", b"\xff": b"3" * 400}
    tree = make_tree(tmp_path / "tree", files)
    (tree / "empty").mkdir()
    links = {"0": os.fsdecode(b"\xff"), "ab/up": "../a", "absolute": tree / "a", "chain": "ab/up"}
    for name, target in links.items():
        (tree / name).symlink_to(target)
        files[name.encode()] = (tree / name).read_bytes()

    database = pack(octopir, "tree/")
    assert dict(zip(database.keys, database.records, strict=True)) == files
    assert not database.error
    assert info(octopir)["blocks"] == 2  # the longest file has two names, and one block

    shutil.copytree(tree, tmp_path / "copy", symlinks=True, copy_function=shutil.copyfile)
    (tmp_path / "copy/absolute").unlink()
    (tmp_path / "copy/absolute").symlink_to("a")
    (tmp_path / "alias").symlink_to("copy")
    assert pack(octopir, "alias").digest == database.digest


def test_what_is_skipped_gets_one_warning_for_each_kind(octopir, tmp_path):
    tree = make_tree(tmp_path, {"tree/sub/kept": b"1", "private": b"2"}) / "tree"
    (tmp_path / "back").symlink_to("tree/sub/kept")
    links = {"out": "../private", "round": "../back", "folder": "sub", "loop": "loop"}
    for name, target in (links | {f"gone{i:02}": "nowhere" for i in range(30)}).items():
        (tree / name).symlink_to(target)
    os.mkfifo(tree / "pipe")

    database = pack(octopir, "tree")
    assert database.keys == [b"sub/kept"]
    assert [line.split(" skipped ")[1] for line in database.error.splitlines()] == [
        "gone00, gone01, gone02, gone03 and 27 more (each a broken link)",
        "out and round (each a link that leaves the directory)",
        "folder (a link to a directory)",
        "pipe (a pipe, socket or device)",
    ]


def test_time_zones(octopir):
    zones = Path("/usr/share/zoneinfo")
    database = pack(octopir, zones)
    assert {b"Europe/Paris", b"UTC"} <= set(database.keys)
    assert database.records == [(zones / os.fsdecode(key)).read_bytes() for key in database.keys]


# Fixed records


@pytest.mark.parametrize(("count", "size"), [(1, 1), (7, 3), (3, MIB + 1), (1024, 1024)])
def test_binary(octopir, count, size):
    data = np.random.default_rng(size).bytes(count * size)
    for source, stdin in (data, b""), ("-", data):
        records = pack(octopir, source, "--record-bytes", size, stdin=stdin).records
        assert (len(records), b"".join(records)) == (count, data)


def test_synth_writes_the_aes_key_stream(octopir, tmp_path):
    octopir("synth", "-o", "db.h5", "--records", 2, "--record-bytes", 16)
    # AES-128 of the blocks 0 and 1 under the zero key.
    assert [record.hex() for record in read_database(tmp_path / "db.h5").records] == [
        "66e94bd4ef8a2c3b884cfa59ca342b2e",
        "58e2fccefa7e3061367f1d57a4e7455a",
    ]


# Files that version 1 wrote

GOLDEN_LINES = [b"first", b"", b"\0" * 2000, b"\xfflast"]
GOLDEN_FILES = {b"a": b"first", b"b/empty": b"", b"b/long": b"\0" * 2000}


@pytest.mark.parametrize("kind", ["fixed", "lines", "files"])
def test_golden_files(octopir, root, tmp_path, kind):
    if kind == "fixed":
        octopir("synth", "-o", "db.h5", "--records", 50, "--record-bytes", 41, "--seed", 7)
    elif kind == "lines":
        assert pack(octopir, b"\n".join(GOLDEN_LINES)).records == GOLDEN_LINES
    else:
        (make_tree(tmp_path / "tree", GOLDEN_FILES) / "link").symlink_to("a")
        assert pack(octopir, "tree").records == [*GOLDEN_FILES.values(), b"first"]
    golden = root / f"tests/golden/database-v1-{kind}.h5"
    assert read_database(golden) == read_database(tmp_path / "db.h5")
    assert info(octopir, golden)["digest"] == read_database(golden).digest


def test_info(octopir, root):
    golden = root / "tests/golden/database-v1-files.h5"
    shown = info(octopir, golden)
    assert shown.pop("traffic")["chor"]["received_bytes"] == 2 * 2008
    assert shown == {
        "format": "octopir-database",
        "format_version": 1,
        "layout": "packed",
        "has_keys": True,
        "records": 4,
        "record_bytes": 2000,
        "blocks": 2,
        "block_bytes": 2008,
        "payload_bytes": 4016,
        "directory_bytes": 4 * 16 + len("ab/emptyb/longlink"),
        "blocks_per_lookup": 1,
        "lookup_bytes": 2008,
        "file_bytes": golden.stat().st_size,
        "digest": read_database(golden).digest,
        "checked": True,
    }
    table = octopir("info", golden).stdout.decode()
    assert "blocks     2 of 2,008 bytes, 3.92 KiB in all\ndirectory  82 B\n" in table


# Bad input


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        (b"", [], "in is empty"),
        (b"\xef\xbb\xbf", [], "in is empty"),
        (b"", ["--record-bytes", 4], "in is empty"),
        (b"one\rtwo\r", [], "carriage returns (CR) but no line feed"),
        (b"1234567", ["--record-bytes", 3], "7 bytes, which is not a multiple of 3 (1 left over)"),
        (b"1", ["--record-bytes", 0], "from 1 to"),
        (b"1", ["--format", "binary"], "give --record-bytes"),
        (b"1", ["--format", "lines", "--record-bytes", 1], "leave --record-bytes out"),
        (b"1", ["--format", "files"], "in is not a directory"),
        (b"1", ["--format", "text"], "lines, csv, files, binary, jsonl, npy or hdf5"),
    ],
)
def test_bad_files_and_options(octopir, tmp_path, content, options, said):
    (tmp_path / "in").write_bytes(content)
    assert said in refuses_to_write(octopir, "pack", "in", *options)


def test_bad_paths(octopir, tmp_path):
    (tmp_path / "tree/sub").mkdir(parents=True)
    assert "absent: cannot open" in refuses_to_write(octopir, "pack", "absent")
    assert "standard input is empty" in refuses_to_write(octopir, "pack", "-")
    assert "tree is empty" in refuses_to_write(octopir, "pack", "tree")
    assert "tree is a directory" in refuses_to_write(octopir, "pack", "tree", "--format", "lines")
    assert "also an input" in refuses_to_write(octopir, "pack", "./db.h5")
    assert "inside the input" in refuses_to_write(octopir, "pack", ".")
    assert "cannot create" in octopir.refuses("pack", "db.h5", "-o", "absent/db.h5")
    with (tmp_path / "tree/giant").open("wb") as sparse:
        sparse.truncate((1 << 30) + 1)
    assert "giant has 1,073,741,825 bytes" in refuses_to_write(octopir, "pack", "tree")


@pytest.mark.full
def test_the_longest_line(octopir, tmp_path):
    with (tmp_path / "in").open("wb") as sparse:
        sparse.seek(1 << 30)
        sparse.write(b"\r\n")
    octopir("pack", "in", "-o", "db.h5")
    assert info(octopir)["record_bytes"] == 1 << 30
    os.truncate(tmp_path / "in", 1 << 29)
    os.truncate(tmp_path / "in", (1 << 30) + 1)
    assert "line 1 of in is longer" in refuses_to_write(octopir, "pack", "in")
    assert "line 1 of /dev/zero is longer" in refuses_to_write(octopir, "pack", "/dev/zero")


def test_no_room(octopir, tmp_path):
    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))

    text = (b"x" * 99 + b"\n") * 20_000
    (tmp_path / "in").write_bytes(text)
    for source in "in", "-":
        options = {"status": 4, "stdin": text, "preexec_fn": cap_files}
        assert "File too large" in refuses_to_write(octopir, "pack", source, **options)
    huge = ["--records", 1 << 40, "--record-bytes", 65536]
    assert "db.h5 needs 64.0 PiB" in refuses_to_write(octopir, "synth", *huge, status=4)


def test_what_is_no_database(octopir, root, tmp_path):
    golden = (root / "tests/golden/database-v1-lines.h5").read_bytes()
    make_tree(tmp_path, {"empty": b"", "text": b"some words\n", "short": golden[:-1], "dir/x": b""})
    os.mkfifo(tmp_path / "fifo")
    h5py.File(tmp_path / "foreign", "w").close()
    with h5py.File(tmp_path / "results", "w") as file:
        file.attrs["format"] = "octopir-results"
    for name, said in {
        "absent": "absent: cannot open",
        "empty": "empty is empty",
        "text": "text is not an octopir database",
        "short": "short is truncated",
        "dir": "dir is a directory",
        "fifo": "fifo is a pipe",
        "foreign": "foreign is an HDF5 file, but not",
        "results": "results holds the results of a run",
    }.items():
        assert said in octopir.refuses("info", name)


@pytest.fixture
def copy(root, tmp_path):
    """db.h5, a database of files that a test may spoil."""
    return shutil.copyfile(root / "tests/golden/database-v1-files.h5", tmp_path / "db.h5")


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("format_version", 2, "has format version 2"),
        ("layout", "spiral", "has the layout 'spiral'"),
        ("records", 0, "impossible"),
        ("records", [4, 4], "'records' has the wrong type"),
        ("records", 1 << 48, "'offsets' does not match"),
        ("block_bytes", 1 << 63, "impossible"),
        ("record_bytes", 1999, "do not match its digest"),
        ("name_bytes", 0, "do not match its digest"),
    ],
)
def test_wrong_attributes(octopir, copy, name, value, said):
    with h5py.File(copy, "r+") as file:
        file.attrs[name] = value
    assert said in octopir.refuses("info", "db.h5")


@pytest.mark.parametrize("name", ["payload", "offsets", "lengths", "name_ends", "names"])
def test_damaged_arrays(octopir, copy, name):
    with h5py.File(copy, "r+") as file:
        file[name][:1] ^= 1
    assert f"of its {name} fail their checksum" in octopir.refuses("info", "db.h5", "--check")
    with h5py.File(copy, "r+") as file:
        file[f"{name}_sha256"][0] = list(checksums(file, name))
    assert "do not match its digest" in octopir.refuses("info", "db.h5")


def test_datasets_that_cannot_be_read_in_place(octopir, copy):
    with h5py.File(copy, "r+") as file:
        file.create_dataset("compressed", data=file.pop("names")[...], compression="gzip")
    assert "'names' is missing" in octopir.refuses("info", "db.h5")
    with h5py.File(copy, "r+") as file:
        file["names"] = h5py.ExternalLink("other.h5", "names")
    assert "'names' is a link" in octopir.refuses("info", "db.h5")
    with h5py.File(copy, "r+") as file:
        del file["names"]
        file.move("compressed", "names")
    assert "'names' is not stored contiguously" in octopir.refuses("info", "db.h5")

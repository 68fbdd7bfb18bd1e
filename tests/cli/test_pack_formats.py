"""Compressed files, encodings, arrays and JSON Lines. Python's own modules write them."""

import bz2
import gzip
import io
import json
import lzma
import random
import sqlite3
import tarfile
import zipfile

import h5py
import numpy as np
import pytest
from databases import pack, refuses_to_write


def zstd_stored(data):
    """A zstd frame of raw blocks (RFC 8878), as Python has no module for it."""
    frame, size = b"\x28\xb5\x2f\xfd\x00\x38", 1 << 17
    for at in range(0, len(data), size):
        block = data[at : at + size]
        frame += (len(block) << 3 | (at + size >= len(data))).to_bytes(3, "little") + block
    return frame


COMPRESS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd_stored}
TABLE = "id;name\n1;Zoë €\n2;Œuf\n"


def write(octopir, name, data):
    (octopir.directory / name).write_bytes(data)
    return name


def refusal(octopir, name, data, *options):
    return refuses_to_write(octopir, "pack", write(octopir, name, data), *options)


# Compression


@pytest.mark.parametrize("kind", COMPRESS)
def test_compressed_text_is_the_same_database(octopir, kind):
    draw = random.Random(1)
    text = b"id,x\n" + b"".join(b"%d,%x\n" % (i, draw.getrandbits(800)) for i in range(3000))
    joined = COMPRESS[kind](text[:1001]) + COMPRESS[kind](text[1001:])
    table = pack(octopir, write(octopir, f"t.csv.{kind}", joined))
    assert table.records == text.splitlines(keepends=True)[1:]
    assert pack(octopir, "-", stdin=joined).records == text.splitlines()


@pytest.mark.parametrize("kind", COMPRESS)
def test_a_cut_or_damaged_stream_is_an_error(octopir, kind):
    whole = COMPRESS[kind](b"".join(b"%d\n" % i for i in range(500)))
    spoilt = [
        whole[:12],
        whole[: len(whole) // 2],
        whole[:-1],
        whole + whole[:3],
        whole + b"more\n",
    ]
    if kind != "zst":  # that frame has no checksum
        spoilt.append(whole[:-6] + bytes([whole[-6] ^ 1]) + whole[-5:])
    for data in spoilt:
        assert "in is cut short or damaged" in refusal(octopir, "in", data, "--key", 1)


def test_binary_records_and_files_stay_compressed(octopir, tmp_path):
    data = gzip.compress(b"one\n")
    database = pack(octopir, data, "--format", "binary", "--record-bytes", len(data))
    assert (database.records, database.error) == ([data], "")
    assert "looks like gzip" in pack(octopir, data, "--record-bytes", 1).error
    (tmp_path / "tree").mkdir()
    write(octopir, "tree/a.gz", data)
    assert pack(octopir, "tree").records == [data]


def test_other_containers_are_refused_with_a_pipe(octopir, tmp_path):
    write(octopir, "t.csv", TABLE.encode())
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.write(tmp_path / "t.csv")
    with tarfile.open(tmp_path / "t.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "t.csv")
    sqlite3.connect(tmp_path / "t.db").executescript("create table t(id)").connection.close()
    write(octopir, "t.parquet", b"PAR1\x15\x04\n")
    write(octopir, "t.xls", bytes.fromhex("d0cf11e0a1b11ae1"))
    tools = {"zip": "unzip", "tar.gz": "tar", "db": "sqlite3", "parquet": "duckdb", "xls": "in2csv"}
    for extension, tool in tools.items():
        for options in [], ["--key", "id"]:
            said = refuses_to_write(octopir, "pack", f"t.{extension}", *options)
            assert f"`{tool} " in said and "| octopir pack -" in said
    assert pack(octopir, b"PAR1\nPAR2\n").records == [b"PAR1", b"PAR2"]


# Encodings


@pytest.mark.parametrize(
    ("codec", "options"),
    [
        ("cp1252", ["--encoding", "windows-1252"]),
        ("gb18030", ["--encoding", "GB18030"]),
        ("utf-16-be", ["--encoding", "utf-16"]),
        ("utf-16", []),
        ("utf-32", []),
        ("utf-16", ["--encoding", "latin1"]),
        ("utf-8-sig", ["--encoding", "latin1"]),
    ],
)
def test_encodings(octopir, codec, options):
    text = TABLE.encode(codec)
    assert pack(octopir, text, *options).records == TABLE.encode().splitlines()
    assert pack(octopir, gzip.compress(text), "--key", "name", *options).keys == [
        "Zoë €".encode(),
        "Œuf".encode(),
    ]


def test_a_letter_that_iconv_holds_back_is_kept(octopir):
    assert pack(octopir, b"a\nb", "--encoding", "CP1258").records == [b"a", b"b"]


def test_wrong_encodings(octopir):
    assert "--encoding WINDOWS-1252" in refusal(octopir, "t.csv", TABLE.encode("cp1252"))
    assert "line 2 of in is cut short or is not ASCII" in refusal(
        octopir, "in", TABLE.encode(), "--encoding", "ASCII"
    )
    for name in "runes", "ASCII//IGNORE", "":
        assert "unknown encoding" in refusal(octopir, "in", b"a\n", "--encoding", name)
    assert "looks like UTF-8" in pack(octopir, TABLE.encode(), "--encoding", "latin1").error


# Arrays

FIELDS = np.dtype([("it's", "u1"), ("é (m)", "<f8", (2, 3)), ("c", [("d", "S3")])], align=True)
ARRAYS = {
    "vectors": np.arange(96, dtype="<f4").reshape(3, 32),
    "big-endian": np.arange(5, dtype=">i2"),
    "images": np.arange(24, dtype="u1").reshape(2, 3, 4),
    "fields": np.frombuffer(bytes(range(2 * FIELDS.itemsize)), FIELDS),
    "text": np.array([b"ab", b"cde"]),
}


def npy(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, **options)
    return file.getvalue()


def rows_of(array):
    data, size = array.tobytes(), array.nbytes // len(array)
    return [data[at : at + size] for at in range(0, len(data), size)]


@pytest.mark.parametrize("name", ARRAYS)
def test_a_row_of_an_array_is_a_record(octopir, tmp_path, name):
    array = ARRAYS[name]
    assert pack(octopir, write(octopir, "a.npy", npy(array))).records == rows_of(array)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["group/rows"] = array
        stored = file["group/rows"][...]
    # Padding between fields is not defined.
    records = pack(octopir, "a.h5").records
    assert np.array_equal(np.frombuffer(b"".join(records), stored.dtype), array.ravel())
    assert len(records) == len(array)


def test_other_ways_to_give_an_array(octopir):
    array = np.array([["é", "abc"], ["d", ""]])
    data = gzip.compress(npy(array, version=(3, 0)))
    assert pack(octopir, "-", "--format", "npy", stdin=data).records == rows_of(array)
    name = write(octopir, "a.npy", npy(ARRAYS["vectors"]))
    assert pack(octopir, name, "--record-bytes", 128).records == rows_of(ARRAYS["vectors"])
    assert "--format npy" in pack(octopir, name, "--format", "binary", "--record-bytes", 128).error
    assert "has 128 bytes" in refuses_to_write(octopir, "pack", name, "--record-bytes", 64)
    assert "--format npy" in refusal(octopir, "in", npy(array))
    assert "not a .npy file" in refusal(octopir, "in", b"text\n", "--format", "npy")


@pytest.mark.parametrize(
    ("name", "options"),
    [("t.json", "--key id"), ("t.h5", ""), ("t.npy", ""), ("t.npy", "--record-bytes 1")],
)
def test_an_extension_that_the_content_belies_is_ignored(octopir, name, options):
    plain = pack(octopir, TABLE.encode(), *options.split())
    assert (
        pack(octopir, write(octopir, name, TABLE.encode()), *options.split()).digest == plain.digest
    )


def test_an_extension_counts_whatever_comes_before_the_content(octopir, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w", userblock_size=1024) as file:
        file["rows"] = ARRAYS["images"]
    assert pack(octopir, "a.h5").records == rows_of(ARRAYS["images"])
    name = write(octopir, "t.json.gz", gzip.compress('\n{"id":1}\n'.encode("utf-16")))
    assert pack(octopir, name, "--key", "id").records == [b'{"id":1}\n']


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (npy(ARRAYS["vectors"])[:-3], "cut short"),
        (npy(ARRAYS["vectors"]) * 2, "several arrays"),
        (npy(ARRAYS["vectors"])[:40], "header that is cut short"),
        (npy(ARRAYS["vectors"]).replace(b"(3, 32)", b"(-3,32)"), "damaged header"),
        (npy(ARRAYS["vectors"].T), "ascontiguousarray"),
        (npy(np.array([[], 1], dtype=object)), "Python objects"),
        (npy(np.array(1)), "has no rows"),
        (npy(np.zeros((0, 3))), "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arrays(octopir, data, said):
    assert said in refusal(octopir, "a.npy", data)


def test_datasets(octopir, tmp_path):
    large = np.arange(2_400_000, dtype="<u4").reshape(300, -1)
    with h5py.File(tmp_path / "data", "w") as file:
        file.create_dataset("a/large", data=large, chunks=(7, 3000), compression="gzip")
        file["small"] = ARRAYS["images"]
        file["words"] = ["a", "bc"]
        file.create_dataset("vast", (1 << 40, 1024), "u1", chunks=(1, 1024))
    assert pack(octopir, "data", "--dataset", "/a/large").records == rows_of(large)
    for options, said in {
        "": "give --dataset PATH",
        "--format hdf5": "one of 'a/large', 'small', 'vast' and 'words'",
        "--dataset a": "no dataset 'a'",
        "--dataset words": "variable length",
        "--dataset small --key 1": "has no columns",
    }.items():
        assert said in refuses_to_write(octopir, "pack", "data", *options.split())
    assert "no room" in refuses_to_write(octopir, "pack", "data", "--dataset", "vast", status=4)
    assert "from a pipe" in refuses_to_write(octopir, "pack", "-", "--dataset", "small")
    cut = (tmp_path / "data").read_bytes()[:5000]
    assert "cannot be read as HDF5" in refusal(octopir, "cut.h5", cut)

    deck = (
        "database = {path = 'data', dataset = 'small'}\nscheme.name = 'chor'\nquery.indices = [1]"
    )
    (tmp_path / "d.toml").write_text(deck)
    octopir("run", "d.toml", "-o", "r.h5")
    with h5py.File(tmp_path / "r.h5") as file:
        assert file["cases/0/record"][0].tobytes() == ARRAYS["images"][1].tobytes()


# JSON Lines

LOG = [
    b'{"id": "a", "user": {"id": 7, "tags": [{"id": "no"}]}}\n',
    b' {"user":{"tags":[],"id":1.50},"note":"\\"id\\": \\u00e9","id":"\xc3\xa9"} \n',
    b'{"user":{"id":123456789012345678901234567890},"id":"a"}\n',
]


def test_json_lines_come_back_as_they_were(octopir):
    name = write(octopir, "log.jsonl", b"\n".join(LOG).replace(b"\n", b"\r\n"))
    database = pack(octopir, name, "--key", "id")
    assert (database.keys, database.records) == ([b"a", "é".encode()], [LOG[0] + LOG[2], LOG[1]])
    assert not database.error
    database = pack(octopir, name, "--key", "user.id")
    assert database.keys == [b"1.50", b"123456789012345678901234567890", b"7"]
    assert octopir("get", "db.h5", "--key", "7").stdout == LOG[0]


def test_a_number_is_found_as_it_is_written(octopir):
    database = pack(octopir, b'{"id":-0}\n{"id":0}\n{"id":-7}\n', "--format=jsonl", "--key=id")
    assert database.keys == [b"-0", b"-7", b"0"]


def test_keys_that_are_written_with_escapes(octopir):
    text = b'{"x":"\\"","id":"caf\\u00e9\\/"}\n{"id":"a\\"b"}\n{"id":"c\\\\d"}\n'
    database = pack(octopir, text, "--format", "jsonl", "--key", "id")
    assert database.keys == [b'a\\"b', b"c\\\\d", "café/".encode()]
    assert json.loads(database.records[2]) == json.loads(text.splitlines()[0])
    assert "comes back without them" in database.error
    assert "found only with its escapes (line 2" in database.error


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (b'{"x":{"id":1}}', "has no field 'id'"),
        (b'{"id":1,"id":2}', "has the field 'id' twice"),
        (b'{"id":null}', "has no string or number"),
        (b'{"id":["a"]}', "has no string or number"),
        (b'[{"id":1}]', "is not a JSON object"),
        (b'{"id":1}\0{"id":2}', "is not a JSON object"),
        (b'{"id":1}{"id":2}', "is not JSON"),
        (b'{"id":"\xe9"}', "is not JSON in UTF-8"),
    ],
)
def test_bad_json_lines(octopir, line, said):
    assert f"line 2 of t.ndjson {said}" in refusal(
        octopir, "t.ndjson", LOG[0] + line, "--key", "id"
    )

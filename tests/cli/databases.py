"""A reader that follows docs/formats/database.md and shares no code, and ways to pack."""

import hashlib
import json
import struct
import subprocess
import sys
from types import SimpleNamespace

import h5py

MIB = 1 << 20
WORD = 1 << 64
FOLDED = [
    (0x41, 0x5A),
    (0xC0, 0x17E),
    (0x218, 0x21A),
    (0x386, 0x3C2),
    (0x400, 0x42F),
    (0x490, 0x4BE),
]
FOLDING = {
    code: small
    for first, last in FOLDED
    for code in range(first, last + 1)
    if len(small := chr(code).casefold()) == 1
}


def sha256(data):
    return hashlib.sha256(data).digest()


def array_names(file):
    directory = {b"fixed": [], b"packed": ["offsets", "lengths"], b"keyed": ["tables"]}
    names = ["payload", *directory[file.attrs["layout"]]]
    return names + (["name_ends", "names"] if file.attrs["name_bytes"] > 0 else [])


def checksums(file, name):
    data, span = file[name][...].tobytes(), MIB if name == "payload" else 65536
    return b"".join(sha256(data[at : at + span]) for at in range(0, len(data), span))


def digest(file):
    numbers = ["records", "record_bytes", "blocks", "block_bytes"]
    numbers += ["keys", "key_rule"] if file.attrs["layout"] == b"keyed" else []
    lines = ["octopir-database 1", f"layout {file.attrs['layout'].decode()}"]
    lines += [f"{name} {file.attrs[name]}" for name in numbers]
    for name in array_names(file):
        lines.append(f"{name} {file[name].nbytes} {sha256(checksums(file, name)).hex()}")
    return sha256("".join(line + "\n" for line in lines).encode())


def mix(word, seed):
    z = (word + seed * 0x9E3779B97F4A7C15) % WORD
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31


def candidates(tables, stored_key):
    first, second = struct.unpack_from("<QQ", sha256(stored_key))
    table = first * len(tables) // WORD
    start = tables[table - 1][0] if table else 0
    count, seed = tables[table][0] - start, tables[table][1]
    one = mix(first, seed) * count // WORD
    other = (one + 1 + mix(second, seed) * (count - 1) // WORD) % count
    return start + one, start + other


def entries(content):
    """Each key as it is spelled, with its rows."""
    at = 0
    while at < len(content) and content[at]:
        numbers = []
        while len(numbers) < 3:
            last = next(i for i in range(at, at + 5) if content[i] < 0x80)
            numbers.append(sum((b & 0x7F) << 7 * i for i, b in enumerate(content[at : last + 1])))
            at = last + 1
        rows = content[at : at + numbers[0]]
        yield rows[numbers[1] :][: numbers[2]], rows
        at += len(rows)
    assert not any(content[at:])


def read_keyed(file, contents):
    """Keys in rising order, and their rows."""
    tables, rule, found = file["tables"][...].tolist(), int(file.attrs["key_rule"]), {}
    for number, content in enumerate(contents):
        for spelled, rows in entries(content):
            stored = spelled.decode().translate(FOLDING).encode() if rule & 2 else spelled
            assert number in candidates(tables, stored)
            key = stored.replace(b'""', b'"') if rule & 1 else stored
            assert key not in found
            found[key] = rows
    assert len(found) == file.attrs["keys"]
    return sorted(found), [found[key] for key in sorted(found)]


def read_packed(file, contents):
    size, keys = int(file.attrs["block_bytes"]), None
    if file.attrs["name_bytes"] > 0:
        names, ends = file["names"][...].tobytes(), file["name_ends"][...].tolist()
        keys = [names[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        assert keys == sorted(set(keys))
    places = zip(file["offsets"][...].tolist(), file["lengths"][...].tolist(), strict=True)
    return keys, [contents[at // size][at % size :][:length] for at, length in places]


def read_database(path):
    """The records, keys and digest of a database, every checksum having been checked."""
    with h5py.File(path) as file:
        assert (file.attrs["format"], file.attrs["format_version"]) == (b"octopir-database", 1)
        assert file["payload"].shape == (file.attrs["blocks"], file.attrs["block_bytes"])
        assert file["payload"].id.get_offset() % 4096 == 0
        for name in array_names(file):
            assert file[f"{name}_sha256"][...].tobytes() == checksums(file, name)
        assert file["digest"][...].tobytes() == digest(file)

        layout = file.attrs["layout"]
        payload, size = file["payload"][...].tobytes(), int(file.attrs["block_bytes"])
        blocks = [payload[at : at + size] for at in range(0, len(payload), size)]
        keys, records = None, blocks
        if layout != b"fixed":
            for number, block in enumerate(blocks):
                assert block[-8:] == sha256(block[:-8] + number.to_bytes(8, "little"))[:8]
            read = read_keyed if layout == b"keyed" else read_packed
            keys, records = read(file, [block[:-8] for block in blocks])
        assert layout == b"keyed" or len(records) == file.attrs["records"]
        assert max(map(len, records)) == file.attrs["record_bytes"]
        return SimpleNamespace(records=records, keys=keys, digest=digest(file).hex())


def pack(octopir, source, *options, **arguments):
    """Packs a path, or bytes from the file `in`, as db.h5. Adds what was said to what is read."""
    if isinstance(source, bytes):
        (octopir.directory / "in").write_bytes(source)
        source = "in"
    done = octopir("pack", source, "-o", "db.h5", *options, **arguments)
    database = read_database(octopir.directory / "db.h5")
    assert database.digest in done.stdout.decode()
    database.error, database.table = done.error, done.stdout.decode()
    return database


def info(octopir, path="db.h5"):
    return json.loads(octopir("info", path, "--json", "--check").stdout)


def refuses_to_write(octopir, *arguments, **options):
    """The message of a command that must fail, keep the old db.h5, and leave nothing behind."""
    (octopir.directory / "db.h5").write_bytes(b"old")
    before = sorted(octopir.directory.iterdir())
    message = octopir.refuses(*arguments, "-o", "db.h5", **options)
    assert (octopir.directory / "db.h5").read_bytes() == b"old"
    assert sorted(octopir.directory.iterdir()) == before
    return message


def peak_bytes(octopir, text, *options):
    """The memory that it takes to pack `text` from a pipe, with two threads."""
    measure = (
        "import resource as r, subprocess as s, sys;"
        "s.run(sys.argv[1:], check=True, stdout=s.DEVNULL);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss * 1024)"
    )
    output = octopir.directory / "large.h5"
    command = [sys.executable, "-c", measure, *octopir.command("pack", "-", "-o", output, *options)]
    environment = octopir.environment | {"OMP_NUM_THREADS": "2"}
    peak = int(subprocess.check_output(command, input=text, env=environment))
    output.unlink()
    return peak

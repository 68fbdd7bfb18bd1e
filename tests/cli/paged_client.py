"""The paged layout as docs/formats/database.md gives it, sharing no code with octopir."""

import bisect
import io
import struct
import unicodedata
from types import SimpleNamespace

import h5py
from databases import WORD, mix, sha256

NUMBERS = ["records", "record_bytes", "blocks", "block_bytes", "name_bytes", "keys", "tables"]
NUMBERS += ["key_rule", "version", "part_bytes", "column_bytes"]
DIGESTED = [*NUMBERS[:4], "keys", "key_rule", "version", "part_bytes"]


def leb128(stream):
    value = shift = 0
    while True:
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value


def nibbles(stream, count, alphabet="0123456789abcdef"):
    digits = stream.read((count + 1) // 2).hex()[:count]
    return "".join(alphabet[int(digit, 16)] for digit in digits).encode()


def entries(page):
    """The key, the part's number, the record's length and the content of each entry."""
    stream = io.BytesIO(page + b"\0")
    while tag := stream.read(1)[0]:
        if tag & 0x80:
            key = nibbles(stream, [32, 40, 64, 128][tag >> 4 & 3])
            tail = nibbles(stream, tag & 15, "0123456789:,.- \t")
            content = (key.upper() if tag & 0x40 else key) + tail + b"\n"
            yield key, 0, len(content), content
            continue
        assert tag >> 4 == 4
        key_size, size = leb128(stream), leb128(stream)
        at = leb128(stream) if tag & 1 else 0
        part, length = (leb128(stream), leb128(stream)) if tag & 8 else (0, None)
        key = nibbles(stream, key_size) if tag & 4 else stream.read(key_size)
        content = stream.read(size)
        if tag & 1:
            content = content[:at] + (key.upper() if tag & 2 else key) + content[at:]
        yield key, part, length or len(content), content
    assert not any(stream.read())


def leaf(number, page):
    return sha256(b"\0" + struct.pack("<Q", number) + page)


def array_hash(data):
    return sha256(b"".join(sha256(data[at : at + 65536]) for at in range(0, len(data), 65536)))


class PagedDirectory:
    """What a client knows before it asks. `numbers` has the header's, by name."""

    def __init__(self, numbers, body):
        self.numbers = n = SimpleNamespace(**numbers)
        self.height = max(0, (n.blocks - 1).bit_length() - 10)
        self.page_bytes = n.block_bytes - 32 * self.height
        stream = io.BytesIO(body)
        arrays = {"ranges": stream.read(8 * n.tables)}
        arrays["roots"] = self.roots = stream.read(32 * -(-n.blocks >> self.height))
        if n.column_bytes:
            arrays["columns"] = stream.read(n.column_bytes)
        assert not stream.read()

        self.words = struct.unpack(f"<{n.tables}Q", arrays["ranges"])
        self.starts = [word & ~0xFF for word in self.words]
        assert self.starts[0] == 0
        assert self.starts == sorted(self.starts)
        self.columns, stream = [], io.BytesIO(arrays.get("columns", b""))
        while stream.tell() < n.column_bytes:
            self.columns.append(stream.read(leb128(stream)).decode())

        self.hashes = [array_hash(data) for data in arrays.values()]
        lines = ["octopir-database 2", "layout paged", *(f"{k} {numbers[k]}" for k in DIGESTED)]
        lines += [f"{name} {len(data)} {array_hash(data).hex()}" for name, data in arrays.items()]
        self.digest = sha256("".join(line + "\n" for line in lines).encode())

    @classmethod
    def published(cls, head, body):
        magic, version, layout, *numbers, hashes, a, b, c, digest = struct.unpack(
            "<8s10Q160s3Q32s", head
        )
        assert (magic, version, layout) == (b"octopirD", 2, 3)
        directory = cls(dict(zip(NUMBERS, [*numbers, a, b, c], strict=True)), body)
        assert hashes == (bytes(32) + b"".join(directory.hashes)).ljust(160, b"\0")
        assert digest == directory.digest
        return directory

    def form(self, target):
        """Of an index, or of a key as text."""
        rule = self.numbers.key_rule
        if rule & 8:
            return struct.pack("<Q", target).rstrip(b"\0")
        if rule & 4:
            return target.replace(":", "").replace("-", "").lower().encode()
        if rule & 2:
            target = unicodedata.normalize("NFD", target).casefold()
        return unicodedata.normalize("NFC", target).encode()

    def block_of(self, form, part=0):
        (x,) = struct.unpack_from("<Q", sha256(struct.pack("<Q", part) + form))
        number = bisect.bisect_right(self.starts, x) - 1
        pages = self.numbers.blocks // self.numbers.tables
        return number * pages + mix(x, self.words[number] & 0xFF) * pages // WORD

    def blocks_of(self, target, max_bytes=0):
        n = self.numbers
        parts = -(-min(max_bytes, n.record_bytes) // n.part_bytes) if n.part_bytes else 1
        return [self.block_of(self.form(target), part) for part in range(max(1, parts))]

    def proves(self, number, block):
        """Whether a block as it is served is the one of this number."""
        if number >= self.numbers.blocks:
            return not any(block)
        node = leaf(number, block[: self.page_bytes])
        for level in range(self.height):
            other = block[self.page_bytes + 32 * level :][:32]
            node = sha256(b"\1" + (other + node if number >> level & 1 else node + other))
        return node == self.roots[32 * (number >> self.height) :][:32]

    def record(self, target, blocks):
        """From the blocks that blocks_of() named, once they are proven. None if it is absent."""
        found = [
            entry
            for part, block in enumerate(blocks)
            for entry in entries(block[: self.page_bytes])
            if entry[:2] == (self.form(target), part)
        ]
        record = b"".join(content for *_, content in found)
        assert all(length == len(record) for _, _, length, _ in found)
        return record if found else None


def roots_of(leaves, height):
    nodes = leaves + [bytes(32)] * (-len(leaves) % (1 << height))
    for _ in range(height):
        nodes = [sha256(b"\1" + a + b) for a, b in zip(nodes[::2], nodes[1::2], strict=True)]
    return b"".join(nodes)


def read_paged(path):
    """A file's directory, with its `blocks` and its `records` by key, all of it checked."""
    with h5py.File(path) as file:
        assert (file.attrs["format_version"], file.attrs["layout"]) == (2, b"paged")
        assert file["payload"].id.get_offset() % 4096 == 0
        names = [name for name in ("ranges", "roots", "columns") if name in file]
        body = b"".join(file[name][...].tobytes() for name in names)
        read = PagedDirectory({name: int(file.attrs[name]) for name in NUMBERS}, body)
        assert file["digest"][...].tobytes() == read.digest
        read.blocks = [block.tobytes() for block in file["payload"][...]]
        leaves = [leaf(i, block[: read.page_bytes]) for i, block in enumerate(read.blocks)]
        assert file["leaves"][...].tobytes() == b"".join(leaves)
        assert read.roots == roots_of(leaves, read.height)

    parts = {}
    for number, block in enumerate(read.blocks):
        assert not any(block[read.page_bytes :])
        for key, part, length, content in entries(block[: read.page_bytes]):
            assert read.block_of(key, part) == number
            assert (key, part) not in parts
            parts[key, part] = length, content
    read.records, size = {}, read.numbers.part_bytes
    for (key, part), (length, content) in sorted(parts.items()):
        assert len(read.records.get(key, b"")) == part * size
        assert len(content) == (min(size, length - part * size) if size else length)
        assert length <= read.numbers.record_bytes
        read.records[key] = read.records.get(key, b"") + content
    assert all(len(record) == parts[key, 0][0] for key, record in read.records.items())
    assert len(read.records) == (read.numbers.keys or read.numbers.records)
    return read


def pack_paged(octopir, source, *options, **arguments):
    """Packs a path, or bytes from the file `in`, as db.h5. Adds what was said to what is read."""
    if isinstance(source, bytes):
        (octopir.directory / "in").write_bytes(source)
        source = "in"
    done = octopir("pack", source, "-o", "db.h5", "--layout", "paged", *options, **arguments)
    read = read_paged(octopir.directory / "db.h5")
    assert read.digest.hex() in done.stdout.decode()
    read.error = done.error
    return read

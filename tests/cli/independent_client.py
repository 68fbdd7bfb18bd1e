"""A client for chor, written from messages.md and database.md in docs/formats. It shares no code
with octopir, and checks everything that those pages let it check."""

import hashlib
import secrets
import struct
from functools import reduce


def number(value):
    return struct.pack("<Q", value)


def sized(data):
    return number(len(data)) + data


def xor(a, b):
    return (int.from_bytes(a, "little") ^ int.from_bytes(b, "little")).to_bytes(len(a), "little")


def seal(kind, subject, fields, version=1):
    start = b"octopir" + kind + number(version) + number(120 + len(fields)) + subject + fields
    return start + hashlib.sha256(start).digest()


def fingerprint(digest, parameters):
    head = f"octopir-fingerprint 1\ndatabase {digest.hex()}\n".encode()
    return hashlib.sha256(head + parameters).digest()


class Message:
    """The first message in `data`. What follows it is `after`."""

    def __init__(self, data, kind):
        magic, version, length = struct.unpack_from("<8sQQ", data)
        assert (magic, version) == (b"octopir" + kind, 1)
        self.whole, self.after = data[:length], data[length:]
        self.subject, self.left, self.seal = data[24:88], self.whole[88:-32], self.whole[-32:]
        assert hashlib.sha256(self.whole[:-32]).digest() == self.seal

    def take(self, count):
        field, self.left = self.left[:count], self.left[count:]
        return field

    def number(self):
        return int.from_bytes(self.take(8), "little")

    def sized(self):
        return self.take(self.number())


class Client:
    def __init__(self, public):
        terms = Message(public, b"T")
        directory = Message(terms.after, b"B")
        self.subject, self.text, self.head = terms.subject, terms.sized(), terms.sized()
        assert terms.left == directory.seal + Message(directory.after, b"H").seal
        assert self.subject[32:] == fingerprint(self.subject[:32], self.text)
        scheme, *lines = (line.split(" ") for line in self.text.decode().splitlines())
        assert scheme == ["scheme", "chor"]
        self.parameters = {name: int(value) for name, value in lines}
        self.layout, self.records, _, _, self.block_bytes = struct.unpack_from("<5Q", self.head, 16)
        self.directory = directory.left

    def place(self, index):
        """Where the record starts in the flat payload, and its length."""
        if self.layout == 0:
            return index * self.block_bytes, self.block_bytes
        (offset,) = struct.unpack_from("<Q", self.directory, 8 * index)
        return offset, struct.unpack_from("<I", self.directory, 8 * self.records + 4 * index)[0]

    def queries(self, index):
        size = (self.parameters["rows"] + 7) // 8
        row = self.place(index)[0] // self.block_bytes // self.parameters["blocks_per_row"]
        shares = [secrets.token_bytes(size) for _ in range(self.parameters["servers"] - 1)]
        shares.append(reduce(xor, shares, (1 << row).to_bytes(size, "little")))
        return [
            seal(b"Q", self.subject, sized(self.text) + number(server) + number(1) + sized(share))
            for server, share in enumerate(shares)
        ]

    def decode(self, index, queries, replies):
        rows = []
        for server, (query, data) in enumerate(zip(queries, replies, strict=True)):
            reply = Message(data, b"R")
            assert (reply.subject, reply.take(32)) == (self.subject, query[-32:])
            assert (reply.number(), reply.number()) == (server, 1)
            rows.append(reply.sized())
        offset, length = self.place(index)
        return reduce(xor, rows)[offset % self.parameters["row_bytes"] :][:length]

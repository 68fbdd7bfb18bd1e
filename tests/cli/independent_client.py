"""A client written from messages.md and database.md in docs/formats. It shares no code with
octopir, and checks everything that those pages let it check."""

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

    def __init__(self, data, kind, version=1):
        magic, found, length = struct.unpack_from("<8sQQ", data)
        assert (magic, found) == (b"octopir" + kind, version)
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

    def tagged(self):
        fields = {}
        while self.left:
            tag = self.number()
            fields[tag] = self.sized()
        return fields


def parameters_in(text):
    lines = dict(line.split(" ") for line in text.decode().splitlines())
    return {name: int(value) if value.isdigit() else value for name, value in lines.items()}


class Client:
    """Version 1, with chor."""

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


class Offer:
    """The first offer in terms of version 2."""

    def __init__(self, data):
        terms = Message(data, b"T", 2)
        offers = [Message(terms.sized(), b"O", 2) for _ in range(terms.number())]
        offer, self.after = offers[0], terms.after
        fields = offer.left
        self.subject, self.text, self.head = offer.subject, offer.sized(), offer.sized()
        self.seals = offer.take(32), offer.take(32)
        self.limits = {offer.number(): offer.number() for _ in range(offer.number())}
        self.fields = fields[: len(fields) - len(offer.left)]
        self.signature = offer.tagged().get(1)
        self.digest, self.parameters = self.subject[:32], parameters_in(self.text)
        assert terms.subject == self.digest + fingerprint(self.digest, self.text) == self.subject

    def terms(self, signature):
        """The same, with another signature."""
        offer = seal(b"O", self.subject, self.fields + number(1) + sized(signature), 2)
        return seal(b"T", self.subject, number(1) + sized(offer), 2)

    def query(self, server, items):
        assert len(items) <= self.limits[0]
        counts = number(server) + number(0) + number(len(items)) + number(len(items[0]))
        return seal(b"Q", self.subject, sized(self.text) + counts + b"".join(items), 2)

    def items_in(self, data, server, query):
        reply = Message(data, b"R", 2)
        assert (reply.subject, reply.take(32)) == (self.subject, query[-32:])
        assert (reply.number(), reply.number()) == (server, 0)
        count, size = reply.number(), reply.number()
        return [reply.take(size) for _ in range(count)]


def signed_text(digest, version, signed, expires, name):
    lines = ["octopir-signature 1", f"database {digest.hex()}", f"version {version}"]
    lines += [f"signed {signed}", f"expires {expires}", f"name {name}"]
    return "".join(line + "\n" for line in lines).encode()


def signature_message(digest, version, signed, expires, name, signer, signature):
    fields = number(version) + number(signed) + number(expires) + sized(name.encode())
    return seal(b"G", digest + bytes(32), fields + signer + signature, 2)

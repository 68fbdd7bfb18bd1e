"""The bytes of chor, dpf and inspire, written from docs/formats/messages.md.

Each scheme's function gives a query for each server, and a function of their replies. That gives
the number of a block, and the whole blocks from it on."""

import hashlib
import secrets
import subprocess
from functools import cache, reduce

import numpy as np
from independent_client import xor


def aes(mode, key, data):
    counter = ["-iv", "00" * 16] if mode == "ctr" else ["-nopad"]
    command = ["openssl", "enc", f"-aes-128-{mode}", "-K", key.hex(), *counter]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def shared_row(parameters, block):
    row = block // parameters["blocks_per_row"]
    return row, lambda replies: (row * parameters["blocks_per_row"], reduce(xor, replies))


def chor(parameters, _block_bytes, block):
    row, decode = shared_row(parameters, block)
    size = (parameters["rows"] + 7) // 8
    shares = [secrets.token_bytes(size) for _ in range(parameters["servers"] - 1)]
    return [*shares, reduce(xor, shares, (1 << row).to_bytes(size, "little"))], decode


def dpf(parameters, _block_bytes, block):
    def node(value):
        return value.to_bytes(16, "little")

    def children(*parents):
        """Of each parent, before correction."""
        inputs = b"".join(node(x & ~1 | side) for x in parents for side in (0, 1))
        hashed = xor(aes("ecb", b"octopir dpf key1", inputs), inputs)
        values = [int.from_bytes(hashed[at : at + 16], "little") for at in range(0, 64, 16)]
        return values[:2], values[2:]

    row, decode = shared_row(parameters, block)
    roots = x, y = secrets.randbits(128) & ~1, secrets.randbits(128) | 1
    common = b""
    for level in reversed(range(parameters["depth"])):
        b = row // 128 >> level & 1
        of_x, of_y = children(x, y)
        d = [of_x[i] ^ of_y[i] for i in (0, 1)]
        c = [d[1 - b] & ~1 | (d[i] & 1) ^ (i == b) for i in (0, 1)]
        common += node(c[0]) + bytes([c[1] & 1])
        x, y = of_x[b] ^ c[b] * (x & 1), of_y[b] ^ c[b] * (y & 1)
    of_x, of_y = children(x, y)
    common += node(of_x[0] ^ of_y[0] ^ 1 << row % 128)
    return [node(root) + common for root in roots], decode


Q = 4294955009


@cache
def public_polynomial(use, index, d):
    key = hashlib.sha256(f"octopir lwe 1 {use} {index}".encode()).digest()[:16]
    words = np.frombuffer(aes("ctr", key, bytes(8 * d)), "<u4")
    values = words[words < Q][:d].astype(np.uint64)

    g = next(g for g in range(2, Q) if pow(g, (Q - 1) // 2, Q) != 1)
    psi = pow(g, (Q - 1) // (2 * d), Q)
    powers = np.array([pow(psi, -e, Q) for e in range(2 * d)], np.uint64)
    points = np.array([2 * int(f"{k:0{d.bit_length() - 1}b}"[::-1], 2) + 1 for k in range(d)])
    sums = (int((values * powers[points * c % (2 * d)] % Q).sum()) for c in range(d))
    return np.array([total * pow(d, -1, Q) % Q for total in sums])


def times_secret(a, s):
    product = np.append(np.convolve(a, s), 0)
    return (product[: len(s)] - product[len(s) :]) % Q


def substituted(a, power):
    d = len(a)
    places = np.arange(d) * power % (2 * d)
    result = np.zeros_like(a)
    result[places % d] = np.where(places < d, a, -a)
    return result


def words_of(residues):
    return np.array([((int(v) % Q << 32) + Q // 2) // Q % 2**32 for v in residues])


def inspire(parameters, block_bytes, block):
    d, rows, row_bytes, pieces = (
        parameters[name] for name in ("dimension", "rows", "row_bytes", "pieces")
    )
    assert parameters["modulus"] == Q
    random = np.random.default_rng(secrets.randbits(128))  # good enough for a test
    first_row, offset = divmod(block * block_bytes, row_bytes)

    def errors(count):
        return np.rint(random.normal(0, 3.2, count)).astype(int)

    query, kept = [], []
    for piece in range(pieces):
        s, e = random.integers(-1, 2, d), errors(rows)
        masks = (substituted(public_polynomial("matrix", t, d), -1) for t in range(-(-rows // d)))
        selection = np.concatenate([times_secret(a, s) for a in masks])[:rows]
        query.append(selection + e + Q // 256 * (np.arange(rows) == first_row + piece))
        for use, power in ("turn", 5), ("flip", -1):
            for j in range(3):
                mask = times_secret(public_polynomial(use, j, d), s)
                query.append(mask - 725 * 181**j * substituted(s, power) + errors(d))
        kept.append((s, int(e.sum())))

    def decode(replies):
        words = np.frombuffer(replies[0], "<u4").astype(int).reshape(parameters["rings"], pieces, d)
        fetched = b""
        for piece, (s, error_sum) in enumerate(kept):
            row = b""
            for ring in words[:, piece]:
                u = ((ring >> 13) * Q + 2**18) >> 19
                noisy = (ring << 19) - words_of(times_secret(u, s)) - 128 * error_sum
                row += ((noisy + 2**23) % 2**32 >> 24).astype("u1").tobytes()
            fetched += row[:row_bytes]
        return block, fetched[offset:][:block_bytes]

    return [words_of(np.concatenate(query)).astype("<u4").tobytes()], decode


SCHEMES = {"chor": chor, "dpf": dpf, "inspire": inspire}

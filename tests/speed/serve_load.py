#!/usr/bin/env python3
"""Measures `octopir serve` on loopback: queries per second with one client, and with many.

Each client sends its next query as soon as it has the last reply. The two loads take turns, and
each figure is the median of the rounds. A reply is wrong unless it is the same as every other to
that query, alone or in any batch, and for the first query, as that of `octopir answer`.
"""

import argparse
import asyncio
import os
import re
import ssl
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("OCTOPIR", ROOT / "build/release/bin/octopir")).resolve()
RECORD_BYTES = 256
DISTINCT_QUERIES = 64


def octopir(*arguments):
    subprocess.run([PROGRAM, *map(str, arguments)], check=True, capture_output=True)


def make_queries(options, records):
    """Different queries, with the reply that the first must get."""
    octopir("publish", "db.h5", "--scheme", options.scheme, "-o", "public")
    for i in range(DISTINCT_QUERIES):
        octopir("query", "public", "--index", i * records // DISTINCT_QUERIES, "-o", f"q{i}")
    octopir("answer", "db.h5", "q0/query.0", "-o", "reply")
    queries = [Path(f"q{i}/query.0").read_bytes() for i in range(DISTINCT_QUERIES)]
    return queries, {queries[0]: Path("reply").read_bytes()}


def start_server(options):
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=load "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(certify.split(), check=True, capture_output=True)
    launcher = ["mpirun", "--bind-to", "none", "-np", str(options.ranks)]
    command = [PROGRAM, "serve", "db.h5", "--scheme", options.scheme, "--listen", "127.0.0.1:0"]
    command += ["--cert", "cert.pem", "--private-key", "key.pem"]
    return subprocess.Popen(
        (launcher if options.ranks > 1 else []) + command, stderr=subprocess.PIPE, text=True
    )


def port_when_ready(server):
    log = ""
    for line in server.stderr:
        log += line
        if line.startswith("ready:"):
            return int(re.search(r"listening on \S+:(\d+)", log)[1])
    sys.exit(log)


async def ask(connection, query):
    reader, writer = connection
    head = b"POST /v1/answer HTTP/1.1\r\nHost: load\r\nContent-Length: %d\r\n\r\n" % len(query)
    writer.write(head + query)
    head = await reader.readuntil(b"\r\n\r\n")
    return await reader.readexactly(int(re.search(rb"Content-Length: (\d+)", head)[1]))


async def load(port, clients, seconds, queries, replies):
    """Queries per second, the median latency, and the number of wrong replies."""
    context = ssl.create_default_context(cafile="cert.pem")
    connections = [
        await asyncio.open_connection("127.0.0.1", port, ssl=context) for _ in range(clients)
    ]
    latencies, wrong = [], []
    start = time.perf_counter()

    async def client(number, connection):
        while (sent := time.perf_counter()) < start + seconds:
            query = queries[number % len(queries)]
            reply = await ask(connection, query)
            latencies.append(time.perf_counter() - sent)
            if reply[88:120] != query[-32:] or reply != replies.setdefault(query, reply):
                wrong.append(query)
            number += 1
        connection[1].close()

    await asyncio.gather(*(client(*pair) for pair in enumerate(connections)))
    return len(latencies) / (time.perf_counter() - start), statistics.median(latencies), len(wrong)


def measure(options):
    records = (options.mebibytes << 20) // RECORD_BYTES
    octopir("synth", "-o", "db.h5", "--records", records, "--record-bytes", RECORD_BYTES)
    queries, replies = make_queries(options, records)
    rounds = {1: [], options.clients: []}
    with start_server(options) as server:
        try:
            port = port_when_ready(server)
            for _ in range(options.rounds):
                for clients, results in rounds.items():
                    measured = load(port, clients, options.seconds, queries, replies)
                    results.append(asyncio.run(measured))
        finally:
            server.terminate()
    return rounds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheme", default="dpf")
    parser.add_argument("--mebibytes", type=int, default=1024, help="the database's size")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=2, help="of each load in each round")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ["OCTOPIR_CACHE"] = directory
        rounds = measure(options)

    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{options.scheme}, {options.mebibytes} MiB, {options.ranks} rank(s), HTTPS on loopback")
    print(f"{processor[1] if processor else 'unknown processor'}, {os.cpu_count()} CPUs")
    print("clients  queries/s  (least, most)     ratio  latency  wrong")
    alone = statistics.median(rate for rate, _, _ in rounds[1])
    for clients, results in rounds.items():
        rates, latencies, wrong = zip(*results, strict=True)
        rate, spread = statistics.median(rates), f"({min(rates):.1f}, {max(rates):.1f})"
        print(
            f"{clients:7}  {rate:9.1f}  {spread:16} {rate / alone:6.2f}"
            f"  {statistics.median(latencies) * 1e3:4.0f} ms  {sum(wrong):5}"
        )
    return any(wrong for results in rounds.values() for _, _, wrong in results)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Measures what reloads cost `octopir serve`: the time of a lookup, and memory afterwards.

Two paged databases take turns under the served name. One client sends the same query again and
again, each as soon as it has the last reply, so the server is never idle. Nothing is cached, so
every reload does the whole set-up. A reply is wrong unless it is the same as the first.
"""

import argparse
import http.client
import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("OCTOPIR", ROOT / "build/release/bin/octopir")).resolve()
MIB = 1 << 20


def octopir(*arguments, **more):
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, **more).stdout


def make_databases(mebibytes):
    records = random.Random(1).randbytes(MIB) * mebibytes
    for number in (1, 2):
        options = ["--record-bytes", 256, "--layout", "paged", "--version-number", number]
        octopir("pack", "-", *options, "--force", "-o", f"{number}.h5", input=records)


def install(number):
    os.link(f"{number}.h5", "next.h5")
    Path("next.h5").rename("live.h5")
    Path("next.h5").unlink(missing_ok=True)  # which stays if both are one file


class Server:
    def __init__(self, process):
        self.process, self.reloads = process, 0
        self.wait_for("ready: ", 1)
        port = re.search(r"listening on \S+:(\d+)", Path("log").read_text())[1]
        self.connection = http.client.HTTPConnection("127.0.0.1", int(port))

    def has_said(self, words, count):
        log = Path("log").read_text()
        if self.process.poll() is not None or "refused" in log:
            sys.exit(log)
        return log.count(words) >= count

    def wait_for(self, words, count):
        while not self.has_said(words, count):
            time.sleep(0.005)

    def request(self, path, body=None):
        self.connection.request("POST" if body else "GET", path, body)
        response = self.connection.getresponse()
        if response.status != 200:
            sys.exit(f"{path}: {response.status} {response.read()}")
        return response.read()

    def begin_reload(self):
        self.reloads += 1
        install(1 + self.reloads % 2)
        self.process.send_signal(signal.SIGUSR2)
        self.wait_for(" reloading ", self.reloads)

    def resident_bytes(self):
        """Of all its ranks."""
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        ranks = [pid for task in tasks for pid in task.read_text().split()] or [self.process.pid]
        pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in ranks)
        return pages * os.sysconf("SC_PAGESIZE")


@contextmanager
def serving(scheme, ranks, keep):
    install(1)
    launcher = ["mpirun", "--bind-to", "none", "-np", str(ranks)] if ranks > 1 else []
    options = ["--scheme", scheme, "--listen", "127.0.0.1:0", "--keep", str(keep)]
    with (
        Path("log").open("w") as log,
        subprocess.Popen([*launcher, PROGRAM, "serve", "live.h5", *options], stderr=log) as process,
    ):
        try:
            yield Server(process)
        finally:
            process.send_signal(signal.SIGUSR1)


def lookup_on(server):
    """A function that times one lookup of the current version."""
    digest = json.loads(octopir("info", "live.h5", "--json"))["digest"]
    server.connection.close()  # which the server may have done, after a pause
    parts = "terms", f"directory/{digest}", f"hint/{digest}"
    Path("public").write_bytes(b"".join(server.request(f"/v2/{part}") for part in parts))
    with tempfile.TemporaryDirectory(dir=".") as folder:
        octopir("query", "public", "--index", 5, "-o", f"{folder}/q")
        query = Path(folder, "q/query.0").read_bytes()
    first = server.request(f"/v2/answer/{digest}", query)

    def timed():
        start = time.perf_counter()
        if server.request(f"/v2/answer/{digest}", query) != first:
            sys.exit("a reply was wrong")
        return time.perf_counter() - start

    return timed


def measure_time(scheme, ranks, rounds):
    usual, during, lengths = [], [], []
    with serving(scheme, ranks, keep=3600) as server:
        lookup = lookup_on(server)
        for _ in range(rounds):
            usual += [lookup() for _ in range(60)]
            server.begin_reload()
            start = time.perf_counter()
            while not server.has_said(" reloaded ", server.reloads):
                during.append(lookup())
            lengths.append(time.perf_counter() - start)
    before, after, length = map(statistics.median, (usual, during, lengths))
    print(
        f"{scheme:8} {ranks:5} {before * 1e3:6.1f} ms {after * 1e3:6.1f} ms {after / before:6.2f} "
        f"{max(during) * 1e3:6.0f} ms {len(during):8} {length:6.1f} s"
    )


def measure_memory(scheme, ranks, reloads):
    with serving(scheme, ranks, keep=0) as server:
        lookup_on(server)()
        before = server.resident_bytes()
        for _ in range(reloads):
            server.begin_reload()
            server.wait_for(" withdrawn: ", server.reloads)
        time.sleep(0.5)
        lookup_on(server)()
        after = server.resident_bytes()
    print(
        f"{scheme:8} {ranks:5} {before / MIB:6.1f} MiB {after / MIB:6.1f} MiB {after / before:6.3f}"
    )


def server_in(text):
    scheme, _, ranks = text.partition(":")
    return scheme, int(ranks or 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    servers = {"nargs": "*", "type": server_in, "metavar": "SCHEME[:RANKS]"}
    parser.add_argument("--time", default=[("dpf", 1), ("inspire", 2)], **servers)
    parser.add_argument("--memory", default=[("dpf", 1)], **servers)
    parser.add_argument("--mebibytes", type=int, default=128, help="of records, for the times")
    parser.add_argument("--rounds", type=int, default=1, help="reloads, for the times")
    parser.add_argument("--reloads", type=int, default=100, help="of 8 MiB, for the memory")
    options = parser.parse_args()
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{processor[1] if processor else 'unknown processor'}, {os.cpu_count()} CPUs")
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ |= {"OCTOPIR_CACHE": directory, "OCTOPIR_CACHE_MIB": "0"}
        if options.time:
            make_databases(options.mebibytes)
            print(f"\nMedian lookups in {options.mebibytes} MiB of records")
            print("scheme   ranks     usual reloading  ratio   longest  lookups   reload")
        for server in options.time:
            measure_time(*server, options.rounds)
        if options.memory:
            make_databases(8)
            print(f"\nMemory of all ranks, before and after {options.reloads} reloads of 8 MiB")
            print("scheme   ranks     before      after  ratio")
        for server in options.memory:
            measure_memory(*server, options.reloads)


if __name__ == "__main__":
    main()

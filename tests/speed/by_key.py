#!/usr/bin/env python3
"""Compares a lookup by key in the paged layout with one in version 1, on the same SHA1:count lines.

Two servers of one thread take turns to answer fresh queries, one at a time. A time is the median of
what the server's own metrics give for a pass. Traffic is both messages, whole. Every reply is
decoded and compared with its line.
"""

import argparse
import contextlib
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("OCTOPIR", ROOT / "build/release/bin/octopir")).resolve()
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def octopir(*arguments: object) -> bytes:
    return subprocess.run([PROGRAM, *map(str, arguments)], check=True, capture_output=True).stdout


class Server:
    def __init__(self, name: str, scheme: str) -> None:
        self.name, self.url, self.routes = name, "", ""
        self.seconds: list[float] = []
        self.traffic_bytes = 0
        command = [
            str(PROGRAM),
            "serve",
            f"{name}.h5",
            "--scheme",
            scheme,
            "--set",
            "run.threads=1",
        ]
        self.process = subprocess.Popen(
            [*command, "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True
        )

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def request(self, path: str, body: bytes | None = None) -> bytes:
        with DIRECT.open(self.url + path, body) as response:
            return bytes(response.read())

    def get_ready(self) -> None:
        log = ""
        for line in self.process.stderr or ():
            log += line
            if "ready:" in line:
                break
        else:
            raise SystemExit(log)
        self.url = re.findall(r"listening on (\S+)", log)[0]
        terms = self.request("/v1/terms")
        self.routes = "/v1/{}" if terms[8] == 1 else "/v2/{}/" + terms[24:56].hex()
        parts = (self.request(self.routes.format(part)) for part in ("directory", "hint"))
        Path(f"{self.name}.public").write_bytes(terms + b"".join(parts))

    def seconds_so_far(self) -> float:
        metrics = self.request("/metrics").decode()
        return float(re.findall(r"^octopir_batch_seconds_total (\S+)", metrics, re.M)[0])

    def look_up(self, line: str) -> None:
        octopir("query", f"{self.name}.public", "--key", line[:40], "-o", "q")
        query, before = Path("q/query.0").read_bytes(), self.seconds_so_far()
        reply = self.request(self.routes.format("answer"), query)
        self.seconds.append(self.seconds_so_far() - before)
        self.traffic_bytes = len(query) + len(reply)
        Path("q/reply").write_bytes(reply)
        if octopir("decode", "q/secret", "q/reply").decode() != line:
            raise SystemExit(f"{self.name} gave a wrong record for {line}")
        shutil.rmtree("q")


def compare(count: int, rounds: int, scheme: str) -> None:
    draw = random.Random(1)
    lines = [f"{draw.getrandbits(160):040X}:{int(draw.paretovariate(0.6))}\n" for _ in range(count)]
    Path("hashes.txt").write_text("".join(lines))
    keyed = ("--format", "lines", "--separator", ":", "--key", 1)
    octopir("pack", "hashes.txt", *keyed, "-o", "version-1.h5")
    octopir("pack", "hashes.txt", *keyed, "--key-type", "hex", "-o", "paged.h5")

    with contextlib.ExitStack() as stack:
        old, new = servers = [
            stack.enter_context(contextlib.closing(Server(name, scheme)))
            for name in ("version-1", "paged")
        ]
        for server in servers:
            server.get_ready()
        for line in draw.sample(lines, rounds):
            for server in servers:
                server.look_up(line)

    print(f"{scheme}, {count:,} hashes, {rounds} lookups")
    print(f"{'':10}{'median':>11}{'best':>11}{'traffic':>13}")
    figures = []
    for server in old, new:
        median, best = statistics.median(server.seconds), min(server.seconds)
        figures.append((median, best, server.traffic_bytes))
        times = f"{1e3 * median:8.2f} ms{1e3 * best:8.2f} ms"
        print(f"{server.name:10}{times}{server.traffic_bytes:11,} B")
    ratios = [after / before for before, after in zip(*figures, strict=True)]
    print(f"{'ratio':10}{ratios[0]:11.2f}{ratios[1]:11.2f}{ratios[2]:13.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--scheme", default="inspire", help="one that has a single server")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["OCTOPIR_CACHE_MIB"] = "0"
        compare(options.lines, options.rounds, options.scheme)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures what the Python package and the module for the web add to the native client.

  clients.py python   a warm lookup from Python, against the server's and the session's own time
  clients.py web      making and decoding an inspire query for 1 GiB, in WebAssembly and natively

The session's own time is the processor's time in octopir_session_step. The server's is that of its
pass for the very lookup from Python, and the longer one if there are two. The sides take turns.
On a busy machine, only the best times mean much.
"""

import argparse
import contextlib
import ctypes
import http.client
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("OCTOPIR", ROOT / "build/release/bin/octopir")).resolve()
LIBRARY = os.environ.setdefault("OCTOPIR_LIBRARY", str(PROGRAM.parents[1] / "lib/liboctopir.so"))
os.environ |= {"OCTOPIR": str(PROGRAM), "OCTOPIR_CACHE_MIB": "0", "OMP_NUM_THREADS": "1"}
sys.path += [str(ROOT / "examples"), str(ROOT / "clients/python/src")]

from octopir_client import Client  # noqa: E402

from local import served  # noqa: E402

LOOKUPS = 60

# For each line that it reads, it prints the seconds that one lookup spends in the module.
WASM = """
    import { createInterface } from "node:readline";
    import { Lookup, Session } from "./library.js";
    import { Transport } from "./transport.js";
    const transport = new Transport([process.argv[1]], [], 600);
    const session = new Session(transport.names, []);
    for await (const line of createInterface({ input: process.stdin })) {
      const lookup = new Lookup();
      lookup.add(BigInt(line));
      let spent = 0;
      for (;;) {
        const start = process.cpuUsage();
        const { errands, enough } = session.step(lookup);
        const { user, system } = process.cpuUsage(start);
        spent += user + system;
        if (errands.length === 0) break;
        await transport.carry(errands, enough);
      }
      console.log(spent / 1e6, Buffer.from(lookup.records()[0]).toString("hex"));
      lookup.free();
    }"""


def fetch(url, route, body=None):
    with contextlib.closing(http.client.HTTPConnection(url.removeprefix("http://"))) as connection:
        connection.request("POST" if body else "GET", route, body)
        return connection.getresponse().read()


def server_seconds(url):
    metrics = fetch(url, "/v1/metrics").decode()
    return float(re.search(r"^octopir_batch_seconds_total (\S+)", metrics, re.M)[1])


class Native:
    """The C library's session."""

    def __init__(self, urls):
        self.c, self.urls, self.session = ctypes.CDLL(LIBRARY), urls, c_void_p()
        names = (c_char_p * (len(urls) + 1))(*map(str.encode, urls))
        self.call("session_open", names, None, byref(self.session))

    def call(self, name, *arguments):
        start = time.thread_time()
        assert getattr(self.c, f"octopir_{name}")(*arguments) == 0, name
        return time.thread_time() - start

    def look_up(self, index):
        """The seconds of its steps, and the record."""
        lookup, body, route = c_void_p(), c_void_p(), c_char_p()
        count, server, size = c_size_t(1), c_size_t(), c_size_t()
        self.call("lookup_new", byref(lookup))
        self.call("lookup_add_index", lookup, c_uint64(index))
        spent = 0
        while count.value:
            spent += self.call("session_step", self.session, lookup, byref(count), None)
            for i in map(c_size_t, range(count.value)):
                self.call("request", lookup, i, *map(byref, (server, route, body, size)))
                query = ctypes.string_at(body, size.value)
                reply = fetch(self.urls[server.value], route.value.decode(), query or None)
                self.call("response_add", lookup, i, reply, c_size_t(len(reply)))
                self.call("response_end", lookup, i, 200, None, None, None)
        self.call("lookup_record", lookup, c_size_t(0), byref(body), byref(size))
        record = ctypes.string_at(body, size.value)
        self.c.octopir_lookup_free(lookup)
        return spent, record


def side_by_side(*sides):
    """Each side takes an index, and gives seconds and a record. This gives their milliseconds."""
    rounds = [[side(index) for side in sides] for index in range(LOOKUPS)]
    assert all(len({record for _, record in outcomes}) == 1 for outcomes in rounds)
    times = [[1000 * seconds for seconds, _ in side] for side in zip(*rounds, strict=True)]
    return {"best": map(min, times), "median": map(statistics.median, times)}


def synthesise(mebibytes):
    path = Path(f"{mebibytes}.h5").resolve()
    command = [PROGRAM, "synth", "--records", str(mebibytes << 15), "--record-bytes", "32"]
    subprocess.run([*command, "-o", path], check=True, capture_output=True)
    return path


def time_python(urls):
    native, client, passes = Native(urls), Client(urls), {}

    def whole(index):
        before = [server_seconds(url) for url in urls]
        start = time.perf_counter()
        record = client.get_index(index)
        seconds = time.perf_counter() - start
        passes[index] = max(
            server_seconds(url) - was for url, was in zip(urls, before, strict=True)
        )
        return seconds, record

    def own(index):
        seconds, record = native.look_up(index)
        return seconds + passes[index], record

    return side_by_side(whole, own)


def python():
    print("scheme   database         server + session  from Python  share of 1.2 x that + 2 ms")
    for mebibytes in 4, 128:
        database = synthesise(mebibytes)
        for scheme, servers in ("dpf", 2), ("inspire", 1):
            with contextlib.ExitStack() as stack:
                flags = database, "--scheme", scheme
                times = time_python([stack.enter_context(served(*flags)) for _ in range(servers)])
            for kind, (whole, own) in times.items():
                figures = f"{own:13.2f} ms {whole:9.2f} ms  {whole / (1.2 * own + 2):.2f}"
                print(f"{scheme:8} {mebibytes:4} MiB {kind:7} {figures}")


def web():
    with served(synthesise(1024), "--scheme", "inspire") as url:
        command = ["node", "--input-type=module", "--eval", WASM, url]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=ROOT / "clients/web/dist", **pipes) as node:

            def wasm(index):
                print(index, file=node.stdin, flush=True)
                seconds, record = node.stdout.readline().split()
                return float(seconds), bytes.fromhex(record)

            times = side_by_side(Native([url]).look_up, wasm)
    for kind, (native, module) in times.items():
        print(
            f"{kind:6}  native {native:.2f} ms, module {module:.2f} ms: {module / native:.2f} times"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("client", choices=["python", "web"])
    measure = globals()[parser.parse_args().client]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        measure()
